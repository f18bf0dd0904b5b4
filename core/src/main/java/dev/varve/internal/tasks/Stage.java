package dev.varve.internal.tasks;

import java.io.Serializable;
import java.nio.file.Path;

/** Tasks that can run side by side. One copy serves all that a process runs. */
public final class Stage implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String name;
  private final int tasks;

  Stage(String name, int tasks) {
    this.name = name;
    this.tasks = tasks;
  }

  /** What the tasks do, and for which table. */
  public String name() {
    return name;
  }

  public int tasks() {
    return tasks;
  }

  /**
   * Runs one task, on any machine. It throws only where another attempt may do better.
   *
   * @param disk a folder on this machine for work in progress
   */
  public byte[] run(int task, Path disk) {
    throw new UnsupportedOperationException();
  }
}
