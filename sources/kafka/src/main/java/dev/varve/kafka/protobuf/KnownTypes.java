package dev.varve.kafka.protobuf;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.pipeline.source.events.json.ExactJson;
import dev.varve.internal.pipeline.source.events.values.ConnectSchema;
import dev.varve.internal.pipeline.source.events.values.LogicalTypes;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The messages that stand for a single value, as Connect's converters write them. */
enum KnownTypes {
  WRAPPER("google\\.protobuf\\.(Double|Float|U?Int32|U?Int64|Bool|String|Bytes)Value"),
  TIMESTAMP("google\\.protobuf\\.Timestamp"),
  DATE("google\\.type\\.Date"),
  TIME("google\\.type\\.TimeOfDay"),
  CONFLUENT_DECIMAL("confluent\\.type\\.Decimal"),
  GLUE_DECIMAL("additionalTypes\\.Decimal"),
  DEBEZIUM_DECIMAL("(.*\\.)?VariableScaleDecimal");

  /** Registries take these for granted. The rest of Google's come with its library. */
  static final List<String> FILES =
      List.of(
          """
          syntax = "proto3"; package google.type;
          message Date { int32 year = 1; int32 month = 2; int32 day = 3; }
          message TimeOfDay { int32 hours = 1; int32 minutes = 2; int32 seconds = 3; int32 nanos = 4; }
          """,
          """
          syntax = "proto3"; package confluent.type;
          message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }
          """,
          """
          syntax = "proto3"; package additionalTypes;
          message Decimal { int64 units = 1; int32 fraction = 2; uint32 precision = 3; int32 scale = 4; }
          """);

  private static final JsonNodeFactory NODES = ExactJson.MAPPER.getNodeFactory();
  private static final int NANO_DIGITS = 9;
  private static final int MOST_SCALE = 1000;

  private final Pattern names;

  KnownTypes(String names) {
    this.names = Pattern.compile(names);
  }

  static @Nullable KnownTypes of(String message) {
    return Stream.of(values())
        .filter(type -> type.names.matcher(message).matches())
        .findFirst()
        .orElse(null);
  }

  static ObjectNode decimal(@Nullable String precision, String scale) {
    ObjectNode schema = named("bytes", "org.apache.kafka.connect.data.Decimal");
    ObjectNode parameters = schema.putObject("parameters").put("scale", scale);
    if (precision != null) {
      parameters.put("connect.decimal.precision", precision);
    }
    return schema;
  }

  ObjectNode connectSchema(MessageType message, Map<String, String> parameters) {
    return switch (this) {
      case WRAPPER -> ((ScalarType) message.fields().get(0).type()).connectSchema();
      case TIMESTAMP ->
          named("int64", "io.debezium.time.MicroTimestamp")
              .set("parameters", Json.object().put(ConnectSchema.OR_TEXT, "true"));
      case DATE -> named("int32", "io.debezium.time.Date");
      case TIME -> named("int64", "io.debezium.time.NanoTime");
      case CONFLUENT_DECIMAL, GLUE_DECIMAL, DEBEZIUM_DECIMAL ->
          parameters.containsKey("scale")
              ? decimal(parameters.get("precision"), parameters.get("scale"))
              : decimal(null, "0");
    };
  }

  /** The value of a message's fields, in the form that {@link #connectSchema} describes. */
  JsonNode value(JsonNode fields) {
    return switch (this) {
      case WRAPPER -> fields.path("value");
      case TIMESTAMP ->
          timestamp(
              Instant.ofEpochSecond(
                  fields.path("seconds").asLong(), fields.path("nanos").asLong()));
      case DATE ->
          NODES.numberNode(
              LocalDate.of(
                      fields.path("year").asInt(),
                      fields.path("month").asInt(),
                      fields.path("day").asInt())
                  .toEpochDay());
      case TIME ->
          NODES.numberNode(
              Duration.ofHours(fields.path("hours").asLong())
                  .plusMinutes(fields.path("minutes").asLong())
                  .plusSeconds(fields.path("seconds").asLong())
                  .plusNanos(fields.path("nanos").asLong())
                  .toNanos());
      case CONFLUENT_DECIMAL, DEBEZIUM_DECIMAL ->
          NODES.numberNode(
              fields.path("value") instanceof BinaryNode digits && digits.binaryValue().length > 0
                  ? LogicalTypes.variableScale(fields)
                  : BigDecimal.valueOf(0, fields.path("scale").asInt()));
      case GLUE_DECIMAL -> NODES.numberNode(glueDecimal(fields));
    };
  }

  private static ObjectNode named(String type, String name) {
    return Json.object().put("type", type).put("name", name);
  }

  /** A table's timestamps end at microseconds, so a finer one is text. */
  private static JsonNode timestamp(Instant time) {
    return time.truncatedTo(ChronoUnit.MICROS).equals(time)
        ? NODES.numberNode(
            Math.addExact(
                Math.multiplyExact(time.getEpochSecond(), 1_000_000), time.getNano() / 1000))
        : NODES.textNode(time.toString().replace('T', ' ').replace("Z", ""));
  }

  /** The scale adds zeros, but never takes a digit away. */
  private static BigDecimal glueDecimal(JsonNode fields) {
    BigDecimal value =
        BigDecimal.valueOf(fields.path("units").asLong())
            .add(BigDecimal.valueOf(fields.path("fraction").asLong(), NANO_DIGITS))
            .stripTrailingZeros();
    int scale = Math.min(Math.max(0, fields.path("scale").asInt()), MOST_SCALE);
    return value.setScale(Math.max(scale, value.scale()), RoundingMode.UNNECESSARY);
  }
}
