package dev.varve.internal.pipeline.source.events.spool;

import static java.util.stream.Collectors.toSet;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.From;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.Operations;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import dev.varve.internal.pipeline.source.events.position.SourcePosition;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.pipeline.source.events.rows.RowReader;
import dev.varve.internal.pipeline.source.events.values.Values;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds the key columns of a table that is fed by events, and the key of each event. */
final class EventKeys {
  private record Previous(Map<String, @Nullable Object> key, Event event, Event asSent) {}

  private final TableSettings settings;
  private final Renames renames;
  private final Map<String, Map<Integer, Previous>> byShard = new HashMap<>();
  private Map<Integer, Previous> previous = new HashMap<>();
  private List<String> names;
  private final boolean learnt;
  private final boolean computed;
  private boolean checked;

  /** The key is the one in the settings, else the one learnt earlier, else the messages'. */
  EventKeys(RowReader reader, Renames renames, List<String> learntEarlier) {
    this.settings = reader.settings();
    this.computed = reader.computesKey();
    this.renames = renames;
    this.learnt = settings.key().isEmpty();
    this.names = (learnt ? learntEarlier : settings.key()).stream().map(renames::column).toList();
  }

  /** Empty for a table without a key, or while nothing has named one. */
  List<String> names() {
    return names;
  }

  void learn(Event event) {
    if (!learnt
        || settings.mode() != TableSettings.Mode.MERGE
        || event.keyNames().isEmpty()
        || event.keyNames().equals(names)) {
      return;
    }
    List<String> offered = event.keyNames().stream().map(renames::column).toList();
    if (names.isEmpty()) {
      names = offered;
    } else if (!offered.stream()
        .map(Names::fold)
        .collect(toSet())
        .equals(names.stream().map(Names::fold).collect(toSet()))) {
      throw VarveException.failed(
          "Its messages' key has changed from %s to %s. Name the right one in 'key'.",
          names, offered);
    }
  }

  /**
   * From now on the events are those of a shard, which joins their key only once they are settled.
   */
  void enter(String shard) {
    if (!shard.isEmpty() && Names.contains(names, From.SHARD)) {
      names = names.stream().filter(name -> !Names.same(name, From.SHARD)).toList();
    }
    previous = byShard.computeIfAbsent(shard, same -> new HashMap<>());
  }

  /** Starts again for another file. */
  void forgetPrevious() {
    byShard.values().forEach(Map::clear);
  }

  /** The event with only the key in a delete, and with an old key only if the key changes. */
  Event settle(Event event, MessageLocation place) {
    if (names.isEmpty() || event.op().equals(Operations.TRUNCATE)) {
      return event;
    }
    if (learnt && !checked) {
      requireComputedFromItself();
    }
    Previous before = previous.get(place.partition());
    boolean afterDelete = before != null && before.event().op().equals(Operations.DELETE);
    Map<String, @Nullable Object> key =
        computed && event.removes()
            ? keyToRemove(event, afterDelete ? before : null)
            : keyOf(event.row());
    if (Collections.frequency(key.values(), null) == key.size()) {
      throw new BadMessage("the key (%s) is empty or absent", String.join(", ", names));
    }
    if (key.containsValue(Values.UNAVAILABLE)) {
      throw new BadMessage("the key is marked as unavailable");
    }
    String op = event.op();
    SourcePosition position = event.position();
    if (op.equals(Operations.TOMBSTONE)
        && before != null
        && afterDelete
        && sameValues(before.key(), key)) {
      op = Operations.DELETE;
      position = before.event().position();
    }
    Map<String, @Nullable Object> old =
        event.oldKey().isEmpty() ? event.oldKey() : keyOf(event.oldKey());
    // A key change is a delete and an insert at one position. Only unavailable values need the
    // link.
    if (old.isEmpty()
        && before != null
        && afterDelete
        && op.equals(Operations.INSERT)
        && position.sequence() != null
        && position.sequence().equals(before.event().position().sequence())
        && event.row().containsValue(Values.UNAVAILABLE)) {
      old = before.key();
    }
    Event settled =
        new Event(
            op,
            position,
            event.removes() ? key : event.row(),
            event.schema(),
            event.keyNames(),
            old.isEmpty() || sameValues(old, key) ? Map.of() : old,
            event.patch(),
            event.document());
    previous.put(place.partition(), new Previous(key, settled, event));
    return settled;
  }

  /** A delete is read for its key's columns alone, so the others must be known beforehand. */
  private void requireComputedFromItself() {
    checked = true;
    for (String column : settings.privacy().sourceKey(names)) {
      if (!Names.contains(names, renames.column(column))) {
        throw VarveException.failed(
            "Its messages' key is %s, which 'compute' makes from '%s'. If that is meant, name the"
                + " key in 'key', and have the source send whole rows with its deletes.",
            names, column);
      }
    }
  }

  /**
   * The columns from which a key is computed. A NULL in one may only mean that the source left it
   * out, and would then give another row's key. A tombstone has those of the delete before it.
   */
  private Map<String, @Nullable Object> keyToRemove(Event event, @Nullable Previous delete) {
    if (delete != null
        && event.op().equals(Operations.TOMBSTONE)
        && !event.keyNames().isEmpty()
        && event.keyNames().stream()
            .allMatch(
                name ->
                    event.row().get(name) != null
                        && Objects.deepEquals(
                            event.row().get(name), delete.asSent().row().get(name)))) {
      return delete.key();
    }
    Map<String, @Nullable Object> key = keyOf(event.row());
    key.forEach(
        (name, value) -> {
          if (value == null && !Names.contains(event.keyNames(), name)) {
            throw new BadMessage(
                "the key is computed from %s, which this delete lacks; the source must send whole"
                    + " rows with its deletes",
                name);
          }
        });
    return key;
  }

  private Map<String, @Nullable Object> keyOf(Map<String, @Nullable Object> row) {
    if (names.size() == 1) {
      String spelt = spellingIn(row, names.get(0));
      return Collections.singletonMap(spelt, row.get(spelt));
    }
    Map<String, @Nullable Object> key = new LinkedHashMap<>();
    for (String name : names) {
      String spelt = spellingIn(row, name);
      key.put(spelt, row.get(spelt));
    }
    return key;
  }

  private String spellingIn(Map<String, @Nullable Object> row, String name) {
    return row.containsKey(name)
        ? name
        : row.keySet().stream()
            .filter(field -> Names.same(renames.column(field), name))
            .findFirst()
            .orElse(name);
  }

  private static boolean sameValues(
      Map<String, @Nullable Object> one, Map<String, @Nullable Object> other) {
    return Arrays.deepEquals(one.values().toArray(), other.values().toArray());
  }
}
