package dev.varve.benchmark.estate;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.varve.benchmark.measure.BenchmarkFailure;
import dev.varve.benchmark.measure.Folders;
import dev.varve.benchmark.measure.Measurement;
import dev.varve.benchmark.measure.Processes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** The command behind {@code bin/benchmark estate}. */
@Command(
    name = "bin/benchmark estate",
    description = "Times many small tables, and one table of very many files, on a local disk.",
    sortOptions = false)
public final class EstateBenchmark implements Callable<Integer> {
  private static final long MEMORY = 2L << 30;

  @Option(names = "--tables", description = "Small tables; 0 for none. Default: 333.")
  int tables = 333;

  @Option(names = "--files", description = "Files of the one table; 0 for none. Default: 200,000.")
  int files = 200_000;

  @Option(names = "--work", description = "For data and lakes. Default: target/benchmark.")
  Path work = Processes.CHECKOUT.resolve("target/benchmark");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private final List<String> lines = new ArrayList<>();
  private boolean missed;

  public static void main(String[] args) {
    System.exit(new CommandLine(new EstateBenchmark()).execute(args));
  }

  @Override
  public Integer call() throws IOException {
    try {
      Path folder = work.toAbsolutePath().normalize().resolve("estate");
      if (tables > 0) {
        smallTables(new Site(folder));
      }
      if (files > 0) {
        tinyFiles(new Site(folder));
      }
      Folders.delete(folder);
    } catch (BenchmarkFailure e) {
      System.err.println(e.getMessage());
      return ExitCode.SOFTWARE;
    }
    System.out.println(
        "| Step | Wall (s) | CPU (s) | Peak RSS (MB) | Target |\n|---|--:|--:|--:|---|");
    lines.forEach(System.out::println);
    return missed ? ExitCode.SOFTWARE : ExitCode.OK;
  }

  private void smallTables(Site site) throws IOException {
    List<SmallTable> all =
        IntStream.range(0, tables).mapToObj(n -> new SmallTable(site.raw, n)).toList();
    for (SmallTable table : all) {
      table.writeLoad(1000);
      for (int file = 0; file < 10; file++) {
        table.writeChanges(20);
      }
    }
    Measurement first = site.run();
    report(
        "%,d tables: a load and ten change files each".formatted(tables),
        first,
        "60 s",
        first.wallSeconds() < 60);
    site.check(all);
    Measurement idle = site.run();
    report("Idle run", idle, "5 s, no commit", idle.wallSeconds() < 5 && idle.bytesWritten() == 0);
  }

  private void tinyFiles(Site site) throws IOException {
    SmallTable table = new SmallTable(site.raw, SmallTable.OF_MEDIAN_WIDTH);
    table.writeLoad(10_000);
    for (int file = 0; file < files; file++) {
      table.writeChanges(2);
    }
    Measurement backfill = site.run();
    report(
        "Backfill of %,d files".formatted(files),
        backfill,
        "2 GB",
        backfill.peakRssBytes() < MEMORY);
    table.writeChanges(2);
    Measurement next = site.run();
    report("Next run, of one file", next, "10 s", next.wallSeconds() < 10);
    site.check(List.of(table));
  }

  private void report(String step, Measurement cost, String target, boolean met) {
    missed |= !met;
    lines.add(
        "| %s | %.1f | %.1f | %,d | %s: %s |"
            .formatted(
                step,
                cost.wallSeconds(),
                cost.cpuSeconds(),
                cost.peakRssBytes() >> 20,
                target,
                met ? "met" : "**missed**"));
  }

  /** An empty source and lake. */
  private static final class Site {
    private final String launcher = Processes.CHECKOUT.resolve("varve").toAbsolutePath().toString();
    private final Path raw;
    private final Path lake;
    private final Processes processes;

    Site(Path folder) throws IOException {
      raw = Folders.empty(folder).resolve("raw");
      lake = folder.resolve("lake");
      processes = new Processes(folder.resolve("last-process"));
      // The launcher builds on first use, which must not be timed.
      processes.run(List.of(launcher, "--version"));
    }

    Measurement run() throws IOException {
      return processes
          .measure(
              List.of(
                  launcher,
                  "run",
                  "--from",
                  raw.toString(),
                  "--lake",
                  lake.toString(),
                  "--key",
                  "id",
                  "--time",
                  "ts",
                  "--memory",
                  "2GB"),
              lake)
          .cost();
    }

    void check(List<SmallTable> all) throws IOException {
      String sql = all.stream().map(SmallTable::summaryQuery).collect(joining(" UNION ALL "));
      Set<String> found =
          processes
              .run(List.of(launcher, "query", "--lake", lake.toString(), "--output", "csv", sql))
              .stream()
              .collect(toSet());
      for (SmallTable table : all) {
        if (!found.contains(table.summary())) {
          throw new BenchmarkFailure(
              "The lake %s lacks the summary %s.".formatted(lake, table.summary()));
        }
      }
    }
  }
}
