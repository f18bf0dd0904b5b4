package dev.varve.internal.command.init.definitions;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.util.Plugins;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Glue's tables as definitions of the files that they lie over. */
public final class GlueDefinitions {
  /** Glue has no keys of its own; this parameter is the usual place for one. */
  private static final String KEY_PARAMETER = "primary_key";

  /**
   * What Glue says of a table.
   *
   * @param columns names with Hive's types, in order and without the partition keys
   */
  public record Table(
      String database,
      String name,
      List<Map.Entry<String, String>> columns,
      Map<String, String> parameters) {}

  /** Asks Glue itself. Found through {@link java.util.ServiceLoader}. */
  public interface Reader {
    List<Table> tables(String database);
  }

  private GlueDefinitions() {}

  static List<Definition> read(String database) {
    List<Definition> tables =
        Plugins.find(Reader.class, "glue", reader -> "glue")
            .orElseThrow(
                () ->
                    VarveException.wrongSettings("Reading Glue needs varve-aws on the class path."))
            .tables(database)
            .stream()
            .flatMap(table -> define(table, "Glue").stream())
            .toList();
    if (tables.isEmpty()) {
      throw VarveException.wrongSettings(
          "The Glue database %s has no table with named columns.", database);
    }
    return tables;
  }

  /** Empty for a crawler's table over files without a header, which knows no more than they do. */
  static Optional<Definition> define(Table table, String origin) {
    List<Field> columns =
        table.columns().stream()
            .map(column -> new Field(column.getKey(), SourceTypes.of(column.getValue())))
            .toList();
    if (columns.stream().allMatch(column -> column.name().matches("_?c(ol)?\\d+"))) {
      return Optional.empty();
    }
    List<String> key =
        Stream.of(table.parameters().getOrDefault(KEY_PARAMETER, "").split("[\\[\\],'\"]", -1))
            .map(String::strip)
            .filter(part -> !part.isEmpty())
            .toList();
    return Optional.of(
        new Definition(
            table.database(),
            table.name(),
            columns,
            key,
            List.of(),
            List.of(),
            origin,
            Definition.Kind.FILES));
  }
}
