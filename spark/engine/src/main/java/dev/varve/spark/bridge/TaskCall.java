package dev.varve.spark.bridge;

import java.util.Map;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.broadcast.Broadcast;

/**
 * What Spark runs for each task. The stage travels as bytes, since Spark cannot see its classes.
 */
public final class TaskCall implements Function<Integer, byte[]> {
  private static final long serialVersionUID = 1L;

  private final Broadcast<byte[]> stage;

  public TaskCall(Broadcast<byte[]> stage) {
    this.stage = stage;
  }

  @Override
  public byte[] call(Integer task) {
    return Isolation.callVarve(
        "dev.varve.spark.cluster.ExecutorTask", Map.entry(stage.value(), task));
  }
}
