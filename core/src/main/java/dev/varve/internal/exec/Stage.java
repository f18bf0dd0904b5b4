package dev.varve.internal.exec;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.store.Location;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.LongStream;

/**
 * A set of tasks that can run side by side, in the form that is sent to a cluster. An executor
 * needs only one copy, however many of the tasks it runs.
 */
public final class Stage implements Serializable {
  private static final long serialVersionUID = 1L;

  private final UUID id = UUID.randomUUID();
  private final String name;
  private final ExecutorContext.RunSettings settings;
  private final String staging;
  private final byte[] packedTasks;
  private final long[] rows;
  private final long[] bytes;

  /** The code and the items of a stage: one task for each item. */
  record Tasks<I, R>(TaskRunner.ItemTask<I, R> work, List<I> items) implements Serializable {
    R run(Session session, int task) {
      return work.run(session, items.get(task));
    }
  }

  /** Takes {@link Tasks} as {@link TaskSerializer} has packed them, and the input size of each. */
  Stage(
      String name,
      ExecutorContext.RunSettings settings,
      Location staging,
      byte[] packedTasks,
      List<Size> sizes) {
    this.name = name;
    this.settings = settings;
    this.staging = staging.text();
    this.packedTasks = packedTasks;
    this.rows = sizes.stream().mapToLong(Size::rows).toArray();
    this.bytes = sizes.stream().mapToLong(Size::bytes).toArray();
  }

  /** What the tasks do, and for which table. */
  public String name() {
    return name;
  }

  public int tasks() {
    return rows.length;
  }

  /** The rows in the tasks' input files, where that is known. A task may read only some columns. */
  public long rows() {
    return LongStream.of(rows).sum();
  }

  public long bytes() {
    return LongStream.of(bytes).sum();
  }

  public long largestTaskRows() {
    return LongStream.of(rows).max().orElse(0);
  }

  public long largestTaskBytes() {
    return LongStream.of(bytes).max().orElse(0);
  }

  /**
   * Runs one task, on any machine. It throws only where another attempt may do better.
   *
   * @param disk a folder on this machine for work in progress
   */
  public byte[] run(int task, Path disk) {
    return ExecutorContext.with(
        settings, disk, executor -> executor.run(id, packedTasks, task, new Location(staging)));
  }
}
