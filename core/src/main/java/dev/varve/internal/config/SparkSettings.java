package dev.varve.internal.config;

import dev.varve.internal.base.store.Location;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The settings under {@code spark}.
 *
 * @param master null where spark-submit has named it
 * @param properties Spark's own, which may hold secrets
 * @param taskMemory what each running task may take beside its executor's Java heap
 * @param taskSize the bytes of files that one task is given
 * @param staging where tasks leave files for each other; null for a folder in the lake
 */
public record SparkSettings(
    @Nullable String master,
    Map<String, String> properties,
    long taskMemory,
    long taskSize,
    @Nullable Location staging) {
  private static final long LEAST_TASK_MEMORY = 256L << 20;

  /**
   * Files are read as a stream, and each task has its own copy of the changed keys to set up, so
   * tasks are large. A quarter would just fail to fit two files, which end a little past 128 MB.
   */
  private static final double FILE_BYTES_PER_MEMORY = 0.3;

  static SparkSettings of(SettingsNode node, Location folder) {
    node.allow("master", "properties", "task_memory", "task_size", "staging");
    long taskMemory = node.get("task_memory").size().orElse(1L << 30);
    if (taskMemory < LEAST_TASK_MEMORY) {
      throw node.get("task_memory").wrong("must be at least 256MB");
    }
    return new SparkSettings(
        node.get("master").text().orElse(null),
        node.get("properties").textMap(),
        taskMemory,
        Math.max(
            1, node.get("task_size").size().orElse((long) (taskMemory * FILE_BYTES_PER_MEMORY))),
        node.get("staging")
            .parse(folder::resolve, "the path of a folder, or s3://bucket/prefix")
            .orElse(null));
  }

  @Override
  public String toString() {
    return "Spark at " + master;
  }
}
