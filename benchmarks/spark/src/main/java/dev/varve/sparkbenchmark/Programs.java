package dev.varve.sparkbenchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Starts Varve and Spark, one at a time. Each gets a driver with a heap of 1 GB, and two executors
 * of one core and 3 GB: for Spark all of it heap, for Varve 2 GB of it DuckDB's.
 */
final class Programs {
  private static final String MASTER = "local-cluster[2,1,3072]";
  private static final String COLLECTOR = "-XX:+UseParallelGC";

  static final String VARVE_ON_SPARK =
      """
      spark:
        master: '%s'
        task_memory: 2GB
        properties: {spark.executor.memory: 1g, spark.executor.extraJavaOptions: -XX:+UseSerialGC}
      """
          .formatted(MASTER);

  private final Path checkout;
  private final Path folder;
  private String sparkHome = "";

  /** Builds and fetches everything now, so that none of it is timed. */
  Programs(Path checkout, Path folder) throws IOException, InterruptedException {
    this.checkout = checkout;
    this.folder = folder;
    sparkHome = run(command(checkout + "/bin/spark-home", "4.0")).strip();
    run(command(checkout + "/bin/build-spark"));
    varve("--version");
  }

  /** Returns what the command printed. */
  String varve(String... arguments) throws IOException, InterruptedException {
    return run(varveCommand(arguments));
  }

  Usage measureVarve(String... arguments) throws IOException, InterruptedException {
    ProcessBuilder command = varveCommand(arguments);
    command.environment().put("VARVE_JAVA_OPTS", "-Xmx1g -Xlog:gc:file=gc.log::filecount=0");
    return measure(command);
  }

  /** Runs statements in one process, and returns their rows. */
  String sparkSql(Path lake, String... statements) throws IOException, InterruptedException {
    return run(sparkCommand("local[2]", lake, statements));
  }

  Usage measureSparkSql(Path lake, String... statements) throws IOException, InterruptedException {
    return measure(sparkCommand(MASTER, lake, statements));
  }

  String lastMessages() throws IOException {
    return Files.readString(folder.resolve("stderr"));
  }

  private ProcessBuilder varveCommand(String... arguments) {
    ProcessBuilder command = command(checkout + "/varve");
    command.command().addAll(List.of(arguments));
    return command;
  }

  private ProcessBuilder sparkCommand(String master, Path lake, String... statements) {
    ProcessBuilder command =
        command(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "@" + checkout + "/spark/java-options",
            "-Xmx1g",
            COLLECTOR,
            "-Xlog:gc:file=gc.log::filecount=0",
            "-Dlog4j2.configurationFile=" + checkout + "/spark/log4j2.properties",
            "-Dspark.master=" + master,
            "-Dspark.executor.memory=3g",
            "-Dspark.executor.extraJavaOptions=" + COLLECTOR,
            "-cp",
            sparkHome + "/jars/*:" + checkout + "/benchmarks/spark/target/classes",
            getClass().getPackageName() + ".TunedSpark",
            lake.toString());
    command.command().addAll(List.of(statements));
    return command;
  }

  private ProcessBuilder command(String... words) {
    ProcessBuilder command =
        new ProcessBuilder(words)
            .directory(folder.toFile())
            .redirectOutput(folder.resolve("stdout").toFile())
            .redirectError(folder.resolve("stderr").toFile());
    command.environment().put("SPARK_HOME", sparkHome);
    command.environment().put("SPARK_SCALA_VERSION", "2.13");
    command.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    command.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    return command;
  }

  private Usage measure(ProcessBuilder command) throws IOException, InterruptedException {
    // Otherwise the process would pay for writing back what was generated before it.
    run(command("sync"));
    Process driver = command.start();
    Usage usage = Usage.watch(driver, folder.resolve("gc.log"));
    requireSuccess(driver);
    return usage;
  }

  private String run(ProcessBuilder command) throws IOException, InterruptedException {
    requireSuccess(command.start());
    return Files.readString(folder.resolve("stdout"));
  }

  private void requireSuccess(Process process) throws IOException, InterruptedException {
    if (process.waitFor() != 0) {
      throw new IllegalStateException(
          "A process ended with status " + process.exitValue() + ":\n" + lastMessages());
    }
  }
}
