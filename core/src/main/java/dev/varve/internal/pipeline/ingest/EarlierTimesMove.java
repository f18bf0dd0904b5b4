package dev.varve.internal.pipeline.ingest;

/**
 * A batch shows that rows which are already logged lie in the other pass of the hour that autumn
 * repeats. It can only be staged together with all of the table's old input.
 */
public final class EarlierTimesMove extends RuntimeException {
  private static final long serialVersionUID = 1L;

  EarlierTimesMove() {
    super("Logged rows lie in the other pass of the hour that repeats");
  }
}
