package dev.varve.internal.pipeline.source.events;

import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.pipeline.source.events.SourcePosition.Snapshot;
import dev.varve.internal.state.ledger.SnapshotPart;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Sorts a table's events into inputs. The rows of a snapshot get inputs of their own, so that they
 * can become a load once all of them are there.
 */
final class SnapshotSplitter {
  /** An input for snapshot rows that were found in another. */
  record Segment(long id, long within, SnapshotPart part) {}

  private record Stream(long input, @Nullable String topic, int partition) {}

  private record Open(long id, long time) {}

  private final @Nullable LongSupplier newIds;
  private final Map<Long, Segment> segments = new LinkedHashMap<>();
  private final Map<Stream, Open> open = new HashMap<>();

  SnapshotSplitter(@Nullable LongSupplier newIds) {
    this.newIds = newIds;
  }

  long inputOf(long input, MessageLocation place, Event event) {
    Stream stream = new Stream(input, place.topic(), place.partition());
    SourcePosition capture = event.capture();
    if (newIds == null || !capture.snapshot().isPartOfWhole() || capture.time() == null) {
      open.remove(stream);
      return input;
    }
    SnapshotPart own =
        new SnapshotPart(
            capture.server(),
            requireNonNullElse(capture.position(), ""),
            capture.snapshot() == Snapshot.FIRST,
            false);
    Open current = open.get(stream);
    Segment segment = current == null ? null : segments.get(current.id());
    if (current == null
        || segment == null
        || own.first()
        || !segment.part().goesOnWith(own, capture.time() - current.time())) {
      segment = new Segment(newIds.getAsLong(), input, own);
    }
    if (capture.snapshot() == Snapshot.LAST) {
      segment = new Segment(segment.id(), input, segment.part().ended());
      open.remove(stream);
    } else {
      open.put(stream, new Open(segment.id(), capture.time()));
    }
    segments.put(segment.id(), segment);
    return segment.id();
  }

  /** A message that cannot be read in the midst of a snapshot is taken for one of its rows. */
  long inputOfUnreadable(long input, MessageLocation place) {
    Open current = open.get(new Stream(input, place.topic(), place.partition()));
    return current == null ? input : current.id();
  }

  Collection<Segment> all() {
    return segments.values();
  }
}
