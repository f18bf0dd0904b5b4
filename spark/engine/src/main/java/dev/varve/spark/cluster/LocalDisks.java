package dev.varve.spark.cluster;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.SparkEnv;

/** The folders in which Spark lets an executor keep work in progress. */
final class LocalDisks {
  private LocalDisks() {}

  /** An executor keeps to one, as its tasks share what they have opened there. */
  static Path ofExecutor() throws IOException {
    String[] folders = StringUtils.split(folders(), "," + File.pathSeparator);
    int turn = Math.floorMod(SparkEnv.get().executorId().hashCode(), folders.length);
    return Files.createDirectories(Path.of(folders[turn]).toAbsolutePath());
  }

  /** YARN's variable, a standalone worker's and Kubernetes' each override the property. */
  private static String folders() {
    return StringUtils.firstNonBlank(
        System.getenv("CONTAINER_ID") == null ? null : System.getenv("LOCAL_DIRS"),
        System.getenv("SPARK_EXECUTOR_DIRS"),
        System.getenv("SPARK_LOCAL_DIRS"),
        SparkEnv.get().conf().get("spark.local.dir", ""),
        System.getProperty("java.io.tmpdir"));
  }
}
