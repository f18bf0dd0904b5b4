package dev.varve.internal.state.expiries;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.KeyedHash;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.state.erasures.Recipe;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * For each key that has lost changes, the time from which it is known. A key is there only as a
 * hash.
 *
 * @param states (hash, since, since_seq, ended): the time and sortable sequence of the key's state
 *     at the horizon, and whether that is a delete, which then also outranks input of its own time
 * @param key under which some of the salted hashes have been hashed again; null if none has
 */
public record KeptStates(Relation states, List<Recipe> recipes, @Nullable KeyedHash key) {
  /** SQL for each hash that a row's key may have, given the value of each column. */
  public List<Sql> hashes(Schema schema, Function<Column, Sql> value) {
    Recipe.Texts texts = (column, family) -> Conversion.toText(value.apply(column), column.type());
    List<Sql> all = new ArrayList<>();
    for (Recipe recipe : recipes) {
      Sql salted =
          Sql.of(
              "CASE WHEN %s THEN %s END",
              recipe.reaches(schema, texts), recipe.hash(schema, texts));
      all.add(salted);
      if (key != null) {
        all.add(key.of(salted));
      }
    }
    return all;
  }

  /** The condition that a row's key has lost changes. */
  public Sql include(Schema schema, Function<Column, Sql> value) {
    return Sql.of(
        "(%s)",
        Sql.any(
            hashes(schema, value),
            hash -> Sql.of("(%s IN (SELECT hash FROM %s)) IS TRUE", hash, states)));
  }
}
