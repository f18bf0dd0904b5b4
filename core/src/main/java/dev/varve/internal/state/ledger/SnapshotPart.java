package dev.varve.internal.state.ledger;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.internal.base.util.Micros;
import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Rows of a Debezium snapshot.
 *
 * @param position that of the first of the rows, which a snapshot's rows usually share
 * @param first whether the table's first row is among them
 * @param last whether its last row is
 * @param start null in what format 1 recorded
 * @param unmarked whether their connector marks no first row, as that of MongoDB
 * @param end the latest time that one of them is stamped or was captured; null in format 1
 */
public record SnapshotPart(
    @JsonProperty("server") String server,
    @JsonProperty("position") String position,
    @JsonProperty("first") boolean first,
    @JsonProperty("last") boolean last,
    @JsonProperty("start") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Start start,
    @JsonProperty("unmarked") @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean unmarked,
    @JsonProperty("end") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Long end)
    implements Serializable {
  private static final long SHORT_PAUSE = Micros.of(Duration.ofMinutes(1));
  private static final long LONGEST_PAUSE = Micros.of(Duration.ofHours(1));

  /**
   * Where the first of the rows lies in its stream.
   *
   * @param topic empty in a file
   * @param place its offset, or its line
   * @param captured when the connector read it
   */
  public record Start(
      @JsonProperty("topic") String topic,
      @JsonProperty("partition") int partition,
      @JsonProperty("place") long place,
      @JsonProperty("captured") @Nullable Long captured)
      implements Serializable {}

  public SnapshotPart with(Start other) {
    return new SnapshotPart(server, position, first, last, other, unmarked, end);
  }

  /**
   * Whether rows that were read this many microseconds later can be of the same snapshot. Its rows
   * share their position, or else follow each other closely. Where no first row is marked, only
   * another position shows that a snapshot has begun.
   */
  public boolean goesOnWith(SnapshotPart later, long pause) {
    return server.equals(later.server)
        && (position.equals(later.position)
            ? !position.isEmpty() || pause <= LONGEST_PAUSE
            : !unmarked && pause <= SHORT_PAUSE);
  }

  SnapshotPart withoutEnds() {
    return new SnapshotPart(server, position, false, false, start, unmarked, end);
  }

  public SnapshotPart ended() {
    return new SnapshotPart(server, position, first, true, start, unmarked, end);
  }

  public SnapshotPart readUntil(long time) {
    return end != null && end >= time
        ? this
        : new SnapshotPart(server, position, first, last, start, unmarked, time);
  }
}
