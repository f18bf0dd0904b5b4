package dev.varve.internal.pipeline.run;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs every few seconds which long activities are going on. Short ones are never logged. */
final class Heartbeat implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Heartbeat.class);
  private static final Duration INTERVAL = Duration.ofSeconds(5);
  private static final Duration LONG_WORK = Duration.ofSeconds(2);

  private final Map<String, Long> started = new ConcurrentHashMap<>();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final Future<?> beats =
      timer.scheduleAtFixedRate(
          this::beat, INTERVAL.toSeconds(), INTERVAL.toSeconds(), TimeUnit.SECONDS);

  /** Work that is going on until it is closed. */
  interface Activity extends AutoCloseable {
    @Override
    void close();
  }

  Activity begin(String activity) {
    started.put(activity, System.nanoTime());
    return () -> started.remove(activity);
  }

  @Override
  public void close() {
    beats.cancel(false);
    timer.shutdown();
  }

  private void beat() {
    started.forEach(
        (activity, since) -> {
          long seconds = Duration.ofNanos(System.nanoTime() - since).toSeconds();
          if (seconds >= LONG_WORK.toSeconds()) {
            LOG.info("{} ({} s)", activity, seconds);
          }
        });
  }
}
