package dev.varve.internal.pipeline.source.events.dialects;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.config.Quantities;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.MessageLimits;
import dev.varve.internal.pipeline.source.events.json.ExactJson;
import dev.varve.internal.pipeline.source.events.values.Values;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** MongoDB's extended JSON, in its legacy strict, canonical and relaxed forms. */
final class ExtendedJson {
  private static final Set<String> TYPES =
      Set.of(
          "$oid",
          "$symbol",
          "$uuid",
          "$numberInt",
          "$numberLong",
          "$numberDouble",
          "$numberDecimal",
          "$date",
          "$binary",
          "$timestamp",
          "$regularExpression",
          "$minKey",
          "$maxKey");

  private ExtendedJson() {}

  /** Whether some value, at any depth, is wrapped in the name of its type. */
  public static boolean hasTypedValue(JsonNode node) {
    return node.isContainerNode()
        && (node.propertyStream().anyMatch(member -> TYPES.contains(member.getKey()))
            || node.valueStream().anyMatch(ExtendedJson::hasTypedValue));
  }

  /** A document whose bare numbers are read as those of plain JSON are. */
  public static Map<String, @Nullable Object> plainRow(JsonNode document) {
    return members(document, true);
  }

  /** A document, given as text or as JSON. */
  static Map<String, @Nullable Object> document(JsonNode node) {
    Object value = read(node.isTextual() ? ExactJson.parse(node.textValue()) : node);
    if (!(value instanceof Map)) {
      throw new BadMessage("its document is not a JSON object");
    }
    return Values.asMap(value);
  }

  public static @Nullable Object read(JsonNode node) {
    return read(node, false);
  }

  private static @Nullable Object read(JsonNode node, boolean plainNumbers) {
    if (node.isArray()) {
      return Values.list(node, item -> read(item, plainNumbers));
    }
    if (node.isNumber() && !plainNumbers) {
      return node.isInt()
          ? (Object) node.intValue()
          : node.isLong() ? (Object) node.longValue() : (Object) node.doubleValue();
    }
    if (!node.isObject() || node.isEmpty()) {
      return Values.of(node);
    }
    String first = node.fieldNames().next();
    try {
      return first.startsWith("$") && node.size() <= 2
          ? wrapped(node, first.equals("$type") ? "$binary" : first, plainNumbers)
          : members(node, plainNumbers);
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new BadMessage("'%s' is not valid extended JSON", node);
    }
  }

  private static Map<String, @Nullable Object> members(JsonNode node, boolean plainNumbers) {
    return Values.map(node, (name, member) -> read(member, plainNumbers));
  }

  private static @Nullable Object wrapped(JsonNode node, String kind, boolean plainNumbers) {
    JsonNode value = node.path(kind);
    return switch (value.isMissingNode() ? "" : kind) {
      case "$oid", "$symbol", "$uuid" -> Values.string(value);
      case "$numberInt" -> Integer.valueOf(value.asText());
      case "$numberLong" -> Long.valueOf(value.asText());
      case "$numberDouble" -> Double.valueOf(value.asText());
      case "$numberDecimal" -> decimal(value.asText());
      case "$date" -> date(value);
      case "$binary" ->
          value.isObject()
              ? binary(value.path("base64"), value.path("subType"))
              : binary(value, node.path("$type"));
      case "$timestamp" -> members(value, plainNumbers);
      case "$regex" -> "/" + Values.string(value) + "/" + node.path("$options").asText("");
      case "$regularExpression" ->
          "/" + Values.string(value.path("pattern")) + "/" + value.path("options").asText("");
      case "$code" -> node.size() == 1 ? Values.string(value) : node.toString();
      case "$undefined" -> null;
      case "$minKey", "$maxKey", "$dbPointer" -> node.toString();
      default -> members(node, plainNumbers);
    };
  }

  private static Object decimal(String text) {
    MessageLimits.requireDigits(text.length());
    return text.matches("-?(NaN|Inf.*)") ? text : new BigDecimal(text);
  }

  private static Object date(JsonNode value) {
    if (value.isTextual()) {
      return Values.timestamp(
          Quantities.instant(value.textValue(), ZoneOffset.UTC, LocalTime.MIDNIGHT).toEpochMilli(),
          ChronoUnit.MILLIS,
          true);
    }
    return Values.timestamp(
        Long.parseLong((value.isObject() ? value.path("$numberLong") : value).asText()),
        ChronoUnit.MILLIS,
        true);
  }

  private static Object binary(JsonNode base64, JsonNode subtype) {
    byte[] bytes = Values.bytes(base64);
    ByteBuffer buffer = ByteBuffer.wrap(bytes);
    return subtype.asText().matches("0?4") && bytes.length == 16
        ? new UUID(buffer.getLong(), buffer.getLong()).toString()
        : bytes;
  }
}
