package dev.varve.model;

import static java.util.Objects.requireNonNullElse;

import dev.varve.model.EventSequence.Message;
import java.time.Duration;
import java.time.Instant;

/**
 * Whether a change comes after a snapshot's row, when all messages are in one stream and positions
 * name no commit.
 */
record SnapshotRule(boolean fromKafka) {
  private static final Duration GREATEST_SKEW = Duration.ofDays(1);
  private static final Duration GREATEST_STEP_BACK = Duration.ofMinutes(1);

  boolean isAfter(Message change, Message row) {
    Instant captured = change.event().source().captured();
    Instant read = row.event().source().captured();
    int byCapture = captured == null || read == null ? 0 : captured.compareTo(read);
    int byPosition = byPosition(change, row);
    if (byPosition < 0 && byCapture > 0) {
      byPosition = 0;
    }
    if (byCapture < 0
        && row.position() != null
        && !change.time().isBefore(row.time())
        && !change.event().source().server().equals(row.event().source().server())) {
      byPosition = -1;
    }
    boolean follows = change.origin() > row.origin();
    boolean byTime =
        change.time().toEpochMilli() % 1000 == 0
            ? change.time().plusSeconds(1).isAfter(row.time())
            : !change.time().isBefore(row.time());
    if (byPosition != 0 && (byPosition > 0) == byTime) {
      return byTime;
    }
    if (byTime) {
      boolean clockIsBehind =
          byPosition < 0
              || !change.time().isAfter(row.time())
              || (byCapture < 0 && !captured.isAfter(row.time()));
      return follows
          || byCapture > 0
          || !clockIsBehind
          || change.time().isAfter(row.time().plus(GREATEST_SKEW));
    }
    if (follows && !fromKafka && captured != null && read != null) {
      return !captured.isBefore(read.minus(GREATEST_STEP_BACK));
    }
    if (follows) {
      return !requireNonNullElse(captured, change.time())
          .isBefore(requireNonNullElse(read, row.time()).minus(GREATEST_SKEW));
    }
    return !fromKafka && byCapture > 0 && !change.time().isBefore(row.time().minus(GREATEST_SKEW));
  }

  private static int byPosition(Message change, Message row) {
    return change.position() == null
            || row.position() == null
            || !change.event().source().server().equals(row.event().source().server())
        ? 0
        : change.position().compareTo(row.position());
  }
}
