package dev.varve.benchmark;

import dev.varve.benchmark.commits.CommitsJob;
import dev.varve.benchmark.commits.CommitsResult;
import dev.varve.benchmark.engine.Engines;
import dev.varve.benchmark.measure.BenchmarkFailure;
import dev.varve.benchmark.measure.Processes;
import dev.varve.benchmark.plan.Layout;
import dev.varve.benchmark.plan.Plan;
import dev.varve.benchmark.plan.Plans;
import dev.varve.benchmark.report.Machine;
import dev.varve.benchmark.report.Page;
import dev.varve.benchmark.report.Result;
import dev.varve.benchmark.report.Results;
import dev.varve.benchmark.report.Tables;
import dev.varve.benchmark.run.Runner;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind bin/benchmark. */
@Command(
    name = "bin/benchmark",
    description = "Times Varve beside its peers on generated data. Only a right result counts.",
    sortOptions = false)
public final class Benchmark implements Callable<Integer> {
  private static final String RESULTS = "results.jsonl";

  @Parameters(
      paramLabel = "PLAN",
      description =
          "Any of quick (the default), standard, targets, peers, shapes, heavy, text, matrix, huge"
              + " and full.")
  List<String> plans = new ArrayList<>();

  @Option(
      names = "--jobs",
      split = ",",
      paramLabel = "JOB",
      description = "Instead of a plan, any of load, mirror, history, default, explain and memory.")
  List<String> jobs = new ArrayList<>();

  @Option(
      names = "--format",
      description = "For --jobs: iceberg, delta, hudi, or as in delta:copy_on_write.")
  String format = "iceberg";

  @Option(names = "--rows", description = "For every table, instead of the plan's sizes.")
  @Nullable Long rows;

  @Option(names = "--repeats", description = "Runs of every trial, however long they take.")
  @Nullable Integer repeats;

  @Option(
      names = "--engines",
      split = ",",
      description = "Only those whose names begin so, as in varve,trino,spark-hudi,duckdb.")
  List<String> engines = new ArrayList<>();

  @Option(names = "--varve-only", description = "The same as --engines varve.")
  boolean varveOnly;

  @Option(names = "--again", description = "Also run the trials that have a result.")
  boolean again;

  @Option(names = "--minutes", description = "Start no trial after this long.")
  int minutes = Integer.MAX_VALUE;

  @Option(
      names = "--publish",
      description = "Keep the results in docs, and put them into its page.")
  boolean publish;

  @Option(names = "--work", description = "For data, lakes and results. Default: target/benchmark.")
  Path work = Processes.CHECKOUT.resolve("target/benchmark");

  @Option(names = "--spark-heap", description = "Spark's -Xmx. Default: 4g.")
  String sparkHeap = "4g";

  @Option(names = "--trino-heap", description = "Trino's -Xmx. Default: 8g.")
  String trinoHeap = "8g";

  @Option(
      names = "--commits",
      description = "Instead of a plan, this many small commits on 1 million rows.")
  @Nullable Integer commits;

  @Option(names = "--commit-rows", description = "Rows that each of those changes. Default: 100.")
  int commitRows = 100;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  public static void main(String[] args) {
    System.exit(new CommandLine(new Benchmark()).execute(args));
  }

  @Override
  public Integer call() throws IOException {
    try {
      Path folder = work.toAbsolutePath().normalize();
      require(
          folder.toString().matches("[\\w/.@+-]+"),
          "--work goes into SQL and URIs; choose a plainer path.");
      require(repeats == null || repeats > 0, "--repeats must be at least 1.");
      require(rows == null || rows >= 1000, "--rows must be at least 1000.");
      return commits == null ? runPlan(folder) : runCommits(commits, folder);
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage());
      return ExitCode.USAGE;
    } catch (BenchmarkFailure e) {
      System.err.println(e.getMessage());
      return ExitCode.SOFTWARE;
    }
  }

  private int runPlan(Path folder) throws IOException {
    Plan plan = plan();
    Results results = new Results((publish ? Page.folder(Page.MANUAL) : folder).resolve(RESULTS));
    Plan pending =
        again || !jobs.isEmpty() ? plan : plan.only(trial -> results.timed(trial).isEmpty());
    try (Engines contenders = new Engines(folder, new Engines.Heaps(sparkHeap, trinoHeap))) {
      new Runner(folder, contenders, results)
          .run(pending, Optional.ofNullable(repeats), Duration.ofMinutes(minutes));
    }
    System.out.printf(
        "%s.%n%n%s", Machine.current().title(), new Tables(results).costs(plan.trials()::contains));
    if (publish) {
      new Page(results, Page.MANUAL).write();
    }
    List<Result> bad =
        plan.trials().stream()
            .flatMap(trial -> results.of(trial).stream())
            .filter(result -> !result.counts() || !result.keptToItsMemory())
            .toList();
    bad.forEach(
        result ->
            System.err.println(
                (result.counts() ? "Over its memory: " : "Failed: ") + result.trial().title()));
    return bad.isEmpty() ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private Plan plan() {
    Plan plan = new Plan();
    List<Layout> layouts = Layout.named(format);
    // A format alone stands for its usual jobs.
    if (jobs.isEmpty() && !format.equals("iceberg")) {
      require(plans.isEmpty(), "A plan has its own formats. --format goes with --jobs.");
      jobs = List.of("load", "mirror", "history", "default", "explain");
    }
    (plans.isEmpty() && jobs.isEmpty() ? List.of("quick") : plans)
        .forEach(name -> plan.then(Plans.named(name)));
    layouts.forEach(layout -> jobs.forEach(job -> plan.then(Plans.single(job, layout))));
    List<String> names = varveOnly ? List.of("varve") : engines;
    Plan chosen =
        plan.only(
            trial ->
                names.isEmpty() || names.stream().anyMatch(trial.contender().id()::startsWith));
    require(
        !chosen.trials().isEmpty(),
        "No such engine in the plan. It has "
            + plan.trials().stream().map(trial -> trial.contender().id()).distinct().toList());
    return rows == null ? chosen : chosen.withRows(rows);
  }

  private int runCommits(int count, Path folder) throws IOException {
    long tableRows = rows == null ? Plans.MILLION : rows;
    require(
        format.equals("iceberg"),
        "--commits reads Iceberg's metadata, so it takes no other format.");
    require(
        count >= 10 && commitRows >= 1 && (long) count * commitRows <= tableRows,
        "--commits must be at least 10, and all commits together change no more than --rows.");
    CommitsResult result = new CommitsJob(folder).run(tableRows, count, commitRows);
    System.out.printf(
        "%,d commits of %,d changes on %,d rows; %s.%n%n%s",
        count, commitRows, tableRows, Machine.current().title(), result.markdown());
    result.requireTargetsMet();
    return ExitCode.OK;
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
