package dev.varve.onspark;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** One of the Sparks in spark/homes, with the table formats that a platform would add. */
record Installation(String version, Path home) {
  static final Path CHECKOUT = Path.of(System.getProperty("varve.checkout")).normalize();
  static final Path JAR = CHECKOUT.resolve("spark/jar/target/varve-spark.jar");

  /** Short-lived JVMs gain nothing from the optimising compiler. */
  static final String QUICK_JVM =
      "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC";

  /** Without it or the jar the test is skipped, but under CI it fails. */
  static Installation of(String version) {
    Path home = CHECKOUT.resolve(".build/spark/" + version);
    boolean ready = Files.exists(home.resolve("RELEASE")) && Files.exists(JAR);
    String missing =
        "Spark or Varve's jar is missing; run: bin/spark-home %s && mvn verify".formatted(version);
    if (!ready && System.getenv("CI") != null) {
      throw new AssertionError(missing);
    }
    assumeTrue(ready, missing);
    return new Installation(version, home);
  }

  /** A JVM with Spark's jars and nothing of Varve's. */
  ProcessBuilder java(Object... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("@" + CHECKOUT.resolve("spark/java-options"));
    command.addAll(
        List.of("-cp", home + "/jars/*:" + CHECKOUT.resolve("tests/spark/target/test-classes")));
    Stream.of(arguments).map(String::valueOf).forEach(command::add);
    return within(new ProcessBuilder(command));
  }

  /** What bin/spark-submit runs, with two executors. */
  ProcessBuilder submit(Object... arguments) {
    ProcessBuilder submit =
        java("org.apache.spark.deploy.SparkSubmit", "--master", "local-cluster[2,1,1024]");
    Stream.of(arguments).map(String::valueOf).forEach(submit.command()::add);
    return submit;
  }

  ProcessBuilder within(ProcessBuilder process) {
    process.environment().put("SPARK_HOME", home.toString());
    process.environment().put("SPARK_SCALA_VERSION", version.startsWith("3") ? "2.12" : "2.13");
    process.environment().put("JAVA_TOOL_OPTIONS", QUICK_JVM);
    return process;
  }
}
