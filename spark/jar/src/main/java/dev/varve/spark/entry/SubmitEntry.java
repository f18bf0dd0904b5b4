package dev.varve.spark.entry;

import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.config.Config;
import dev.varve.internal.exec.Cluster;
import dev.varve.spark.cluster.SparkKind;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/** Runs a command under spark-submit, and gives the code to exit with, or 0 to return. */
public final class SubmitEntry implements Function<String[], Integer> {
  @Override
  public Integer apply(String[] arguments) {
    if ("yarn".equals(System.getProperty("spark.master"))
        && "cluster".equals(System.getProperty("spark.submit.deployMode"))) {
      runInApplicationMaster(List.of(arguments));
      return 0;
    }
    Outcome outcome = Outcome.onSpark(List.of(arguments));
    return outcome.failed() ? outcome.status() : 0;
  }

  /**
   * YARN fails a driver that has no Spark context within 100 seconds or by its end, as an idle run
   * would. It learns of a failure from an exception, and takes any exit for a crash.
   */
  private static void runInApplicationMaster(List<String> arguments) {
    // The command's settings are not read yet, so the context gets the defaults.
    Config defaults = Config.of(Json.object(), Json.object(), Location.of(Path.of("")));
    Cluster cluster = new SparkKind().open(defaults);
    try {
      Outcome.onSpark(arguments).throwIfFailed();
    } finally {
      cluster.close();
    }
  }
}
