package dev.varve.internal.pipeline.source.events.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.ColumnSettings;
import dev.varve.internal.config.SourceColumns;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.MessageLimits;
import dev.varve.internal.pipeline.source.events.json.ByteWords;
import dev.varve.internal.pipeline.source.events.json.ExactJson;
import dev.varve.internal.pipeline.source.events.json.PlainObject;
import dev.varve.internal.pipeline.source.events.message.AvroAsJson;
import dev.varve.internal.pipeline.source.events.message.MessagePart;
import dev.varve.internal.pipeline.source.events.values.ConnectSchema;
import dev.varve.internal.pipeline.source.events.values.LogicalTypes;
import dev.varve.internal.pipeline.source.events.values.PlainRow;
import dev.varve.internal.pipeline.source.events.values.Values;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one table's rows from messages: by their schema, by {@code columns}, or as they are. */
public final class RowReader {
  static final Pattern DECIMAL_TEXT = Pattern.compile("-?\\d+(\\.\\d+)?([eE][-+]?\\d+)?");
  private static final Pattern DIGITS = Pattern.compile(".*\\((\\d)\\)\\s*");

  /** Oracle's NUMBER comes as a VariableScaleDecimal, even if it holds only integers. */
  static final Set<Type> OTHER_NUMBERS =
      Set.of(Scalar.INT, Scalar.LONG, Scalar.FLOAT, Scalar.DOUBLE);

  /** Debezium writes these as integers. */
  private static final Set<Type> COUNTED =
      Set.of(Scalar.DATE, Scalar.TIME, Scalar.TIMESTAMP, Scalar.TIMESTAMPTZ);

  private final TableSettings settings;
  private final boolean computesKey;
  private final boolean declaresColumns;
  private final byte[] marker;
  private final ByteWords.Expected[] textMarkers;
  private final int shortestMarker;
  private final Set<JsonNode> markers = new HashSet<>();
  private final Map<String, Optional<Type>> declared = new ConcurrentHashMap<>();
  private final Set<String> notes = ConcurrentHashMap.newKeySet();
  private final ReplacedNulls replacedNulls = new ReplacedNulls();

  public RowReader(TableSettings settings) {
    this.settings = settings.asSent();
    this.computesKey = !this.settings.key().stream().allMatch(settings::isKey);
    this.declaresColumns = !settings.columns().declared().isEmpty();
    String setting = settings.capture().unavailable();
    this.marker =
        setting.matches("hex:([0-9a-fA-F]{2})+")
            ? HexFormat.of().parseHex(setting.substring(4))
            : setting.getBytes(UTF_8);
    addMarkers(marker);
    this.textMarkers =
        markers.stream()
            .filter(JsonNode::isTextual)
            .map(text -> text.textValue().getBytes(UTF_8))
            .map(text -> new ByteWords.Expected(text, 0, text.length))
            .toArray(ByteWords.Expected[]::new);
    this.shortestMarker =
        markers.stream()
            .filter(JsonNode::isTextual)
            .mapToInt(text -> text.textValue().length())
            .min()
            .orElse(0);
  }

  /** The table's settings, {@linkplain TableSettings#asSent with the source's key}. */
  public TableSettings settings() {
    return settings;
  }

  /** Whether the table's key is computed from columns that are no part of it. */
  public boolean computesKey() {
    return computesKey;
  }

  /** What reading has had to assume. */
  public List<String> notes() {
    return Stream.concat(notes.stream(), replacedNulls.note().stream()).toList();
  }

  public ReplacedNulls replacedNulls() {
    return replacedNulls;
  }

  Optional<Type> declaredType(String column) {
    return declared.computeIfAbsent(column, settings.columns()::typeOf);
  }

  public Map<String, @Nullable Object> read(@Nullable MessagePart row) {
    return read(row, true);
  }

  /** For a tool that never writes a decimal in base64. */
  public Map<String, @Nullable Object> readWithTextDecimals(MessagePart row) {
    return read(row, false);
  }

