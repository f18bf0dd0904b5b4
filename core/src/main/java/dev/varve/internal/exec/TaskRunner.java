package dev.varve.internal.exec;

import dev.varve.internal.base.sql.KeyColumns;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.format.DataFile;
import java.io.Serializable;
import java.util.List;
import java.util.function.Function;

/**
 * Runs a session's work on rows, either in that session or as tasks on a cluster. The results are
 * the same either way, and the tables and files that they name last as long as the session. Each
 * call takes a name for the work, which must also be valid as the name of a table.
 */
public interface TaskRunner {
  /** About how much memory a key takes, with a few values beside it. */
  long KEY_BYTES = 100;

  /**
   * What a task does with its item. It may run on another machine, and more than once, so it acts
   * only through its result. The working files and the {@linkplain Rows#in session's rows} that it
   * captures or returns travel with it.
   *
   * <p>The item and the result are often lists, which no bound can hold to {@link Serializable}.
   * {@code SerializationTest} checks them, and all that a task captures.
   */
  interface ItemTask<I, R> extends Serializable {
    R run(Session session, I item);
  }

  /** Makes one relation of several. */
  interface Query extends Serializable {
    Relation over(List<Relation> relations);
  }

  /** SQL for values of a row. */
  interface Values extends Serializable {
    Sql sql(Session session);
  }

  /** The work on the rows that name some files by their {@code file_no}, which starts at 0. */
  interface FileTask<R extends Serializable> extends Serializable {
    R run(Session session, List<DataFile> files, Relation rows);
  }

  /** The runner that a session was opened with. All sessions come from {@link TaskRunners}. */
  static TaskRunner of(Session session) {
    return session.once(
        TaskRunner.class,
        () -> {
          throw new IllegalStateException("The session was not opened by TaskRunners");
        });
  }

  boolean isCluster();

  /** Names the table that later stages are for, as a cluster will show it. */
  default void about(String subject) {}

  /** Runs a task for each item, and gives the results in the same order. */
  <I, R> List<R> map(String name, List<I> items, Function<I, Size> size, ItemTask<I, R> work);

  /** Groups neighbouring items so that each group is small enough for one task. */
  <I> List<List<I>> runs(List<I> items, Function<I, Size> size);

  /** Splits rows into one or more pieces, each small enough for one task. */
  List<Rows> pieces(Rows rows);

  /** As {@link #pieces}, but rows with the same values lie in as few of them as can be. */
  List<Rows> piecesAlike(String name, Rows rows, Values values);

  /** Computes rows and stores them, so that several readers do not each compute them. */
  Rows keep(String name, Rows rows);

  /**
   * Computes and stores a query that treats each key by itself. A cluster shuffles the inputs, so
   * give them only the columns that the query needs.
   */
  Rows keepByKey(String name, KeyColumns key, List<Rows> inputs, Query query);

  /**
   * A relation, for this session, of what a step makes of each piece. For aggregates, which the
   * caller then merges.
   */
  Relation gather(String name, Rows rows, Rows.Step step);

  long count(Rows rows);

  /** Partitions the inputs by key, and runs a task for each partition. */
  <R extends Serializable> ByKey.Done<R> byKey(String name, ByKey input, ByKey.Task<R> task);

  /**
   * Partitions rows by their {@code file_no}, and runs a task for each partition with its files.
   * Files that no row names may be left out.
   */
  <R extends Serializable> List<R> byFile(
      String name, List<DataFile> files, Rows rows, FileTask<R> task);

  /** The most keys that can be broadcast, which gives every task a copy of them. */
  long broadcastLimit();

  /** How many rows of a given size fit in the memory of one task. */
  long rowsPerTask(long rowBytes);

  /** Runs a task for each piece of some rows. */
  default <R> List<R> each(String name, List<Rows> pieces, ItemTask<Relation, R> work) {
    return map(
        name, pieces, Rows::size, (session, piece) -> work.run(session, piece.relation(session)));
  }
}
