package dev.varve.internal.config;

import com.sun.management.OperatingSystemMXBean;
import java.io.Serializable;
import java.lang.management.ManagementFactory;

/**
 * How work is cut to fit the machine. None of it changes the source's values in the tables.
 *
 * @param memory for the whole process
 * @param taskRows rows in one key-range task; 0 to derive it from the memory
 * @param compareRows a larger mirror without history is merged without reading its old values. A
 *     change that repeats a row then counts as an update, and moves the row's {@code _applied_at}
 *     and {@code _changed_at}
 */
public record Tuning(
    long memory,
    int threads,
    long batchFiles,
    long batchEvents,
    long batchBytes,
    long taskRows,
    long compareRows,
    Shortcuts shortcuts)
    implements Serializable {
  private static final long LEAST_MEMORY = 512L << 20;
  private static final long MEMORY_PER_THREAD = 256L << 20;

  /** A task's rows are held several times over: read, sorted, folded and compared. */
  public static final int TASK_COPIES = 8;

  /** In an object store, old values have to be fetched to be compared. */
  static Tuning of(
      SettingsNode memoryNode, SettingsNode node, boolean remoteLake, boolean cluster) {
    node.without(Shortcuts.SETTING)
        .allow("threads", "batch_files", "batch_events", "batch_size", "task_rows", "compare_rows");
    long memory = memoryNode.size().orElseGet(() -> Math.max(LEAST_MEMORY, machineMemory() / 2));
    if (memory < LEAST_MEMORY) {
      throw memoryNode.wrong("must be at least 512MB");
    }
    long threads =
        Math.min(Runtime.getRuntime().availableProcessors(), memory / MEMORY_PER_THREAD / 2);
    return new Tuning(
        memory,
        node.get("threads").number(1).orElse(threads).intValue(),
        node.get("batch_files").number(1).orElse(20_000L),
        node.get("batch_events").number(1).orElse(500_000L),
        // Each batch may read the whole table, and a cluster has no disk to fill.
        node.get("batch_size").size().orElse(cluster ? Long.MAX_VALUE : 1L << 30),
        node.get("task_rows").number(1).orElse(0L),
        node.get("compare_rows").number(0).orElse(remoteLake ? 20_000L : 1_000_000L),
        Shortcuts.of(node.get(Shortcuts.SETTING)));
  }

  /** A dry run cannot build on a batch that it has not committed. */
  public Tuning inOneBatch() {
    return new Tuning(
        memory,
        threads,
        Long.MAX_VALUE,
        batchEvents,
        Long.MAX_VALUE,
        taskRows,
        compareRows,
        shortcuts);
  }

  public boolean isInOneBatch() {
    return batchFiles == Long.MAX_VALUE;
  }

  public Tuning withBatchesUpTo(long bytes) {
    return new Tuning(
        memory,
        threads,
        batchFiles,
        batchEvents,
        Math.max(1, Math.min(batchBytes, bytes)),
        taskRows,
        compareRows,
        shortcuts);
  }

  public Tuning withBatchFiles(long files) {
    return new Tuning(
        memory, threads, files, batchEvents, batchBytes, taskRows, compareRows, shortcuts);
  }

  /** The rest is for the JVM, and for buffers that DuckDB does not count. */
  public long databaseMemory() {
    return memory * 45 / 100;
  }

  /** For a DuckDB with some memory. */
  public long taskRows(long databaseMemory, long bytesPerRow) {
    return taskRows > 0 ? taskRows : Math.max(1, taskBytes(databaseMemory) / bytesPerRow);
  }

  /** The most that a task's rows should take, in a DuckDB with some memory. */
  public static long taskBytes(long databaseMemory) {
    return databaseMemory / TASK_COPIES;
  }

  /** Within a container this is the container's limit. */
  public static long machineMemory() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
  }
}
