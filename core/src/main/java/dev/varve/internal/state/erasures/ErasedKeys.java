package dev.varve.internal.state.erasures;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.config.From;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.state.changelog.Changelog;
import java.util.ArrayList;
import java.util.List;

/**
 * SQL that recognises a table's erased keys by their salted hashes.
 *
 * @param hashes each hash, with its {@link Recipe}
 */
public record ErasedKeys(Relation hashes, List<Recipe> recipes) {
  /** All that stays in the before-image of a change from or to an erased key. */
  public static final Sql LINKED = Sql.literal("_erased_key");

  /** The before-image of a key change whose other key is not to be stored. */
  public static final Sql LINKED_IMAGE = Sql.of("MAP {%s: ''}", LINKED);

  /** Whether a before-image is that of a key change whose other key has been erased. */
  public static Sql isLinkedIn(Sql old) {
    return Sql.of("map_contains(%s, %s) IS TRUE", old, LINKED);
  }

  /** A key's texts in a row that has the schema's aliases. */
  public static Recipe.Texts ofRow(Schema schema) {
    return (column, family) ->
        Conversion.toText(Schema.alias(schema.columns().indexOf(column)), column.type());
  }

  /** Whether a row that has the schema's aliases is of an erased key. */
  public Sql inRow(Schema schema) {
    return matches(schema, ofRow(schema));
  }

  /**
   * Whether a row's before-image, the map {@code old}, names an erased key. A part that it leaves
   * empty has not changed.
   */
  public Sql inOldKey(Schema schema, Sql old) {
    Recipe.Texts before =
        (column, family) -> {
          Sql entry = Changelog.entry(old, column);
          Sql named =
              Sql.any(family, member -> Sql.of("%s IS NOT NULL", Changelog.entry(old, member)));
          return SqlTemplate.of(
                  "CASE WHEN ${named} THEN coalesce(${typed}, ${entry}) ELSE ${own} END")
              .with("named", named)
              .with(
                  "typed",
                  Conversion.toText(Conversion.fromText(entry, column.type()), column.type()))
              .with("entry", entry)
              .with("own", ofRow(schema).of(column, family))
              .sql();
        };
    return Sql.of("(%s IS NOT NULL AND %s)", old, matches(schema, before));
  }

  /** Whether a reject is of an erased key. One that does not record its shard may be of any. */
  public Sql inReject(Schema schema, TableSettings settings, List<String> shards) {
    RejectKeys keys = new RejectKeys(settings);
    if (shards.stream().allMatch(String::isEmpty)) {
      return matches(schema, keys);
    }
    Recipe.Texts inShard =
        (column, family) ->
            column.name().equals(From.SHARD)
                ? Sql.of("coalesce(%s, any_shard)", keys.of(column, family))
                : keys.of(column, family);
    return Sql.of(
        "(%s)",
        Sql.any(
            recipes,
            recipe ->
                SqlTemplate.of(
                        """
                        (${reaches} AND list_has_any(list_transform([${shards}], lambda any_shard: ${hash}),
                                                     (SELECT list(hash) FROM ${hashes} WHERE ${made})) IS TRUE)\
                        """)
                    .with("reaches", recipe.reaches(schema, keys))
                    .with("shards", Sql.list(shards, Sql::literal))
                    .with("hash", recipe.hash(schema, inShard))
                    .with("hashes", hashes)
                    .with("made", recipe.made())
                    .sql()));
  }

  /**
   * Rows with nothing of the erased keys left in them. One that names such a key as its old one
   * loses that name. One that gave such a key to another row becomes a delete of the old key. Both
   * are still marked as key changes, or the other rows of a swap would be lost.
   */
  public Relation scrub(Schema schema, List<String> key, Relation rows) {
    rows.require(
        SelectList.ofAliases(schema.aliases())
            .and("op", "old", "unavailable", "as_written")
            .names());
    Sql old = Sql.of("old");
    List<Sql> values = new ArrayList<>();
    for (Column column : schema.columns()) {
      Sql alias = Schema.alias(values.size());
      boolean isKey = key.stream().anyMatch(part -> Recipe.family(schema, part).contains(column));
      Sql former =
          isKey
              ? Sql.of(
                  "coalesce(%s, %s)",
                  Conversion.fromText(Changelog.entry(old, column), column.type()), alias)
              : Sql.NULL;
      values.add(Sql.of("CASE WHEN gone THEN %1$s ELSE %2$s END AS %2$s", former, alias));
    }
    return Relation.ofQuery(
        SqlTemplate.of(
                """
                SELECT * EXCLUDE (gone, was) REPLACE (
                  ${values},
                  CASE WHEN gone THEN 'delete' ELSE op END AS op,
                  CASE WHEN gone OR was THEN MAP {${linked}: ''} ELSE old END AS old,
                  CASE WHEN NOT gone THEN unavailable END AS unavailable,
                  CASE WHEN NOT gone THEN as_written END AS as_written)
                FROM (SELECT *, ${gone} AS gone, ${was} AS was FROM ${rows})
                WHERE NOT gone OR (old IS NOT NULL AND NOT was AND op <> 'delete')\
                """)
            .with("values", Sql.list(values))
            .with("linked", LINKED)
            .with("gone", inRow(schema))
            .with("was", inOldKey(schema, old))
            .with("rows", rows),
        rows.columns());
  }

  private Sql matches(Schema schema, Recipe.Texts texts) {
    return Sql.of(
        "(%s)",
        Sql.any(
            recipes,
            recipe ->
                Sql.of(
                    "(%s AND %s IN (SELECT hash FROM %s WHERE %s))",
                    recipe.reaches(schema, texts),
                    recipe.hash(schema, texts),
                    hashes,
                    recipe.made())));
  }
}
