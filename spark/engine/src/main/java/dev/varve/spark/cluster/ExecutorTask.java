package dev.varve.spark.cluster;

import dev.varve.VarveException;
import dev.varve.internal.exec.Stage;
import dev.varve.spark.bridge.Failure;
import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Function;
import org.apache.commons.lang3.SerializationUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one task on an executor, given its stage's bytes and its number. */
public final class ExecutorTask implements Function<Map.Entry<byte[], Integer>, byte[]> {
  private static final Logger LOG = LoggerFactory.getLogger(ExecutorTask.class);

  /**
   * A broadcast gives every task the same array, so a stage stays for as long as Spark keeps it.
   */
  private static final Map<byte[], Stage> STAGES = Collections.synchronizedMap(new WeakHashMap<>());

  @Override
  public byte[] apply(Map.Entry<byte[], Integer> call) {
    int task = call.getValue();
    try {
      Stage stage = STAGES.computeIfAbsent(call.getKey(), SerializationUtils::deserialize);
      return stage.run(task, LocalDisks.ofExecutor());
    } catch (IOException | RuntimeException e) {
      LOG.debug("Task {} failed", task, e);
      // The driver's Spark could not read an exception whose class only Varve has.
      throw new Failure(VarveException.describe(e));
    }
  }
}
