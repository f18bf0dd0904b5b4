package dev.varve.testing;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;
import org.awaitility.core.ThrowingRunnable;

/**
 * Waits for what another thread or process will do. The limit only keeps a failure from hanging.
 */
public final class Waiting {
  private Waiting() {}

  public static void until(ThrowingRunnable assertions) {
    await()
        .atMost(Duration.ofMinutes(2))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(250))
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .ignoreExceptionsInstanceOf(IOException.class)
        .untilAsserted(assertions);
  }
}
