package dev.varve.internal.pipeline.source;

import java.util.List;

/**
 * Reads one batch of a feed. Some bad input shows only when the run stages the batch. The run then
 * has the reader set that input aside, and reads the batch again without it.
 */
public interface BatchReader extends AutoCloseable {
  /**
   * Selects and decodes the batch, less what has been set aside.
   *
   * @throws InputProblem if some of the input cannot be decoded
   */
  Delivery read();

  /**
   * Leaves the inputs that the problem names out of the next read. A reader that cannot do without
   * them throws, which stops the table.
   */
  default void setAside(InputProblem problem) {
    throw problem;
  }

  /**
   * Looks for inputs of the last read that explain why a statement failed, and sets them aside.
   * Returns whether there were any.
   */
  default boolean setAsideDamaged() {
    return false;
  }

  /**
   * Sets aside inputs of the last read that were written to meanwhile. Returns whether there were
   * any.
   */
  default boolean setAsideChanged() {
    return false;
  }

  /**
   * After memory ran out, makes the next read smaller, or sets the last one's only input aside.
   * Returns whether it could do either.
   */
  default boolean takeLess() {
    return false;
  }

  /** The paths of the last read's files, if it had any. */
  default List<String> paths() {
    return List.of();
  }

  /** Frees local copies of the input. The staged batch does not need them. */
  @Override
  default void close() {}
}
