package dev.varve.internal.config;

import static java.util.stream.Collectors.toMap;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.util.Names;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is declared about columns, and what happens when they change.
 *
 * @param declared in file order; a column listed without a type has the type unknown
 * @param spellings each declared type as it was written, by folded name
 * @param onConflict null for the default of the kind of input
 * @param base64Decimals how events without a schema spell decimals; null to see it from each
 */
public record ColumnSettings(
    List<Field> declared,
    Map<String, String> spellings,
    Renames renames,
    boolean strict,
    @Nullable OnConflict onConflict,
    @Nullable Boolean base64Decimals)
    implements Serializable {
  static final List<String> SETTINGS =
      List.of("columns", "renames", "schema", "on_type_conflict", "decimal_encoding");

  private enum DecimalEncoding {
    BASE64,
    TEXT
  }

  /** What to do where only text holds both a column's values and new ones. */
  public enum OnConflict {
    TEXT,
    SPLIT,
    STOP
  }

  private enum Evolution {
    EVOLVE,
    STRICT
  }

  static ColumnSettings of(SettingsNode node) {
    return new ColumnSettings(
        declared(node.get("columns")),
        node.get("columns").value().isObject()
            ? node.get("columns").textMap().entrySet().stream()
                .collect(toMap(column -> Names.fold(column.getKey()), Map.Entry::getValue))
            : Map.of(),
        new Renames(node.get("renames").textMap()),
        node.get("schema").choice(Evolution.class).orElse(Evolution.EVOLVE) == Evolution.STRICT,
        node.get("on_type_conflict").choice(OnConflict.class).orElse(null),
        node.get("decimal_encoding")
            .choice(DecimalEncoding.class)
            .map(DecimalEncoding.BASE64::equals)
            .orElse(null));
  }

  public List<String> names() {
    return Field.names(declared);
  }

  public String spellingOf(String name) {
    return spellings.getOrDefault(Names.fold(name), "");
  }

  /** The declared type of a column under its old or new name. */
  public Optional<Type> typeOf(String name) {
    return declared.stream()
        .filter(field -> Names.same(renames.column(field.name()), renames.column(name)))
        .map(Field::type)
        .filter(type -> type != Type.Scalar.UNKNOWN)
        .findFirst();
  }

  /** Either {@code {id: long, name: string}} or {@code [id, name]}. */
  private static List<Field> declared(SettingsNode node) {
    if (!node.value().isObject()) {
      return node.names().stream().map(name -> new Field(name, Type.Scalar.UNKNOWN)).toList();
    }
    List<Field> fields = new ArrayList<>();
    node.entries()
        .forEach(
            (name, type) -> {
              if (Names.contains(Field.names(fields), name)) {
                throw node.wrong("must name each column once");
              }
              try {
                fields.add(
                    new Field(name, type.text().map(Type::parse).orElse(Type.Scalar.UNKNOWN)));
              } catch (IllegalArgumentException e) {
                throw type.wrong("is wrong: " + e.getMessage());
              }
            });
    return fields;
  }
}
