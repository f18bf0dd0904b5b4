package dev.varve.internal.exec;

import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.internal.base.sql.KeyColumns;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.format.DataFile;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/**
 * Splits work into tasks of bounded size, and has a cluster run them. No rows pass through it, only
 * descriptions of the files that hold them.
 */
final class ClusterTaskRunner implements TaskRunner {
  /** Less than this is not worth a task of its own, even if the cluster has idle slots. */
  private static final long LEAST_TASK_BYTES = 16L << 20;

  private static final long LEAST_TASK_ROWS = 50_000;

  /** What the task for one partition of the keys returned, and the rows that it output. */
  private record PartitionResult<R extends Serializable>(
      R result, Map<String, List<StoredRows>> outputs) implements Serializable {}

  /** Sizes the partitions of a shuffle by hash. Rows with one hash cannot be split further. */
  private record ByHash(ToDoubleFunction<Size> tasks) implements Shuffle.Sizing {
    @Override
    public double load(long from, long to, Size size) {
      return tasks.applyAsDouble(size);
    }

    @Override
    public boolean isSkewed(Size partition, Size source) {
      return partition.rows() > 0.9 * source.rows();
    }
  }

  /**
   * Sizes the partitions of a shuffle by file. They go by the size of the files, since a task may
   * have to rewrite them however few of their rows it is given.
   */
  private record ByFile(List<DataFile> files, Size limit) implements Shuffle.Sizing {
    @Override
    public double load(long from, long to, Size size) {
      return tasksFor(Size.ofFiles(files.subList((int) from, (int) to)), limit);
    }

    @Override
    public boolean isSkewed(Size partition, Size source) {
      return false;
    }
  }

  private final Session session;
  private final Dispatcher dispatcher;
  private final Location staging;
  private final Map<Relation, Rows> stored = new HashMap<>();
  private String subject = "";

  /** The staging folder is this runner's alone. */
  ClusterTaskRunner(Session session, Dispatcher dispatcher, Location staging) {
    this.session = session;
    this.dispatcher = dispatcher;
    this.staging = staging;
  }

  @Override
  public boolean isCluster() {
    return true;
  }

  @Override
  public void about(String newSubject) {
    subject = newSubject + ": ";
  }

  @Override
  public <I, R> List<R> map(
      String name, List<I> items, Function<I, Size> size, ItemTask<I, R> work) {
    if (items.isEmpty()) {
      return List.of();
    }
    return dispatcher.run(
        subject + name,
        new Stage.Tasks<>(work, items),
        items.stream().map(size).toList(),
        staging,
        this::store);
  }

  @Override
  public <I> List<List<I>> runs(List<I> items, Function<I, Size> size) {
    return limit(Size.sum(items, size)).runsOf(items, size);
  }

  @Override
  public List<Rows> pieces(Rows rows) {
    return rows.cut(new Rows.Cutting(limit(rows.size()), this::store));
  }

  @Override
  public List<Rows> piecesAlike(String name, Rows rows, Values values) {
    List<Rows> pieces = pieces(rows);
    if (pieces.size() == 1) {
      return pieces;
    }
    Size size = Size.sum(pieces, Rows::size);
    Size limit = limit(size);
    return new Shuffle(
            this,
            name,
            task -> Partitioner.place(Sql.of("hash(%s)", values.sql(task))),
            new ByHash(some -> tasksFor(some, limit)))
        .of(new Shuffle.Partition(0, Partitioner.HASHES, List.of(rows)), size).stream()
            .flatMap(
                partition ->
                    partition.inputs().get(0).cut(new Rows.Cutting(limit, this::store)).stream())
            .toList();
  }

  @Override
  public Rows keep(String name, Rows rows) {
    return rows instanceof StoredRows
        ? rows
        : StoredRows.together(each(name, pieces(rows), StoredRows::write));
  }

  @Override
  public Rows keepByKey(String name, KeyColumns key, List<Rows> inputs, Query query) {
    long rows = Size.sum(inputs, input -> Size.sum(pieces(input), Rows::size)).rows();
    return StoredRows.together(
        byKey(
                name,
                new ByKey(key, inputs, null, rows, KEY_BYTES),
                (task, relations, outputs) -> StoredRows.write(task, query.over(relations)))
            .results());
  }

  @Override
  public Relation gather(String name, Rows rows, Rows.Step step) {
    return StoredRows.together(
            each(
                name, pieces(rows), (task, some) -> StoredRows.write(task, step.apply(task, some))))
        .relation(session);
  }

