package dev.varve.internal.state.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.internal.base.util.Micros;
import java.io.Serializable;
import java.time.Duration;

/**
 * Rows of a Debezium snapshot.
 *
 * @param position that of the first of the rows, which a snapshot's rows usually share
 * @param first whether the table's first row is among them
 * @param last whether its last row is
 */
public record SnapshotPart(
    @JsonProperty("server") String server,
    @JsonProperty("position") String position,
    @JsonProperty("first") boolean first,
    @JsonProperty("last") boolean last)
    implements Serializable {
  private static final long LONGEST_PAUSE = Micros.of(Duration.ofHours(1));

  /** Whether rows that were read this many microseconds later can be of the same snapshot. */
  public boolean goesOnWith(SnapshotPart later, long pause) {
    return server.equals(later.server)
        && (position.equals(later.position) || pause <= LONGEST_PAUSE);
  }

  SnapshotPart withoutEnds() {
    return new SnapshotPart(server, position, false, false);
  }

  public SnapshotPart ended() {
    return new SnapshotPart(server, position, first, true);
  }
}
