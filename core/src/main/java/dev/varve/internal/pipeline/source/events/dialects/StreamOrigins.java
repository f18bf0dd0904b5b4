package dev.varve.internal.pipeline.source.events.dialects;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Works out the origins of one stream's messages where they do not say all of it: a flattened event
 * may lack its schema's name, and a tombstone is only a key.
 */
public final class StreamOrigins {
  /** Why a tombstone without an {@link #ownerOf owner} is rejected. */
  public static final String NO_OWNER =
      "it is a tombstone among the messages of several tables or shards, and nothing shows whose it"
          + " is";

  private static final int RECENT = 256;
  private static final String KEY_SCHEMA = ".Key";

  /** The latest messages' keys, their origins, and whether each deleted its row. */
  private final @Nullable MessagePart[] keys = new MessagePart[RECENT];

  private final @Nullable TableOrigin[] origins = new TableOrigin[RECENT];
  private final boolean[] deletes = new boolean[RECENT];
  private final Map<TableOrigin, KeyShape> shapes = new HashMap<>();
  private int next;
  private @Nullable TableOrigin last;
  private boolean lastHasShape;

  /** What all the keys of one origin have in common. */
  private record KeyShape(Set<String> fields, Optional<TableOrigin> named) {
    static KeyShape of(MessagePart key) {
      Set<String> fields = new HashSet<>();
      key.payload().fieldNames().forEachRemaining(fields::add);
      return new KeyShape(fields, namedBy(key));
    }
  }

  /**
   * The origin that a message names. A flattened event takes what it lacks from the topic or the
   * folder, if that is named after its table.
   */
  public static @Nullable TableOrigin named(Message message, TableOrigin place) {
    TableOrigin own = EventDecoder.originOf(message).orElse(null);
    if (own == null
        || !own.schema().isEmpty()
        || !own.table().equals(place.table())
        || !isFlattened(requireNonNull(message.value()).payload())) {
      return own;
    }
    // Beside a database, only Debezium's own name for a topic is sure to hold a schema.
    boolean hasSchema =
        own.database().isEmpty()
            || !(place.connector().isEmpty() || place.schema().equals(own.database()));
    return new TableOrigin(
        own.connector().isEmpty() ? place.connector() : own.connector(),
        own.database(),
        hasSchema ? place.schema() : "",
        own.table());
  }

  /** The origin that a key names, in its schema or in the part that Debezium's router adds. */
  public static Optional<TableOrigin> namedBy(@Nullable MessagePart key) {
    String schema = key == null || key.schema() == null ? "" : key.schema().name();
    return Optional.ofNullable(EventParts.routedFrom(key))
        .or(
            () ->
                Optional.of(schema)
                    .filter(name -> name.endsWith(KEY_SCHEMA))
                    .map(name -> name.substring(0, name.length() - KEY_SCHEMA.length())))
        .map(TableOrigin::ofTopic);
  }

  /** Notes a message that has a value and an origin. */
  public void note(Message message) {
    TableOrigin origin = requireNonNull(message.origin());
    MessagePart key = message.key();
    if (!origin.equals(last)) {
      last = origin;
      lastHasShape = false;
    }
    if (key != null) {
      if (!lastHasShape) {
        shapes.computeIfAbsent(origin, same -> KeyShape.of(key));
        lastHasShape = true;
      }
      keys[next] = key;
      origins[next] = origin;
      deletes[next] = isDelete(requireNonNull(message.value()).payload());
      next = (next + 1) % RECENT;
    }
  }

  /** That of the last message noted. */
  public @Nullable TableOrigin last() {
    return last;
  }

  /**
   * The origin of the delete that a tombstone follows; else the only one that has had its key
   * lately; else the only one whose keys look like it.
   *
   * @param othersExist whether the stream is known to hold origins that have not been noted
   */
  public Optional<TableOrigin> ownerOf(Message tombstone, boolean othersExist) {
    MessagePart key = requireNonNull(tombstone.key());
    if (shapes.size() <= 1 && !othersExist && namedBy(key).isEmpty()) {
      return shapes.keySet().stream().findFirst().or(() -> Optional.ofNullable(last));
    }
    Set<TableOrigin> holders = new HashSet<>();
    for (int back = 1; back <= RECENT; back++) {
      int at = Math.floorMod(next - back, RECENT);
      MessagePart earlier = keys[at];
      if (earlier != null && isSame(earlier, key)) {
        if (deletes[at]) {
          deletes[at] = false;
          return Optional.ofNullable(origins[at]);
        }
        holders.add(origins[at]);
      }
    }
    KeyShape shape = KeyShape.of(key);
    if (holders.isEmpty() && (!othersExist || shape.named().isPresent())) {
      shapes.forEach(
          (origin, own) -> {
            if (own.equals(shape)) {
              holders.add(origin);
            }
          });
    }
    return holders.size() == 1 ? holders.stream().findFirst() : Optional.empty();
  }

  private static boolean isSame(MessagePart one, MessagePart other) {
    return one.payload().equals(other.payload()) && namedBy(one).equals(namedBy(other));
  }

  private static boolean isFlattened(JsonNode value) {
    return value.has("__table") || value.has("__source_table") || value.has("__collection");
  }

  private static boolean isDelete(JsonNode value) {
    JsonNode op = value.get("op");
    return op != null
        ? op.asText().equals("d")
        : value.path("__op").asText().equals("d") || value.path("__deleted").asBoolean();
  }
}
