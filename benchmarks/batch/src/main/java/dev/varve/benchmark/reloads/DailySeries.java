package dev.varve.benchmark.reloads;

import dev.varve.benchmark.check.Referee;
import dev.varve.benchmark.data.DailyLoads;
import dev.varve.benchmark.data.Dataset;
import dev.varve.benchmark.data.DuckDb;
import dev.varve.benchmark.data.Job;
import dev.varve.benchmark.data.Output;
import dev.varve.benchmark.data.Shape;
import dev.varve.benchmark.engine.Varve;
import dev.varve.benchmark.measure.Folders;
import dev.varve.benchmark.measure.Measurement;
import dev.varve.benchmark.measure.Outcome;
import dev.varve.benchmark.measure.Processes;
import dev.varve.benchmark.measure.Session;
import dev.varve.benchmark.plan.Layout;
import dev.varve.benchmark.report.Machine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * Takes a load each day into changelog, mirror and history. What is timed is a whole process; the
 * other days go through one warm JVM.
 */
final class DailySeries {
  private static final FileTime MODIFIED = FileTime.from(Instant.parse("2024-03-01T00:00:00Z"));

  /** The lake after one day, and what the commands that read its whole past cost then. */
  record Day(
      int number,
      Measurement verify,
      Measurement erase,
      Measurement explain,
      int explainedLines,
      long changelogBytes,
      long lakeBytes) {}

  /** The runs are medians, and the days are the second, one in between, and the last. */
  record Figures(
      Shape shape, Measurement secondRun, Measurement lastRuns, List<Day> days, Machine machine) {}

  private final Path folder;
  private final Path lake;
  private final Path saved;
  private final Path settings;
  private final Processes processes;
  private final Varve varve;
  private final Shape shape;
  private final Dataset data;

  DailySeries(Path folder, Processes processes, Varve varve, Shape shape, Dataset data)
      throws IOException {
    this.folder = folder;
    this.lake = folder.resolve("lake");
    this.saved = folder.resolve("saved");
    this.settings =
        Files.writeString(
            folder.resolve("varve.yaml"),
            "{source: {path: raw}, lake: {path: lake}, defaults: {key: id, time: ts}}");
    this.processes = processes;
    this.varve = varve;
    this.shape = shape;
    this.data = data;
  }

  /** Times the second day's run {@code runs} times, and as many of the last days. */
  Figures time(boolean changing, int lastDay, int runs) throws IOException {
    List<Measurement> secondRuns = new ArrayList<>();
    List<Measurement> lastRuns = new ArrayList<>();
    List<Day> days = new ArrayList<>();
    try (DailyLoads loads = new DailyLoads(data, changing);
        Session warm = varve.warm(folder)) {
      for (int day = 1; day <= lastDay; day++) {
        deliver(loads.file(day));
        if (day == 2) {
          Folders.copy(lake, saved);
          while (secondRuns.size() < runs) {
            Folders.copy(saved, lake);
            secondRuns.add(measure("run").cost());
          }
        } else if (day > Math.max(2, lastDay - runs)) {
          lastRuns.add(measure("run").cost());
        } else {
          warm.run(List.of("run\t-c\t" + settings));
        }
        if (day == 2 || day == Math.max(3, lastDay / 5) || day == lastDay) {
          check(loads, day);
          days.add(inspect(day));
        }
        if (day % 10 == 0) {
          System.err.printf("Day %d of %d%n", day, lastDay);
        }
      }
    }
    return new Figures(
        shape,
        Measurement.median(secondRuns),
        Measurement.median(lastRuns),
        days,
        Machine.current());
  }

  /** Overwrites the load, as DMS does. Its modification time says nothing of the loads' order. */
  private void deliver(Path file) throws IOException {
    Path table = Files.createDirectories(Varve.raw(lake).resolve(Dataset.TABLE));
    Path load =
        Files.copy(file, table.resolve(file.getFileName()), StandardCopyOption.REPLACE_EXISTING);
    Files.setLastModifiedTime(load, MODIFIED);
  }

  private void check(DailyLoads loads, int day) throws IOException {
    for (Output output : Output.values()) {
      Referee.requireEqual(
          "The " + output.id() + " of day " + day,
          Referee.fingerprint(Layout.ICEBERG, output, data.columns(Job.LOAD), lake),
          loads.expected(output, day));
    }
  }

  /** The lake is put back after the erasure. */
  private Day inspect(int day) throws IOException {
    String key = "id=" + shape.updatedKey();
    Measurement verify = measure("verify").cost();
    Outcome explained = measure("explain", Dataset.TABLE, key);
    Folders.copy(lake, saved);
    Measurement erase = measure("erase", Dataset.TABLE, key, "--yes").cost();
    Referee.requireEqual(
        "The count of the erased key's versions",
        Referee.answer(
            Layout.ICEBERG,
            Output.HISTORY.folder(lake),
            lake,
            rows ->
                "SELECT count(*) FROM %s WHERE id = %s"
                    .formatted(rows, DuckDb.quote(shape.updatedKey()))),
        "0");
    Folders.copy(saved, lake);
    return new Day(
        day,
        verify,
        erase,
        explained.cost(),
        explained.lines().size(),
        Folders.bytes(Output.MIRROR.folder(lake).resolveSibling(Dataset.TABLE + "__changes")),
        Folders.bytes(lake));
  }

  private Outcome measure(String... arguments) throws IOException {
    return processes.measure(varve.command(settings, arguments), lake);
  }
}
