package dev.varve.internal.base.util;

import org.apache.commons.lang3.exception.ExceptionUtils;

/** Knows a lack of memory, be it DuckDB's or the Java heap's. */
public final class OutOfMemory {
  public static final String ADVICE = "Give the run more with --memory";
  public static final String OF_THE_HEAP = "The Java heap is full. " + ADVICE + ".";

  private OutOfMemory() {}

  /** DuckDB begins with the same words when it has no disk left to spill to. */
  public static boolean isCauseOf(String message) {
    return message.contains("Out of Memory Error") && !FullDisk.isCauseOf(message);
  }

  public static boolean isCauseOf(Throwable failure) {
    return isOfTheHeap(failure) || isCauseOf(String.valueOf(failure.getMessage()));
  }

  public static boolean isOfTheHeap(Throwable failure) {
    return ExceptionUtils.indexOfType(failure, OutOfMemoryError.class) >= 0;
  }
}
