package dev.varve.internal.pipeline.source.events.dialects;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.pipeline.source.Operations;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.internal.pipeline.source.events.position.SourcePosition;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.pipeline.source.events.rows.RowReader;
import dev.varve.internal.pipeline.source.events.values.ConnectSchema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Helpers for reading the fields that all forms of message have in common. */
public final class EventParts {
  /** Debezium's router adds this field to keys when it merges topics. */
  private static final String ROUTED_FROM = "__dbz__physicalTableIdentifier";

  private EventParts() {}

  /** What Debezium's router has added to a message's key; null if it has added nothing. */
  public static @Nullable String routedFrom(@Nullable MessagePart key) {
    JsonNode name = key == null ? null : key.payload().get(ROUTED_FROM);
    return name == null || name.isNull() ? null : name.asText();
  }

  /** An event whose row is completed by the message's key. */
  public static Event event(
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
        key == null || !key.payload().isObject() ? Map.of() : rows.read(key);
    List<String> keyNames = new ArrayList<>(keyValues.size());
    boolean complete = true;
    for (String name : keyValues.keySet()) {
      if (!name.equals(ROUTED_FROM)) {
        keyNames.add(name);
        complete &= row.get(name) != null;
      }
    }
    Map<String, @Nullable Object> whole = complete ? row : new LinkedHashMap<>(row);
    if (!complete) {
      keyNames.forEach(name -> whole.putIfAbsent(name, keyValues.get(name)));
    }
    return new Event(
        op,
        position,
        whole,
        schema == null && key != null && message.value() == null ? key.schema() : schema,
        keyNames,
        old,
        null,
        false);
  }

  public static Event truncate(SourcePosition position) {
    return new Event(
        Operations.TRUNCATE, position, Map.of(), null, List.of(), Map.of(), null, false);
  }

  public static String operation(String word) {
    return Names.same(word, "t")
        ? Operations.TRUNCATE
        : Operations.of(word)
            .orElseThrow(() -> new BadMessage("the operation '%s' is unknown", word));
  }
}
