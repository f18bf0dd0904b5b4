package dev.varve.internal.exec;

import dev.varve.internal.base.sql.KeyColumns;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.format.DataFile;
import java.io.Serializable;
import java.util.List;
import java.util.function.Function;

/**
 * Does a session's work on rows: in that session, or as tasks on a cluster. The results are the
 * same, and what they name lasts as long as the session. Each call has a name for the work, which
 * must also do as the name of a table.
 */
public interface TaskRunner {
  /** About how much memory a key takes, with a few values beside it. */
  long KEY_BYTES = 100;

  /** Makes a query of some relations. */
  interface Query extends Serializable {
    Sql over(List<Sql> relations);
  }

  /** SQL for values of a row. */
  interface Values extends Serializable {
    Sql sql(Session session);
  }

  /** The work on the rows that name some files by their {@code file_no}, which starts at 0. */
  interface FileTask<R> extends Serializable {
    R run(Session session, List<DataFile> files, Sql rows);
  }

  /** The engine that a session was given, or else the session itself. */
  static TaskRunner of(Session session) {
    return session.once(
        TaskRunner.class, () -> new LocalTaskRunner(session, rowBytes -> Long.MAX_VALUE));
  }

  boolean isCluster();

  /** Says what the work from now on is for. */
  default void about(String subject) {}

  /** A task for each item. */
  <I, R> List<R> map(String name, List<I> items, Function<I, Size> size, Work<I, R> work);

  /** Runs of neighbours, each fit for a task. */
  <I> List<List<I>> runs(List<I> items, Function<I, Size> size);

  /** At least one, each fit for a task. */
  List<Rows> pieces(Rows rows);

  /** As {@link #pieces}, but rows with the same values lie in as few of them as can be. */
  List<Rows> piecesAlike(String name, Rows rows, Values values);

  /** Works rows out once, for several uses. */
  Rows keep(String name, Rows rows);

  /** Keeps a query that treats each key by itself. Give it only the columns that it needs. */
  Rows keepByKey(String name, KeyColumns key, List<Rows> inputs, Query query);

  /**
   * A relation, for this session, of what a step makes of each piece. For aggregates, which the
   * caller then merges.
   */
  Sql gather(String name, Rows rows, Rows.Step step);

  long count(Rows rows);

  <R> ByKey.Done<R> byKey(String name, ByKey input, ByKey.Task<R> task);

  /** Files that no row names may be left out. */
  <R> List<R> byFile(String name, List<DataFile> files, Rows rows, FileTask<R> task);

  /** The most keys that can be broadcast, which gives every task a copy of them. */
  long broadcastLimit();

  /** A task for each piece of some rows. */
  default <R> List<R> each(String name, List<Rows> pieces, Work<Sql, R> work) {
    return map(name, pieces, Rows::size, (session, piece) -> work.run(session, piece.sql(session)));
  }
}
