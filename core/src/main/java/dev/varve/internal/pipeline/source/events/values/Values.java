package dev.varve.internal.pipeline.source.events.values;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.schema.Widening;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.json.ExactJson;
import dev.varve.internal.pipeline.source.events.json.FixedObject;
import dev.varve.internal.pipeline.source.events.json.MemberMap;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The values of events: null, Boolean, Integer, Long, BigDecimal, Float, Double, String, byte[],
 * LocalDate, LocalDateTime, Instant, a List of values, or a Map from names to values.
 */
public final class Values {
  /** Stands for a value that the source left out. */
  public static final Object UNAVAILABLE = new Object();

  /** No table format has an infinite time, so the ends of the SQL standard's range stand for it. */
  static final LocalDateTime INFINITY = LocalDateTime.of(9999, 12, 31, 23, 59, 59, 999_999_000);

  static final LocalDateTime MINUS_INFINITY = LocalDateTime.of(1, 1, 1, 0, 0);
  public static final long LAST_MICROS = Micros.of(INFINITY.toInstant(ZoneOffset.UTC));

  /** See {@link #heapBytes}. */
  static final int SCALAR_BYTES = 48;

  static final int CONTAINER_BYTES = 96;

  /** Microseconds in 64 bits reach a little further. */
  private static final int LAST_YEAR = 290_000;

  private static final Map<Class<?>, Type> TYPES =
      Map.of(
          Boolean.class,
          Scalar.BOOLEAN,
          Integer.class,
          Scalar.INT,
          Long.class,
          Scalar.LONG,
          Float.class,
          Scalar.FLOAT,
          Double.class,
          Scalar.DOUBLE,
          String.class,
          Scalar.STRING,
          byte[].class,
          Scalar.BINARY,
          LocalDate.class,
          Scalar.DATE,
          LocalDateTime.class,
          Scalar.TIMESTAMP,
          Instant.class,
          Scalar.TIMESTAMPTZ);

  private Values() {}

  /** The type of a value that is not null, a list or a map. */
  public static Type typeOf(Object value) {
    return requireNonNull(flatTypeOf(value));
  }

  /** Null for a list, a map, and a value that is unavailable. */
  public static @Nullable Type flatTypeOf(Object value) {
    if (value instanceof Long) {
      return Scalar.LONG;
    }
    if (value instanceof String) {
      return Scalar.STRING;
    }
    if (value instanceof BigDecimal number) {
      return Widening.forDigits(
          Math.max(0, number.precision() - number.scale()), Math.max(0, number.scale()));
    }
    return TYPES.get(value.getClass());
  }

  /** A JSON value without a schema. Every number stays exact. */
  public static @Nullable Object of(JsonNode node) {
    return switch (node.getNodeType()) {
      case BOOLEAN -> node.booleanValue();
      case STRING -> string(node);
      case NUMBER ->
          node.isIntegralNumber() && node.canConvertToLong()
              ? (Object) node.longValue()
              : node.isBigDecimal() || node.isIntegralNumber()
                  ? node.decimalValue()
                  : (Object) node.doubleValue();
      case BINARY -> bytes(node);
      case ARRAY -> list(node, Values::of);
      case OBJECT -> map(node, (name, member) -> of(member));
      default -> null;
    };
  }

  public static List<@Nullable Object> list(
      JsonNode array, Function<JsonNode, @Nullable Object> element) {
    List<@Nullable Object> list = new ArrayList<>(array.size());
    array.forEach(item -> list.add(element.apply(item)));
    return list;
  }

  /** The result may refuse changes. */
  public static Map<String, @Nullable Object> map(
      JsonNode object, BiFunction<String, JsonNode, @Nullable Object> member) {
    if (object instanceof FixedObject fixed) {
      MemberMap<JsonNode> members = fixed.members();
      @Nullable Object[] values = new Object[members.size()];
      for (int i = 0; i < values.length; i++) {
        values[i] = member.apply(members.names().get(i), members.valueAt(i));
      }
      return MemberMap.of(members.names(), values);
    }
    Map<String, @Nullable Object> map = new LinkedHashMap<>(object.size() * 2);
    object
        .properties()
        .forEach(
            field ->
                map.put(whole(field.getKey()), member.apply(field.getKey(), field.getValue())));
    return map;
  }

  @SuppressWarnings("unchecked") // Every map among the values is one from names to values.
  public static Map<String, @Nullable Object> asMap(Object value) {
    return (Map<String, @Nullable Object>) value;
  }

  @SuppressWarnings("unchecked")
  public static List<@Nullable Object> asList(Object value) {
    return (List<@Nullable Object>) value;
  }

