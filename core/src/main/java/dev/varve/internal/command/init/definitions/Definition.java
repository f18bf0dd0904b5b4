package dev.varve.internal.command.init.definitions;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.util.Names;
import java.util.List;
import java.util.Optional;

/**
 * A table as its database declares it.
 *
 * @param schema empty if the definition names none
 * @param columns in order; a type that Varve should infer is unknown
 * @param key the primary key, or else the columns of a unique constraint or index that are never
 *     NULL
 * @param unique those of one whose columns may be NULL
 * @param computed the columns that the database computes, which the files may or may not have
 * @param origin names the file or Glue database, for messages
 * @param kind how far the columns can be taken for those of the files
 */
public record Definition(
    String schema,
    String name,
    List<Field> columns,
    List<String> key,
    List<String> unique,
    List<String> computed,
    String origin,
    Kind kind) {

  /** The type of a key that is a number of no stated size. */
  public static final Type WHOLE_NUMBER = new Type.Decimal(38, 0);

  /** What the columns are. */
  public enum Kind {
    /** The source table's, without any that the capture adds. */
    SOURCE,
    /** Those of the files, which may include the capture's. */
    FILES,
    /** Some of the source table's, or all in an order that is not known. */
    PARTIAL
  }

  public Definition {
    columns = List.copyOf(columns);
    key = List.copyOf(key);
    unique = List.copyOf(unique);
    computed = List.copyOf(computed);
  }

  public Optional<Field> column(String name) {
    return columns.stream().filter(column -> Names.same(column.name(), name)).findFirst();
  }

  @Override
  public String toString() {
    return (schema.isEmpty() ? name : schema + "." + name) + " in " + origin;
  }
}
