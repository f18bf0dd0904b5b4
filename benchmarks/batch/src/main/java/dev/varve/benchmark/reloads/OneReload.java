package dev.varve.benchmark.reloads;

import dev.varve.benchmark.check.Referee;
import dev.varve.benchmark.data.Dataset;
import dev.varve.benchmark.data.Job;
import dev.varve.benchmark.data.Shape;
import dev.varve.benchmark.engine.Varve;
import dev.varve.benchmark.measure.Folders;
import dev.varve.benchmark.measure.Measurement;
import dev.varve.benchmark.measure.PeakSize;
import dev.varve.benchmark.measure.Processes;
import dev.varve.benchmark.plan.Trial;
import dev.varve.benchmark.report.Machine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Times a first load and then a reload, each as a whole process. */
record OneReload(Path folder, Processes processes, Varve varve) {
  /**
   * The medians of the runs, and the highest of their peaks.
   *
   * @param loadBytes those of the reload's files
   * @param tableBytes those of the mirror or history after the first load
   */
  record Figures(
      Shape shape,
      Measurement firstLoad,
      Measurement reload,
      long peakRssBytes,
      long scratchBytes,
      long loadBytes,
      long tableBytes,
      Machine machine) {}

  /** {@code files} is the folder of the reload. */
  Figures time(Trial trial, Dataset data, Path files, int repeats) throws IOException {
    Path lake = folder.resolve("lake");
    List<Measurement> firstLoads = new ArrayList<>();
    List<Measurement> reloads = new ArrayList<>();
    long scratchBytes = 0;
    long tableBytes = 0;
    for (int repeat = 0; repeat < repeats; repeat++) {
      Folders.empty(lake);
      List<String> run = varve.run(trial, lake);
      data.deliver(Job.LOAD, 0, Folders.empty(Varve.raw(lake)));
      firstLoads.add(processes.measure(run, lake).cost());
      tableBytes = Folders.bytes(trial.output().folder(lake));
      Dataset.deliver(files, Varve.raw(lake));
      try (PeakSize scratch = new PeakSize(lake.resolve(".scratch"))) {
        reloads.add(processes.measure(run, lake).cost());
        scratchBytes = Math.max(scratchBytes, scratch.bytes());
      }
    }
    Referee.requireEqual(
        "The " + trial.output().id(),
        Referee.fingerprint(trial, trial.output(), data.columns(Job.RELOAD), lake),
        data.expected(Job.RELOAD, trial.output()));
    return new Figures(
        trial.shape(),
        Measurement.median(firstLoads),
        Measurement.median(reloads),
        reloads.stream().mapToLong(Measurement::peakRssBytes).max().orElseThrow(),
        scratchBytes,
        Folders.bytes(files),
        tableBytes,
        Machine.current());
  }
}
