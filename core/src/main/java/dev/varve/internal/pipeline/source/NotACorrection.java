package dev.varve.internal.pipeline.source;

/**
 * A load's part was selected as a correction of an earlier version of itself, but the times in its
 * rows show that it belongs to a later load.
 */
public final class NotACorrection extends InputProblem {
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
