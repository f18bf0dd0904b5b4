package dev.varve.internal.command.init;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** All the samples that init has read of one table. */
final class TableSamples {
  private final List<Sample> samples = new ArrayList<>();
  private final Set<String> problems = new LinkedHashSet<>();
  private long files;

  void add(Sample sample) {
    if (!sample.names().isEmpty() || !sample.rows().isEmpty() || !sample.key().isEmpty()) {
      samples.add(sample);
    }
  }

  void addProblem(String problem) {
    problems.add(problem);
  }

  void addFiles(long count) {
    files += count;
  }

  void addAll(TableSamples other) {
    samples.addAll(other.samples);
    problems.addAll(other.problems);
    files += other.files;
  }

  List<Sample> samples() {
    return samples;
  }

  Set<String> problems() {
    return problems;
  }

  /** In its own folder, or in those that it shares with other tables. */
  long files() {
    return files;
  }
}
