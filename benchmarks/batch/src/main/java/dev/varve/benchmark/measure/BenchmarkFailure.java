package dev.varve.benchmark.measure;

/** A process failed, a result was wrong or a limit was passed: the times do not count. */
public final class BenchmarkFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public BenchmarkFailure(String message) {
    super(message);
  }
}
