package dev.varve.benchmark.run;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.benchmark.check.Referee;
import dev.varve.benchmark.data.Dataset;
import dev.varve.benchmark.data.Job;
import dev.varve.benchmark.data.Output;
import dev.varve.benchmark.data.Shape;
import dev.varve.benchmark.engine.Engines;
import dev.varve.benchmark.engine.Step;
import dev.varve.benchmark.measure.BenchmarkFailure;
import dev.varve.benchmark.measure.Measurement;
import dev.varve.benchmark.measure.Outcome;
import dev.varve.benchmark.plan.Contender;
import dev.varve.benchmark.plan.Contender.Mode;
import dev.varve.benchmark.plan.Plan;
import dev.varve.benchmark.plan.Trial;
import dev.varve.benchmark.report.Result;
import dev.varve.benchmark.report.Results;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs trials one after another, and records each as it ends. */
public final class Runner {
  /** A trial is not repeated once its runs have taken this long, unless the repeats are given. */
  private static final double ENOUGH_SECONDS = 8;

  private static final long WARM_UP_ROWS = 200_000;
  private static final int MOST_FAILURES = 3;

  private final Map<Shape, Dataset> datasets = new HashMap<>();
  private final Path cache;
  private final Engines engines;
  private final Lakes lakes;
  private final Results results;

  public Runner(Path work, Engines engines, Results results) throws IOException {
    this.cache = work.resolve("generated");
    this.engines = engines;
    this.lakes = new Lakes(work);
    this.results = results;
  }

  /**
   * Starts no trial after {@code limit}. A trial that fails is recorded, and the rest go on, but a
   * contender that has failed three times is given up.
   */
  public void run(Plan plan, Optional<Integer> repeats, Duration limit) throws IOException {
    List<Trial> pending = new ArrayList<>(plan.trials());
    Map<Contender, Integer> failures = new HashMap<>();
    Instant start = Instant.now();
    while (!pending.isEmpty() && since(start).compareTo(limit) < 0) {
      Trial trial = pending.get(0);
      Contender contender = trial.contender();
      Result result;
      try {
        warmUp(contender, pending);
        result =
            time(
                trial,
                repeats.orElse(plan.repeats(trial)),
                repeats.isPresent() ? Double.POSITIVE_INFINITY : ENOUGH_SECONDS);
      } catch (BenchmarkFailure e) {
        System.err.println(e.getMessage());
        engines.restart(contender);
        result = Result.failed(trial);
      }
      results.add(result);
      pending.remove(0);
      if (!result.counts() && failures.merge(contender, 1, Integer::sum) == MOST_FAILURES) {
        System.err.println("Leaving out the other trials of " + contender.title() + ".");
        pending.removeIf(other -> other.contender().equals(contender));
      }
      System.err.printf(
          "[%.1f min, %d to go] %s: %s%n",
          since(start).toSeconds() / 60.0, pending.size(), trial.title(), result.seconds());
      lakes.keepOnlyFor(pending);
      engines.keepOnly(pending.stream().map(Trial::contender).toList());
    }
    lakes.keepOnlyFor(List.of());
    lakes.clear();
  }

  /** Has a new session load and merge a small table twice, so that its code is compiled. */
  private void warmUp(Contender contender, List<Trial> coming) throws IOException {
    if (contender.mode() != Mode.WARM || engines.isWarm(contender)) {
      return;
    }
    Shape shape = Shape.usual(Math.min(WARM_UP_ROWS, coming.get(0).shape().rows()));
    List<Trial> own = coming.stream().filter(each -> each.contender().equals(contender)).toList();
    for (Output output : own.stream().map(Trial::output).distinct().toList()) {
      for (Job job : List.of(Job.MERGE_10, Job.MERGE_1)) {
        perform(new Trial(shape, job, output, contender));
      }
    }
  }

  private Result time(Trial trial, int repeats, double enoughSeconds) throws IOException {
    List<Measurement> runs = new ArrayList<>();
    Outcome outcome;
    do {
      outcome = perform(trial);
      runs.add(outcome.cost());
    } while (runs.size() < repeats
        && runs.stream().mapToDouble(Measurement::wallSeconds).sum() < enoughSeconds);
    String fingerprint = check(trial, outcome);
    lakes.save(trial);
    return Result.of(trial, runs, fingerprint);
  }

  /** Puts the lake into the state before the trial, and takes all its steps. */
  @CanIgnoreReturnValue
  private Outcome perform(Trial trial) throws IOException {
    Optional<Trial> base = trial.previous();
    if (base.isEmpty()) {
      lakes.clear();
    } else if (lakes.has(base.get())) {
      lakes.restore(base.get());
    } else {
      // A warm session makes the same table sooner.
      Contender contender = trial.contender();
      boolean delegate = contender.rivals() && engines.isWarm(contender.in(Mode.WARM));
      perform(delegate ? base.get().by(contender.in(Mode.WARM)) : base.get());
      lakes.save(base.get());
    }
    Outcome total = new Outcome(Measurement.NOTHING, List.of());
    for (int number = 0; number < trial.job().steps(); number++) {
      Outcome step = engines.take(new Step(trial, number, data(trial), lakes.current()));
      total = new Outcome(total.cost().plus(step.cost()), step.lines());
    }
    return total;
  }

  /** Returns what every contender must have in common. */
  private String check(Trial trial, Outcome outcome) throws IOException {
    Dataset data = data(trial);
    Job job = trial.job();
    if (job.onlyReads()) {
      String answer = String.join("\n", outcome.lines());
      Referee.requireEqual("The answer", answer, data.expected(job, trial.output()));
      return outcome.lines().size() + ":" + answer.hashCode();
    }
    for (Output output : trial.outputs()) {
      String found = Referee.fingerprint(trial, output, data.columns(job), lakes.current());
      Referee.requireEqual("The " + output.id(), found, data.expected(job, output));
    }
    return data.expected(job, trial.output());
  }

  private Dataset data(Trial trial) {
    return datasets.computeIfAbsent(trial.shape(), shape -> new Dataset(cache, shape));
  }

  private static Duration since(Instant start) {
    return Duration.between(start, Instant.now());
  }
}
