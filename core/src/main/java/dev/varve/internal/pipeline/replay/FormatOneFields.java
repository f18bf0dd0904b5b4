package dev.varve.internal.pipeline.replay;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.config.CaptureSettings;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.files.DataNames;
import dev.varve.internal.state.changelog.ChangeOrder;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputField;
import dev.varve.internal.state.ledger.InputField.Form;
import dev.varve.internal.state.ledger.InputFields;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.ArrayList;
import java.util.List;

/** The fields of inputs that format 1 took. It recorded none, so the table's columns stand in. */
final class FormatOneFields {
  private FormatOneFields() {}

  static InputFields of(LedgerEntry entry, TableLog log, TableSettings now) {
    if (entry.contents().logged() == 0) {
      return InputFields.NONE;
    }
    boolean csv = entry.origin().isFile() && DataNames.isCsv(entry.origin().fileName());
    List<InputField> fields = new ArrayList<>();
    CaptureSettings capture = log.settings().capture();
    InputFields.Stamps stamps = InputFields.Stamps.INSTANTS;
    if (capture.time() != null && log.schema().indexOf(capture.time()) < 0) {
      boolean sameTime = ChangeOrder.sameTime(log.settings(), now);
      stamps = sameTime ? InputFields.Stamps.UNKNOWN : InputFields.Stamps.LOCAL;
      Type type = sameTime ? Scalar.TIMESTAMPTZ : Scalar.TIMESTAMP;
      fields.add(new InputField(capture.time(), type, Form.TYPED));
    }
    capture.sequence().stream()
        .filter(name -> log.schema().indexOf(name) < 0)
        .forEach(name -> fields.add(new InputField(name, Scalar.STRING, Form.TYPED)));
    log.schema().columns().forEach(column -> fields.add(field(column, csv, log.settings())));
    // A column of numbers shows that its commas were read as decimal ones.
    return new InputFields(
        fields,
        stamps,
        csv ? ";" : "",
        !csv,
        true,
        false,
        log.state().events() && !log.state().documents() && !entry.origin().fromDatabase());
  }

  private static InputField field(Column column, boolean csv, TableSettings recorded) {
    Type type = column.type();
    if (type.isNested() || type == Scalar.UNKNOWN || type == Scalar.BINARY) {
      return new InputField(column.name(), type, Form.TYPED);
    }
    // A declared type hides the input's own, so only the text is known.
    if (csv || (type != Scalar.STRING && recorded.columns().typeOf(column.name()).isPresent())) {
      return new InputField(
          column.name(), Scalar.STRING, type == Scalar.STRING ? Form.MIXED : Form.TEXT);
    }
    Form form =
        column.needsConversion()
            ? Form.MIXED
            : type instanceof Type.Decimal ? Form.SPELT : Form.TYPED;
    return new InputField(column.name(), type, form);
  }
}
