package dev.varve.internal.pipeline.source;

/**
 * A load's part was taken to mend an earlier version of itself, but its rows are a later load's.
 */
public final class NotACorrection extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String path;

  public NotACorrection(String path) {
    super(path + " belongs to a later load");
    this.path = path;
  }

  public String path() {
    return path;
  }
}
