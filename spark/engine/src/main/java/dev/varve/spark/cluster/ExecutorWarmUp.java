package dev.varve.spark.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.base.sql.DuckDb;
import dev.varve.internal.base.util.Json;
import java.util.function.Function;

/** What a {@link dev.varve.spark.bridge.WarmUpCall} does within Varve. */
public final class ExecutorWarmUp implements Function<Integer, Integer> {
  @Override
  public Integer apply(Integer slot) {
    DuckDb.loadDriver();
    Json.prepare(JsonNode.class);
    return slot;
  }
}
