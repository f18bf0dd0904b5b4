package dev.varve.internal.pipeline.source;

import java.util.List;
import java.util.Map;

/**
 * The stamp in some first parts of a load is older than changes that they were written after. The
 * message asks the user whether they are a new load.
 */
public final class OldStamp extends InputProblem {
  private static final long serialVersionUID = 1L;

  private final List<String> paths;
  private final Map<String, Long> overAt;

  public OldStamp(List<String> paths, Map<String, Long> overAt, String question) {
    super(question);
    this.paths = List.copyOf(paths);
    this.overAt = Map.copyOf(overAt);
  }

  public List<String> paths() {
    return paths;
  }

  /** For those that cannot be of the load before them, a time up to which all loads had ended. */
  public Map<String, Long> overAt() {
    return overAt;
  }
}
