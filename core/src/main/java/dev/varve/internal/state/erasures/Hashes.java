package dev.varve.internal.state.erasures;

import dev.varve.internal.base.sql.KeyedHash;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Sql;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some salted hashes, each with its {@link Recipe}.
 *
 * @param key under which each of them has been hashed once more; null if the lake has none
 */
public record Hashes(Relation rows, @Nullable KeyedHash key) {
  static final List<String> COLUMNS = List.of("key_columns", "key_kinds", "salt", "hash");

  /** SQL for what is stored of a salted hash. */
  Sql sealed(Sql salted) {
    return key == null ? salted : key.of(salted);
  }

  Sql sealedEach(Sql salted) {
    return key == null
        ? salted
        : Sql.of("list_transform(%s, lambda salted: %s)", salted, key.of(Sql.of("salted")));
  }

  Sql contain(Recipe recipe, Sql salted) {
    return Sql.of(
        "(%s IN (SELECT hash FROM %s WHERE %s)) IS TRUE", sealed(salted), rows, recipe.made());
  }

  /** Takes a list of salted hashes. */
  Sql containAny(Recipe recipe, Sql salted) {
    return Sql.of(
        "list_has_any(%s, (SELECT list(hash) FROM %s WHERE %s)) IS TRUE",
        sealedEach(salted), rows, recipe.made());
  }
}
