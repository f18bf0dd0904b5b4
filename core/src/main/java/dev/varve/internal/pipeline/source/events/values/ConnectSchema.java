package dev.varve.internal.pipeline.source.events.values;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.json.PlainObject;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A Kafka Connect schema, made ready to read values. Defaults are never applied: null is null. */
public final class ConnectSchema {
  /** The name of an instant that is given in microseconds, for which Debezium has none. */
  public static final String MICRO_INSTANT = "dev.varve.MicroInstant";

  /** Marks a schema whose type cannot hold every value, such as NaN. Those come as text. */
  public static final String OR_TEXT = "dev.varve.or_text";

  /**
   * The name of an integer whose own name may have been dropped, so that it may count days or time.
   */
  public static final String UNNAMED_INTEGER = "dev.varve.UnnamedInteger";

  /** The type of a string in Avro's JSON, which is also how that writes bytes. */
  public static final String TEXT_OR_BYTES = "dev.varve.text_or_bytes";

  private static final int CACHED = 2000;
  private static final Map<JsonNode, ConnectSchema> CACHE = new ConcurrentHashMap<>();

  private final JsonNode definition;
  private final Map<String, ConnectSchema> fields = new LinkedHashMap<>();
  private final Map<String, JsonNode> optionalDefaults = new LinkedHashMap<>();
  private final Reading reading;
  private final boolean textOrBytes;
  private final boolean unnamedInteger;
  private volatile @Nullable ConnectSchema renamed;
  private volatile @Nullable String json;

  /**
   * How values of a schema are read.
   *
   * @param type null where only the values can tell
   */
  record Reading(@Nullable Type type, Function<JsonNode, @Nullable Object> reader) {}

  private ConnectSchema(JsonNode definition) {
    this.definition = definition;
    definition
        .path("fields")
        .forEach(field -> fields.put(field.path("field").asText(), new ConnectSchema(field)));
    for (JsonNode field : definition.path("fields")) {
      if (field.path("optional").asBoolean() && field.hasNonNull("default")) {
        optionalDefaults.put(field.path("field").asText(), field.path("default"));
      }
    }
    this.textOrBytes = definition.path("type").asText().equals(TEXT_OR_BYTES);
    this.unnamedInteger = name().equals(UNNAMED_INTEGER);
    Reading typed = LogicalTypes.of(definition).orElseGet(this::plain);
    this.reading =
        definition.path("parameters").has(OR_TEXT)
            ? new Reading(
                typed.type(),
                value -> value.isTextual() ? value.textValue() : typed.reader().apply(value))
            : typed;
  }

  public static ConnectSchema of(JsonNode definition) {
    if (definition instanceof PlainObject plain) {
      return plain.readOnce(ConnectSchema.class, ConnectSchema::of);
    }
    if (CACHE.size() > CACHED) {
      CACHE.clear();
    }
    return CACHE.computeIfAbsent(definition, ConnectSchema::new);
  }

  public JsonNode definition() {
    return definition;
  }

  /** The definition as JSON, which each raw message repeats. */
  public String json() {
    String known = json;
    if (known == null) {
      known = definition.toString();
      json = known;
    }
    return known;
  }

  /** A row's schema with its fields under other names. */
  public ConnectSchema renamed(UnaryOperator<String> rename) {
    ConnectSchema known = renamed;
    if (known == null
        || !fields.keySet().stream().map(rename).allMatch(known.fields::containsKey)) {
      ObjectNode copy = definition.deepCopy();
      copy.path("fields")
          .forEach(
              field ->
                  ((ObjectNode) field).put("field", rename.apply(field.path("field").asText())));
      known = new ConnectSchema(copy);
      renamed = known;
    }
    return known;
  }

  public String name() {
    return definition.path("name").asText("");
  }

  public @Nullable ConnectSchema field(String name) {
    return fields.get(name);
  }

  /** The defaults of those of its fields that may also be null. */
  public Map<String, JsonNode> optionalDefaults() {
    return optionalDefaults;
  }

  public boolean isUnnamedInteger() {
    return unnamedInteger;
  }

  public boolean isTextOrBytes() {
    return textOrBytes;
  }

  public @Nullable Type type() {
    return reading.type();
  }

  public @Nullable Object read(JsonNode value) {
    return value.isNull() || value.isMissingNode() ? null : reading.reader().apply(value);
  }

  public static long integer(JsonNode value) {
    if (!value.canConvertToExactIntegral() || !value.canConvertToLong()) {
      throw new BadMessage("%s is not an integer of 64 bits", value);
    }
    return value.longValue();
  }

  private Reading plain() {
    return switch (definition.path("type").asText()) {
      case "boolean" ->
          new Reading(
              Scalar.BOOLEAN,
              value -> require(value, value.isBoolean(), "true or false").booleanValue());
      case "int8", "int16", "int32" ->
          new Reading(Scalar.INT, value -> Math.toIntExact(integer(value)));
      case "int64" -> new Reading(Scalar.LONG, ConnectSchema::integer);
      case "float", "float32" -> new Reading(Scalar.FLOAT, value -> Float.valueOf(value.asText()));
      case "double", "float64" ->
          new Reading(
              Scalar.DOUBLE,
              value -> value.isDouble() ? value.doubleValue() : Double.parseDouble(value.asText()));
      case "string" -> new Reading(Scalar.STRING, Values::string);
      case "bytes" -> new Reading(Scalar.BINARY, Values::bytes);
      case "array" -> array(new ConnectSchema(definition.path("items")));
      case "map" -> map(new ConnectSchema(definition.path("values")));
      case "struct" -> struct();
      default -> new Reading(null, Values::of);
    };
  }

  private static Reading array(ConnectSchema items) {
    Type element = items.type();
    return new Reading(
        element == null ? null : new Type.ListOf(element),
        value -> Values.list(require(value, value.isArray(), "an array"), items::read));
  }

  /** Connect writes a map whose keys are not text as a list of pairs. */
  private static Reading map(ConnectSchema values) {
    return new Reading(
        new Type.MapOf(Scalar.STRING, requireNonNullElse(values.type(), Scalar.STRING)),
        value -> {
          Map<String, @Nullable Object> map =
              Values.map(
                  require(value, value.isContainerNode(), "a map"),
                  (name, member) -> values.read(member));
          if (value.isArray()) {
            value.forEach(pair -> map.put(Values.string(pair.path(0)), values.read(pair.path(1))));
          }
          return map;
        });
  }

  private Reading struct() {
    List<Field> members = new ArrayList<>();
    fields.forEach(
        (name, field) ->
            Optional.ofNullable(field.type())
                .ifPresent(type -> members.add(new Field(name, type))));
    return new Reading(
        members.isEmpty() || members.size() < fields.size() ? null : new Type.Struct(members),
        value ->
            Values.map(
                require(value, value.isObject(), "an object"),
                (name, member) -> {
                  ConnectSchema field = fields.get(name);
                  if (field == null) {
                    throw new BadMessage("its schema has no field '%s'", name);
                  }
                  return field.read(member);
                }));
  }

  private static JsonNode require(JsonNode value, boolean fits, String what) {
    if (!fits) {
      throw new BadMessage("%s is not %s", value, what);
    }
    return value;
  }
}
