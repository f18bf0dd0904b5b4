package dev.varve.internal.config;

import static java.util.stream.Collectors.toMap;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.util.Names;
import java.io.Serializable;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is declared about columns, and what happens when they change.
 *
 * @param declared in file order; a column listed without a type has the type unknown
 * @param earlier what was declared for the files without a header from before each time
 * @param spellings each declared type as it was written, by folded name
 * @param onConflict null for the default of the kind of input
 * @param base64Decimals how events without a schema spell decimals; null to see it from each
 */
public record ColumnSettings(
    List<Field> declared,
    NavigableMap<Instant, List<Field>> earlier,
    Map<String, String> spellings,
    Renames renames,
    boolean strict,
    @Nullable OnConflict onConflict,
    @Nullable Boolean base64Decimals)
    implements Serializable {
  static final List<String> SETTINGS =
      List.of(
          "columns",
          "earlier_columns",
          "renames",
          "schema",
          "on_type_conflict",
          "decimal_encoding");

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

  static ColumnSettings of(SettingsNode node, ZoneId zone) {
    return new ColumnSettings(
        declared(node.get("columns")),
        earlier(node, zone),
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

  /** The fields of a file without a header that is from some time, in microseconds. */
  public List<String> namesAt(long time) {
    return Field.names(
        earlier.entrySet().stream()
            .filter(until -> Instant.EPOCH.plus(time, ChronoUnit.MICROS).isBefore(until.getKey()))
            .map(Map.Entry::getValue)
            .findFirst()
            .orElse(declared));
  }

  /** The same, but some fields are only named. */
  ColumnSettings withoutTypesOf(Predicate<Field> untyped) {
    UnaryOperator<List<Field>> named =
        fields ->
            fields.stream()
                .map(
                    field ->
                        untyped.test(field) ? new Field(field.name(), Type.Scalar.UNKNOWN) : field)
                .toList();
    NavigableMap<Instant, List<Field>> before = new TreeMap<>(earlier);
    before.replaceAll((until, fields) -> named.apply(fields));
    return new ColumnSettings(
        named.apply(declared), before, spellings, renames, strict, onConflict, base64Decimals);
  }

  public String spellingOf(String name) {
    return spellings.getOrDefault(Names.fold(name), "");
  }

  /** The declared type of a column under its old or new name. */
  public Optional<Type> typeOf(String name) {
    return Stream.concat(Stream.of(declared), earlier.descendingMap().values().stream())
        .map(fields -> named(fields, name))
        .filter(same -> !same.isEmpty())
        .findFirst()
        .orElse(List.of())
        .stream()
        .map(Field::type)
        .filter(type -> type != Type.Scalar.UNKNOWN)
        .findFirst();
  }

  private List<Field> named(List<Field> fields, String name) {
    return fields.stream()
        .filter(field -> Names.same(renames.column(field.name()), renames.column(name)))
        .toList();
  }

  private static NavigableMap<Instant, List<Field>> earlier(SettingsNode table, ZoneId zone) {
    SettingsNode node = table.get("earlier_columns");
    NavigableMap<Instant, List<Field>> earlier = new TreeMap<>();
    node.entries()
        .forEach(
            (until, columns) -> {
              List<Field> fields = declared(columns);
              if (fields.isEmpty()) {
                throw columns.wrong("must list the fields of the files from before that time");
              }
              try {
                Instant time = Quantities.instant(until, zone, LocalTime.MIDNIGHT);

                if (earlier.put(time, fields) != null) {
                  throw node.wrong("must name each time once");
                }
              } catch (DateTimeException e) {
                throw node.wrong(
                    "must map times to fields, such as {2024-03-04: [ts, id, fax]}, but '%s' is no time"
                        .formatted(until));
              }
            });
    if (!earlier.isEmpty() && !table.get("columns").isSet()) {
      throw node.wrong("needs 'columns' beside it, with the fields that files have now");
    }
    return earlier;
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
