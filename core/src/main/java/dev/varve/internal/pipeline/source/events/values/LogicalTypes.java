package dev.varve.internal.pipeline.source.events.values;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.Quantities;
import dev.varve.internal.pipeline.source.events.MessageLimits;
import dev.varve.internal.pipeline.source.events.values.ConnectSchema.Reading;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The named types of Kafka Connect and the capture tools. Those not listed are read by their
 * encoding.
 */
public final class LogicalTypes {
  /** PostgreSQL's infinite dates overflow on their way, and the positive one comes out lower. */
  private static final long INFINITE_DATE = LocalDate.of(-5_877_611, 6, 21).toEpochDay();

  private static final long FARTHEST_DAY = 100_000_000;

  private LogicalTypes() {}

  static Optional<Reading> of(JsonNode schema) {
    String name =
        schema
            .path("name")
            .asText("")
            .replaceFirst(
                "^(org\\.apache\\.kafka\\.connect\\.data|io\\.debezium\\.(time|data))\\.", "#");
    JsonNode parameters = schema.path("parameters");
    return Optional.ofNullable(
        switch (name) {
          case "#Decimal" ->
              decimal(
                  parameters.path("connect.decimal.precision").asInt(0),
                  parameters.path("scale").asInt());
          case "#VariableScaleDecimal" -> new Reading(null, LogicalTypes::variableScale);
          case "#Date" -> new Reading(Scalar.DATE, value -> date(ConnectSchema.integer(value)));
          case "#Timestamp" ->
              new Reading(
                  Scalar.TIMESTAMP,
                  value -> timestamp(ConnectSchema.integer(value), ChronoUnit.MILLIS));
          case "#MicroTimestamp" ->
              new Reading(
                  Scalar.TIMESTAMP,
                  value -> timestamp(ConnectSchema.integer(value), ChronoUnit.MICROS));
          case "#NanoTimestamp" ->
              new Reading(null, value -> timestamp(ConnectSchema.integer(value), ChronoUnit.NANOS));
          case "#ZonedTimestamp" ->
              new Reading(Scalar.TIMESTAMPTZ, value -> iso(value.asText(), true));
          case ConnectSchema.MICRO_INSTANT ->
              new Reading(Scalar.TIMESTAMPTZ, value -> instant(ConnectSchema.integer(value)));
          case MySqlText.NAME -> MySqlText.reading(parameters.path("type").asText());
          case "datetime" ->
              record(schema, List.of("date", "time"), Scalar.TIMESTAMP, LogicalTypes::dateAndTime);
          case "timestampTz" ->
              record(
                  schema,
                  List.of("timestamp", "offset"),
                  Scalar.TIMESTAMPTZ,
                  value -> instant(ConnectSchema.integer(value.path("timestamp"))));
          case "#IsoTimestamp" ->
              new Reading(Scalar.TIMESTAMP, value -> iso(value.asText(), false));
          case "#IsoDate" ->
              new Reading(
                  Scalar.DATE,
                  value -> LocalDate.parse(value.asText(), DateTimeFormatter.ISO_DATE));
          case "#Time" -> timeOfDay(ChronoUnit.MILLIS);
          case "#MicroTime" -> timeOfDay(ChronoUnit.MICROS);
          case "#NanoTime" -> timeOfDay(ChronoUnit.NANOS);
          case "#IsoTime" -> new Reading(Scalar.STRING, value -> value.asText().replace("Z", ""));
          case "#Bits" ->
              new Reading(
                  Scalar.STRING,
                  value -> bits(Values.bytes(value), parameters.path("length").asInt()));
          case "#StructuredDate" ->
              new Reading(
                  Scalar.DATE,
                  value ->
                      structured(value, false) instanceof LocalDateTime time
                          ? time.toLocalDate()
                          : value.toString());
          case "#StructuredTimestamp" ->
              new Reading(Scalar.TIMESTAMP, value -> structured(value, false));
          case "#StructuredZonedTimestamp" ->
              new Reading(Scalar.TIMESTAMPTZ, value -> structured(value, true));
          case "#StructuredTime" ->
              new Reading(Scalar.STRING, value -> clock(sinceMidnight(value)));
          default -> null;
        });
  }

  /** One of Datastream's records in Avro. Their names are common, so the fields must match too. */
  private static @Nullable Reading record(
      JsonNode schema,
      List<String> fields,
      Type type,
      Function<JsonNode, @Nullable Object> reader) {
    return schema
            .path("fields")
            .valueStream()
            .map(field -> field.path("field").asText())
            .toList()
            .equals(fields)
        ? new Reading(type, reader)
        : null;
  }

  private static Object dateAndTime(JsonNode value) {
    return Values.timestamp(
        date(ConnectSchema.integer(value.path("date")))
            .atStartOfDay()
            .plus(ConnectSchema.integer(value.path("time")), ChronoUnit.MICROS),
        false);
  }