  @Override
  public long count(Rows rows) {
    return rows instanceof StoredRows
        ? rows.size().rows()
        : each("counting", pieces(rows), Session::count).stream().mapToLong(n -> n).sum();
  }

  @Override
  public <R extends Serializable> ByKey.Done<R> byKey(
      String name, ByKey input, ByKey.Task<R> task) {
    long evenly =
        input.rows() <= LEAST_TASK_ROWS ? LEAST_TASK_ROWS : 1 + input.rows() / dispatcher.slots();
    long taskRows =
        Math.min(dispatcher.taskRows(input.rowBytes()), Math.max(LEAST_TASK_ROWS, evenly));
    // The inputs are left out, or each task that shuffles a piece would carry them all.
    ByKey partitioning = new ByKey(input.key(), List.of(), input.linked(), 0, 0);
    Shuffle shuffle =
        new Shuffle(
            this, name, partitioning::place, new ByHash(size -> (double) size.rows() / taskRows));
    Shuffle.Partition whole = new Shuffle.Partition(0, Partitioner.HASHES, input.inputs());
    boolean fits = input.rows() <= taskRows && whole.size().bytes() <= LEAST_TASK_BYTES;
    List<PartitionResult<R>> results =
        map(
            name,
            fits ? List.of(whole) : shuffle.of(whole, new Size(input.rows(), 0)),
            Shuffle.Partition::size,
            (own, partition) -> run(own, partition, task));
    dispatcher.delete(shuffle.files());

    Map<String, List<StoredRows>> written = new HashMap<>();
    results.forEach(
        result ->
            result.outputs.forEach(
                (output, rows) ->
                    written.computeIfAbsent(output, n -> new ArrayList<>()).addAll(rows)));
    Map<String, Rows> outputs = new HashMap<>();
    written.forEach((output, rows) -> outputs.put(output, StoredRows.together(rows)));
    return new ByKey.Done<>(results.stream().map(PartitionResult::result).toList(), outputs);
  }

  @Override
  public <R extends Serializable> List<R> byFile(
      String name, List<DataFile> files, Rows rows, FileTask<R> task) {
    Size limit = limit(Size.ofFiles(files));
    Shuffle shuffle = new Shuffle(this, name, own -> Sql.of("file_no"), new ByFile(files, limit));
    Shuffle.Partition whole = new Shuffle.Partition(0, files.size(), List.of(rows));
    boolean fits = files.size() <= 1 || Size.ofFiles(files).fitsIn(limit);
    List<R> results =
        map(
            name,
            fits ? List.of(whole) : shuffle.of(whole, Size.NONE),
            Shuffle.Partition::size,
            (own, partition) ->
                task.run(
                    own,
                    files.subList((int) partition.from(), (int) partition.to()),
                    partition
                        .inputs()
                        .get(0)
                        .relation(own)
                        .replacing("file_no", Sql.of("file_no - %s", number(partition.from())))));
    dispatcher.delete(shuffle.files());
    return results;
  }

  @Override
  public long rowsPerTask(long rowBytes) {
    return dispatcher.taskRows(rowBytes);
  }

  @Override
  public long broadcastLimit() {
    return dispatcher.taskRows(KEY_BYTES);
  }

  private static <R extends Serializable> PartitionResult<R> run(
      Session session, Shuffle.Partition partition, ByKey.Task<R> task) {
    Map<String, List<StoredRows>> outputs = new HashMap<>();
    R result =
        task.run(
            session,
            partition.inputs().stream().map(rows -> rows.relation(session)).toList(),
            (output, query) ->
                outputs
                    .computeIfAbsent(output, n -> new ArrayList<>())
                    .add(StoredRows.write(session, query)));
    return new PartitionResult<>(result, outputs);
  }

  /**
   * The most input for one task. Medium-sized work is split finer, so that every slot gets some.
   */
  private Size limit(Size whole) {
    Size most = dispatcher.taskSize();
    long evenly = whole.bytes() <= LEAST_TASK_BYTES ? 0 : 1 + whole.bytes() / dispatcher.slots();
    return new Size(most.rows(), Math.min(most.bytes(), Math.max(LEAST_TASK_BYTES, evenly)));
  }

  private static double tasksFor(Size size, Size limit) {
    return Math.max((double) size.rows() / limit.rows(), (double) size.bytes() / limit.bytes());
  }

  private Rows store(Relation relation) {
    return stored.computeIfAbsent(relation, same -> StoredRows.write(session, relation));
  }
}
