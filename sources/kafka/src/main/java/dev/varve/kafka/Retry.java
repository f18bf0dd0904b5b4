package dev.varve.kafka;

import dev.varve.VarveException;
import dev.varve.internal.pipeline.source.RoundDeadline;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tries again what may work later, for a limited time. */
record Retry(Duration limit, RoundDeadline deadline) {
  private static final Logger LOG = LoggerFactory.getLogger(Retry.class);
  private static final Duration FIRST_WAIT = Duration.ofMillis(200);
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

  /** A failure that may pass. */
  static final class Outage extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Outage(String what) {
      super(what);
    }
  }

  <T> T until(Supplier<T> attempt) {
    long end = System.nanoTime() + limit.toNanos();
    for (Duration wait = FIRST_WAIT;
        ;
        wait = Collections.min(List.of(wait.multipliedBy(2), LONGEST_WAIT))) {
      try {
        return attempt.get();
      } catch (Outage e) {
        if (System.nanoTime() - end > 0 || deadline.isStopping()) {
          throw VarveException.external(
              "%s. No message was skipped; run again when it is back.", e.getMessage());
        }
        LOG.info("{}; trying again", e.getMessage());
        deadline.sleep(wait);
      }
    }
  }
}
