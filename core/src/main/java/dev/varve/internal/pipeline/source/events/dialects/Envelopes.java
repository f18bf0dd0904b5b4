package dev.varve.internal.pipeline.source.events.dialects;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.Quantities;
import dev.varve.internal.pipeline.source.Operations;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.internal.pipeline.source.events.position.SourcePosition;
import dev.varve.internal.pipeline.source.events.rows.Event;
import dev.varve.internal.pipeline.source.events.rows.RowReader;
import dev.varve.internal.pipeline.source.events.values.Values;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads the parts that several tools' messages have in common. */
final class Envelopes {
  private Envelopes() {}

  /** An ordinary row that shares some names with an envelope has others too. */
  static boolean hasOnly(JsonNode value, Set<String> names) {
    return value.propertyStream().allMatch(member -> names.contains(member.getKey()));
  }

  /** For a tool that names no connector. One server's table has one topic, so that stands in. */
  static String connectorOf(Message message) {
    return requireNonNullElse(message.place().topic(), "");
  }

  static List<String> texts(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toList();
  }

  /** A time that is given as a count since 1970, in microseconds; null if there is none. */
  static @Nullable Long time(JsonNode count, TimeUnit unit) {
    if (count.isMissingNode() || count.isNull()) {
      return null;
    }
    long micros = unit.toMicros(count.asLong(-1));
    if (micros < 0 || micros > Values.LAST_MICROS) {
      throw new BadMessage("its time, '%s', cannot be read", count.asText());
    }
    return micros;
  }

  /** A time that is given as text or as a typed timestamp, or else in milliseconds. */
  static @Nullable Long time(@Nullable MessagePart given, ZoneId zone) {
    if (given == null) {
      return null;
    }
    JsonNode time = given.payload();
    try {
      Object typed = time.isNumber() ? given.typed() : null;
      if (typed instanceof LocalDateTime local) {
        return Micros.of(local.atZone(zone).toInstant());
      }
      if (typed instanceof Instant instant) {
        return Micros.of(instant);
      }
      return time.isTextual()
          ? (Long) Micros.of(Quantities.instant(time.textValue(), zone, LocalTime.MIDNIGHT))
          : time(time, TimeUnit.MILLISECONDS);
    } catch (DateTimeException | ArithmeticException e) {
      throw new BadMessage("its time, '%s', cannot be read", time.asText());
    }
  }

  /**
   * A rename does not end the rows, since an online schema change swaps in a full copy that way.
   * Nor do its messages carry them to the new name, so the user is told.
   */
  static BadMessage renamed() {
    return new BadMessage(
        "it renames a table, which Varve does not follow: the rows so far stay under the old name");
  }

  /** Likewise, for a message whose origin is the table's old name. */
  static BadMessage renamedAway() {
    return new BadMessage(EventDecoder.RENAMED_AWAY);
  }

  /** The row in a member that must be there. */
  static MessagePart row(MessagePart value, String member) {
    MessagePart row = value.get(member);
    if (row == null) {
      throw new BadMessage("it has no row in '%s'", member);
    }
    return row;
  }

  /**
   * A change to one row.
   *
   * @param old at least those old values that have changed
   * @param keyNames empty if the message does not name the key
   */
  static Event change(
      String op,
      SourcePosition position,
      MessagePart row,
      @Nullable MessagePart old,
      List<String> keyNames,
      RowReader rows) {
    List<String> key = rows.settings().key().isEmpty() ? keyNames : rows.settings().key();
    Map<String, @Nullable Object> values =
        rows.readWithTextDecimals(op.equals(Operations.DELETE) ? keyFields(row, key, rows) : row);
    Map<String, @Nullable Object> oldKey = new LinkedHashMap<>();
    if (old != null && op.equals(Operations.UPDATE)) {
      MessagePart changed = keyFields(old, key, rows);
      if (!changed.payload().isEmpty()) {
        oldKey.putAll(values);
        oldKey.putAll(rows.readWithTextDecimals(changed));
      }
    }
    return new Event(op, position, values, row.schema(), keyNames, oldKey, null, false);
  }

  /** Where the key is not known, all is kept. */
  private static MessagePart keyFields(MessagePart row, List<String> key, RowReader rows) {
    if (key.isEmpty() || !row.payload().isObject()) {
      return row;
    }
    ObjectNode fields = Json.object();
    row.payload()
        .forEachEntry(
            (name, value) -> {
              if (rows.settings().isKey(name) || Names.indexOf(key, name) >= 0) {
                fields.set(name, value);
              }
            });
    return new MessagePart(fields, row.schema());
  }
}
