package dev.varve.benchmark.measure;

import java.nio.file.Path;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAccumulator;

/** The most bytes that a folder has held, looked at ten times a second until this is closed. */
public final class PeakSize implements AutoCloseable {
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final LongAccumulator peak = new LongAccumulator(Math::max, 0);
  private final Future<?> sampling;

  public PeakSize(Path folder) {
    sampling =
        timer.scheduleWithFixedDelay(
            () -> peak.accumulate(Folders.bytes(folder)), 0, 100, TimeUnit.MILLISECONDS);
  }

  public long bytes() {
    if (sampling.isDone()) {
      throw new BenchmarkFailure("The size of a folder could not be followed.");
    }
    return peak.get();
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }
}
