package dev.varve.internal.format.parquet;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.format.StoredField;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/**
 * Builds the SQL that makes DuckDB match Parquet columns by field id or stored name, at every
 * depth, since another engine may rename fields.
 */
final class FieldIds {
  private FieldIds() {}

  /** The value of read_parquet's option {@code schema}. What a file lacks has its default. */
  static Sql toRead(Collection<StoredField> columns, Function<StoredField, Sql> alias) {
    return Sql.of(
        "MAP {%s}",
        Sql.list(columns, field -> toRead(field, key(field), alias.apply(field).text())));
  }

  /** The value of COPY's option FIELD_IDS. */
  static Sql toWrite(List<StoredField> columns) {
    return Sql.of("{%s}", Sql.list(columns, FieldIds::toWrite));
  }

  private static Sql toRead(StoredField field, Sql key, String name) {
    // By name, DuckDB knows a list's element only as 'list'.
    Function<StoredField, Sql> childKey =
        child ->
            field.nameInFiles() != null && field.type() instanceof Type.ListOf
                ? literal("list")
                : key(child);
    Sql children =
        field.children().isEmpty()
            ? Sql.NULL
            : Sql.of(
                "MAP {%s}",
                Sql.list(
                    field.children(), child -> toRead(child, childKey.apply(child), child.name())));
    return SqlTemplate.of(
            "${key}: {name: ${name}, type: ${type}, default_value: ${default}, children:"
                + " ${children}}")
        .with("key", key)
        .with("name", literal(name))
        .with("type", literal(field.type().sql().text()))
        .with("default", literal(field.initialDefault()))
        .with("children", children)
        .sql();
  }

  private static Sql key(StoredField field) {
    return field.nameInFiles() == null ? number(field.id()) : literal(field.nameInFiles());
  }

  private static Sql toWrite(StoredField field) {
    Sql ids =
        field.children().isEmpty()
            ? number(field.id())
            : Sql.of(
                "{__duckdb_field_id: %s, %s}",
                number(field.id()), Sql.list(field.children(), FieldIds::toWrite));
    return Sql.of("%s: %s", literal(field.name()), ids);
  }
}
