package dev.varve.spark.bridge;

import org.apache.spark.api.java.function.VoidFunction;

/** Has an executor load Varve and DuckDB, which its first task would otherwise wait for. */
public final class WarmUpCall implements VoidFunction<Integer> {
  private static final long serialVersionUID = 1L;

  @Override
  public void call(Integer slot) {
    Isolation.callVarve("dev.varve.spark.cluster.ExecutorWarmUp", slot);
  }
}
