package dev.varve.spark.bridge;

/** A failure that its message explains in full, so it has no stack trace. */
public final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public Failure(String message) {
    super(message, null, false, false);
  }
}
