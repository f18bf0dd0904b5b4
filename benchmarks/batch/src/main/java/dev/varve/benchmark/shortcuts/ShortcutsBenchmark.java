package dev.varve.benchmark.shortcuts;

import dev.varve.benchmark.check.Referee;
import dev.varve.benchmark.data.Dataset;
import dev.varve.benchmark.data.Job;
import dev.varve.benchmark.data.Output;
import dev.varve.benchmark.data.Shape;
import dev.varve.benchmark.engine.Varve;
import dev.varve.benchmark.measure.BenchmarkFailure;
import dev.varve.benchmark.measure.Folders;
import dev.varve.benchmark.measure.Measurement;
import dev.varve.benchmark.measure.Processes;
import dev.varve.benchmark.plan.Layout;
import dev.varve.benchmark.report.Machine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind bin/benchmark shortcuts. */
@Command(
    name = "bin/benchmark shortcuts",
    description = "Times each of the merge's shortcuts on and off, and checks the tables of both.",
    sortOptions = false)
public final class ShortcutsBenchmark implements Callable<Integer> {
  @Parameters(
      paramLabel = "SHORTCUT",
      description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
  List<Comparison> chosen = new ArrayList<>();

  @Option(names = "--rows", description = "Rows of the table. Default: 2,000,000.")
  long rows = 2_000_000;

  @Option(names = "--repeats", description = "Runs on, and as many off. Default: 2.")
  int repeats = 2;

  @Option(names = "--work", description = "For data and lakes. Default: target/benchmark.")
  Path work = Processes.CHECKOUT.resolve("target/benchmark");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new ShortcutsBenchmark())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .execute(args));
  }

  @Override
  public Integer call() throws IOException {
    if (repeats < 1 || rows < 10_000) {
      System.err.println("--repeats must be at least 1, and --rows at least 10000.");
      return ExitCode.USAGE;
    }
    Path folder = work.toAbsolutePath().normalize();
    Shape shape = Shape.usual(rows);
    try {
      Bench bench =
          new Bench(
              Folders.empty(folder.resolve("shortcuts")),
              new Dataset(folder.resolve("generated"), shape));
      System.out.printf(
          "%s; medians of %d; %s.%n%n", shape.title(), repeats, Machine.current().title());
      System.out.println(
          "| Shortcut | Job | Wall on (s) | Wall off (s) | CPU on (s) | CPU off (s) | CPU saved |");
      System.out.println("|---|---|--:|--:|--:|--:|--:|");
      for (Comparison comparison : chosen.isEmpty() ? List.of(Comparison.values()) : chosen) {
        System.out.println(compare(bench, comparison));
      }
      Folders.delete(bench.folder);
      return ExitCode.OK;
    } catch (BenchmarkFailure e) {
      System.err.println(e.getMessage());
      return ExitCode.SOFTWARE;
    }
  }

  /** Runs on and off in turn, so that a change in the machine's load strikes both alike. */
  private String compare(Bench bench, Comparison comparison) throws IOException {
    bench.prepare(comparison);
    List<Measurement> runsOn = new ArrayList<>();
    List<Measurement> runsOff = new ArrayList<>();
    for (int repeat = 0; repeat < repeats; repeat++) {
      for (boolean on : List.of(true, false)) {
        (on ? runsOn : runsOff).add(bench.time(comparison, on));
        if (repeat == 0) {
          bench.checkTables(comparison);
        }
      }
    }
    Measurement on = Measurement.median(runsOn);
    Measurement off = Measurement.median(runsOff);
    return String.format(
        Locale.ROOT,
        "| `%s` | %s | %.1f | %.1f | %.1f | %.1f | %.0f%% |",
        comparison.id(),
        comparison.jobTitle(),
        on.wallSeconds(),
        off.wallSeconds(),
        on.cpuSeconds(),
        off.cpuSeconds(),
        100 * (1 - on.cpuSeconds() / off.cpuSeconds()));
  }

  /** A folder with a source, a lake, and a copy of the lake as each timed run must find it. */
  private static final class Bench {
    private final Path folder;
    private final Path lake;
    private final Path saved;
    private final Dataset data;
    private final Processes processes;
    private final Varve varve;

    Bench(Path folder, Dataset data) throws IOException {
      this.folder = folder;
      this.lake = folder.resolve("lake");
      this.saved = folder.resolve("saved");
      this.data = data;
      this.processes = new Processes(folder);
      this.varve = new Varve(processes);
    }

    void prepare(Comparison comparison) throws IOException {
      Folders.empty(lake);
      data.deliver(Job.LOAD, 0, Folders.empty(Varve.raw(lake)));
      if (comparison.job() != Job.LOAD) {
        processes.run(command(comparison, List.of(), "run"));
        data.deliver(comparison.job(), 0, Varve.raw(lake));
      }
      if (comparison.rebuilds()) {
        processes.run(command(comparison, List.of(), "run"));
      }
      Folders.copy(lake, saved);
    }

    Measurement time(Comparison comparison, boolean on) throws IOException {
      Folders.copy(saved, lake);
      List<String> off = comparison.turnedOff(on);
      List<String> command =
          comparison.rebuilds()
              ? command(comparison, off, "rebuild", Dataset.TABLE)
              : command(comparison, off, "run");
      return processes.measure(command, lake).cost();
    }

    void checkTables(Comparison comparison) throws IOException {
      Job job = comparison.job();
      for (Output output : comparison.outputs()) {
        Referee.requireEqual(
            "The " + output.id(),
            Referee.fingerprint(Layout.ICEBERG, output, data.columns(job), lake),
            data.expected(job, output));
      }
    }

    /** With {@code compare_rows: 0}, a mirror of any size is large enough for keys only. */
    private List<String> command(Comparison comparison, List<String> off, String... arguments)
        throws IOException {
      Path settings =
          Files.writeString(
              folder.resolve("varve.yaml"),
              """
              source: {path: raw}
              lake: {path: lake}
              defaults: {key: id, time: ts, outputs: %s}
              tuning: {compare_rows: 0, test_shortcuts: {off: %s}}
              """
                  .formatted(comparison.outputs().stream().map(Output::id).toList(), off));
      return varve.command(settings, arguments);
    }
  }
}
