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
    boolean csv = entry.origin().isFile() && DataNames.isCsv(entry.origin().fileName());
    List<InputField> fields = new ArrayList<>();
    CaptureSettings capture = log.settings().capture();
    if (capture.time() != null && log.schema().indexOf(capture.time()) < 0) {
      Type type = ChangeOrder.sameTime(log.settings(), now) ? Scalar.TIMESTAMPTZ : Scalar.TIMESTAMP;
      fields.add(new InputField(capture.time(), type, Form.TYPED));
    }
    capture.sequence().stream()
        .filter(name -> log.schema().indexOf(name) < 0)
        .forEach(name -> fields.add(new InputField(name, Scalar.STRING, Form.TYPED)));
    log.schema().columns().forEach(column -> fields.add(field(column, csv)));
    // A column of numbers shows that its commas were read as decimal ones.
    return new InputFields(fields, InputFields.Stamps.UNKNOWN, csv ? ";" : "", !csv, true);
  }

  private static InputField field(Column column, boolean csv) {
    Type type = column.type();
    if (type.isNested() || type == Scalar.UNKNOWN || type == Scalar.BINARY) {
      return new InputField(column.name(), type, Form.TYPED);
    }
    if (csv) {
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
