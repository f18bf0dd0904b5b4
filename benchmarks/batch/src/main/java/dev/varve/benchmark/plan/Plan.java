package dev.varve.benchmark.plan;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.benchmark.data.Job;
import dev.varve.benchmark.data.Output;
import dev.varve.benchmark.data.Shape;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Trials in the order in which they are run, each with the most runs that it may get. */
public final class Plan {
  private final Map<Trial, Integer> repeats = new LinkedHashMap<>();

  /** Adds every combination that the contender can do, unless the plan has it already. */
  @CanIgnoreReturnValue
  public Plan add(
      int runs, Shape shape, List<Contender> contenders, List<Output> outputs, List<Job> jobs) {
    for (Contender contender : contenders) {
      for (Output output : outputs) {
        for (Job job : jobs) {
          if (contender.can(job, output)) {
            repeats.putIfAbsent(new Trial(shape, job, output, contender), runs);
          }
        }
      }
    }
    return this;
  }

  @CanIgnoreReturnValue
  public Plan then(Plan next) {
    next.repeats.forEach(repeats::putIfAbsent);
    return this;
  }

  public Plan only(Predicate<Trial> wanted) {
    Plan plan = new Plan().then(this);
    plan.repeats.keySet().removeIf(wanted.negate());
    return plan;
  }

  public Plan withRows(long rows) {
    Plan plan = new Plan();
    repeats.forEach(
        (trial, runs) -> plan.repeats.putIfAbsent(trial.on(trial.shape().withRows(rows)), runs));
    return plan;
  }

  public List<Trial> trials() {
    return List.copyOf(repeats.keySet());
  }

  public int repeats(Trial trial) {
    return requireNonNull(repeats.get(trial));
  }
}