  private Map<String, @Nullable Object> read(@Nullable MessagePart row, boolean mayBeBase64) {
    if (row == null) {
      return Map.of();
    }
    if (!row.payload().isObject()) {
      throw new BadMessage("its row is not a JSON object");
    }
    ConnectSchema schema = row.schema();
    if (schema == null && row.payload() instanceof PlainObject plain) {
      return new PlainRow(
          plain,
          name -> typeOf(name) == null,
          textMarkers,
          (name, value) -> read(name, value, null, mayBeBase64));
    }
    return Values.map(
        row.payload(),
        (name, value) ->
            read(name, value, schema == null ? null : schema.field(name), mayBeBase64));
  }

  private @Nullable Type typeOf(String column) {
    return declaresColumns ? declaredType(column).orElse(null) : null;
  }

  private @Nullable Object read(
      String column, JsonNode value, @Nullable ConnectSchema schema, boolean mayBeBase64) {
    if (value.isNull()) {
      return null;
    }
    if (!value.isNumber() && isMarker(value)) {
      return Values.UNAVAILABLE;
    }
    try {
      if (schema != null && !schema.isTextOrBytes()) {
        Type time = schema.isUnnamedInteger() ? typeOf(column) : null;
        return time != null && COUNTED.contains(time)
            ? decode(column, value, time)
            : schema.read(value);
      }
      Type type = typeOf(column);
      if (schema != null && type != null && isAvroBytes(value.asText(), type)) {
        JsonNode bytes = AvroAsJson.base64(value);
        return type instanceof Type.Decimal decimal
            ? LogicalTypes.unscaled(bytes, decimal.scale())
            : Values.bytes(bytes);
      }
      return type == null || (!mayBeBase64 && type instanceof Type.Decimal)
          ? Values.of(value)
          : decode(column, value, type);
    } catch (MessageLimits.Exceeded e) {
      throw e;
    } catch (BadMessage | IllegalArgumentException | ArithmeticException | DateTimeException e) {
      if (settings.privacy().isEmpty()) {
        throw new BadMessage(
            "%s: '%s' cannot be read as its type (%s)", column, value.toString(), e.getMessage());
      }
      if (new SourceColumns(settings, settings.columns().renames()).isUnneeded(column)) {
        return null;
      }
      throw new BadMessage("%s: its value cannot be read as its type", column);
    }
  }

  /** Undoes Debezium's encoding of a declared type. What remains is checked like any text. */
  private @Nullable Object decode(String column, JsonNode value, Type type) {
    if (type instanceof Type.Decimal decimal) {
      if (value.isObject()) {
        return LogicalTypes.variableScale(value);
      }
      return value.isTextual() && isBase64(value.textValue(), decimal)
          ? LogicalTypes.unscaled(value, decimal.scale())
          : Values.of(value);
    }
    if (value.isObject()
        && OTHER_NUMBERS.contains(type)
        && value.has("scale")
        && value.has("value")) {
      return LogicalTypes.variableScale(value).stripTrailingZeros();
    }
    if (type == Scalar.BINARY) {
      return Values.bytes(value);
    }
    if (type instanceof Type.ListOf list && value.isArray()) {
      return Values.list(
          value, item -> item.isNull() ? null : decode(column, item, list.element()));
    }
    if (!value.isIntegralNumber()) {
      return Values.of(value);
    }
    if (type == Scalar.DATE) {
      return LogicalTypes.date(ConnectSchema.integer(value));
    }
    if (type == Scalar.TIME) {
      return LogicalTypes.clock(
          Duration.of(
              value.longValue(),
              unit(settings.columns(), column)
                  .orElseThrow(
                      () -> new BadMessage("declare time(3), time(6) or time(9) for its unit"))));
    }
    if (type == Scalar.TIMESTAMP || type == Scalar.TIMESTAMPTZ) {
      long count = ConnectSchema.integer(value);
      Object time =
          LogicalTypes.timestamp(
              count, unit(settings.columns(), column).orElseGet(() -> unitBySize(column, count)));
      return type == Scalar.TIMESTAMPTZ && time instanceof LocalDateTime utc
          ? utc.toInstant(ZoneOffset.UTC)
          : time;
    }
    return Values.of(value);
  }

