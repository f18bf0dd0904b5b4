package dev.varve.internal.state.changelog;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.AddedColumn;
import java.util.List;
import java.util.function.Function;

/**
 * The changelog's rows that an erasure by a column has left with nothing but their key. Such a
 * delete ends the version before it, and shows whose the partial updates after it are.
 */
public final class BareDeletes {
  /**
   * The entry of a before-image that marks one, and is {@code delete} if the source sent it as
   * such. The other entries name the key that it left.
   */
  public static final Sql MARK = Sql.literal("_erased_row");

  private BareDeletes() {}

  public static Sql isMarkedIn(Sql before) {
    return Sql.of("map_contains(%s, %s) IS TRUE", before, MARK);
  }

  /** The condition that a changelog row is one. */
  public static Sql isOne() {
    return Sql.of("(_op = 'delete' AND %s)", isMarkedIn(AddedColumn.BEFORE.alias()));
  }

  /** The condition that a changelog row is one, and that the source sent it as a row. */
  public static Sql wasRow() {
    return Sql.of("(_op = 'delete' AND (%s[%s] = '') IS TRUE)", AddedColumn.BEFORE.alias(), MARK);
  }

  /** Changelog rows, less the bare deletes of keys that have never been anyone else's. */
  static Relation withoutIdle(Relation rows, Key key) {
    Relation bare = rows.where(isOne());
    Relation held = rows.where(Sql.of("_op NOT IN ('delete', 'tombstone')")).select(key.selected());
    List<Sql> old = key.before(AddedColumn.BEFORE.alias());
    // Within a list, NULL equals NULL.
    Function<List<Sql>, Sql> isHeld =
        parts -> Sql.of("[row(%s)] IN (SELECT [row(%s)] FROM %s)", Sql.list(parts), key, held);
    return Relation.union(
        List.of(
            rows.where(Sql.of("NOT %s", isOne())),
            bare.where(Sql.of("%s OR %s", isHeld.apply(key.aliases()), isHeld.apply(old)))));
  }
}