  /** About how many bytes of the heap a value takes. */
  public static long heapBytes(@Nullable Object value) {
    if (value instanceof String text) {
      return heapBytesOfText(text.length());
    }
    if (value == null || value instanceof Number) {
      return SCALAR_BYTES;
    }
    if (value instanceof PlainRow row) {
      return row.heapBytes();
    }
    long bytes =
        value instanceof byte[] binary ? SCALAR_BYTES + 5L * binary.length : CONTAINER_BYTES;
    if (value instanceof MemberMap<?> members) {
      for (int i = 0; i < members.size(); i++) {
        bytes += heapBytes(members.valueAt(i));
      }
    } else if (value instanceof Map) {
      for (Object member : asMap(value).values()) {
        bytes += heapBytes(member);
      }
    } else if (value instanceof List) {
      for (Object item : asList(value)) {
        bytes += heapBytes(item);
      }
    }
    return bytes;
  }

  static long heapBytesOfText(int length) {
    return SCALAR_BYTES + 2L * length;
  }

  public static String string(JsonNode node) {
    return whole(node.isTextual() ? node.textValue() : node.toString());
  }

  public static byte[] bytes(JsonNode node) {
    try {
      byte[] bytes = node.binaryValue();
      if (bytes != null) {
        return bytes;
      }
    } catch (IOException e) {
      throw new BadMessage("%s is not base64", node);
    }
    throw new BadMessage("%s is not base64", node);
  }

  /** A time within the range that tables hold, or as text if it has nanoseconds. */
  public static Object timestamp(LocalDateTime time, boolean zoned) {
    LocalDateTime bounded =
        time.getYear() > LAST_YEAR ? INFINITY : time.getYear() < -LAST_YEAR ? MINUS_INFINITY : time;
    Object value = zoned ? bounded.toInstant(ZoneOffset.UTC) : bounded;
    return bounded.get(ChronoField.NANO_OF_SECOND) % 1000 == 0 ? value : text(value);
  }

  public static Object timestamp(long count, ChronoUnit unit, boolean zoned) {
    Instant time = Instant.EPOCH.plus(count, unit);
    return timestamp(
        LocalDateTime.ofEpochSecond(time.getEpochSecond(), time.getNano(), ZoneOffset.UTC), zoned);
  }

  /** The text that DuckDB reads as the value, and would write for it. Nested values are JSON. */
  public static String text(Object value) {
    if (value instanceof BigDecimal number) {
      return Math.abs(number.scale()) > 1000 ? number.toString() : number.toPlainString();
    }
    if (value instanceof byte[] bytes) {
      return HexFormat.of().withUpperCase().formatHex(bytes);
    }
    if (value instanceof LocalDate date) {
      return date.getYear() > 0
          ? date.toString().replace("+", "")
          : String.format(
              Locale.ROOT,
              "%04d-%02d-%02d (BC)",
              1 - date.getYear(),
              date.getMonthValue(),
              date.getDayOfMonth());
    }
    if (value instanceof LocalDateTime time) {
      return text(time.toLocalDate()) + " " + DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    }
    if (value instanceof Instant instant) {
      return text(LocalDateTime.ofInstant(instant, ZoneOffset.UTC)) + "+00";
    }
    return value instanceof Map || value instanceof List ? json(value) : value.toString();
  }

  /** Java turns to an exponent sooner than DuckDB does. */
  public static boolean isSpeltAlikeInSql(double number) {
    return number == 0 || (Math.abs(number) >= 1e-3 && Math.abs(number) < 1e7);
  }

  private static String json(Object value) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = ExactJson.MAPPER.createGenerator(text)) {
      writeJson(out, value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static void writeJson(JsonGenerator out, @Nullable Object value) throws IOException {
    if (value instanceof Map) {
      out.writeStartObject();
      for (Map.Entry<String, @Nullable Object> member : asMap(value).entrySet()) {
        out.writeFieldName(member.getKey());
        writeJson(out, member.getValue());
      }
      out.writeEndObject();
    } else if (value instanceof List) {
      out.writeStartArray();
      for (Object item : asList(value)) {
        writeJson(out, item);
      }
      out.writeEndArray();
    } else if (value instanceof BigDecimal) {
      out.writeNumber(text(value));
    } else if (value == null || value instanceof Number || value instanceof Boolean) {
      out.writeObject(value);
    } else {
      out.writeString(text(value));
    }
  }

  /** JSON can escape half of a surrogate pair, which UTF-8 cannot hold. */
  public static boolean isUnicode(String text) {
    int at = 0;
    while (at < text.length()) {
      int point = text.codePointAt(at);
      if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
        return false;
      }
      at += Character.charCount(point);
    }
    return true;
  }

  private static String whole(String text) {
    if (!isUnicode(text)) {
      throw new BadMessage("it holds text that is not valid Unicode");
    }
    return text;
  }
}
