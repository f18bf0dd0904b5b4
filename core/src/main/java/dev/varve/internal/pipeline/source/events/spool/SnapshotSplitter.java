package dev.varve.internal.pipeline.source.events.spool;

import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.config.LoadSettings;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import dev.varve.internal.pipeline.source.events.position.SourcePosition;
import dev.varve.internal.pipeline.source.events.position.SourcePosition.Snapshot;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.state.ledger.SnapshotPart;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Moves the rows of a Debezium snapshot into inputs of their own, apart from a table's other
 * events, so that they can become a full load once all of them have come.
 */
final class SnapshotSplitter {
  /** An input for snapshot rows that were found in another. */
  record Segment(long id, long within, SnapshotPart part) {}

  private record Stream(long input, @Nullable String topic, int partition) {}

  private record OpenSnapshot(long id, long time) {}

  private final @Nullable LongSupplier newIds;

  /** Whether snapshots may be whole. If not, their ends go unmarked, so that they make no load. */
  private final boolean marksEnds;

  private final Map<Long, Segment> segments = new LinkedHashMap<>();
  private final Map<Stream, OpenSnapshot> open = new HashMap<>();

  /** By input, the event before its first, if that left a snapshot open. */
  private final Map<Long, Event> recalled = new HashMap<>();

  SnapshotSplitter(@Nullable LongSupplier newIds, LoadSettings settings) {
    this.newIds = newIds;
    this.marksEnds = settings.snapshots() != LoadSettings.Snapshots.PARTIAL;
  }

  /** Notes an event that an earlier piece of the same file has. */
  void recall(long input, Event event) {
    Snapshot mark = event.position().snapshot();
    recalled.remove(input);
    if (mark.isPartOfWhole() && mark != Snapshot.LAST) {
      recalled.put(input, event);
    }
  }

  /** A time that is {@code ahead} of the clock does not break a snapshot off. */
  long inputOf(long input, MessageLocation place, Event event, boolean ahead) {
    if (!recalled.isEmpty()) {
      recalled.remove(input);
    }
    return inputOf(input, place, event, event.position().snapshot() == Snapshot.FIRST, ahead);
  }

  private long inputOf(
      long input, MessageLocation place, Event event, boolean first, boolean ahead) {
    SourcePosition position = event.position();
    Stream stream = new Stream(input, place.topic(), place.partition());
    if (newIds == null || !position.snapshot().isPartOfWhole() || position.time() == null) {
      open.remove(stream);
      return input;
    }
    SnapshotPart own =
        new SnapshotPart(
            position.server(),
            requireNonNullElse(position.sequence(), ""),
            first && marksEnds,
            false,
            new SnapshotPart.Start(
                requireNonNullElse(place.topic(), ""),
                place.partition(),
                place.offset(),
                position.capturedAt()),
            event.document(),
            null);
    OpenSnapshot current = open.get(stream);
    if (ahead && current != null && position.snapshot() == Snapshot.WITHIN) {
      return current.id();
    }
    Segment segment = current == null ? null : segments.get(current.id());
    if (current == null
        || segment == null
        || first
        || !segment.part().goesOnWith(own, position.time() - current.time())) {
      segment = new Segment(newIds.getAsLong(), input, own);
    }
    SnapshotPart part =
        segment
            .part()
            .readUntil(Math.max(position.time(), requireNonNullElse(position.capturedAt(), 0L)));
    if (position.snapshot() == Snapshot.LAST) {
      part = marksEnds ? part.ended() : part;
      open.remove(stream);
    } else {
      open.put(stream, new OpenSnapshot(segment.id(), position.time()));
    }
    segments.put(segment.id(), new Segment(segment.id(), input, part));
    return segment.id();
  }

  /** A message that cannot be read in the midst of a snapshot is taken for one of its rows. */
  long inputOfUnreadable(long input, MessageLocation place) {
    Event before = recalled.remove(input);
    if (before != null) {
      return inputOf(input, place, before, false, false);
    }
    OpenSnapshot current = open.get(new Stream(input, place.topic(), place.partition()));
    return current == null ? input : current.id();
  }

  Collection<Segment> all() {
    return segments.values();
  }
}
