package dev.varve.iceberg;

import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.io.FileIO;

/**
 * Keeps the work on a local disk's manifests on the calling thread. Iceberg waits for its own pool
 * by sleeping 10 ms at a time, several times in a commit, which only pays against a network.
 */
final class ManifestThreads {
  private static final ExecutorService CALLER = new CallerRunsExecutor();

  private ManifestThreads() {}

  static TableScan use(TableScan scan, FileIO io) {
    return io instanceof LocalFileIO ? scan.planWith(CALLER) : scan;
  }

  static void use(SnapshotUpdate<?> update, FileIO io) {
    if (io instanceof LocalFileIO) {
      update.scanManifestsWith(CALLER);
      update.writeManifestsWith(CALLER, 1);
    }
  }

  private static final class CallerRunsExecutor extends AbstractExecutorService {
    @Override
    public void execute(Runnable task) {
      task.run();
    }

    @Override
    public void shutdown() {}

    @Override
    public List<Runnable> shutdownNow() {
      return List.of();
    }

    @Override
    public boolean isShutdown() {
      return false;
    }

    @Override
    public boolean isTerminated() {
      return false;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
      return false;
    }
  }
}
