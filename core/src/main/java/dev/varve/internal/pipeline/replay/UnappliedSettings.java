package dev.varve.internal.pipeline.replay;

import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.CaptureSettings;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.events.rows.EncodedValues;
import dev.varve.internal.pipeline.source.files.DataNames;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputField;
import dev.varve.internal.state.ledger.InputFields;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Names the changed settings that cannot reach old rows, since the changelog lacks what they need.
 */
final class UnappliedSettings {
  private final TableLog log;
  private final TableSettings was;
  private final TableSettings now;
  private final OldInput old;
  private final List<String> names = new ArrayList<>();

  UnappliedSettings(TableLog log, TableSettings now, OldInput old) {
    this.log = log;
    this.was = log.settings();
    this.now = now;
    this.old = old;
  }

  static String startAgain(TableName table) {
    return "If the source still has all the input, 'varve drop %s' and a new run read it again."
        .formatted(table);
  }

  void tell(Remarks remarks) {
    List<LedgerEntry> logged =
        log.taken().stream().filter(entry -> entry.contents().logged() > 0).toList();
    List<LedgerEntry> csv =
        logged.stream().filter(entry -> DataNames.isCsv(entry.origin().fileName())).toList();
    if (!logged.isEmpty()) {
      compare("operation", settings -> settings.capture().operation());
      compare("before_prefix", settings -> settings.capture().beforePrefix());
      compare("unavailable_value", settings -> settings.capture().unavailable());
    }
    if (!csv.isEmpty()) {
      compare("delimiter", settings -> settings.csv().delimiter());
      compare("encoding", settings -> settings.csv().encoding());
      compare("null_value", settings -> settings.csv().nullValue());
    }
    if (log.state().events()) {
      compare("decimal_encoding", settings -> settings.columns().base64Decimals());
      compare("on_type_conflict", settings -> settings.columns().onConflict());
    }
    if (now.loads().time() != null && logged.stream().anyMatch(entry -> entry.load() != null)) {
      compare("load_time", settings -> settings.tree().get("load_time"));
    }
    names.forEach(name -> note(remarks, "The new %s applies to new input only.".formatted(name)));
    if (log.hasImports() && !was.capture().times().equals(now.capture().times())) {
      remarks.note(
          "Imported versions keep their times. To read those anew, retract the import and make it"
              + " again.");
    }
    if (csv.stream().anyMatch(this::isNamedOtherwise)) {
      note(
          remarks,
          "The new order of names in 'columns' applies to new files only. To give an old column"
              + " another name, use 'renames'.");
    }
    was.columns().names().stream()
        .filter(
            column -> logged.stream().anyMatch(entry -> wasDecoded(column, old.fieldsOf(entry))))
        .forEach(
            column ->
                note(
                    remarks,
                    ("Old events without a schema were decoded by the type that '%s' had, and their"
                            + " values can only be converted from that.")
                        .formatted(column)));
    if (Changelog.ADDED.stream()
        .anyMatch(
            column -> {
              String name = now.layout(Output.CHANGELOG).name(column);
              return !name.equals(was.layout(Output.CHANGELOG).name(column))
                  && !name.equals(log.state().field(column).name());
            })) {
      note(remarks, "The changelog keeps the 'names' that it was made with.");
    }
  }

  private void note(Remarks remarks, String text) {
    remarks.note(text + " " + startAgain(log.table()));
  }

  private void compare(String name, Function<TableSettings, @Nullable Object> value) {
    if (!Objects.equals(value.apply(was), value.apply(now))) {
      names.add(name);
    }
  }

  /** Whether {@code columns} may have named a file's fields, and would name them otherwise now. */
  private boolean isNamedOtherwise(LedgerEntry entry) {
    List<String> before = dataNames(was);
    List<String> after = dataNames(now);
    if (!now.columns().earlier().isEmpty() && old.fieldsOf(entry).headerless() != null) {
      return false;
    }
    return !before.isEmpty()
        && Collections.indexOfSubList(after, before) != 0
        && !after.isEmpty()
        && old.fieldsOf(entry).names().stream()
            .allMatch(name -> Names.contains(was.columns().names(), name));
  }

  /** New data columns come after the old ones, but may stand before the capture's. */
  private List<String> dataNames(TableSettings settings) {
    List<String> all = settings.columns().names();
    CaptureSettings capture = settings.capture();
    return all.stream()
        .filter(name -> capture.beforeImageOf(name, all).isEmpty())
        .filter(name -> !Names.contains(capture.sequence(), name))
        .filter(name -> !Names.same(name, requireNonNullElse(capture.time(), "")))
        .map(name -> Names.fold(now.columns().renames().column(name)))
        .toList();
  }

  /**
   * Whether a declaration that has changed may have decided the values, and not just their type.
   */
  private boolean wasDecoded(String column, InputFields fields) {
    Type before = was.columns().typeOf(column).orElse(Scalar.STRING);
    Type after = now.columns().typeOf(column).orElse(Scalar.UNKNOWN);
    boolean readsAlike =
        (before instanceof Type.Decimal one && after instanceof Type.Decimal other)
            ? one.scale() == other.scale()
            : (before.equals(after)
                && !EncodedValues.unitDiffers(was.columns(), now.columns(), column));
    return fields.schemaless()
        && !readsAlike
        && Set.of("decimal", "date", "time", "timestamp", "timestamptz", "binary")
            .contains(before.kind())
        && fields
            .field(column)
            .filter(
                field ->
                    fields.guessed()
                        || field.form() == InputField.Form.MIXED
                        || field.type().kind().equals(before.kind()))
            .isPresent();
  }
}
