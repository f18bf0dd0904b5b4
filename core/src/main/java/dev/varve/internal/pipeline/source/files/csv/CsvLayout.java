package dev.varve.internal.pipeline.source.files.csv;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.CaptureSettings;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.RawLayout;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The fields of a file's records. A record of another width is bad.
 *
 * @param flagged whether the first field is the operation flag of a file without a header
 */
record CsvLayout(List<String> names, boolean flagged, char delimiter, boolean load) {
  private static final String FLAG = "Op";

  RawLayout raw(List<String> fields) {
    return new RawLayout(RawLayout.Form.DELIMITED, fields, flagged, String.valueOf(delimiter));
  }

  /** A header may end in delimiters that the rows lack. */
  static int leastWidth(List<String> names) {
    return 1
        + IntStream.range(0, names.size()).filter(i -> !names.get(i).isEmpty()).max().orElse(0);
  }

  /** What a file without a header most likely has, going by its first records. */
  static CsvLayout likely(CsvFile file, int records, boolean load, TableSettings settings)
      throws IOException {
    if (settings.columns().names().isEmpty()) {
      throw new IOException(
          "it has no header. Name its fields with --columns, or with 'columns' in varve.yaml");
    }
    CsvSurvey first = new CsvSurvey();
    file.readFirst(records, first::add);
    try {
      return headerless(first, file.delimiter(), load, settings);
    } catch (IOException e) {
      // Only the whole file can show that it fits no layout.
      CsvSurvey all = new CsvSurvey();
      file.read(
          row -> {
            all.add(row);
            return true;
          });
      return headerless(all, file.delimiter(), load, settings);
    }
  }

  /** Matches the records of a file without a header to the {@code columns} setting. */
  static CsvLayout headerless(
      CsvSurvey survey, char delimiter, boolean load, TableSettings settings) throws IOException {
    List<String> declared = settings.columns().names();
    String operation = settings.capture().operation();
    boolean listsFlag =
        operation == null ? declared.get(0).equals(FLAG) : Names.contains(declared, operation);
    boolean flagged =
        !listsFlag && (load ? loadHasFlag(survey, settings) : changesHaveFlag(survey, declared));
    int extra = flagged ? 1 : 0;
    int full = declared.size() + extra;
    if (survey.widths().firstKey() > full) {
      throw new IOException(
          "its rows have %d fields, but 'columns' accounts for %d. Add the new columns to 'columns'"
              .formatted(survey.commonestWidth(), full));
    }
    int width =
        survey.widths().containsKey(full) || survey.commonestWidth() > full
            ? full
            : survey.commonestWidth();
    List<String> names = new ArrayList<>(flagged ? List.of(FLAG) : List.of());
    names.addAll(predating(declared, full - width, settings));
    return new CsvLayout(names, flagged, delimiter, load);
  }

  private static boolean changesHaveFlag(CsvSurvey survey, List<String> declared) {
    return survey.flags() * 2 > survey.rows()
        || (survey.flags() > 0 && survey.commonestWidth() > declared.size());
  }

  /** Data may begin with such letters too, so a flag must be beyond what the columns explain. */
  private static boolean loadHasFlag(CsvSurvey survey, TableSettings settings) {
    List<String> declared = settings.columns().names();
    long oldValues =
        declared.stream()
            .filter(name -> settings.capture().beforeImageOf(name, declared).isPresent())
            .count();
    Type firstType = settings.columns().declared().get(0).type();
    boolean cannotBeData =
        survey.inserts() > 0
            && ((firstType != Type.Scalar.STRING && firstType != Type.Scalar.UNKNOWN)
                || Names.same(declared.get(0), requireNonNullElse(settings.capture().time(), "")));
    int width = survey.commonestWidth();
    boolean beyond =
        width > declared.size() - oldValues && (width != declared.size() || survey.inserts() > 0);
    // A row of another width is bad in any case, and says nothing of the layout.
    long wellFormed = survey.widths().getOrDefault(width, 0L);
    return survey.inserts() + survey.empties() >= wellFormed && (beyond || cannotBeData);
  }

  /** An older file lacks the before-image fields first, then the last data columns. */
  private static List<String> predating(
      List<String> declared, int missing, TableSettings settings) {
    CaptureSettings capture = settings.capture();
    Predicate<String> oldValue = name -> capture.beforeImageOf(name, declared).isPresent();
    Predicate<String> keepsPlace =
        name ->
            Names.contains(capture.sequence(), name)
                || Names.same(name, requireNonNullElse(capture.time(), ""));
    List<String> newestFirst = new ArrayList<>(declared);
    Collections.reverse(newestFirst);
    newestFirst.sort(comparing(oldValue.negate()::test).thenComparing(keepsPlace::test));
    List<String> absent = newestFirst.subList(0, Math.min(missing, declared.size()));
    return declared.stream().filter(name -> !absent.contains(name)).toList();
  }
}
