package dev.varve.internal.pipeline.source.files.parquet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.pipeline.source.events.json.ExactJson;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.Type;
import org.apache.parquet.io.api.Binary;

/**
 * How a message gives the values of a Parquet column without members.
 *
 * @param schema as Kafka Connect would state it
 */
record ScalarForm(
    ObjectNode schema, LongFunction<JsonNode> ofInteger, Function<Binary, JsonNode> ofBytes) {
  private static final JsonNodeFactory NODES = ExactJson.MAPPER.getNodeFactory();
  private static final String DECIMAL = "org.apache.kafka.connect.data.Decimal";
  private static final String TIMES = "io.debezium.time.";
  private static final int UNSIGNED_LONG_DIGITS = 20;
  private static final long JULIAN_DAY_OF_EPOCH = 2_440_588;

  /**
   * @param described whether an Avro schema says what the values mean, so that times stay numbers
   */
  static ScalarForm of(SchemaNode column, boolean described) {
    SchemaElement element = column.element();
    LogicalType logical = column.logical();
    if (column.is(ConvertedType.DECIMAL) || logical.isSetDECIMAL()) {
      return logical.isSetDECIMAL()
          ? decimal(
              logical.getDECIMAL().getPrecision(),
              logical.getDECIMAL().getScale(),
              BigInteger::valueOf)
          : decimal(element.getPrecision(), element.getScale(), BigInteger::valueOf);
    }
    if (column.is(ConvertedType.DATE) || logical.isSetDATE()) {
      return plain("int32").named(TIMES + "Date");
    }
    return switch (element.getType()) {
      case BOOLEAN -> plain("boolean");
      case FLOAT -> plain("float");
      case DOUBLE -> plain("double");
      case INT32, INT64 -> integer(column, described);
      case INT96 -> text(bytes -> int96(bytes).toString()).named(TIMES + "IsoTimestamp");
      case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> {
        if (logical.isSetUUID()) {
          yield text(bytes -> uuid(bytes.toByteBuffer()));
        }
        yield logical.isSetSTRING()
                || Stream.of(ConvertedType.UTF8, ConvertedType.ENUM, ConvertedType.JSON)
                    .anyMatch(column::is)
            ? text(Binary::toStringUsingUTF8)
            : plain("bytes");
      }
    };
  }

  private static ScalarForm integer(SchemaNode column, boolean described) {
    LogicalType logical = column.logical();
    if (column.is(ConvertedType.UINT_64)) {
      return decimal(
          UNSIGNED_LONG_DIGITS, 0, value -> new BigInteger(Long.toUnsignedString(value)));
    }
    if (column.is(ConvertedType.UINT_32)) {
      return plain("int64").reading(value -> NODES.numberNode(Integer.toUnsignedLong((int) value)));
    }
    if (logical.isSetTIME()
        || column.is(ConvertedType.TIME_MILLIS)
        || column.is(ConvertedType.TIME_MICROS)) {
      return plain("int64").named(TIMES + prefix(unit(column)) + "Time");
    }
    if (logical.isSetTIMESTAMP()
        || column.is(ConvertedType.TIMESTAMP_MILLIS)
        || column.is(ConvertedType.TIMESTAMP_MICROS)) {
      ChronoUnit unit = unit(column);
      return described || (logical.isSetTIMESTAMP() && !logical.getTIMESTAMP().isIsAdjustedToUTC())
          ? plain("int64").named(TIMES + prefix(unit) + "Timestamp")
          : plain("string")
              .named(TIMES + "ZonedTimestamp")
              .reading(count -> NODES.textNode(Instant.EPOCH.plus(count, unit).toString()));
    }
    return plain(column.element().getType() == Type.INT32 ? "int32" : "int64");
  }

  private static ChronoUnit unit(SchemaNode column) {
    LogicalType logical = column.logical();
    if (!logical.isSetTIME() && !logical.isSetTIMESTAMP()) {
      return column.is(ConvertedType.TIME_MILLIS) || column.is(ConvertedType.TIMESTAMP_MILLIS)
          ? ChronoUnit.MILLIS
          : ChronoUnit.MICROS;
    }
    TimeUnit unit =
        logical.isSetTIME() ? logical.getTIME().getUnit() : logical.getTIMESTAMP().getUnit();
    return unit.isSetMILLIS()
        ? ChronoUnit.MILLIS
        : unit.isSetMICROS() ? ChronoUnit.MICROS : ChronoUnit.NANOS;
  }

  private static String prefix(ChronoUnit unit) {
    return unit == ChronoUnit.MILLIS ? "" : unit == ChronoUnit.MICROS ? "Micro" : "Nano";
  }

  private static ScalarForm plain(String type) {
    return new ScalarForm(
        NODES.objectNode().put("type", type),
        NODES::numberNode,
        bytes -> NODES.binaryNode(bytes.getBytes()));
  }

  private static ScalarForm text(Function<Binary, String> text) {
    return new ScalarForm(
        plain("string").schema, NODES::numberNode, bytes -> NODES.textNode(text.apply(bytes)));
  }

  private static ScalarForm decimal(int precision, int scale, LongFunction<BigInteger> unscaled) {
    ScalarForm form =
        plain("bytes")
            .named(DECIMAL)
            .reading(value -> NODES.binaryNode(unscaled.apply(value).toByteArray()));
    form.schema
        .putObject("parameters")
        .put("connect.decimal.precision", String.valueOf(precision))
        .put("scale", String.valueOf(scale));
    return form;
  }

  private ScalarForm named(String name) {
    return new ScalarForm(schema.deepCopy().put("name", name), ofInteger, ofBytes);
  }

  private ScalarForm reading(LongFunction<JsonNode> integer) {
    return new ScalarForm(schema, integer, ofBytes);
  }

  private static Instant int96(Binary bytes) {
    ByteBuffer value = bytes.toByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
    return Instant.EPOCH
        .plusNanos(value.getLong())
        .plus(value.getInt() - JULIAN_DAY_OF_EPOCH, ChronoUnit.DAYS);
  }

  private static String uuid(ByteBuffer bytes) {
    return new UUID(bytes.getLong(), bytes.getLong()).toString();
  }
}
