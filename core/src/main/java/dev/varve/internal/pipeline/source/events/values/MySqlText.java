package dev.varve.internal.pipeline.source.events.values;

import static dev.varve.internal.base.sql.Sql.number;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.MessageLimits;
import dev.varve.internal.pipeline.source.events.values.ConnectSchema.Reading;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** MySQL's values as Canal writes them: as text, beside the type of their column. */
public final class MySqlText {
  /** The name of such a value's schema, whose parameter {@code type} is the column's type. */
  static final String NAME = "dev.varve.MySqlText";

  private static final Pattern DIGITS = Pattern.compile("\\((\\d{1,2})(?:, ?(\\d{1,2}))?\\)");
  private static final Pattern LABEL = Pattern.compile("'((?:[^']++|'')*+)'");
  private static final Type UNSIGNED_LONG = new Type.Decimal(20, 0);

  private MySqlText() {}

  /** The schema of a row, given the type of each column. */
  public static ConnectSchema schemaOf(JsonNode types) {
    ObjectNode row = Json.object().put("type", "struct");
    ArrayNode fields = row.putArray("fields");
    types.forEachEntry(
        (column, type) ->
            fields
                .addObject()
                .put("field", column)
                .put("name", NAME)
                .putObject("parameters")
                .put("type", type.asText()));
    return ConnectSchema.of(row);
  }

  static Reading reading(String columnType) {
    String folded = Names.fold(columnType);
    boolean unsigned = folded.contains("unsigned");
    return switch (folded.replaceFirst("(?s)[ (].*", "")) {
      case "tinyint", "smallint", "mediumint", "year" -> integer(Scalar.INT);
      case "int", "integer" -> integer(unsigned ? Scalar.LONG : Scalar.INT);
      case "bigint" -> integer(unsigned ? UNSIGNED_LONG : Scalar.LONG);
      case "bit" -> integer(folded.contains("64") ? UNSIGNED_LONG : Scalar.LONG);
      case "decimal", "numeric" -> new Reading(decimalType(folded), MySqlText::number);
      case "float" -> new Reading(Scalar.FLOAT, value -> Float.valueOf(value.asText()));
      case "double", "real" -> new Reading(Scalar.DOUBLE, value -> Double.valueOf(value.asText()));
      case "date" -> time(Scalar.DATE, LocalDate::parse);
      case "datetime", "timestamp" ->
          time(
              Scalar.TIMESTAMP,
              text -> Values.timestamp(LocalDateTime.parse(text.replace(' ', 'T')), false));
      case "binary",
          "varbinary",
          "tinyblob",
          "blob",
          "mediumblob",
          "longblob",
          "geometry",
          "point",
          "linestring",
          "polygon",
          "multipoint",
          "multilinestring",
          "multipolygon",
          "geometrycollection",
          "geomcollection" ->
          new Reading(Scalar.BINARY, MySqlText::bytes);
      case "enum" -> labelled(columnType, false);
      case "set" -> labelled(columnType, true);
      default -> new Reading(Scalar.STRING, Values::string);
    };
  }

  /** Some writers do not say that a column is unsigned, so a value may outgrow its type. */
  private static Reading integer(Type type) {
    return new Reading(
        type,
        value -> {
          BigDecimal number = number(value);
          int bits = number.scale() == 0 ? number.unscaledValue().bitLength() : Long.SIZE;
          if (type == Scalar.INT && bits < Integer.SIZE) {
            return number.intValue();
          }
          return bits < Long.SIZE && type instanceof Scalar ? (Object) number.longValue() : number;
        });
  }

  private static BigDecimal number(JsonNode value) {
    MessageLimits.requireDigits(value.asText().length());
    return new BigDecimal(value.asText());
  }

  private static @Nullable Type decimalType(String columnType) {
    Matcher digits = DIGITS.matcher(columnType);
    if (!digits.find()) {
      return null;
    }
    int precision = Integer.parseInt(digits.group(1));
    int scale = Integer.parseInt(requireNonNullElse(digits.group(2), "0"));
    return Type.Decimal.exists(precision, scale) ? new Type.Decimal(precision, scale) : null;
  }

  /** The zero date is NULL. Any other that no calendar has stays text. */
  private static Reading time(Type type, Function<String, Object> parser) {
    return new Reading(
        type,
        value -> {
          String text = Values.string(value);
          try {
            return text.startsWith("0000-00-00") ? null : parser.apply(text);
          } catch (DateTimeException e) {
            return text;
          }
        });
  }

  /** Each character stands for one byte. */
  private static byte[] bytes(JsonNode value) {
    if (!ISO_8859_1.newEncoder().canEncode(value.asText())) {
      throw new BadMessage("it has a character that stands for no byte");
    }
    return value.asText().getBytes(ISO_8859_1);
  }

  /** The log has an enum's number, and a set's bits. */
  private static Reading labelled(String columnType, boolean isSet) {
    List<String> labels =
        LABEL.matcher(columnType).results().map(each -> each.group(1).replace("''", "'")).toList();
    return new Reading(
        Scalar.STRING,
        value -> {
          String text = Values.string(value);
          if (labels.isEmpty() || !text.matches("-?\\d{1,20}")) {
            return text;
          }
          long number = new BigInteger(text).longValue();
          if (isSet) {
            return IntStream.range(0, labels.size())
                .filter(bit -> (number >>> bit & 1) == 1)
                .mapToObj(labels::get)
                .collect(joining(","));
          }
          return number == 0
              ? ""
              : number < 0 || number > labels.size() ? text : labels.get((int) number - 1);
        });
  }
}
