package dev.varve.internal.pipeline.source;

import java.util.List;

/**
 * The stamp in some first parts of a load is older than changes that they were written after. The
 * message asks the user whether they are a new load.
 */
public final class OldStamp extends InputProblem {
  private static final long serialVersionUID = 1L;

  private final List<String> paths;

  public OldStamp(List<String> paths, String question) {
    super(question);
    this.paths = List.copyOf(paths);
  }

  public List<String> paths() {
    return paths;
  }
}
