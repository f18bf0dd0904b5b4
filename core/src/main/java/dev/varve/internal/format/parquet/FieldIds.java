package dev.varve.internal.format.parquet;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.format.StoredField;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/**
 * Has DuckDB go by field ids or stored names, at every depth, since another engine may rename
 * fields.
 */
final class FieldIds {
  private FieldIds() {}

  /** The value of read_parquet's option {@code schema}. What a file lacks has its default. */
  static String toRead(Collection<StoredField> columns, Function<StoredField, String> alias) {
    return "MAP {"
        + Sql.list(columns, field -> toRead(field, key(field), alias.apply(field)))
        + "}";
  }

  /** The value of COPY's option FIELD_IDS. */
  static String toWrite(List<StoredField> columns) {
    return "{" + Sql.list(columns, FieldIds::toWrite) + "}";
  }

  private static String toRead(StoredField field, String key, String name) {
    // By name, DuckDB knows a list's element only as 'list'.
    Function<StoredField, String> childKey =
        child ->
            field.nameInFiles() != null && field.type() instanceof Type.ListOf
                ? "'list'"
                : key(child);
    return "%s: {name: %s, type: %s, default_value: %s, children: %s}"
        .formatted(
            key,
            literal(name),
            literal(field.type().sql()),
            literal(field.initialDefault()),
            field.children().isEmpty()
                ? "NULL"
                : "MAP {"
                    + Sql.list(
                        field.children(),
                        child -> toRead(child, childKey.apply(child), child.name()))
                    + "}");
  }

  private static String key(StoredField field) {
    return field.nameInFiles() == null ? String.valueOf(field.id()) : literal(field.nameInFiles());
  }

  private static String toWrite(StoredField field) {
    String ids =
        field.children().isEmpty()
            ? String.valueOf(field.id())
            : "{__duckdb_field_id: %d, %s}"
                .formatted(field.id(), Sql.list(field.children(), FieldIds::toWrite));
    return literal(field.name()) + ": " + ids;
  }
}
