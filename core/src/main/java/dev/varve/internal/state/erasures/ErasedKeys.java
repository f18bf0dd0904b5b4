package dev.varve.internal.state.erasures;

import static dev.varve.internal.base.sql.Sql.fill;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.state.changelog.Changelog;
import java.util.ArrayList;
import java.util.List;

/**
 * SQL that recognises a table's erased keys by their salted hashes.
 *
 * @param hashes a table with the columns of a {@link Recipe}, and hash
 */
public record ErasedKeys(String hashes, List<Recipe> recipes) {
  /** A key's texts in a row that has the schema's aliases. */
  static Recipe.Texts ofRow(Schema schema) {
    return (column, family) ->
        Conversion.toText(Schema.alias(schema.columns().indexOf(column)), column.type());
  }

  /** Whether a row that has the schema's aliases is of an erased key. */
  public String inRow(Schema schema) {
    return matches(schema, ofRow(schema));
  }

  /**
   * Whether a row's before-image, the map {@code old}, names an erased key. A part that it leaves
   * empty has not changed.
   */
  public String inOldKey(Schema schema, String old) {
    Recipe.Texts before =
        (column, family) ->
            fill(
                "CASE WHEN ${named} THEN coalesce(${typed}, ${entry}) ELSE ${own} END",
                "named",
                Sql.any(family, member -> Changelog.entry(old, member) + " IS NOT NULL"),
                "typed",
                Conversion.toText(
                    Conversion.fromText(Changelog.entry(old, column), column.type()),
                    column.type()),
                "entry",
                Changelog.entry(old, column),
                "own",
                ofRow(schema).of(column, family));
    return "(%s IS NOT NULL AND %s)".formatted(old, matches(schema, before));
  }

  /** Whether a reject is of an erased key. */
  public String inReject(Schema schema, TableSettings settings) {
    return matches(schema, new RejectKeys(settings));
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
      boolean isKey = key.stream().anyMatch(part -> Recipe.family(schema, part).contains(column));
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

  private String matches(Schema schema, Recipe.Texts texts) {
    return "("
        + Sql.any(
            recipes,
            recipe ->
                "%s IN (SELECT hash FROM %s WHERE %s)"
                    .formatted(recipe.hash(schema, texts), hashes, recipe.made()))
        + ")";
  }
}
