package dev.varve.internal.state.erasures;

import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.config.From;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.state.changelog.Changelog;
import java.util.List;

/** SQL that recognises a table's erased keys by their salted hashes. */
public record ErasedKeys(Hashes hashes, List<Recipe> recipes) {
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
  Sql inRow(Schema schema) {
    return matches(schema, ofRow(schema));
  }

  /**
   * Whether a row's before-image, the map {@code old}, names an erased key. A part that it leaves
   * empty has not changed.
   */
  Sql inOldKey(Schema schema, Sql old) {
    return Sql.of("(%s IS NOT NULL AND %s)", old, matches(schema, ofOldKey(schema, old)));
  }

  /** Whether a reject is of an erased key. One that does not record its shard may be of any. */
  Sql inReject(Schema schema, TableSettings settings, List<String> shards) {
    RejectKeys keys = new RejectKeys(settings);
    return Sql.of(
        "(%s)",
        Sql.any(
            recipes,
            recipe ->
                Sql.of(
                    "(%s AND %s)",
                    recipe.reaches(schema, keys),
                    hashes.containAny(recipe, ofReject(recipe, schema, keys, shards)))));
  }

  /** For each recipe, a list of the hashes of a row's key and of its old one. */
  List<Sql> hashesOfRow(Schema schema, Sql old) {
    return recipes.stream()
        .map(
            recipe ->
                hashes.sealedEach(
                    Sql.of(
                        "[%s, %s]",
                        recipe.hash(schema, ofRow(schema)),
                        recipe.hash(schema, ofOldKey(schema, old)))))
        .toList();
  }

  List<Sql> hashesOfReject(Schema schema, TableSettings settings, List<String> shards) {
    return recipes.stream()
        .map(
            recipe -> hashes.sealedEach(ofReject(recipe, schema, new RejectKeys(settings), shards)))
        .toList();
  }

  private static Recipe.Texts ofOldKey(Schema schema, Sql old) {
    return (column, family) -> {
      Sql entry = Changelog.entry(old, column);
      Sql named = Sql.any(family, member -> Sql.of("%s IS NOT NULL", Changelog.entry(old, member)));
      return SqlTemplate.of("CASE WHEN ${named} THEN coalesce(${typed}, ${entry}) ELSE ${own} END")
          .with("named", named)
          .with(
              "typed", Conversion.toText(Conversion.fromText(entry, column.type()), column.type()))
          .with("entry", entry)
          .with("own", ofRow(schema).of(column, family))
          .sql();
    };
  }

  /** A list of the salted hashes that a reject's key may have. */
  private static Sql ofReject(Recipe recipe, Schema schema, RejectKeys keys, List<String> shards) {
    if (shards.stream().allMatch(String::isEmpty)) {
      return Sql.of("[%s]", recipe.hash(schema, keys));
    }
    Recipe.Texts inShard =
        (column, family) ->
            column.name().equals(From.SHARD)
                ? Sql.of("coalesce(%s, any_shard)", keys.of(column, family))
                : keys.of(column, family);
    return Sql.of(
        "list_transform([%s], lambda any_shard: %s)",
        Sql.list(shards, Sql::literal), recipe.hash(schema, inShard));
  }

  private Sql matches(Schema schema, Recipe.Texts texts) {
    return Sql.of(
        "(%s)",
        Sql.any(
            recipes,
            recipe ->
                Sql.of(
                    "(%s AND %s)",
                    recipe.reaches(schema, texts),
                    hashes.contain(recipe, recipe.hash(schema, texts)))));
  }
}
