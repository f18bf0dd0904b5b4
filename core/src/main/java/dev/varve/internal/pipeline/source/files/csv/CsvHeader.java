package dev.varve.internal.pipeline.source.files.csv;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.From;
import dev.varve.internal.config.TableSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What the start of a file shows: its delimiter, and its header if it has one.
 *
 * @param names empty for a file without a header
 * @param line where the header is; lines above it are a title
 */
record CsvHeader(CsvFile file, List<String> names, long line) {
  private static final List<Character> DELIMITERS = List.of(',', '\t', ';', '|');
  private static final int SAMPLE_RECORDS = 25;
  private static final Pattern VALUE = Pattern.compile("[-+]?\\d[\\d.,:/ -]*|[IUD]");

  private record Sampled(long line, List<String> fields) {
    long filled() {
      return fields.stream().filter(field -> !field.isBlank()).count();
    }
  }

  /** One way to read the file, and how well it explains the sample. */
  private record Reading(CsvHeader heading, boolean named, long fit) {}

  /** Empty for a file without records. */
  static Optional<CsvHeader> of(Path path, TableSettings table) throws IOException {
    TableSettings settings = table.asSent();
    Character declared = settings.csv().delimiter();
    Reading best = null;
    IOException failure = null;
    for (char delimiter : declared == null ? DELIMITERS : List.of(declared)) {
      try {
        CsvFile file = new CsvFile(path, settings.csv().encoding(), delimiter, false, false);
        List<Sampled> sample = sample(file);
        if (sample.isEmpty()) {
          return Optional.empty();
        }
        Reading reading = read(file, sample, settings);
        if (best == null
            || comparing(Reading::named).thenComparingLong(Reading::fit).compare(reading, best)
                > 0) {
          best = reading;
        }
        if (reading.named() && reading.heading().names().size() > 1) {
          break;
        }
      } catch (IOException e) {
        failure = failure == null ? e : failure;
      }
    }
    // A wrong delimiter reads anything as one column, and would hide what is wrong with the file.
    if (best == null || (failure != null && best.fit() == 0)) {
      throw requireNonNull(failure);
    }
    if (!best.named() && !best.heading().names().isEmpty()) {
      requireNoSecrets(settings);
    }
    return Optional.of(best.heading());
  }

  /** A line that does not name the key may be a row, whose values would be shown as names. */
  private static void requireNoSecrets(TableSettings settings) throws IOException {
    List<String> key = settings.key().stream().filter(part -> !part.equals(From.SHARD)).toList();
    if (!settings.privacy().isEmpty() && !key.isEmpty()) {
      throw new IOException(
          "its first line does not name the key (%s). Correct 'key', or set 'columns' if it has no header"
              .formatted(String.join(", ", key)));
    }
  }

  /** Whether another file is read in the same way. */
  boolean isLike(CsvHeader other) {
    return names.equals(other.names)
        && line == other.line
        && file.delimiter() == other.file.delimiter()
        && file.padded() == other.file.padded();
  }

  /** Files that were joined end to end keep their headers. */
  boolean isRepeatedBy(CsvRow row) {
    return row.width() == names.size() && names.size() > 1 && row.fields().equals(names);
  }

  /** As when two exports were joined. Two fields could be such values by chance. */
  boolean isReorderedBy(CsvRow row) {
    List<String> fields = row.fields();
    return names.size() > 2
        && !fields.equals(names)
        && fields.stream().sorted().toList().equals(names.stream().sorted().toList());
  }

  private static List<Sampled> sample(CsvFile file) throws IOException {
    List<Sampled> sample = new ArrayList<>();
    file.readFirst(SAMPLE_RECORDS, row -> sample.add(new Sampled(row.line(), row.fields())));
    if (!sample.isEmpty()
        && sample.get(0).fields().stream()
            .limit(1)
            .anyMatch(field -> field.contains("\0") || field.startsWith("PK\3\4"))) {
      throw new IOException(
          "it is neither Parquet nor delimited text in the expected encoding. Export it as UTF-8"
              + " CSV, or set 'encoding'");
    }
    return sample;
  }

  private static Reading read(CsvFile file, List<Sampled> sample, TableSettings settings) {
    Map<Integer, Long> widths =
        sample.stream().collect(groupingBy(row -> row.fields().size(), Collectors.counting()));
    int usual =
        widths.keySet().stream()
            .max(
                comparing((Integer w) -> w > 1)
                    .thenComparing(w -> widths.getOrDefault(w, 0L))
                    .thenComparing(w -> w))
            .orElseThrow();
    long fit = (usual - 1) * widths.getOrDefault(usual, 0L);
    long widestTitle = 0;
    CsvHeader likely = null;
    for (Sampled row : sample) {
      if (widestTitle > 0 && widestTitle >= row.filled()) {
        continue;
      }
      List<String> names = row.fields().stream().map(CsvHeader::name).toList();
      if (namesColumns(names, settings)) {
        return new Reading(header(file, row, names), true, fit);
      }
      if (row.filled() > Math.max(1, usual / 2) || usual == 1) {
        boolean wordsOnly = names.stream().noneMatch(name -> VALUE.matcher(name).matches());
        likely =
            wordsOnly && settings.columns().declared().isEmpty() ? header(file, row, names) : null;
        break;
      }
      widestTitle = Math.max(widestTitle, row.filled());
    }
    return new Reading(likely == null ? new CsvHeader(file, List.of(), 0) : likely, false, fit);
  }

  /** One value that happens to equal the key's name does not make a row of data a header. */
  private static boolean namesColumns(List<String> names, TableSettings settings) {
    List<String> declared = settings.columns().names();
    List<String> current = names.stream().map(settings.columns().renames()::column).toList();
    long known =
        IntStream.range(0, names.size())
            .filter(
                i ->
                    Names.contains(declared, names.get(i))
                        || Names.contains(declared, current.get(i)))
            .count();
    if (!declared.isEmpty()) {
      return known > Math.min(declared.size(), names.size()) / 2
          && (known > 1 || names.stream().noneMatch(name -> VALUE.matcher(name).matches()));
    }
    return !settings.key().isEmpty()
        && settings.key().stream()
            .filter(key -> !key.equals(From.SHARD))
            .allMatch(key -> Names.contains(current, settings.columns().renames().column(key)));
  }

  private static String name(String field) {
    return field.replace('\u00A0', ' ').strip().replaceFirst("^\"(.*)\"$", "$1");
  }

  private static CsvHeader header(CsvFile file, Sampled row, List<String> names) {
    boolean padded =
        names.size() > 1 && row.fields().stream().skip(1).allMatch(field -> field.startsWith(" "));
    return new CsvHeader(
        new CsvFile(file.path(), file.encoding(), file.delimiter(), padded, false),
        names,
        row.line());
  }
}
