package dev.varve.internal.config;

import java.io.Serializable;
import java.time.Duration;

/**
 * When a table is tidied, and how much of its past stays.
 *
 * @param keep how long a commit can be read after the next one
 * @param keepCommits a cap on those, since every commit rewrites the list of them all
 * @param orphanGrace the age from which an unused file cannot be part of a commit in flight
 */
public record UpkeepSettings(When when, Duration keep, int keepCommits, Duration orphanGrace)
    implements Serializable {
  private static final Duration LEAST_GRACE = Duration.ofDays(1);

  /** A week of hourly runs fits, with their compactions. */
  private static final long DEFAULT_COMMITS = 250;

  /** What starts upkeep. */
  public enum When {
    /** A run, when it is due, and the command {@code maintain}. */
    AUTO,
    /** Only the command {@code maintain}. */
    MANUAL
  }

  static UpkeepSettings of(SettingsNode node) {
    node.allow("when", "keep", "keep_commits", "orphan_grace");
    Duration grace = node.get("orphan_grace").duration().orElse(Duration.ofDays(3));
    if (grace.compareTo(LEAST_GRACE) < 0) {
      throw node.get("orphan_grace")
          .wrong("must be at least 1d, since a newer file may belong to a commit in flight");
    }
    return new UpkeepSettings(
        node.get("when").choice(When.class).orElse(When.AUTO),
        node.get("keep").duration().orElse(Duration.ofDays(7)),
        (int)
            Math.min(Integer.MAX_VALUE, node.get("keep_commits").number(1).orElse(DEFAULT_COMMITS)),
        grace);
  }
}
