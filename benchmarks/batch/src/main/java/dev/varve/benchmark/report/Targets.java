package dev.varve.benchmark.report;

import static dev.varve.benchmark.plan.Plans.MILLION;
import static dev.varve.benchmark.report.Markdown.format;
import static java.util.stream.Collectors.joining;

import dev.varve.benchmark.data.Input;
import dev.varve.benchmark.data.Job;
import dev.varve.benchmark.data.Output;
import dev.varve.benchmark.data.Shape;
import dev.varve.benchmark.plan.Contender;
import dev.varve.benchmark.plan.Trial;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/** Each target, as met or missed. */
final class Targets {
  private static final Shape USUAL = Shape.usual(10 * MILLION);

  private static final String UNMEASURED = "not measured";

  private record Verdict(String measured, boolean met) {}

  private final Results results;
  private final List<List<String>> rows = new ArrayList<>();

  private Targets(Results results) {
    this.results = results;
  }

  static String markdown(Results results) {
    Targets targets = new Targets(results);
    for (Output output : Output.values()) {
      targets.speed(Job.MERGE_1, output, 10);
      targets.memory(output);
    }
    targets.speed(Job.LOAD, Output.MIRROR, 3);
    targets.anyMerge(Contender.SPARK_WARM, "warm Spark");
    targets.anyMerge(Contender.TRINO, "warm Trino");
    targets.hundredChanges();
    targets.growth(Job.LOAD);
    targets.growth(Job.MERGE_1);
    return targets.table();
  }

  /** The targets for CSV and JSON. */
  static String ofText(Results results) {
    Targets targets = new Targets(results);
    targets.csvLoad(Input.CSV, Contender.VARVE, 2, 2.5);
    targets.csvLoad(Input.CSV_ONE_FILE, Contender.VARVE, 2, 2.5);
    for (Input input : List.of(Input.CSV, Input.CSV_NO_HEADER, Input.CSV_GZIP)) {
      targets.csvLoad(input, Contender.VARVE_DECLARED, 2.5, 2);
    }
    Trial merge =
        new Trial(USUAL.from(Input.CSV), Job.MERGE_1, Output.MIRROR, Contender.VARVE_DECLARED);
    targets.within(
        "1% merge from CSV, types declared",
        merge, 1.2, merge.doing(Job.MERGE_1_FROM_PARQUET), "the merge from Parquet");
    Trial events = new Trial(USUAL.from(Input.DEBEZIUM), Job.LOAD, Output.MIRROR, Contender.VARVE);
    targets.within(
        events.shape().size() + " Debezium events in JSON files",
        events,
        3,
        events.by(Contender.FLOOR_COLD),
        "the floor");
    return targets.table();
  }

  private String table() {
    return Markdown.table(4, List.of("Job", "Target", "Measured", "Result"), rows);
  }

  private void csvLoad(Input input, Contender varve, double timesSpark, double timesFloor) {
    Trial trial = new Trial(USUAL.from(input), Job.LOAD, Output.MIRROR, varve);
    String job =
        format(
            "first load from %s, types %s",
            input.title(), varve.equals(Contender.VARVE_DECLARED) ? "declared" : "undeclared");
    beatsSpark(job, trial, timesSpark, " as Spark");
    within(job, trial, timesFloor, trial.by(Contender.FLOOR_COLD), "the floor");
  }

  private void within(String job, Trial trial, double most, Trial other, String otherName) {
    add(
        job,
        format("at most %s times as long as %s", plain(most), otherName),
        compare(
            trial,
            other,
            (own, theirs) -> new Verdict(ratio(own, theirs), own.wall() <= most * theirs.wall())));
  }

  private void speed(Job job, Output output, int times) {
    Trial trial = new Trial(USUAL, job, output, Contender.VARVE);
    beatsSpark(trial.task(), trial, times, "");
  }

  private void beatsSpark(String job, Trial trial, double times, String asWhat) {
    add(
        job,
        plain(times) + " times as fast" + asWhat,
        compare(
            trial,
            trial.by(Contender.SPARK_COLD),
            (varve, spark) ->
                new Verdict(ratio(spark, varve), spark.wall() >= times * varve.wall())));
  }

