package dev.varve.internal.exec;

import dev.varve.internal.base.sql.KeyColumns;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Work that needs all the rows of a key together, from each of its inputs.
 *
 * @param linked keys that must be in the same task
 * @param rows about how many the inputs have
 * @param rowBytes about how much memory one takes
 */
public record ByKey(
    KeyColumns key, List<Rows> inputs, @Nullable Rows linked, long rows, long rowBytes)
    implements Serializable {

  /** The work on one partition of the keys, given a relation for each input. */
  public interface Task<R extends Serializable> extends Serializable {
    R run(Session session, List<Relation> inputs, Outputs outputs);
  }

  /** Collects rows under names, from the tasks of all partitions. */
  public interface Outputs {
    void add(String name, Relation rows);
  }

  /**
   * What the tasks of all partitions returned and output.
   *
   * @param outputs those to which some task added
   */
  public record Done<R>(List<R> results, Map<String, Rows> outputs) {}

  /** SQL for a row's place among {@link Partitioner#HASHES}. */
  Sql place(Session session) {
    Sql hash = Sql.of("hash(%s)", key.sql());
    return linked == null
        ? Partitioner.place(hash)
        : Sql.of(
            "CASE WHEN %1$s IN (SELECT %1$s FROM %2$s) THEN 0 ELSE %3$s END",
            hash, linked.relation(session), Partitioner.place(hash));
  }
}
