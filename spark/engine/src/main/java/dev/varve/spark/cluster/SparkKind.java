package dev.varve.spark.cluster;

import dev.varve.VarveException;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.SparkSettings;
import dev.varve.internal.exec.Cluster;
import dev.varve.spark.bridge.Isolation;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens the {@link Cluster} for {@code engine: spark}: joins the process's Spark context, or starts
 * one.
 */
public final class SparkKind implements Cluster.Kind {
  private static final Logger LOG = LoggerFactory.getLogger(SparkKind.class);

  @Override
  public String name() {
    return "spark";
  }

  @Override
  public Cluster open(Config config) {
    SparkSettings settings = config.spark();
    return Isolation.callSpark(() -> SparkEnv.get() == null ? start(settings) : join(settings));
  }

  private static Cluster join(SparkSettings settings) {
    JavaSparkContext context = JavaSparkContext.fromSparkContext(SparkContext.getOrCreate());
    if (!settings.properties().isEmpty()
        || (settings.master() != null && !settings.master().equals(context.master()))) {
      LOG.warn(
          "Spark is running already, so spark.master and spark.properties have no effect. Give them"
              + " to what started it.");
    }
    ContextSettings.memoryWarning(context.getConf(), settings).ifPresent(LOG::warn);
    return new SparkCluster(context, false);
  }

  private static Cluster start(SparkSettings settings) {
    SparkConf conf = ContextSettings.of(new SparkConf(), settings);
    String master = conf.get("spark.master");
    String problem = "it stopped at once";
    try {
      JavaSparkContext context = new JavaSparkContext(conf);
      if (!context.sc().isStopped()) {
        ContextSettings.memoryWarning(conf, settings).ifPresent(LOG::warn);
        return new SparkCluster(context, true).warmingUp();
      }
    } catch (Exception e) { // Scala throws checked exceptions without declaring them.
      LOG.debug("Spark did not start", e);
      problem = StringUtils.stripEnd(VarveException.describe(e), ".");
    }
    throw VarveException.external(
        "Cannot start Spark at %s: %s. Check --master and spark.properties, and that the cluster is"
            + " up and has this version of Spark.",
        master, problem);
  }
}
