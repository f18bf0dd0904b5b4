package dev.varve.internal.pipeline.source.files.csv;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.CaptureSettings;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.Operations;
import dev.varve.internal.pipeline.source.RawLayout;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;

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

  /** What one pass over a headerless file shows. */
  private static final class Survey {
    private final NavigableMap<Integer, Long> widths = new TreeMap<>();
    private long rows;
    private long flags;
    private long inserts;
    private long empties;

    boolean add(CsvRow row) {
      widths.merge(row.width(), 1L, Long::sum);
      rows++;
      flags += Operations.of(row.field(0)).isPresent() ? 1 : 0;
      inserts += Names.same(row.field(0), "I") ? 1 : 0;
      empties += row.isEmpty(0) ? 1 : 0;
      return true;
    }

    int commonestWidth() {
      return widths.descendingMap().entrySet().stream()
          .max(Map.Entry.comparingByValue())
          .orElseThrow()
          .getKey();
    }
  }

  /** Matches a file without a header to the {@code columns} setting. */
  static CsvLayout headerless(CsvFile file, boolean load, TableSettings settings)
      throws IOException {
    List<String> declared = settings.columns().names();
    if (declared.isEmpty()) {
      throw new IOException(
          "it has no header. Name its fields with --columns, or with 'columns' in varve.yaml");
    }
    Survey survey = new Survey();
    file.read(survey::add);
    String operation = settings.capture().operation();
    boolean listsFlag =
        operation == null ? declared.get(0).equals(FLAG) : Names.contains(declared, operation);
    boolean flagged =
        !listsFlag && (load ? loadHasFlag(survey, settings) : changesHaveFlag(survey, declared));
    int extra = flagged ? 1 : 0;
    int full = declared.size() + extra;
    if (survey.widths.firstKey() > full) {
      throw new IOException(
          "its rows have %d fields, but 'columns' accounts for %d. Add the new columns to 'columns'"
              .formatted(survey.commonestWidth(), full));
    }
    int width =
        survey.widths.containsKey(full) || survey.commonestWidth() > full
            ? full
            : survey.commonestWidth();
    List<String> names = new ArrayList<>(flagged ? List.of(FLAG) : List.of());
    names.addAll(predating(declared, full - width, settings));
    return new CsvLayout(names, flagged, file.delimiter(), load);
  }

  private static boolean changesHaveFlag(Survey survey, List<String> declared) {
    return survey.flags * 2 > survey.rows
        || (survey.flags > 0 && survey.commonestWidth() > declared.size());
  }

  /** Data may begin with such letters too, so a flag must be beyond what the columns explain. */
  private static boolean loadHasFlag(Survey survey, TableSettings settings) {
    List<String> declared = settings.columns().names();
    long oldValues =
        declared.stream()
            .filter(name -> settings.capture().beforeImageOf(name, declared).isPresent())
            .count();
    Type firstType = settings.columns().declared().get(0).type();
    boolean cannotBeData =
        survey.inserts > 0
            && ((firstType != Type.Scalar.STRING && firstType != Type.Scalar.UNKNOWN)
                || Names.same(declared.get(0), requireNonNullElse(settings.capture().time(), "")));
    int width = survey.commonestWidth();
    boolean beyond =
        width > declared.size() - oldValues && (width != declared.size() || survey.inserts > 0);
    // A row of another width is bad in any case, and says nothing of the layout.
    long wellFormed = survey.widths.getOrDefault(width, 0L);
    return survey.inserts + survey.empties >= wellFormed && (beyond || cannotBeData);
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
