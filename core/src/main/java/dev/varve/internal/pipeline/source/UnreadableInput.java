package dev.varve.internal.pipeline.source;

import static java.util.stream.Collectors.toMap;

import java.util.List;
import java.util.Map;

/** Some inputs of a batch cannot be read. They stay pending, and the rest goes on without them. */
public final class UnreadableInput extends InputProblem {
  private static final long serialVersionUID = 1L;

  private final Map<String, String> reasons;

  /** Takes the reason for each path. */
  public UnreadableInput(Map<String, String> reasons) {
    super(reasons.toString());
    this.reasons = reasons;
  }

  public static UnreadableInput all(List<Input> inputs, String reason) {
    return new UnreadableInput(
        inputs.stream()
            .collect(toMap(input -> input.origin().path(), input -> reason, (one, other) -> one)));
  }

  public Map<String, String> reasons() {
    return reasons;
  }

  /** A few of the paths, each with its reason. */
  public String summary() {
    return Remarks.some(
        reasons.entrySet().stream().map(file -> file.getKey() + ": " + file.getValue()).toList());
  }
}
