package dev.varve.iceberg;

import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.format.HiddenField;
import dev.varve.internal.format.StoredField;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Keeps Iceberg's row lineage in format 3: a row that is only moved to another file keeps its id,
 * and the number of its last change.
 */
final class RowLineage {
  /** Among a file's constants. New rows, and those from before format 3, have none yet. */
  private static final String FIRST_ID = "iceberg first row id";

  static final List<HiddenField> FIELDS =
      List.of(
          field(
              MetadataColumns.ROW_ID,
              file -> Sql.of("%s + pos", number(Long.parseLong(file.constants().get(FIRST_ID))))),
          field(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER, file -> number(file.commit())));

  private RowLineage() {}

  static Map<String, String> constants(org.apache.iceberg.DataFile file) {
    return file.firstRowId() == null ? Map.of() : Map.of(FIRST_ID, file.firstRowId().toString());
  }

  private static HiddenField field(NestedField field, HiddenField.Inherited value) {
    return new HiddenField(
        new StoredField(field.fieldId(), field.name(), Type.Scalar.LONG, List.of()),
        file -> file.constants().containsKey(FIRST_ID) ? value.in(file) : Sql.NULL);
  }
}
