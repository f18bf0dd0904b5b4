package dev.varve.benchmark.report;

import dev.varve.benchmark.measure.Measurement;
import dev.varve.benchmark.plan.Trial;
import java.util.List;

/**
 * The runs of one trial.
 *
 * @param runs none if the engine failed or its result was wrong
 * @param fingerprint what the table held, or what the query gave
 */
public record Result(Trial trial, List<Measurement> runs, String fingerprint, Machine machine) {
  public static Result of(Trial trial, List<Measurement> runs, String fingerprint) {
    return new Result(trial, runs, fingerprint, Machine.current());
  }

  public static Result failed(Trial trial) {
    return of(trial, List.of(), "");
  }

  public boolean counts() {
    return !runs.isEmpty();
  }

  Measurement median() {
    return Measurement.median(runs);
  }

  double wall() {
    return median().wallSeconds();
  }

  public String seconds() {
    return counts() ? Markdown.format("%.2f", wall()) : "failed";
  }

  long highestPeak() {
    return runs.stream().mapToLong(Measurement::peakRssBytes).max().orElse(0);
  }

  /** A limit holds for every run, not only for the median. */
  public boolean keptToItsMemory() {
    return trial.contender().mode().gigabytes().stream()
        .allMatch(limit -> highestPeak() <= (long) limit << 30);
  }
}
