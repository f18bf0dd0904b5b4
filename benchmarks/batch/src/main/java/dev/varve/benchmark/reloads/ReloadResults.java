package dev.varve.benchmark.reloads;

import static dev.varve.benchmark.report.Markdown.format;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.varve.benchmark.data.Shape;
import dev.varve.benchmark.measure.Measurement;
import dev.varve.benchmark.report.Machine;
import dev.varve.benchmark.report.Markdown;
import dev.varve.benchmark.report.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The latest figures of each part, and the targets that they meet or miss. */
record ReloadResults(
    Map<Part, OneReload.Figures> reloads,
    Map<Part, Result> peers,
    Map<Part, DailySeries.Figures> series) {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** How much longer a job may take and still count as not having grown. */
  private static final double SLACK = 1.5;

  /** A target, and whether it is met. */
  record Verdict(Part part, String job, String target, String measured, boolean met) {}

  ReloadResults {
    reloads = new TreeMap<>(reloads);
    peers = new TreeMap<>(peers);
    series = new TreeMap<>(series);
  }

  static ReloadResults read(Path file) throws IOException {
    return Files.exists(file)
        ? JSON.readValue(file.toFile(), ReloadResults.class)
        : new ReloadResults(Map.of(), Map.of(), Map.of());
  }

  void write(Path file) throws IOException {
    Files.writeString(file, JSON.writeValueAsString(this) + "\n");
  }

  List<Verdict> verdicts() {
    List<Verdict> verdicts = new ArrayList<>();
    reloads.forEach(
        (part, figures) -> {
          if (part != Part.SHUFFLED) {
            verdicts.addAll(ofReload(part, figures));
          }
        });
    series.forEach((part, figures) -> verdicts.addAll(ofSeries(part, figures)));
    return verdicts;
  }

  private List<Verdict> ofReload(Part part, OneReload.Figures figures) {
    String job = job(part, figures.shape());
    Measurement reload = figures.reload();
    List<Verdict> verdicts = new ArrayList<>();
    verdicts.add(
        notLonger(
            part, job, "at most 1.5 times as long as the first load", reload, figures.firstLoad()));
    verdicts.add(
        below(
            part,
            job,
            "scratch space below the load's size",
            figures.scratchBytes(),
            figures.loadBytes(),
            1));
    verdicts.add(
        below(
            part,
            job,
            "adds under a tenth of the table's bytes",
            reload.bytesWritten(),
            figures.tableBytes(),
            0.1));
    if (part == Part.MEMORY) {
      verdicts.add(
          below(part, job, "stays within its memory", figures.peakRssBytes(), 2L << 30, 1));
    }
    Result spark = peers.get(Part.SPARK);
    if (part == Part.HISTORY && spark != null && spark.trial().shape().equals(figures.shape())) {
      Measurement peer = Measurement.median(spark.runs());
      verdicts.add(
          new Verdict(
              part,
              job,
              "3 times as fast as warm Spark",
              ratio(peer, reload),
              peer.wallSeconds() >= 3 * reload.wallSeconds()));
    }
    return verdicts;
  }

  private static List<Verdict> ofSeries(Part part, DailySeries.Figures figures) {
    List<DailySeries.Day> days = figures.days();
    DailySeries.Day second = days.get(0);
    DailySeries.Day between = days.get(1);
    DailySeries.Day last = days.get(days.size() - 1);
    String job =
        format("%d loads of %s rows, %s", last.number(), figures.shape().size(), part.title());
    String target = " takes at most 1.5 times as long as on day 2";
    Verdict run = notLonger(part, job, "a run" + target, figures.lastRuns(), figures.secondRun());
    // Without changes, whatever grows does so with the loads.
    return part == Part.DAILY
        ? List.of(run)
        : List.of(
            run,
            notLonger(part, job, "`verify`" + target, last.verify(), second.verify()),
            notLonger(part, job, "`erase`" + target, last.erase(), second.erase()),
            new Verdict(
                part,
                job,
                "`explain` prints no more lines than on day " + between.number(),
                format("%d and %d lines", last.explainedLines(), between.explainedLines()),
                last.explainedLines() <= between.explainedLines()));
  }

  private static Verdict notLonger(
      Part part, String job, String target, Measurement one, Measurement other) {
    return new Verdict(
        part, job, target, ratio(one, other), one.wallSeconds() <= SLACK * other.wallSeconds());
  }

  private static Verdict below(
      Part part, String job, String target, long bytes, long whole, double share) {
    String measured =
        format("%s MB / %s MB = %.2f", megabytes(bytes), megabytes(whole), (double) bytes / whole);
    return new Verdict(part, job, target, measured, bytes < share * whole);
  }

  String markdown() {
    Stream<Machine> machines =
        Stream.of(
                reloads.values().stream().map(OneReload.Figures::machine),
                peers.values().stream().map(Result::machine),
                series.values().stream().map(DailySeries.Figures::machine))
            .flatMap(some -> some);
    List<List<String>> targets =
        verdicts().stream()
            .map(
                each ->
                    List.of(
                        each.job(),
                        each.target(),
                        each.measured(),
                        each.met() ? "met" : "**missed**"))
            .toList();
    return Machine.measuredOn(machines)
        + Stream.of(
                table(4, List.of("Job", "Target", "Measured", "Result"), targets),
                reloadTable(),
                dayTable())
            .filter(table -> !table.isEmpty())
            .collect(joining("\n"));
  }

  private String reloadTable() {
    List<List<String>> rows = new ArrayList<>();
    reloads.forEach(
        (part, figures) ->
            rows.add(
                List.of(
                    job(part, figures.shape()),
                    seconds(figures.firstLoad()),
                    seconds(figures.reload()),
                    format("%.1f", figures.reload().cpuSeconds()),
                    megabytes(figures.peakRssBytes()),
                    megabytes(figures.scratchBytes()),
                    megabytes(figures.reload().bytesWritten()))));
    peers.forEach(
        (part, result) -> {
          Measurement reload = Measurement.median(result.runs());
          rows.add(
              List.of(
                  job(part, result.trial().shape()),
                  "",
                  seconds(reload),
                  format("%.1f", reload.cpuSeconds()),
                  megabytes(reload.peakRssBytes()),
                  "",
                  megabytes(reload.bytesWritten())));
        });
    return table(
        1,
        List.of(
            "Job",
            "First load (s)",
            "Reload (s)",
            "Its CPU (s)",
            "Peak RSS (MB)",
            "Scratch (MB)",
            "Added (MB)"),
        rows);
  }

  private String dayTable() {
    List<List<String>> rows = new ArrayList<>();
    series.forEach(
        (part, figures) -> {
          for (DailySeries.Day day : figures.days()) {
            rows.add(
                List.of(
                    figures.shape().size() + " rows, " + part.title(),
                    String.valueOf(day.number()),
                    seconds(day.verify()),
                    seconds(day.erase()),
                    seconds(day.explain()),
                    String.valueOf(day.explainedLines()),
                    megabytes(day.changelogBytes()),
                    megabytes(day.lakeBytes())));
          }
        });
    return table(
        1,
        List.of(
            "Daily loads",
            "Day",
            "`verify` (s)",
            "`erase` (s)",
            "`explain` (s)",
            "Its lines",
            "Changelog (MB)",
            "Lake (MB)"),
        rows);
  }

  private static String table(int textColumns, List<String> header, List<List<String>> rows) {
    return rows.isEmpty() ? "" : Markdown.table(textColumns, header, rows);
  }

  private static String job(Part part, Shape shape) {
    return "Reload of " + shape.size() + " rows, " + part.title();
  }

  private static String ratio(Measurement one, Measurement other) {
    return format(
        "%s s / %s s = %.2f",
        seconds(one), seconds(other), one.wallSeconds() / other.wallSeconds());
  }

  private static String seconds(Measurement cost) {
    return format("%.2f", cost.wallSeconds());
  }

  private static String megabytes(long bytes) {
    return format("%,.1f", bytes / (double) (1 << 20));
  }
}
