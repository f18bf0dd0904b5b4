package dev.varve.benchmark.measure;

import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * What some work cost.
 *
 * @param bytesScanned what Trino read from files, which is what Athena charges for; 0 for others
 */
public record Measurement(
    double wallSeconds,
    double cpuSeconds,
    long peakRssBytes,
    long bytesWritten,
    long bytesScanned) {
  public static final Measurement NOTHING = new Measurement(0, 0, 0, 0, 0);

  /** This work, and then the other. */
  public Measurement plus(Measurement other) {
    return new Measurement(
        wallSeconds + other.wallSeconds,
        cpuSeconds + other.cpuSeconds,
        Math.max(peakRssBytes, other.peakRssBytes),
        bytesWritten + other.bytesWritten,
        bytesScanned + other.bytesScanned);
  }

  /** The median of each figure on its own. */
  public static Measurement median(List<Measurement> runs) {
    return new Measurement(
        median(runs, Measurement::wallSeconds),
        median(runs, Measurement::cpuSeconds),
        Math.round(median(runs, Measurement::peakRssBytes)),
        Math.round(median(runs, Measurement::bytesWritten)),
        Math.round(median(runs, Measurement::bytesScanned)));
  }

  private static double median(List<Measurement> runs, ToDoubleFunction<Measurement> figure) {
    double[] sorted = runs.stream().mapToDouble(figure).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
