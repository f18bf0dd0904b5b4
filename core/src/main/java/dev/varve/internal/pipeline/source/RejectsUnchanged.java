package dev.varve.internal.pipeline.source;

import java.util.List;

/** Some inputs' rejects were tried again, and all of them still fail. They are left as they are. */
public final class RejectsUnchanged extends InputProblem {
  private static final long serialVersionUID = 1L;

  private final transient List<Long> inputs;
  private final transient List<String> reasons;

  /** Takes the inputs' original ids. */
  public RejectsUnchanged(List<Long> inputs, List<String> reasons) {
    super("The rejects of inputs " + inputs + " all still fail");
    this.inputs = inputs;
    this.reasons = reasons;
  }

  public List<Long> inputs() {
    return inputs;
  }

  public List<String> reasons() {
    return reasons;
  }
}