  public static LocalDate date(long day) {
    if (Math.abs(day) <= FARTHEST_DAY) {
      return LocalDate.ofEpochDay(day);
    }
    return (day > 0 || day == INFINITE_DATE ? Values.INFINITY : Values.MINUS_INFINITY)
        .toLocalDate();
  }

  /** Infinity is a count near the ends of a long, whatever the unit. */
  public static Object timestamp(long count, ChronoUnit unit) {
    if (count >= 9_223_372_036_825_200_000L || count <= -9_223_372_036_832_400_000L) {
      return count > 0 ? Values.INFINITY : Values.MINUS_INFINITY;
    }
    return Values.timestamp(count, unit, false);
  }

  private static Object instant(long micros) {
    return Values.timestamp((LocalDateTime) timestamp(micros, ChronoUnit.MICROS), true);
  }

  /** Text, as Spark cannot open a table with a time column, and MySQL's span 838 hours. */
  public static String clock(Duration time) {
    Duration size = time.abs();
    String fraction =
        size.toNanosPart() == 0
            ? ""
            : BigDecimal.valueOf(size.toNanosPart(), 9)
                .stripTrailingZeros()
                .toPlainString()
                .substring(1);
    return String.format(
        Locale.ROOT,
        "%s%02d:%02d:%02d%s",
        time.isNegative() ? "-" : "",
        size.toHours(),
        size.toMinutesPart(),
        size.toSecondsPart(),
        fraction);
  }

  public static BigDecimal unscaled(JsonNode bytes, int scale) {
    BigInteger digits = new BigInteger(Values.bytes(bytes));
    MessageLimits.requireDigits((long) (digits.bitLength() * Math.log10(2)));
    return new BigDecimal(digits, scale);
  }

  public static BigDecimal variableScale(JsonNode value) {
    return unscaled(
        value.path("value"), Math.toIntExact(ConnectSchema.integer(value.path("scale"))));
  }

  /** A column may be declared wider than a table can hold; then its values decide. */
  private static Reading decimal(int precision, int scale) {
    boolean fits = Type.Decimal.exists(precision, scale);
    return new Reading(
        fits ? new Type.Decimal(precision, scale) : null,
        value -> value.isNumber() ? value.decimalValue() : unscaled(value, scale));
  }

  private static Reading timeOfDay(ChronoUnit unit) {
    return new Reading(
        Scalar.STRING, value -> clock(Duration.of(ConnectSchema.integer(value), unit)));
  }

  private static Object iso(String text, boolean zoned) {
    if (text.endsWith("infinity")) {
      return Values.timestamp(
          text.startsWith("-") ? Values.MINUS_INFINITY : Values.INFINITY, zoned);
    }
    return Values.timestamp(
        LocalDateTime.ofInstant(
            Quantities.instant(text, ZoneOffset.UTC, LocalTime.MIDNIGHT), ZoneOffset.UTC),
        zoned);
  }

  /** The bytes come least significant first. */
  private static String bits(byte[] bytes, int length) {
    BitSet bits = BitSet.valueOf(bytes);
    int shown =
        length > 0 && length <= bytes.length * 8 + 64
            ? Math.max(length, bits.length())
            : Math.max(1, bits.length());
    MessageLimits.requireBytes(shown);
    StringBuilder text = new StringBuilder(shown);
    for (int i = shown - 1; i >= 0; i--) {
      text.append(bits.get(i) ? '1' : '0');
    }
    return text.toString();
  }

  /** Components that are no real date, such as MySQL's zeroes, are kept as they came. */
  private static Object structured(JsonNode value, boolean zoned) {
    String special = Names.fold(component(value, "specialvalue").asText(""));
    if (special.contains("infinity")) {
      return iso(
          special.startsWith("neg") || special.startsWith("-") ? "-infinity" : "infinity", zoned);
    }
    try {
      LocalDate day =
          LocalDate.of(
              value.path("year").asInt(), value.path("month").asInt(), value.path("day").asInt());
      return Values.timestamp(
          day.atStartOfDay()
              .plus(sinceMidnight(value))
              .minusSeconds(component(value, "offsetseconds").asLong()),
          zoned);
    } catch (DateTimeException e) {
      return value.toString();
    }
  }

  private static Duration sinceMidnight(JsonNode value) {
    return Duration.ofHours(value.path("hour").asLong())
        .plusMinutes(value.path("minute").asLong())
        .plusSeconds(value.path("second").asLong())
        .plusNanos(value.path("nanos").asLong() + value.path("picoseconds").asLong() / 1000);
  }

  private static JsonNode component(JsonNode value, String name) {
    return value.path(
        value.properties().stream()
            .map(Map.Entry::getKey)
            .filter(key -> Names.same(key.replace("_", ""), name))
            .findFirst()
            .orElse(name));
  }
}
