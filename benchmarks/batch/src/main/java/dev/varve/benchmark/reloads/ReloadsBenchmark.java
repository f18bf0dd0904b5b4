package dev.varve.benchmark.reloads;

import dev.varve.benchmark.data.Dataset;
import dev.varve.benchmark.data.Job;
import dev.varve.benchmark.data.Output;
import dev.varve.benchmark.data.Shape;
import dev.varve.benchmark.engine.Engines;
import dev.varve.benchmark.engine.Varve;
import dev.varve.benchmark.measure.BenchmarkFailure;
import dev.varve.benchmark.measure.Folders;
import dev.varve.benchmark.measure.Processes;
import dev.varve.benchmark.plan.Contender;
import dev.varve.benchmark.plan.Plan;
import dev.varve.benchmark.plan.Trial;
import dev.varve.benchmark.report.Page;
import dev.varve.benchmark.report.Result;
import dev.varve.benchmark.report.Results;
import dev.varve.benchmark.run.Runner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind {@code bin/benchmark reloads}. */
@Command(
    name = "bin/benchmark reloads",
    description = "Times one reload of a large table, and a year of daily loads of a small one.",
    sortOptions = false)
public final class ReloadsBenchmark implements Callable<Integer> {
  @Parameters(paramLabel = "PART", description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
  List<Part> chosen = new ArrayList<>();

  @Option(
      names = "--rows",
      description = "For mirror, history, spark and shuffled. Default: 10,000,000.")
  long rows = 10_000_000;

  @Option(names = "--memory-rows", description = "For memory. Default: 50,000,000.")
  long memoryRows = 50_000_000;

  @Option(names = "--repeats", description = "Runs of each of those five. Default: 1.")
  int repeats = 1;

  @Option(names = "--daily-rows", description = "For daily and unchanged. Default: 200,000.")
  long dailyRows = 200_000;

  @Option(names = "--days", description = "For daily and unchanged. Default: 365.")
  int days = 365;

  @Option(
      names = "--daily-repeats",
      description = "Runs of the second day, and how many of the last days are timed. Default: 5.")
  int dailyRepeats = 5;

  @Option(
      names = "--publish",
      description = "Keep the results in docs, and put them into its page.")
  boolean publish;

  @Option(names = "--work", description = "For data, lakes and results. Default: target/benchmark.")
  Path work = Processes.CHECKOUT.resolve("target/benchmark");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new ReloadsBenchmark())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .execute(args));
  }

  @Override
  public Integer call() throws IOException {
    if (Math.min(rows, Math.min(memoryRows, dailyRows)) < 1000
        || Math.min(repeats, dailyRepeats) < 1
        || days < 4) {
      System.err.println("A table needs at least 1000 rows, a job one run, and a series 4 days.");
      return ExitCode.USAGE;
    }
    work = Files.createDirectories(work.toAbsolutePath().normalize());
    Path file = (publish ? Page.folder(Page.MANUAL) : work).resolve("reloads.json");
    ReloadResults results = ReloadResults.read(file);
    List<Part> parts = chosen.isEmpty() ? List.of(Part.values()) : chosen;
    try {
      for (Part part : parts) {
        System.err.println(shape(part).title() + "; " + part.title());
        run(part, results);
        results.write(file);
        if (publish) {
          Page.fill(Page.MANUAL, Map.of("reloads", results.markdown()));
        }
      }
    } catch (BenchmarkFailure e) {
      System.err.println(e.getMessage());
      return ExitCode.SOFTWARE;
    }
    System.out.print(results.markdown());
    return results.verdicts().stream().allMatch(each -> each.met() || !parts.contains(each.part()))
        ? ExitCode.OK
        : ExitCode.SOFTWARE;
  }

  private Shape shape(Part part) {
    return Shape.usual(
        switch (part) {
          case MIRROR, HISTORY, SPARK, SHUFFLED -> rows;
          case MEMORY -> memoryRows;
          case DAILY, UNCHANGED -> dailyRows;
        });
  }

  private void run(Part part, ReloadResults results) throws IOException {
    Shape shape = shape(part);
    Dataset data = new Dataset(work.resolve("generated"), shape);
    if (part == Part.SPARK) {
      results.peers().put(part, onSpark(shape));
      return;
    }
    Path folder = Folders.empty(work.resolve("reloads"));
    Processes processes = new Processes(work.resolve("last-process"));
    Varve varve = new Varve(processes);
    if (part == Part.DAILY || part == Part.UNCHANGED) {
      DailySeries series = new DailySeries(folder, processes, varve, shape, data);
      results.series().put(part, series.time(part == Part.DAILY, days, dailyRepeats));
    } else {
      Trial trial =
          new Trial(
              shape,
              Job.RELOAD,
              part == Part.HISTORY ? Output.HISTORY : Output.MIRROR,
              part == Part.MEMORY
                  ? Contender.VARVE.in(Contender.Mode.WITHIN_2GB)
                  : Contender.VARVE);
      Path files = part == Part.SHUFFLED ? data.shuffledReload() : data.files(Job.RELOAD, 0);
      results
          .reloads()
          .put(part, new OneReload(folder, processes, varve).time(trial, data, files, repeats));
    }
    Folders.delete(folder);
  }

  private Result onSpark(Shape shape) throws IOException {
    Plan plan =
        new Plan()
            .add(
                repeats,
                shape,
                List.of(Contender.SPARK_WARM),
                List.of(Output.HISTORY),
                List.of(Job.RELOAD));
    Results results = new Results(work.resolve("reloads-spark.jsonl"));
    try (Engines engines = new Engines(work, new Engines.Heaps("4g", "8g"))) {
      new Runner(work, engines, results).run(plan, Optional.of(repeats), Duration.ofDays(1));
    }
    return results
        .timed(plan.trials().get(0))
        .orElseThrow(() -> new BenchmarkFailure("Spark's reload failed."));
  }
}
