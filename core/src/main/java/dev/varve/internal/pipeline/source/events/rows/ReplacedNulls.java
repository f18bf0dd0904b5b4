package dev.varve.internal.pipeline.source.events.rows;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.internal.pipeline.source.events.values.ConnectSchema;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;

/**
 * Notices NULLs that Kafka Connect may have sent as their column's default, as its converters do
 * unless they are told otherwise. No single value shows it, and no answer could restore one, so it
 * gives a note and stops nothing.
 */
public final class ReplacedNulls {
  private static final String SETTINGS =
      "Set replace.null.with.default=false on the JSON converter and on a flattening transform, or"
          + " ignore.default.for.nullables=true on Confluent's Avro converter, and take a new"
          + " snapshot.";

  /** The columns that allow NULL, and in which a row had the default. */
  private final Set<String> suspects = new ConcurrentSkipListSet<>();

  private volatile boolean seenReplaced;
  private volatile boolean seenKept;

  /** Takes a message's value that has a schema. */
  public void see(MessagePart value, ConnectSchema schema) {
    ConnectSchema after = schema.field("after");
    ConnectSchema row = after == null ? schema : after;
    if (row.optionalDefaults().isEmpty()) {
      return;
    }
    JsonNode source = value.payload().path("source");
    // A database that Varve reads itself names no connector, and passes through no converter.
    if (after != null && !source.has("connector")) {
      return;
    }
    JsonNode values = after == null ? value.payload() : value.payload().path("after");
    row.optionalDefaults()
        .forEach(
            (column, fallback) -> {
              JsonNode given = values.path(column);
              if (given.isNull()) {
                seenKept = true;
              } else if (isSame(given, fallback) && !column.startsWith("__")) {
                suspects.add(column);
              }
            });
    // Debezium leaves this field NULL outside a snapshot, so "false" is the converter's doing.
    ConnectSchema block = schema.field("source");
    if (block != null && block.optionalDefaults().containsKey("snapshot")) {
      if (source.path("snapshot").isNull()) {
        seenKept = true;
      } else if ("false".equals(source.path("snapshot").textValue())) {
        seenReplaced = true;
      }
    }
  }

  Optional<String> note() {
    if (suspects.isEmpty() || (seenKept && !seenReplaced)) {
      return Optional.empty();
    }
    return Optional.of(
        "%s, so a default in %s may be NULL at the source. %s"
            .formatted(
                seenReplaced
                    ? "Kafka Connect has sent NULL as the column's default"
                    : "Kafka Connect sends NULL as the column's default unless it is told not to",
                Remarks.some(List.copyOf(suspects)),
                SETTINGS));
  }

  private static boolean isSame(JsonNode given, JsonNode fallback) {
    if (given.isNumber() && fallback.isNumber()) {
      return given.isFloat()
          ? given.floatValue() == fallback.floatValue()
          : given.doubleValue() == fallback.doubleValue();
    }
    return given.isContainerNode()
        ? given.toString().equals(fallback.toString())
        : !given.isMissingNode() && given.asText().equals(fallback.asText());
  }
}
