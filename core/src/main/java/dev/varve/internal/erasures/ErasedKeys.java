package dev.varve.internal.erasures;

import static dev.varve.internal.sql.Sql.fill;
import static dev.varve.internal.sql.Sql.literal;

import dev.varve.internal.log.Changelog;
import dev.varve.internal.schema.Column;
import dev.varve.internal.schema.Conversion;
import dev.varve.internal.schema.Schema;
import dev.varve.internal.schema.Siblings;
import dev.varve.internal.sql.Sql;
import dev.varve.internal.util.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * SQL that recognises a table's erased keys by their salted hashes.
 *
 * @param hashes a table with the column hash
 */
public record ErasedKeys(String hashes, List<Recipe> recipes) {
  /** The columns that were the key when some were erased, and the salt of their hashes. */
  public record Recipe(List<String> columns, String salt) {}

  static String hash(String salt, List<String> texts) {
    // The hash must outlive a change of type, under which 7 can become 7.00.
    String parts =
        Sql.list(
            texts,
            text -> "regexp_replace(" + text + ", '^(-?\\d+)(\\.0+|(\\.\\d*[1-9])0+)$', '\\1\\3')");
    return "sha256(%s || to_json([%s]))".formatted(literal(salt), parts);
  }

  /**
   * The text of a key's part in a row that has the schema's aliases, from whichever sibling holds
   * it.
   */
  public static String text(Schema schema, String name) {
    List<String> family = new ArrayList<>(List.of("NULL::VARCHAR"));
    for (int i = 0; i < schema.columns().size(); i++) {
      Column column = schema.columns().get(i);
      if (Siblings.isFamily(schema.renames().column(name), column.name())) {
        family.add(Conversion.toText(Schema.alias(i), column.type()));
      }
    }
    return "coalesce(" + String.join(", ", family) + ")";
  }

  /** Whether a row that has the schema's aliases is of an erased key. */
  public String inRow(Schema schema) {
    return matches(name -> text(schema, name));
  }

  /** Whether a row's before-image, the map {@code old}, names an erased key. */
  public String inOldKey(Schema schema, String old) {
    return "(%s IS NOT NULL AND %s)"
        .formatted(
            old,
            matches(
                name ->
                    "coalesce(%s, %s)".formatted(oldText(schema, old, name), text(schema, name))));
  }

  /** Whether a reject is of an erased key. Where its key was unreadable, its raw text is tried. */
  public String inReject() {
    return matches(
        name ->
            fill(
                """
                CASE WHEN key IS NOT NULL
                  THEN list_filter(map_entries(key), lambda part: part.value IS NOT NULL AND ${family})[1].value
                WHEN layout ->> 'form' = 'DELIMITED'
                  THEN trim(string_split(raw, layout ->> 'delimiter')[list_position(from_json(lower(layout -> 'names'), '["VARCHAR"]'), lower(${name}))], '" ')
                ELSE nullif(regexp_extract(raw, '"' || regexp_escape(${name}) || '\\\\?"\\s*:\\s*\\\\?"?([^"\\\\,}]*)', 1), '') END\
                """,
                "family",
                "(lower(part.key) = lower(%1$s) OR starts_with(lower(part.key), lower(%1$s) || '__'))"
                    .formatted(literal(name)),
                "name",
                literal(name)));
  }

  /**
   * Rows with nothing of the erased keys left in them. One that names such a key as its old one
   * loses that name. One that gave such a key to another row becomes a delete of the old key.
   *
   * @param rows with the schema's aliases, {@code op}, {@code old}, {@code unavailable} and {@code
   *     as_written}
   */
  public String scrub(Schema schema, List<String> key, String rows) {
    List<String> values = new ArrayList<>();
    for (Column column : schema.columns()) {
      String alias = Schema.alias(values.size());
      boolean isKey =
          key.stream().anyMatch(part -> Names.same(schema.renames().column(part), column.name()));
      String former =
          isKey
              ? "coalesce(%s, %s)"
                  .formatted(
                      Conversion.fromText(Changelog.entry("old", column), column.type()), alias)
              : "NULL";
      values.add("CASE WHEN gone THEN %s ELSE %s END AS %2$s".formatted(former, alias));
    }
    return fill(
        """
        SELECT * EXCLUDE (gone, was) REPLACE (
                 ${values}, CASE WHEN gone THEN 'delete' ELSE op END AS op, CASE WHEN NOT (gone OR was) THEN old END AS old,
                 CASE WHEN NOT gone THEN unavailable END AS unavailable, CASE WHEN NOT gone THEN as_written END AS as_written)
        FROM (SELECT *, ${gone} AS gone, ${was} AS was FROM (${rows}))
        WHERE NOT gone OR (old IS NOT NULL AND NOT was AND op <> 'delete')\
        """,
        "values",
        String.join(", ", values),
        "gone",
        inRow(schema),
        "was",
        inOldKey(schema, "old"),
        "rows",
        rows);
  }

  private static String oldText(Schema schema, String old, String name) {
    return schema.column(name).map(column -> Changelog.entry(old, column)).orElse("NULL");
  }

  private String matches(UnaryOperator<String> textOf) {
    return "("
        + Sql.any(
            recipes,
            recipe ->
                "%s IN (SELECT hash FROM %s)"
                    .formatted(
                        hash(recipe.salt(), recipe.columns().stream().map(textOf).toList()),
                        hashes))
        + ")";
  }
}
