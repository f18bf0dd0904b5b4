package dev.varve.benchmark.sizes;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.varve.benchmark.engine.Varve;
import dev.varve.benchmark.measure.BenchmarkFailure;
import dev.varve.benchmark.measure.Folders;
import dev.varve.benchmark.measure.Measurement;
import dev.varve.benchmark.measure.Processes;
import dev.varve.benchmark.report.Machine;
import dev.varve.benchmark.report.Page;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind {@code bin/benchmark sizes}. */
@Command(
    name = "bin/benchmark sizes",
    description = "Times extreme inputs at a size and at ten times that, with --memory 1GB.",
    sortOptions = false)
public final class SizesBenchmark implements Callable<Integer> {
  private static final ObjectMapper JSON = new ObjectMapper();

  @Parameters(paramLabel = "CASE", description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
  List<SizeCase> chosen = new ArrayList<>();

  @Option(names = "--scale", description = "Multiplies both sizes of each case. Default: 1.")
  double scale = 1;

  @Option(names = "--seconds", description = "The time limit of each run. Default: 300.")
  int seconds = 300;

  @Option(
      names = "--publish",
      description = "Keep the results in docs, and put them into its page.")
  boolean publish;

  @Option(names = "--work", description = "For data and lakes. Default: target/benchmark.")
  Path work = Processes.CHECKOUT.resolve("target/benchmark");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new SizesBenchmark())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .execute(args));
  }

  @Override
  public Integer call() throws IOException {
    if (scale <= 0 || seconds < 1) {
      System.err.println("--scale and --seconds must be above 0.");
      return ExitCode.USAGE;
    }
    Path folder = work.toAbsolutePath().normalize();
    List<SizeResult> results = new ArrayList<>();
    try {
      Processes processes = new Processes(folder.resolve("last-process"));
      Site site = new Site(folder.resolve("sizes"), processes, new Varve(processes), seconds);
      for (SizeCase sizeCase : chosen.isEmpty() ? List.of(SizeCase.values()) : chosen) {
        SizeResult result = run(sizeCase, site);
        results.add(result);
        if (publish) {
          publish(result, Page.MANUAL);
        }
      }
      Folders.delete(site.folder());
    } catch (BenchmarkFailure e) {
      System.err.println(e.getMessage());
      return ExitCode.SOFTWARE;
    }
    System.out.print(SizeResult.markdown(results));
    return results.stream().allMatch(SizeResult::met) ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  /** The larger form is left out once the smaller has failed. */
  private SizeResult run(SizeCase sizeCase, Site site) throws IOException {
    int size = sizeCase.size(scale);
    List<Measurement> runs = new ArrayList<>();
    for (int times : List.of(1, SizeCase.GROWTH)) {
      System.err.printf("%s, %,d %s: ", sizeCase.id(), (long) size * times, sizeCase.unit());
      try {
        Measurement cost = site.time(sizeCase, size, times);
        System.err.printf(
            "%.1f s, %.1f s of CPU, %,d MB%n",
            cost.wallSeconds(), cost.cpuSeconds(), cost.peakRssBytes() >> 20);
        runs.add(cost);
      } catch (BenchmarkFailure e) {
        System.err.println(e.getMessage());
        break;
      }
    }
    return new SizeResult(sizeCase, size, runs, Machine.current());
  }

  /** Replaces the case's figures in the page, and keeps those of the other cases. */
  static void publish(SizeResult result, Path page) throws IOException {
    Path file = Files.createDirectories(Page.folder(page)).resolve("sizes.jsonl");
    Map<SizeCase, SizeResult> all = new EnumMap<>(SizeCase.class);
    for (String line : Files.exists(file) ? Files.readAllLines(file) : List.<String>of()) {
      SizeResult kept = JSON.readValue(line, SizeResult.class);
      all.put(kept.sizeCase(), kept);
    }
    all.put(result.sizeCase(), result);
    List<String> lines = new ArrayList<>();
    for (SizeResult each : all.values()) {
      lines.add(JSON.writeValueAsString(each));
    }
    Files.write(file, lines);
    Page.fill(page, Map.of("sizes", SizeResult.markdown(all.values())));
  }

  /** The folder in which one input after another is written, taken and checked. */
  private record Site(Path folder, Processes processes, Varve varve, int seconds) {
    Measurement time(SizeCase sizeCase, int size, int times) throws IOException {
      List<String> command =
          Processes.within(
              seconds,
              varve.command(
                  Source.settings(folder), "run", "--memory", SizeResult.MEMORY_MEGABYTES + "MB"));
      Source source = new Source(Folders.empty(folder), () -> processes.run(command));
      Written written = sizeCase.write(source, size, times);
      Measurement cost = processes.measure(command, Source.lake(folder)).cost();
      written.expected().check(Source.lake(folder), written.row());
      return cost;
    }
  }
}
