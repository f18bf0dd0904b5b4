package dev.varve.internal.pipeline.source.events.spool;

import static java.util.stream.Collectors.joining;

import dev.varve.VarveException;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.From;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.pipeline.source.Operations;
import dev.varve.internal.pipeline.source.OriginSeen;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import dev.varve.internal.pipeline.source.events.dialects.EventParts;
import dev.varve.internal.pipeline.source.events.dialects.StreamOrigins;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.position.SourcePosition;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.state.changelog.TableState;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells the shard of each of a table's events, and notes the origins that they come from. */
final class EventShards {
  /** The shard of every event in a table that has none. */
  static final String NONE = "";

  /** The times of one origin's events in one shard. */
  private static final class Span {
    private final TableOrigin origin;
    private final String shard;
    private long earliest = Long.MAX_VALUE;
    private long latest = Long.MIN_VALUE;

    /**
     * Whether the shard has had another origin, whose positions may bear the same server's name.
     */
    private final boolean moved;

    Span(TableOrigin origin, String shard, boolean moved) {
      this.moved = moved;
      this.origin = origin;
      this.shard = shard;
    }
  }

  private final From from;
  private final Map<TableOrigin, String> shards = new HashMap<>();
  private final Map<List<Object>, Span> spans = new LinkedHashMap<>();
  private final Map<String, TableOrigin> firstOrigins = new HashMap<>();
  private final StreamOrigins stream = new StreamOrigins();
  private @Nullable Span last;
  private boolean sharded;

  /** A new table without {@code from} has shards if its first key has been through the router. */
  private boolean decided;

  EventShards(From from, TableState table) {
    this.from = from;
    table.origins().origins().forEach(known -> shards.put(known.origin(), known.shard()));
    shards.values().removeIf(String::isEmpty);
    table
        .origins()
        .origins()
        .forEach(known -> firstOrigins.putIfAbsent(known.shard(), known.origin()));
    this.sharded = from.makesShards() || !shards.isEmpty();
    this.decided = sharded || !table.schema().columns().isEmpty();
  }

  /** The shard of a message that gives no event, if its origin shows that. */
  Optional<String> knownOf(Message message) {
    String routed = from.makesShards() ? null : EventParts.routedFrom(message.key());
    return sharded
        ? Optional.ofNullable(routed != null ? routed : shards.get(message.origin()))
        : Optional.empty();
  }

  /** Throws {@link BadMessage} if nothing shows which shard it is. */
  String of(Message message, Event event) {
    if (!decided && !event.op().equals(Operations.TRUNCATE)) {
      sharded = EventParts.routedFrom(message.key()) != null;
      decided = true;
    }
    if (!sharded) {
      return NONE;
    }
    String routed = from.makesShards() ? null : EventParts.routedFrom(message.key());
    if (routed != null) {
      return routed;
    }
    if (message.value() == null) {
      return ofTombstone(message);
    }
    TableOrigin origin = message.origin();
    if (origin == null) {
      throw new BadMessage("the table has shards, and it names no origin");
    }
    stream.note(message);
    String known = shards.get(origin);
    if (known != null) {
      return known;
    }
    return isNamedByFrom(origin)
        ? from.shardOf(origin)
        : soleShardOf(origin::mayBe)
            .orElseGet(() -> from.makesShards() ? from.shardOf(origin) : topicOf(origin));
  }

  /**
   * Notes an event that is going to be logged, and returns it. Positions are compared only within
   * one server's log, so a connector's second database counts as another server.
   */
  Event note(Message message, Event event, String shard) {
    TableOrigin origin = message.value() == null ? null : message.origin();
    if (origin == null && !shard.isEmpty() && !shards.containsValue(shard)) {
      origin =
          from.makesShards() && message.origin() != null
              ? message.origin()
              : new TableOrigin("", "", "", shard);
    }
    if (origin == null || !decided) {
      return event;
    }
    if (last == null || !last.origin.equals(origin) || !last.shard.equals(shard)) {
      last = spanOf(origin, shard, message.place());
    }
    Long time = event.position().time();
    if (time != null) {
      last.earliest = Math.min(last.earliest, time);
      last.latest = Math.max(last.latest, time);
    }
    SourcePosition own = event.position();
    return last.moved
        ? event.with(
            new SourcePosition(
                own.time(),
                own.capturedAt(),
                own.sequence(),
                own.server() + "@" + origin.database(),
                own.snapshot()))
        : event;
  }

  List<OriginSeen> seen() {
    return spans.values().stream()
        .map(
            span ->
                span.earliest == Long.MAX_VALUE
                    ? OriginSeen.undated(span.origin, span.shard, false)
                    : new OriginSeen(span.origin, span.shard, span.earliest, span.latest, false))
        .toList();
  }

  /** The event with its shard as its row's first column. */
  static Event within(String shard, Event event) {
    if (shard.isEmpty()) {
      return event;
    }
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    row.put(From.SHARD, shard);
    event
        .row()
        .forEach(
            (name, value) -> {
              if (Names.same(name, From.SHARD)) {
                throw VarveException.failed(
                    "Its rows have a column '%s' of their own, so it cannot have shards.", name);
              }
              row.put(name, value);
            });
    return event.with(row);
  }

  private Span spanOf(TableOrigin origin, String shard, MessageLocation place) {
    if (!shard.isEmpty()) {
      shards.put(origin, shard);
    }
    TableOrigin first = firstOrigins.computeIfAbsent(shard, none -> origin);
    boolean sameServerName =
        origin.connector().equals(first.connector()) || origin.connector().equals(place.topic());
    return spans.computeIfAbsent(
        List.of(origin, shard),
        same -> new Span(origin, shard, sameServerName && origin.isApartFrom(first)));
  }

  private String ofTombstone(Message message) {
    TableOrigin owner =
        Optional.ofNullable(message.origin())
            .or(() -> stream.ownerOf(message, false))
            .or(() -> StreamOrigins.namedBy(message.key()))
            .orElse(null);
    return Optional.ofNullable(shards.get(owner))
        .or(() -> soleShardOf(known -> owner != null && owner.mayBe(known)))
        .or(() -> soleShardOf(known -> owner == null))
        // The file with a shard's first messages may be late.
        .or(
            () ->
                Optional.ofNullable(message.origin())
                    .filter(this::isNamedByFrom)
                    .map(from::shardOf))
        .orElseThrow(() -> new BadMessage(StreamOrigins.NO_OWNER));
  }

  private boolean isNamedByFrom(TableOrigin origin) {
    return from.makesShards() && from.matches(origin);
  }

  private Optional<String> soleShardOf(Predicate<TableOrigin> fits) {
    List<String> fitting =
        shards.entrySet().stream()
            .filter(known -> fits.test(known.getKey()))
            .map(Map.Entry::getValue)
            .distinct()
            .toList();
    return fitting.size() == 1 ? Optional.of(fitting.get(0)) : Optional.empty();
  }

  /** What the router would have added to the key of a message that has none, as a truncate. */
  private static String topicOf(TableOrigin origin) {
    return Stream.of(origin.connector(), origin.namespace(), origin.table())
        .filter(part -> !part.isEmpty())
        .collect(joining("."));
  }
}
