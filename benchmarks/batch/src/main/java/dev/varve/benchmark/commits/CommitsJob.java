package dev.varve.benchmark.commits;

import dev.varve.benchmark.check.Referee;
import dev.varve.benchmark.data.Column;
import dev.varve.benchmark.data.Dataset;
import dev.varve.benchmark.data.Generator;
import dev.varve.benchmark.data.Job;
import dev.varve.benchmark.data.Output;
import dev.varve.benchmark.data.Scripts;
import dev.varve.benchmark.data.Shape;
import dev.varve.benchmark.engine.Varve;
import dev.varve.benchmark.measure.Folders;
import dev.varve.benchmark.measure.Measurement;
import dev.varve.benchmark.measure.Processes;
import dev.varve.benchmark.plan.Contender;
import dev.varve.benchmark.plan.Layout;
import dev.varve.benchmark.plan.Trial;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Many small commits, through one watch: does the lake get slower to write, or to read? */
public final class CommitsJob {
  private static final int SCANS = 5;

  private final Path work;
  private final Processes processes;
  private final Varve varve;

  public CommitsJob(Path work) throws IOException {
    this.work = work;
    this.processes = new Processes(work.resolve("last-process"));
    this.varve = new Varve(processes);
  }

  public CommitsResult run(long rows, int commits, int commitRows) throws IOException {
    Path folder = Folders.empty(work.resolve("commits"));
    Path lake = folder.resolve("lake");
    Path fresh = folder.resolve("fresh");
    Trial trial =
        new Trial(Shape.usual(rows), Job.MERGE_1, Output.MIRROR, Contender.VARVE_THREE_TABLES);
    Dataset data = new Dataset(work.resolve("generated"), trial.shape());
    data.deliver(Job.LOAD, 0, Varve.raw(lake));
    processes.run(varve.run(trial, lake));
    long rowBytes = new LakeFacts(lake).bytes(Output.MIRROR) / rows;

    List<Measurement> runs = new ArrayList<>();
    Map<String, Long> mostFiles = new TreeMap<>();
    try (Generator generator = data.generator(trial.job());
        Watch watch = new Watch(varve.run(trial, lake), lake)) {
      generator.define(
          Scripts.statements(
              "commits",
              Map.of("commit_rows", "" + commitRows, "changes", "" + (long) commits * commitRows)));
      for (int commit = 0; commit < commits; commit++) {
        Path file = folder.resolve("changes-%06d.parquet".formatted(commit));
        generator.writeChanges(commit, file);
        runs.add(watch.deliver(file, Varve.raw(lake).resolve(Dataset.TABLE)));
        new LakeFacts(lake)
            .liveFiles()
            .forEach((table, files) -> mostFiles.merge(table, files, Math::max));
        if ((commit + 1) % 100 == 0) {
          Measurement latest = Measurement.median(runs.subList(commit - 99, commit + 1));
          System.err.printf(
              "%,d commits; lately %.2f s, %.2f s of CPU%n",
              commit + 1, latest.wallSeconds(), latest.cpuSeconds());
        }
      }
      processes.run(varve.run(trial, fresh));
      List<Column> columns = data.columns(trial.job());
      List<CommitsResult.Scan> scans = new ArrayList<>();
      for (Output output : trial.outputs()) {
        Referee.requireEqual(
            "The " + output.id() + " after all commits",
            Referee.fingerprint(Layout.ICEBERG, output, columns, lake),
            generator.expected(output, data.files(Job.LOAD, 0)));
        scans.add(scan(output, output.fingerprint(columns, output.table()), lake, fresh));
      }
      return new CommitsResult(runs, scans, mostFiles, rowBytes * commits * commitRows);
    }
  }

  /** The lakes take turns, so that a change in the machine's speed touches both. */
  private CommitsResult.Scan scan(Output output, String sql, Path lake, Path fresh)
      throws IOException {
    List<Measurement> worn = new ArrayList<>();
    List<Measurement> copy = new ArrayList<>();
    List<Measurement> idle = new ArrayList<>();
    for (int turn = 0; turn < SCANS; turn++) {
      worn.add(processes.measure(varve.query(lake, sql), lake).cost());
      copy.add(processes.measure(varve.query(fresh, sql), fresh).cost());
      idle.add(processes.measure(varve.query(fresh, "SELECT 1"), fresh).cost());
    }
    return new CommitsResult.Scan(
        output,
        Measurement.median(worn).wallSeconds(),
        Measurement.median(copy).wallSeconds(),
        Measurement.median(idle).wallSeconds());
  }
}
