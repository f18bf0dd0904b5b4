package dev.varve.internal.pipeline.merge;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.Bounds;
import dev.varve.internal.state.changelog.Key;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/** The bounds of some keys' first part, which spare most files when keys ascend. */
final class KeyBounds {
  /** Aggregates over the rows of {@link #ofPiece}, which {@link #read} takes. */
  static final Sql OF_ALL =
      Sql.of("min(low) AS low, max(high) AS high, bool_and(bounded) AND count(low) > 0 AS bounded");

  private KeyBounds() {}

  /** Empty if nothing is known of them. */
  static List<Bounds> of(Session session, Key key, Rows keys) {
    Sql aggregates = ofPiece(key);
    Relation pieces =
        TaskRunner.of(session)
            .gather(
                "bounds",
                keys,
                (task, some) ->
                    Relation.ofQuery(
                        Sql.of("SELECT %s FROM %s", aggregates, some), "low", "high", "bounded"));
    return session.list(Sql.of("SELECT %s FROM %s", OF_ALL, pieces), row -> read(key, row)).get(0);
  }

  /** Aggregates over some keys: low, high and bounded. */
  static Sql ofPiece(Key key) {
    return Sql.of(
        "min(%1$s) AS low, max(%1$s) AS high, count(%1$s) = count(*) AS bounded",
        key.aliases().get(0));
  }

  static List<Bounds> read(Key key, ResultSet row) throws SQLException {
    Column first = key.columns().get(0);
    if (!row.getBoolean("bounded")) {
      return List.of();
    }
    if (first.type() == Type.Scalar.STRING) {
      return List.of(new Bounds(first.name(), row.getString("low"), row.getString("high")));
    }
    return first.type() == Type.Scalar.LONG || first.type() == Type.Scalar.INT
        ? List.of(new Bounds(first.name(), row.getLong("low"), row.getLong("high")))
        : List.of();
  }
}
