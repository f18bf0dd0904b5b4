package dev.varve.internal.state.changelog;

import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.stream.Collectors.joining;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Siblings;
import dev.varve.internal.base.schema.TextValues;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One key of a table, as a user gave it.
 *
 * @param parts a typed SQL constant for each of the key's columns
 */
public record KeyValue(Key key, List<Sql> parts) {
  /** Reads {@code COLUMN=VALUE} words. As in CSV, nothing is NULL and {@code ""} is empty text. */
  public static Map<String, @Nullable String> parse(List<String> words) {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    for (String word : words) {
      int sign = word.indexOf('=');
      if (sign < 1) {
        throw VarveException.wrongSettings("Write '%s' as COLUMN=VALUE, such as id=7.", word);
      }
      String column = word.substring(0, sign);
      String text = word.substring(sign + 1);
      if (values.containsKey(column)) {
        throw givenTwice(column);
      }
      values.put(column, text.isEmpty() ? null : text.equals("\"\"") ? "" : text);
    }
    return values;
  }

  /** Types a value for each of the key's columns, which match by any name that they have had. */
  public static KeyValue of(Session session, TableLog log, Map<String, @Nullable String> values) {
    if (log.settings().key().isEmpty()) {
      throw VarveException.wrongSettings(
          "%s has no key. Look for its rows with 'varve query'.", log.table());
    }
    Key key = log.key();
    Map<Sql, @Nullable String> byAlias = new HashMap<>();
    values.forEach(
        (column, text) -> {
          Sql alias = Schema.alias(log.schema().indexOf(column));
          if (!key.aliases().contains(alias)) {
            throw wrongColumns(log, "'" + column + "' is not part of the key of");
          }
          if (byAlias.containsKey(alias)) {
            throw givenTwice(column);
          }
          byAlias.put(alias, text);
        });
    // Where a key's values are split by kind, one of its columns is enough.
    Predicate<String> given =
        part ->
            values.keySet().stream()
                .anyMatch(
                    column ->
                        Siblings.isFamily(
                            log.schema().renames().column(part),
                            log.schema().renames().column(column)));
    if (!log.settings().key().stream().allMatch(given)) {
      throw wrongColumns(log, "A value is missing from the key of");
    }
    return new KeyValue(
        key,
        IntStream.range(0, key.aliases().size())
            .mapToObj(
                i -> typed(session, log, key.columns().get(i), byAlias.get(key.aliases().get(i))))
            .toList());
  }

  /** The condition, on the schema's aliases, that a row has this key. */
  public Sql condition() {
    return Sql.all(
        IntStream.range(0, parts.size()).boxed().toList(),
        i ->
            // Plain equality lets DuckDB skip row groups.
            parts.get(i).equals(Conversion.nullOf(key.columns().get(i).type()))
                ? Sql.of("%s IS NULL", key.aliases().get(i))
                : Sql.of("%s = %s", key.aliases().get(i), parts.get(i)));
  }

  /** The rows of a relation that have this key. */
  public Relation narrow(Relation rows) {
    return rows.where(condition());
  }

  /** A relation of one row, with the key's aliases. */
  public Relation relation() {
    SelectList row = SelectList.of();
    for (int i = 0; i < parts.size(); i++) {
      row.with(key.aliases().get(i), parts.get(i));
    }
    return Relation.ofQuery(Sql.of("SELECT %s", row), row.names());
  }

  /** Reads the text as it would be read in one of the source's files. */
  private static Sql typed(Session session, TableLog log, Column column, @Nullable String text) {
    Type type = column.type();
    if (text == null) {
      return Conversion.nullOf(type);
    }
    Sql value =
        type == Type.Scalar.UNKNOWN
            ? Sql.of("given")
            : TextValues.parse(Sql.of("given"), type, log.settings().capture().times());
    List<String> exact =
        session.list(
            Sql.of(
                "SELECT %s AS exact FROM (SELECT %s AS given) WHERE exact IS NOT NULL",
                Conversion.toText(value, type), literal(text)),
            row -> row.getString(1));
    if (exact.isEmpty()) {
      throw VarveException.wrongSettings(
          "'%s' cannot be a value of '%s', which is of type %s.",
          text, column.name(), type.spelling());
    }
    return Conversion.fromText(literal(exact.get(0)), type);
  }

  private static VarveException givenTwice(String column) {
    return VarveException.wrongSettings("'%s' is given twice. Name one key.", column);
  }

  private static VarveException wrongColumns(TableLog log, String problem) {
    return VarveException.wrongSettings(
        "%s %s. Give %s.",
        problem,
        log.table(),
        log.key().columns().stream().map(part -> part.name() + "=VALUE").collect(joining(" ")));
  }
}