  private void memory(Output output) {
    Trial trial = new Trial(USUAL, Job.MERGE_1, output, Contender.VARVE);
    add(
        trial.task(),
        "a third of the memory",
        compare(
            trial,
            trial.by(Contender.SPARK_COLD),
            (varve, spark) -> {
              long own = varve.median().peakRssBytes();
              long other = spark.median().peakRssBytes();
              return new Verdict(
                  format("%,d MB / %,d MB = %.2f", own >> 20, other >> 20, own / (double) other),
                  3 * own <= other);
            }));
  }

  /** A row for each share of changes, with the worse of mirror and history deciding. */
  private void anyMerge(Contender peer, String name) {
    for (Job job : Job.MERGES) {
      List<Verdict> verdicts = new ArrayList<>();
      for (Output output : Output.values()) {
        Trial trial = new Trial(USUAL, job, output, Contender.VARVE);
        compare(
                trial,
                trial.by(peer),
                (varve, other) ->
                    new Verdict(
                        format("%s %.2f", output.id(), other.wall() / varve.wall()),
                        other.wall() >= 2 * varve.wall()))
            .ifPresent(verdicts::add);
      }
      boolean met = verdicts.stream().allMatch(Verdict::met);
      String measured = verdicts.stream().map(Verdict::measured).collect(joining(", "));
      // One miss settles it, but to meet it takes both.
      boolean settled = !met || verdicts.size() == Output.values().length;
      String target = "2 times as fast as " + name;
      if (settled) {
        add(job.title(), target, Optional.of(new Verdict(measured, met)));
      } else {
        rows.add(
            List.of(
                job.title(), target, measured, verdicts.isEmpty() ? UNMEASURED : "half measured"));
      }
    }
  }

  private void hundredChanges() {
    Trial trial =
        new Trial(Shape.ascending(USUAL.rows()), Job.HUNDRED, Output.MIRROR, Contender.VARVE);
    String job = "100 changes, ascending key";
    add(
        job,
        "under 2 s",
        compare(
            trial, trial, (varve, same) -> new Verdict(varve.seconds() + " s", varve.wall() < 2)));
    tenTimes(job, trial, 1.5);
  }

  private void growth(Job job) {
    Trial trial = new Trial(USUAL, job, Output.MIRROR, Contender.VARVE_IN_4GB);
    tenTimes(trial.task() + ", `--memory 4GB`", trial, 12);
  }

  private void tenTimes(String job, Trial trial, double most) {
    for (long rows : List.of(MILLION, 10 * MILLION)) {
      Trial small = trial.on(trial.shape().withRows(rows));
      Trial large = trial.on(trial.shape().withRows(10 * rows));
      add(
          job,
          format(
              "at most %s times as long on %s rows as on %s",
              plain(most), large.shape().size(), small.shape().size()),
          compare(
              large,
              small,
              (many, few) ->
                  new Verdict(
                      format("%s; %,d MB", ratio(many, few), many.highestPeak() >> 20),
                      many.wall() <= most * few.wall() && many.keptToItsMemory())));
    }
  }

  /** A failure of Varve's trial is a miss. */
  private Optional<Verdict> compare(
      Trial varve, Trial other, BiFunction<Result, Result, Verdict> judge) {
    if (results.of(varve).filter(result -> !result.counts()).isPresent()) {
      return Optional.of(new Verdict("failed", false));
    }
    return results
        .timed(varve)
        .flatMap(own -> results.timed(other).map(theirs -> judge.apply(own, theirs)));
  }

  private void add(String job, String target, Optional<Verdict> verdict) {
    rows.add(
        List.of(
            job,
            target,
            verdict.map(Verdict::measured).orElse(""),
            verdict.map(found -> found.met() ? "met" : "**missed**").orElse(UNMEASURED)));
  }

  private static String plain(double number) {
    return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
  }

  private static String ratio(Result one, Result other) {
    return format("%s s / %s s = %.2f", one.seconds(), other.seconds(), one.wall() / other.wall());
  }
}
