package dev.varve.spark.cluster;

import dev.varve.internal.exec.Stage;
import java.util.Locale;

/** Adds up the stages that a command has sent to Spark, for a summary in the log. */
final class Totals {
  private int stages;
  private long tasks;
  private long rows;
  private long bytes;
  private long largestRows;
  private long largestBytes;

  synchronized void add(Stage stage) {
    stages++;
    tasks += stage.tasks();
    rows += stage.rows();
    bytes += stage.bytes();
    largestRows = Math.max(largestRows, stage.largestTaskRows());
    largestBytes = Math.max(largestBytes, stage.largestTaskBytes());
  }

  @Override
  public synchronized String toString() {
    return String.format(
        Locale.ROOT,
        "Spark ran %,d stages of %,d tasks, on %,d rows and %,.1f MB. The largest task had %,d rows"
            + " and %,.1f MB.",
        stages,
        tasks,
        rows,
        bytes / 1e6,
        largestRows,
        largestBytes / 1e6);
  }

  synchronized boolean isEmpty() {
    return stages == 0;
  }
}
