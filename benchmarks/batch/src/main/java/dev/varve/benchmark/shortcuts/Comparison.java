package dev.varve.benchmark.shortcuts;

import dev.varve.benchmark.data.Job;
import dev.varve.benchmark.data.Output;
import java.util.List;
import java.util.Locale;

/** A shortcut, by its name in Varve's test switch, and the job that it is meant for. */
enum Comparison {
  COPY_LOAD(Job.LOAD, "splice_columns"),
  SPLICE_COLUMNS(Job.LOAD),
  COPY_UNCHANGED_KEYS(Job.MERGE_1),
  SINGLE_CHANGES(Job.MERGE_10),
  SEEDS(Job.MERGE_1, "single_changes"),
  CONFIRMED_KEYS(Job.RELOAD),
  KEYS_ONLY(Job.MERGE_1);

  private final Job job;
  private final String alwaysOff;

  Comparison(Job job) {
    this(job, "");
  }

  /** {@code alwaysOff} is a shortcut that would do this one's work, and so hide its gain. */
  Comparison(Job job, String alwaysOff) {
    this.job = job;
    this.alwaysOff = alwaysOff;
  }

  String id() {
    return name().toLowerCase(Locale.ROOT);
  }

  Job job() {
    return job;
  }

  /** Whether what is timed is a rebuild after the job, and not the job itself. */
  boolean rebuilds() {
    return this == COPY_UNCHANGED_KEYS;
  }

  List<Output> outputs() {
    return this == KEYS_ONLY ? List.of(Output.MIRROR) : List.of(Output.values());
  }

  /** The shortcuts to turn off, for the side on which this one is on or off. */
  List<String> turnedOff(boolean on) {
    return List.of(alwaysOff, on ? "" : id()).stream().filter(name -> !name.isEmpty()).toList();
  }

  String jobTitle() {
    return (rebuilds() ? "rebuild after a " : "")
        + job.title()
        + (outputs().size() == 1 ? ", mirror only" : "");
  }
}
