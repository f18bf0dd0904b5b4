package dev.varve.model;

import java.time.Instant;
import java.util.Map;

/** What became of a key at some time. The values of a deleted key are empty. */
record State(Instant time, Cause cause, Map<String, String> values) {
  /** Named as in the history's {@code _ended_by}. */
  enum Cause {
    UPDATE,
    DELETE,
    IMPUTED
  }

  boolean isLive() {
    return cause == Cause.UPDATE;
  }
}
