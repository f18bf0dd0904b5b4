package dev.varve.internal.exec;

import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.internal.base.sql.KeyColumns;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.format.DataFile;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;

/**
 * Runs work in the session itself, on all cores. DuckDB streams or spills most work, so only work
 * by key is split into partitions.
 *
 * @param taskRows how many rows of a given size fit in memory
 */
record LocalTaskRunner(Session session, LongUnaryOperator taskRows) implements TaskRunner {
  private static final int MAX_PARTITIONS = 4096;

  @Override
  public boolean isCluster() {
    return false;
  }

  @Override
  public <I, R> List<R> map(
      String name, List<I> items, Function<I, Size> size, ItemTask<I, R> work) {
    return items.stream().map(item -> work.run(session, item)).toList();
  }

  @Override
  public <I> List<List<I>> runs(List<I> items, Function<I, Size> size) {
    return items.isEmpty() ? List.of() : List.of(items);
  }

  @Override
  public List<Rows> pieces(Rows rows) {
    return List.of(rows);
  }

  @Override
  public List<Rows> piecesAlike(String name, Rows rows, Values values) {
    return List.of(rows);
  }

  @Override
  public Rows keep(String name, Rows rows) {
    return Rows.in(session.keep(name, rows.relation(session)));
  }

  @Override
  public Rows keepByKey(String name, KeyColumns key, List<Rows> inputs, Query query) {
    return Rows.in(session.keep(name, query.over(relations(inputs))));
  }

  @Override
  public Relation gather(String name, Rows rows, Rows.Step step) {
    return step.apply(session, rows.relation(session));
  }

  @Override
  public long count(Rows rows) {
    return session.count(rows.relation(session));
  }

  @Override
  public <R extends Serializable> List<R> byFile(
      String name, List<DataFile> files, Rows rows, FileTask<R> task) {
    return List.of(task.run(session, files, rows.relation(session)));
  }

  @Override
  public long rowsPerTask(long rowBytes) {
    return taskRows.applyAsLong(rowBytes);
  }

  @Override
  public long broadcastLimit() {
    return Long.MAX_VALUE;
  }

  @Override
  public <R extends Serializable> ByKey.Done<R> byKey(
      String name, ByKey input, ByKey.Task<R> task) {
    Map<String, Rows> collected = new HashMap<>();
    ByKey.Outputs outputs =
        (output, query) -> {
          Rows table = collected.get(output);
          if (table == null) {
            collected.put(output, Rows.in(session.keep(output, query)));
          } else {
            session.insert(table.relation(session), query);
          }
        };
    List<Relation> whole = relations(input.inputs());
    long partitionCount =
        Math.min(MAX_PARTITIONS, 1 + (input.rows() - 1) / taskRows.applyAsLong(input.rowBytes()));
    List<R> results = new ArrayList<>();
    if (partitionCount <= 1) {
      results.add(task.run(session, whole, outputs));
    } else {
      Sql partition = Sql.of("%s %% %s", input.place(session), number(partitionCount));
      inPartitions(
          whole,
          partition,
          partitionCount,
          parts -> results.add(task.run(session, parts, outputs)));
    }
    return new ByKey.Done<>(results, collected);
  }

  /** Each relation is read once, however many partitions there are. */
  private void inPartitions(
      List<Relation> whole, Sql partition, long partitionCount, Consumer<List<Relation>> task) {
    List<NavigableMap<Long, List<StoredRows.Block>>> partitioned =
        whole.stream()
            .map(rows -> Partitioner.write(session, rows, partition, partitionCount))
            .toList();
    List<Relation> empty = whole.stream().map(rows -> session.keep("empty", rows.none())).toList();
    for (long number :
        partitioned.stream()
            .flatMap(partitions -> partitions.keySet().stream())
            .distinct()
            .toList()) {
      List<Relation> parts = new ArrayList<>();
      for (Map<Long, List<StoredRows.Block>> partitions : partitioned) {
        List<StoredRows.Block> blocks = partitions.get(number);
        Relation none = empty.get(parts.size());
        parts.add(blocks == null ? none : new StoredRows(none.columns(), blocks).relation(session));
      }
      task.accept(parts);
      partitioned.forEach(
          partitions ->
              partitions
                  .getOrDefault(number, List.of())
                  .forEach(block -> Scratch.remove(block.file().path())));
    }
  }

  private List<Relation> relations(List<Rows> inputs) {
    return inputs.stream().map(rows -> rows.relation(session)).toList();
  }
}
