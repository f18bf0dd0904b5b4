package dev.varve.internal.pipeline.source;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** When a round ends. A plain run ends at the end of its input; a watch, every interval. */
public final class RoundDeadline {
  private final @Nullable Duration interval;
  private final CountDownLatch stop = new CountDownLatch(1);
  private long deadline = System.nanoTime();

  private RoundDeadline(@Nullable Duration interval) {
    this.interval = interval;
  }

  public static RoundDeadline once() {
    return new RoundDeadline(null);
  }

  /** The first round is due at once. */
  public static RoundDeadline every(Duration interval) {
    return new RoundDeadline(interval);
  }

  public boolean isWatch() {
    return interval != null;
  }

  /** The time left for gathering input. */
  public Duration remaining() {
    return isStopping()
        ? Duration.ZERO
        : Duration.ofNanos(Math.max(0, deadline - System.nanoTime()));
  }

  /** Called when a round has its input. The time that its commits take is part of the next. */
  public void advance() {
    deadline = System.nanoTime() + requireNonNullElse(interval, Duration.ZERO).toNanos();
  }

  /** Waits, but not past a request to stop. */
  public void sleep(Duration time) {
    try {
      if (stop.await(time.toNanos(), TimeUnit.NANOSECONDS)) {
        deadline = System.nanoTime();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      requestStop();
    }
  }

  public void requestStop() {
    stop.countDown();
  }

  public boolean isStopping() {
    return stop.getCount() == 0;
  }
}
