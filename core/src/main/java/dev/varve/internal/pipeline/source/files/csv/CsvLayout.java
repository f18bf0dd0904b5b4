package dev.varve.internal.pipeline.source.files.csv;

import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.Operations;
import dev.varve.internal.pipeline.source.RawLayout;
import dev.varve.internal.state.ledger.Headerless;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a file's records. A record of another width is bad.
 *
 * @param flagged whether the first field is the operation flag of a file without a header
 * @param headerless null for a file with a header
 */
record CsvLayout(
    List<String> names,
    boolean flagged,
    char delimiter,
    boolean load,
    @Nullable Headerless headerless) {
  static final String FLAG = "Op";
  private static final Pattern WHOLE = Pattern.compile("-?\\d{1,28}(\\.0+)?");

  RawLayout raw(List<String> fields) {
    return new RawLayout(
        RawLayout.Form.DELIMITED, fields, flagged, String.valueOf(delimiter), null, headerless);
  }

  /** Whether it lacks more of the declared fields than the before-images. */
  boolean lacksData(DeclaredFields declared) {
    return declared.names().stream()
        .anyMatch(name -> !names.contains(name) && !declared.oldValues().contains(name));
  }

  /** If the field that a file lacks is not the last, hidden values would land in other columns. */
  void requireHiddenFieldsInPlace(DeclaredFields declared) throws IOException {
    if (lacksData(declared) && declared.hasHidden()) {
      throw new IOException(
          "it has no header, and fewer fields than 'columns' lists, so a value that the privacy"
              + " settings hide could be taken for another column. List its fields in"
              + " 'earlier_columns', or correct 'columns'");
    }
  }

  boolean mayEndInOldValues() {
    return headerless != null && headerless.mayEndInOldValues();
  }

  /** A header may end in delimiters that the rows lack. */
  static int leastWidth(List<String> names) {
    return 1
        + IntStream.range(0, names.size()).filter(i -> !names.get(i).isEmpty()).max().orElse(0);
  }

  /** What a file without a header most likely has, going by its first records. */
  static CsvLayout likely(CsvFile file, int records, boolean load, DeclaredFields declared)
      throws IOException {
    if (declared.names().isEmpty()) {
      throw new IOException(
          "it has no header. Name its fields with --columns, or with 'columns' in varve.yaml");
    }
    CsvSurvey first = new CsvSurvey();
    List<List<String>> rows = new ArrayList<>();
    boolean hasOldValues = !declared.oldValues().isEmpty();
    file.readFirst(
        records,
        row -> {
          first.add(row);
          if (hasOldValues) {
            rows.add(row.fields());
          }
        });
    try {
      return headerless(first, rows, file.delimiter(), load, declared);
    } catch (IOException e) {
      // Only the whole file can show that it fits no layout.
      CsvSurvey all = new CsvSurvey();
      file.read(
          row -> {
            all.add(row);
            return true;
          });
      return headerless(all, rows, file.delimiter(), load, declared);
    }
  }

  /** Matches the records of a file without a header to the fields that are declared for it. */
  static CsvLayout headerless(
      CsvSurvey survey,
      List<List<String>> firstRows,
      char delimiter,
      boolean load,
      DeclaredFields fields)
      throws IOException {
    List<String> declared = fields.names();
    boolean flagged =
        !fields.listsOperation()
            && (load ? loadHasFlag(survey, fields) : changesHaveFlag(survey, declared));
    int extra = flagged ? 1 : 0;
    int full = declared.size() + extra;
    if (survey.widths().firstKey() > full) {
      throw new IOException(
          (declared.equals(fields.settings().columns().names())
                  ? "its rows have %d fields, but 'columns' accounts for %d. Add the new columns to"
                      + " 'columns'; or, if the source has dropped them since, list this file's"
                      + " fields in 'earlier_columns'"
                  : "its rows have %d fields, but 'earlier_columns' accounts for %d at its time."
                      + " Correct the fields or the time there")
              .formatted(survey.commonestWidth(), full));
    }
    int width =
        survey.widths().containsKey(full) || survey.commonestWidth() > full
            ? full
            : survey.commonestWidth();
    List<String> names = new ArrayList<>(flagged ? List.of(FLAG) : List.of());
    List<String> own = fields.forWidth(width - extra);
    names.addAll(own);
    return new CsvLayout(
        names,
        flagged,
        delimiter,
        load,
        new Headerless(own, mayEndInOldValues(names, firstRows, fields)));
  }

  private static boolean changesHaveFlag(CsvSurvey survey, List<String> declared) {
    return survey.flags() * 2 > survey.rows()
        || (survey.flags() > 0 && survey.commonestWidth() > declared.size());
  }

  /** Data may begin with such letters too, so a flag must be beyond what the columns explain. */
  private static boolean loadHasFlag(CsvSurvey survey, DeclaredFields fields) {
    TableSettings settings = fields.settings();
    List<String> declared = fields.names();
    long oldValues = fields.oldValues().size();
    Type firstType = settings.columns().typeOf(declared.get(0)).orElse(Type.Scalar.UNKNOWN);
    boolean cannotBeData =
        survey.inserts() > 0
            && ((firstType != Type.Scalar.STRING && firstType != Type.Scalar.UNKNOWN)
                || Names.same(declared.get(0), requireNonNullElse(settings.capture().time(), ""))
                || (survey.inserts() > 1
                    && settings.key().size() == 1
                    && settings.isKey(declared.get(0))));
    int width = survey.commonestWidth();
    boolean beyond =
        width > declared.size() - oldValues && (width != declared.size() || survey.inserts() > 0);
    // A row of another width is bad in any case, and says nothing of the layout.
    long wellFormed = survey.widths().getOrDefault(width, 0L);
    return survey.inserts() + survey.empties() >= wellFormed && (beyond || cannotBeData);
  }

  /**
   * Whether the rows' last fields could be the before-images that this layout takes to be absent.
   * An insert has none, and an old key is a whole number if the key is.
   */
  private static boolean mayEndInOldValues(
      List<String> names, List<List<String>> rows, DeclaredFields declared) {
    List<String> old = declared.oldValues();
    if (names.containsAll(old)) {
      return false;
    }
    if (declared.hasOldValueOfEachColumn()) {
      // A column that is absent takes its before-image with it.
      long absent = declared.names().stream().filter(name -> !names.contains(name)).count();
      old = old.subList(0, (int) Math.max(1, old.size() - absent / 2));
    }
    if (old.size() >= names.size()) {
      return false;
    }
    String nullWord = declared.settings().csv().nullValue();
    int first = names.size() - old.size();
    for (List<String> row :
        rows.stream().filter(fields -> fields.size() == names.size()).toList()) {
      for (int i = 0; i < old.size(); i++) {
        String value = row.get(first + i);
        int owner =
            Names.indexOf(
                names,
                declared
                    .settings()
                    .capture()
                    .beforeImageOf(old.get(i), declared.names())
                    .orElseThrow());
        boolean filled =
            !value.isEmpty()
                && !value.equals(nullWord)
                && !value.equals(declared.settings().capture().unavailable());
        boolean unlikeKey =
            owner >= 0
                && declared.settings().isKey(names.get(owner))
                && WHOLE.matcher(row.get(owner)).matches()
                && !WHOLE.matcher(value).matches();
        if (filled
            && (unlikeKey
                || Operations.of(row.get(0)).filter(Operations.INSERT::equals).isPresent())) {
          return false;
        }
      }
    }
    return true;
  }
}
