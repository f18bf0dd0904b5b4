package dev.varve.spark.cluster;

import static java.util.stream.Collectors.joining;

import dev.varve.VarveException;
import dev.varve.internal.config.SparkSettings;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.SparkConf;

/** Spark's properties for a context that Varve starts. What a user or a platform has set stays. */
final class ContextSettings {
  /** The launcher names the self-contained jar here. spark-submit hands it out by itself. */
  private static final String JAR_PROPERTY = "varve.spark.jar";

  private static final String MASTER = "spark.master";
  private static final String OVERHEAD = "spark.executor.memoryOverhead";

  private ContextSettings() {}

  static SparkConf of(SparkConf platform, SparkSettings settings) {
    SparkConf conf = platform.clone();
    settings.properties().forEach(conf::set);
    if (settings.master() != null) {
      conf.setMaster(settings.master());
    }
    if (!conf.contains(MASTER)) {
      throw VarveException.wrongSettings(
          "No Spark cluster is named. Pass --master URL, such as spark://host:7077 or local[4], or"
              + " set spark.master in varve.yaml.");
    }
    conf.setIfMissing("spark.app.name", "Varve")
        .setIfMissing("spark.ui.enabled", "false")
        // Java 17 reads file names in the locale's encoding.
        .setIfMissing("spark.executorEnv.LC_ALL", "C.UTF-8");
    try {
      conf.setIfMissing(OVERHEAD, (jvmOverhead(conf) + duckDbMegabytes(conf, settings)) + "m");
    } catch (NumberFormatException e) {
      throw VarveException.wrongSettings(
          "One of Spark's properties is wrong: %s", VarveException.describe(e));
    }
    if (conf.get(MASTER).startsWith("local")) {
      conf.setIfMissing("spark.driver.host", "127.0.0.1");
    }
    String jar = System.getProperty(JAR_PROPERTY);
    if (jar == null) {
      // The launcher has quietened Spark's log already.
      conf.setIfMissing("spark.log.level", "WARN");
    } else {
      distribute(conf, jar);
      conf.setIfMissing("spark.executor.defaultJavaOptions", launcherOptions(conf));
    }
    return conf;
  }

  /** A warning, if the cluster would kill executors whose tasks use all that they may. */
  static Optional<String> memoryWarning(SparkConf conf, SparkSettings settings) {
    if (!conf.get(MASTER).matches("yarn|k8s://.*")) {
      return Optional.empty();
    }
    long needed = duckDbMegabytes(conf, settings);
    long allowed = conf.contains(OVERHEAD) ? megabytes(conf, OVERHEAD, "0") : jvmOverhead(conf);
    return allowed >= needed
        ? Optional.empty()
        : Optional.of(
            "An executor's tasks may take %d MB beside its heap, but Spark allows %d MB. Set %s to %dm, or lower spark.task_memory."
                .formatted(needed, allowed, OVERHEAD, needed + jvmOverhead(conf)));
  }

  private static long duckDbMegabytes(SparkConf conf, SparkSettings settings) {
    return Slots.perExecutor(conf) * (settings.taskMemory() >> 20);
  }

  /** What Spark would allow by itself, which the JVM needs. */
  private static long jvmOverhead(SparkConf conf) {
    double factor = conf.getDouble("spark.executor.memoryOverheadFactor", 0.1);
    return Math.max(384, (long) (factor * megabytes(conf, "spark.executor.memory", "1g")));
  }

  /** For these properties, a number without a unit means megabytes. */
  private static long megabytes(SparkConf conf, String name, String otherwise) {
    String size = conf.get(name, otherwise).strip();
    return StringUtils.isNumeric(size) ? Long.parseLong(size) : conf.getSizeAsMb(name, otherwise);
  }

  /**
   * How the launcher compiles suits executors too. Those on this machine can also use its cache.
   */
  private static String launcherOptions(SparkConf conf) {
    String shared = conf.get(MASTER).startsWith("local") ? "|-Dvarve.spark.cache=\\S*" : "";
    return ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(option -> option.matches("-XX:(Tier|C1|CompileCommand).*|-Dsun.reflect.*" + shared))
        .collect(joining(" "));
  }

  private static void distribute(SparkConf conf, String jar) {
    String master = conf.get(MASTER);
    if (master.startsWith("local-cluster")) {
      // Sent, it would be copied for each executor and run, and never removed.
      append(conf, "spark.executor.extraClassPath", ":", jar);
    } else if (!master.startsWith("local")) {
      append(conf, "spark.jars", ",", Path.of(jar).toUri().toString());
    }
  }

  private static void append(SparkConf conf, String name, String separator, String value) {
    conf.set(name, conf.contains(name) ? conf.get(name) + separator + value : value);
  }
}
