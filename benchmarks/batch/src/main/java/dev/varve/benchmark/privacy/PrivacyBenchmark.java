package dev.varve.benchmark.privacy;

import static java.util.Objects.requireNonNull;

import dev.varve.benchmark.check.Referee;
import dev.varve.benchmark.data.Column;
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
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** The command behind {@code bin/benchmark privacy}. */
@Command(
    name = "bin/benchmark privacy",
    description = "Times a first load with two of its 20 columns left out, and with those hashed.",
    sortOptions = false)
public final class PrivacyBenchmark implements Callable<Integer> {
  /** The most that a setting may slow the load. */
  private static final double TARGET = 4.0 / 3;

  @Option(names = "--rows", description = "Rows of the table. Default: 10,000,000.")
  long rows = 10_000_000;

  @Option(names = "--repeats", description = "Runs of each setting. Default: 3.")
  int repeats = 3;

  @Option(names = "--work", description = "For data and lakes. Default: target/benchmark.")
  Path work = Processes.CHECKOUT.resolve("target/benchmark");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new PrivacyBenchmark())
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
      Map<Setting, List<Measurement>> runs =
          time(
              Folders.empty(folder.resolve("privacy")),
              new Dataset(folder.resolve("generated"), shape));
      System.out.printf(
          "%s; medians of %d; %s.%n%n", shape.title(), repeats, Machine.current().title());
      return report(runs) ? ExitCode.OK : ExitCode.SOFTWARE;
    } catch (BenchmarkFailure e) {
      System.err.println(e.getMessage());
      return ExitCode.SOFTWARE;
    }
  }

  /** The settings take turns, so that a change in the machine's load strikes all alike. */
  private Map<Setting, List<Measurement>> time(Path folder, Dataset data) throws IOException {
    Path lake = folder.resolve("lake");
    Processes processes = new Processes(folder);
    Varve varve = new Varve(processes);
    data.deliver(Job.LOAD, 0, Folders.empty(Varve.raw(lake)));
    Map<Setting, List<Measurement>> runs = new EnumMap<>(Setting.class);
    for (int repeat = 0; repeat < repeats; repeat++) {
      for (Setting setting : Setting.values()) {
        Folders.empty(lake);
        Path settings = Files.writeString(folder.resolve("varve.yaml"), setting.yaml());
        runs.computeIfAbsent(setting, first -> new ArrayList<>())
            .add(processes.measure(varve.command(settings, "run"), lake).cost());
        if (repeat == 0) {
          check(setting, data, lake);
        }
      }
    }
    Folders.delete(folder);
    return runs;
  }

  private static void check(Setting setting, Dataset data, Path lake) throws IOException {
    List<Column> columns = data.columns(Job.LOAD);
    String source = "read_parquet('%s/*')".formatted(data.files(Job.LOAD, 0));
    for (Output output : Output.values()) {
      Referee.requireEqual(
          "The difference of the " + output.id() + " from the source",
          Referee.answer(
              Layout.ICEBERG,
              output.folder(lake),
              lake,
              rows -> setting.difference(columns, rows, source)),
          "0");
    }
  }

  /** Says whether the target is met. */
  private static boolean report(Map<Setting, List<Measurement>> runs) {
    System.out.println("| Setting | Wall (s) | CPU (s) | Over the plain load | Target |");
    System.out.println("|---|--:|--:|--:|---|");
    double plain = Measurement.median(requireNonNull(runs.get(Setting.NONE))).wallSeconds();
    boolean met = true;
    for (Map.Entry<Setting, List<Measurement>> each : runs.entrySet()) {
      Measurement median = Measurement.median(each.getValue());
      double ratio = median.wallSeconds() / plain;
      met &= ratio <= TARGET;
      System.out.printf(
          Locale.ROOT,
          "| %s | %.1f | %.1f | %.2f | %s |%n",
          each.getKey().title(),
          median.wallSeconds(),
          median.cpuSeconds(),
          ratio,
          each.getKey() == Setting.NONE ? "" : ratio <= TARGET ? "met" : "**missed**");
    }
    return met;
  }
}
