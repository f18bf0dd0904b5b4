package dev.varve.internal.exec;

import dev.varve.internal.base.store.Location;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.LongStream;

/** Tasks that can run side by side. One copy serves all that a process runs. */
public final class Stage implements Serializable {
  private static final long serialVersionUID = 1L;

  private final UUID id = UUID.randomUUID();
  private final String name;
  private final ExecutorContext.Terms terms;
  private final String staging;
  private final byte[] job;
  private final long[] rows;
  private final long[] bytes;

  Stage(String name, ExecutorContext.Terms terms, Location staging, byte[] job, List<Size> sizes) {
    this.name = name;
    this.terms = terms;
    this.staging = staging.text();
    this.job = job;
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

  /** In the tasks' input files, where that is known. A task may read only some columns. */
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
        terms, disk, executor -> executor.run(id, job, task, new Location(staging)));
  }
}
