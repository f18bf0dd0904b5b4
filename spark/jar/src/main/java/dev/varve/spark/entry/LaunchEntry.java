package dev.varve.spark.entry;

import dev.varve.internal.pipeline.run.WarmUp;
import java.util.List;
import java.util.function.Function;

/** Runs a command as {@code varve} does, and gives its exit code. */
public final class LaunchEntry implements Function<String[], Integer> {
  @Override
  public Integer apply(String[] arguments) {
    return WarmUp.during(() -> Outcome.of(List.of(arguments)).status());
  }
}
