package dev.varve.internal.exec;

import dev.varve.internal.base.sql.KeyColumns;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.RowSizes;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.format.DataFile;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;

/**
 * Runs work in the session itself, on all cores. DuckDB streams or spills most work, so only work
 * by key is split into partitions. Wide rows are kept in files: see {@link RowSizes}.
 *
 * @param taskRows how many rows of a given size fit in memory
 */
record LocalTaskRunner(Session session, LongUnaryOperator taskRows) implements TaskRunner {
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
    return keep(name, rows.relation(session));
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
    Map<String, List<Rows>> collected = new HashMap<>();
    ByKey.Outputs outputs =
        (output, query) -> {
          List<Rows> kept = collected.computeIfAbsent(output, unused -> new ArrayList<>());
          if (kept.isEmpty() || session.rowSizes().areWide()) {
            kept.add(keep(output, query));
          } else {
            session.insert(kept.get(0).relation(session), query);
          }
        };
    List<R> results = new ArrayList<>();
    new KeyPartitions(session, input, parts -> results.add(task.run(session, parts, outputs)))
        .run(relations(input.inputs()), taskRows);
    Map<String, Rows> whole = new HashMap<>();
    collected.forEach((output, kept) -> whole.put(output, together(kept)));
    return new ByKey.Done<>(results, whole);
  }

  private Rows keep(String name, Relation rows) {
    return session.rowSizes().areWide()
        ? StoredRows.write(session, rows)
        : Rows.in(session.keep(name, rows));
  }

  private static Rows together(List<Rows> kept) {
    return kept.stream().allMatch(StoredRows.class::isInstance)
        ? StoredRows.together(kept.stream().map(StoredRows.class::cast).toList())
        : Rows.union(kept);
  }

  private List<Relation> relations(List<Rows> inputs) {
    return inputs.stream().map(rows -> rows.relation(session)).toList();
  }
}