  /** Bytes can happen to be digits too. As text, a decimal with a scale has a point. */
  private boolean isAvroBytes(String text, Type type) {
    if (!(type instanceof Type.Decimal decimal)) {
      return type == Scalar.BINARY;
    }
    Boolean declaredBytes = settings.columns().base64Decimals();
    if (declaredBytes != null || !DECIMAL_TEXT.matcher(text).matches()) {
      return !Boolean.FALSE.equals(declaredBytes);
    }
    if (decimal.scale() == 0) {
      throw new BadMessage("it could be digits or bytes; set decimal_encoding to text or base64");
    }
    return !text.contains(".");
  }

  /** Digits such as 1234 are valid base64 too. As text, a decimal with a scale has a point. */
  private boolean isBase64(String text, Type.Decimal type) {
    if (!DECIMAL_TEXT.matcher(text).matches()) {
      return true;
    }
    Boolean declaredBase64 = settings.columns().base64Decimals();
    if (declaredBase64 != null
        || text.length() % 4 != 0
        || text.contains(".")
        || text.contains("-")) {
      return Boolean.TRUE.equals(declaredBase64) && !text.contains(".");
    }
    if (type.scale() == 0) {
      throw new BadMessage("it could be digits or base64; set decimal_encoding to text or base64");
    }
    return true;
  }

  /** As in Debezium, the column's digits after the second pick the unit. */
  static Optional<ChronoUnit> unit(ColumnSettings columns, String column) {
    return Optional.of(DIGITS.matcher(columns.spellingOf(column)))
        .filter(Matcher::matches)
        .map(digits -> Integer.parseInt(digits.group(1)))
        .map(
            digits ->
                digits <= 3
                    ? ChronoUnit.MILLIS
                    : digits <= 6 ? ChronoUnit.MICROS : ChronoUnit.NANOS);
  }

  /** Takes the one unit that puts the time between 1973 and 2200, and says so. */
  private ChronoUnit unitBySize(String column, long count) {
    for (ChronoUnit unit : List.of(ChronoUnit.MILLIS, ChronoUnit.MICROS, ChronoUnit.NANOS)) {
      double years = count / (double) ChronoUnit.YEARS.getDuration().dividedBy(unit.getDuration());
      if (years > 3 && years < 230) {
        notes.add(
            "Read '%s' as %s since 1970, going by its size. Declare timestamp(3), (6) or (9) to be sure."
                .formatted(column, Names.fold(unit.name())));
        return unit;
      }
    }
    throw new BadMessage("its unit is unclear; declare timestamp(3), timestamp(6) or timestamp(9)");
  }

  private boolean isMarker(JsonNode value) {
    JsonNode lone = value.isArray() && value.size() == 1 ? value.path(0) : value;
    if (lone.isContainerNode()) {
      // Avro's numbers are longs where JSON's are ints, so these compare as text.
      return lone.size() > 0
          && lone.size() <= 256
          && (lone.isArray() ? lone.size() == marker.length : lone.has(new String(marker, UTF_8)))
          && markers.contains(ExactJson.MAPPER.getNodeFactory().pojoNode(lone.toString()));
    }
    boolean tooShort = lone.isTextual() && lone.textValue().length() < shortestMarker;
    return !tooShort && markers.contains(lone);
  }

  /** Debezium disguises its marker as a value of the column's type. */
  private void addMarkers(byte[] bytes) {
    JsonNodeFactory nodes = ExactJson.MAPPER.getNodeFactory();
    String text = new String(bytes, UTF_8);
    Stream.of(
            text,
            Base64.getEncoder().encodeToString(bytes),
            Base64.getUrlEncoder().encodeToString(bytes),
            HexFormat.of().formatHex(bytes),
            UUID.nameUUIDFromBytes(bytes).toString(),
            nodes.objectNode().put(text, text).toString())
        .forEach(form -> markers.add(nodes.textNode(form)));
    markers.add(nodes.binaryNode(bytes));
    ArrayNode numbers = nodes.arrayNode();
    for (byte number : bytes) {
      numbers.add(number);
    }
    Stream.of(numbers, nodes.objectNode().put(text, text))
        .forEach(form -> markers.add(nodes.pojoNode(form.toString())));
  }
}
