package dev.varve.benchmark.sizes;

import static dev.varve.benchmark.report.Markdown.format;
import static dev.varve.benchmark.sizes.SizeCase.GROWTH;
import static java.util.stream.Collectors.joining;

import dev.varve.benchmark.measure.Measurement;
import dev.varve.benchmark.report.Machine;
import dev.varve.benchmark.report.Markdown;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/**
 * A case at both of its sizes.
 *
 * @param size of the smaller form
 * @param runs the smaller form's and then the larger's, as far as they gave the right tables
 */
record SizeResult(SizeCase sizeCase, int size, List<Measurement> runs, Machine machine) {
  static final long MEMORY_MEGABYTES = 1024;

  /** The time may grow by a fifth more than the tables do. */
  private double mostRatio() {
    return sizeCase.growthOfTables() * 1.2;
  }

  private boolean complete() {
    return runs.size() == 2;
  }

  private double ratio() {
    return runs.get(1).wallSeconds() / runs.get(0).wallSeconds();
  }

  boolean met() {
    return complete()
        && ratio() <= mostRatio()
        && runs.stream().allMatch(run -> run.peakRssBytes() <= MEMORY_MEGABYTES << 20);
  }

  static String markdown(Collection<SizeResult> results) {
    return Machine.measuredOn(results.stream().map(SizeResult::machine))
        + Markdown.table(
            7,
            List.of(
                "Case",
                "Input",
                "Sizes",
                "Wall (s)",
                "Ratio of times",
                format("Peak RSS (MB), of %,d", MEMORY_MEGABYTES),
                "Result"),
            results.stream().map(SizeResult::row).toList());
  }

  private List<String> row() {
    return List.of(
        "`" + sizeCase.id() + "`",
        sizeCase.title(),
        format("%,d → %,d %s", size, (long) size * GROWTH, sizeCase.unit()),
        each(run -> format("%.1f", run.wallSeconds())),
        complete() ? format("%.1f, of at most %.0f", ratio(), mostRatio()) : "",
        each(run -> format("%,d", run.peakRssBytes() >> 20)),
        met() ? "met" : "**missed**");
  }

  private String each(Function<Measurement, String> figure) {
    String figures = runs.stream().map(figure).collect(joining(" → "));
    return complete() ? figures : figures + (runs.isEmpty() ? "failed" : " → failed");
  }
}
