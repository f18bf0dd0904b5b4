package dev.varve.internal.pipeline.source.events;

import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.pipeline.source.Operations;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Helpers for reading the fields that all forms of message have in common. */
final class EventParts {
  private EventParts() {}

  /** An event whose row is completed by the message's key. */
  static Event event(
      String op,
      SourcePosition position,
      Map<String, @Nullable Object> row,
      @Nullable ConnectSchema schema,
      Map<String, @Nullable Object> old,
      Message message,
      RowReader rows) {
    MessagePart key = message.key();
    if (key != null
        && key.payload().isValueNode()
        && message.value() == null
        && rows.settings().key().size() == 1) {
      key = new MessagePart(Json.object().set(rows.settings().key().get(0), key.payload()), null);
    }
    Map<String, @Nullable Object> keyValues =
        key == null || !key.payload().isObject() ? new LinkedHashMap<>() : rows.read(key);
    // Debezium's router adds this field to keys when it merges topics.
    keyValues.remove("__dbz__physicalTableIdentifier");
    keyValues.forEach(row::putIfAbsent);
    return new Event(
        op,
        position,
        row,
        schema == null && key != null && message.value() == null ? key.schema() : schema,
        List.copyOf(keyValues.keySet()),
        old,
        null,
        false);
  }

  static Event truncate(SourcePosition position) {
    return new Event(
        Operations.TRUNCATE, position, Map.of(), null, List.of(), Map.of(), null, false);
  }

  static String operation(String word) {
    return Names.same(word, "t")
        ? Operations.TRUNCATE
        : Operations.of(word)
            .orElseThrow(() -> new BadMessage("the operation '%s' is unknown", word));
  }
}
