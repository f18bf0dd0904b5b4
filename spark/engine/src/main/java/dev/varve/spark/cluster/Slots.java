package dev.varve.spark.cluster;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;

/**
 * Estimates how many tasks Spark can run at once. Executors register late, so those that were asked
 * for count too.
 */
final class Slots {
  private static final Pattern LOCAL_CLUSTER =
      Pattern.compile("local-cluster\\[\\s*(\\d+)\\s*,\\s*(\\d+)\\s*,.*");

  private Slots() {}

  static int of(SparkConf conf, int registeredCores) {
    long cores = Math.max(registeredCores, expectedCores(conf, registeredCores));
    return (int) Math.max(1, Math.min(Integer.MAX_VALUE, cores / coresPerTask(conf)));
  }

  static int perExecutor(SparkConf conf) {
    return Math.max(1, coresPerExecutor(conf) / coresPerTask(conf));
  }

  private static long expectedCores(SparkConf conf, int registeredCores) {
    Matcher local = LOCAL_CLUSTER.matcher(conf.get("spark.master"));
    if (local.matches()) {
      return Long.parseLong(local.group(1)) * Long.parseLong(local.group(2));
    }
    if (conf.get("spark.master").startsWith("local")) {
      return registeredCores;
    }
    long cores = coresPerExecutor(conf);
    long asked =
        Math.max(
            cores * conf.getInt("spark.executor.instances", 0), conf.getInt("spark.cores.max", 0));
    if (!conf.getBoolean("spark.dynamicAllocation.enabled", false)) {
      return asked;
    }
    // Such a cluster grows only while tasks wait, so there must be more of them than it has cores.
    // Its limit is often far beyond what it will get.
    long least =
        Math.max(
            conf.getInt("spark.dynamicAllocation.minExecutors", 1),
            conf.getInt("spark.dynamicAllocation.initialExecutors", 1));
    long now = Math.max(registeredCores, Math.max(asked, cores * least));
    return Math.min(
        4 * now, cores * conf.getInt("spark.dynamicAllocation.maxExecutors", Integer.MAX_VALUE));
  }

  private static int coresPerExecutor(SparkConf conf) {
    return conf.getInt("spark.executor.cores", 1);
  }

  private static int coresPerTask(SparkConf conf) {
    return Math.max(1, conf.getInt("spark.task.cpus", 1));
  }
}
