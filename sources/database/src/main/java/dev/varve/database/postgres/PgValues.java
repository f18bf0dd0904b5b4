package dev.varve.database.postgres;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.database.debezium.Messages;
import dev.varve.database.debezium.Messages.Form;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.pipeline.source.events.json.ExactJson;
import dev.varve.internal.pipeline.source.events.values.ConnectSchema;
import io.debezium.connector.postgresql.connection.DateTimeFormat;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Schema;

/** What {@link PgConverter} gives, in the forms that the event decoder reads. */
final class PgValues {
  private static final JsonNodeFactory NODES = ExactJson.MAPPER.getNodeFactory();

  private PgValues() {}

  /**
   * @param unavailable the decoder's marker for a value that is left out
   */
  static Form form(Schema column, String unavailable) {
    PgType type = PgConverter.typeOf(column);
    ObjectNode schema = elementSchema(type);
    if (type.array()) {
      schema = Json.object().put("type", "array").set("items", schema);
    }
    Optional<Pattern> misfits = type.misfits().map(Pattern::compile);
    if (misfits.isPresent()) {
      schema.withObjectProperty("parameters").put(ConnectSchema.OR_TEXT, true);
    }
    return new Form(
        schema,
        value -> {
          if (!(value instanceof String text)) {
            return Messages.json(value);
          }
          if (text.equals(PgConverter.UNCHANGED)) {
            return NODES.textNode(unavailable);
          }
          if (misfits.isPresent() && misfits.get().matcher(text).find()) {
            return NODES.textNode(text);
          }
          return type.array() ? array(type, text) : element(type, text);
        });
  }

  private static ObjectNode elementSchema(PgType type) {
    ObjectNode schema = Json.object();
    return switch (type.kind()) {
      case BOOLEAN -> schema.put("type", "boolean");
      case INT -> schema.put("type", "int32");
      case LONG -> schema.put("type", "int64");
      case FLOAT -> schema.put("type", "float");
      case DOUBLE -> schema.put("type", "double");
      case DATE -> schema.put("name", "io.debezium.time.Date");
      case TIMESTAMP -> schema.put("name", "io.debezium.time.MicroTimestamp");
      case TIMESTAMPTZ -> schema.put("name", ConnectSchema.MICRO_INSTANT);
      case BYTES -> schema.put("type", "bytes");
      case TIMETZ, TEXT -> schema.put("type", "string");
      case NUMERIC, MONEY -> {
        if (type.element() instanceof Type.Decimal decimal) {
          schema
              .putObject("parameters")
              .put("connect.decimal.precision", decimal.precision())
              .put("scale", decimal.scale());
        }
        yield schema.put("name", "org.apache.kafka.connect.data.Decimal");
      }
    };
  }

  private static JsonNode array(PgType type, String text) {
    ArrayNode items = NODES.arrayNode();
    PgText.elements(text).forEach(item -> items.add(item == null ? null : element(type, item)));
    return items;
  }

  private static JsonNode element(PgType type, String text) {
    return switch (type.kind()) {
      case BOOLEAN -> NODES.booleanNode(text.equals("t"));
      case INT, LONG -> NODES.numberNode(Long.parseLong(text));
      case NUMERIC, MONEY -> DecimalNode.valueOf(new BigDecimal(text));
      case DATE -> time(text, DateTimeFormat.get()::date);
      case TIMESTAMP -> time(text, DateTimeFormat.get()::timestampToInstant);
      case TIMESTAMPTZ -> time(text, DateTimeFormat.get()::timestampWithTimeZoneToOffsetDateTime);
      case BYTES -> NODES.binaryNode(HexFormat.of().parseHex(text, 2, text.length()));
      case FLOAT, DOUBLE, TIMETZ, TEXT -> NODES.textNode(text);
    };
  }

  private static JsonNode time(String text, Function<String, Object> parser) {
    return NODES.numberNode(
        switch (text) {
          case "infinity" -> PgText.INFINITY;
          case "-infinity" -> -PgText.INFINITY;
          default -> PgText.count(parser.apply(text));
        });
  }
}
