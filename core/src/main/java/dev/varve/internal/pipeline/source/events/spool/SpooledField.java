package dev.varve.internal.pipeline.source.events.spool;

import static dev.varve.internal.base.sql.Sql.literal;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.varve.VarveException;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.pipeline.source.PlainPage;
import dev.varve.internal.pipeline.source.events.json.ExactJson;
import dev.varve.internal.pipeline.source.events.spool.EventTypeInference.Members;
import dev.varve.internal.pipeline.source.events.values.PlainRow;
import dev.varve.internal.pipeline.source.events.values.Values;
import dev.varve.internal.pipeline.source.text.ScannedField;
import dev.varve.internal.pipeline.source.text.TextForms;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One field of spooled events, as two columns of Parquet. A value goes into the first as a number
 * if it can, and else into the second as text that DuckDB reads exactly. Nested values are JSON.
 */
final class SpooledField {
  private static final int DIGITS_IN_A_LONG = 18;

  private final Field field;
  private final Type type;
  private final boolean keepsSpelling;
  private final Sql numberColumn;
  private final Sql textColumn;
  private final PlainPage numbers;
  private final PlainPage texts;
  private boolean hasNumbers;
  private boolean hasTexts;
  private int lastRow = -1;

  /**
   * @param keepsSpelling whether a decimal also gets its text, where its type would write another
   */
  SpooledField(int position, Field field, boolean keepsSpelling) {
    this.field = field;
    this.type = field.type();
    this.keepsSpelling = keepsSpelling;
    this.numberColumn = Sql.of("number%s", Sql.number(position));
    this.textColumn = Sql.of("text%s", Sql.number(position));
    this.numbers = new PlainPage(numberColumn.text(), numberType());
    this.texts = new PlainPage(textColumn.text(), type == Scalar.BINARY ? type : Scalar.STRING);
  }

  /** Those that can have a value. */
  List<PlainPage> pages() {
    return type == Scalar.STRING || type.isNested() ? List.of(texts) : List.of(numbers, texts);
  }

  /** Gives back the pages' memory, once they are written. */
  void endPart() {
    numbers.free();
    texts.free();
    lastRow = -1;
  }

  void add(int row, @Nullable Object value) {
    add(row, value, null);
  }

  /**
   * @param members of the structs in a nested value, if its values gave them
   */
  void add(int row, @Nullable Object value, @Nullable Members members) {
    if (value == null || ValueWriter.isNull(value, type)) {
      return;
    }
    if (row == lastRow) {
      throw VarveException.failed("An event has two fields for the column '%s'.", field.name());
    }
    lastRow = row;
    if (type == Scalar.STRING) {
      addText(row, value instanceof String text ? text : Values.text(value));
    } else if (type == Scalar.LONG || type == Scalar.INT) {
      addNumber(row, ((Number) value).longValue());
    } else if (type instanceof Type.Decimal decimal) {
      addDecimal(row, value, decimal.scale());
    } else if (type.isNested()) {
      addBytes(row, json(value, members));
    } else {
      addOther(row, value);
    }
  }

  /** Adds a value that needs no object made of it, and returns whether it is one. */
  boolean addIfPlain(int row, PlainRow values, int position) {
    int scale = values.scaleAt(position);
    if (row == lastRow) {
      return false;
    } else if (type == Scalar.STRING && values.isText(position)) {
      values.copyText(position, texts, row);
      hasTexts = true;
    } else if (type instanceof Type.Decimal decimal
        ? scale == decimal.scale()
        : type == Scalar.LONG && scale == 0) {
      addNumber(row, values.unscaledAt(position));
    } else {
      return false;
    }
    lastRow = row;
    return true;
  }

  /** SQL for the values. */
  Sql value() {
    List<Sql> ways = new ArrayList<>();
    if (hasNumbers) {
      ways.add(
          type == Scalar.TIMESTAMPTZ
              ? Sql.of("make_timestamptz(%s)", numberColumn)
              : Sql.of("CAST(%s AS %s)", numberColumn, type));
    }
    if (hasTexts) {
      ways.add(Sql.of("CAST(%s AS %s)", type.isNested() ? fromJson() : textColumn, type));
    }
    if (ways.isEmpty()) {
      return Conversion.nullOf(type);
    }
    return ways.size() == 1 ? ways.get(0) : Sql.of("coalesce(%s)", Sql.list(ways));
  }

  /** The columns that the SQL reads. */
  List<Sql> columns() {
    List<Sql> used = new ArrayList<>();
    if (hasNumbers || keepsSpelling) {
      used.add(numberColumn);
    }
    if (hasTexts || keepsSpelling) {
      used.add(textColumn);
    }
    return used;
  }

  /** What spares a decimal that keeps its spelling the checks of any other text. */
  ScannedField scanned() {
    return keepsSpelling && type instanceof Type.Decimal decimal
        ? new ScannedField(
            new TextForms(Set.of(TextForms.Form.DECIMAL), decimal.wholeDigits(), decimal.scale()),
            false,
            true,
            numberType(),
            false,
            numberColumn,
            textColumn)
        : ScannedField.NONE;
  }

  private Type numberType() {
    if (type instanceof Type.Decimal decimal) {
      return new Type.Decimal(DIGITS_IN_A_LONG, Math.min(DIGITS_IN_A_LONG, decimal.scale()));
    }
    return Set.of(Scalar.INT, Scalar.BOOLEAN, Scalar.DOUBLE, Scalar.DATE, Scalar.TIMESTAMP)
            .contains(type)
        ? type
        : Scalar.LONG;
  }

  /** A cast from JSON would refuse a struct that lacks a member. */
  private Sql fromJson() {
    String structure = TextNode.valueOf(Conversion.asJsonHoldsIt(type).sql().text()).toString();
    return Sql.of("json_transform(%s, %s)", textColumn, literal(structure));
  }

  private void addDecimal(int row, Object value, int scale) {
    BigDecimal number =
        value instanceof BigDecimal exact
            ? exact
            : BigDecimal.valueOf(((Number) value).longValue());
    // With no digit to spare before the point, DuckDB would write no zero there.
    boolean fits =
        number.scale() <= scale
            && Math.max(1, number.precision() - number.scale()) + scale <= DIGITS_IN_A_LONG;
    if (fits) {
      addNumber(row, number.scaleByPowerOfTen(scale).longValue());
    }
    if (!fits || (keepsSpelling && Math.max(0, number.scale()) != scale)) {
      addText(row, Values.text(value));
    }
  }

  private void addOther(int row, Object value) {
    if (type == Scalar.BOOLEAN && value instanceof Boolean truth) {
      addNumber(row, truth ? 1 : 0);
    } else if (type == Scalar.DOUBLE) {
      addNumber(row, Double.doubleToLongBits(((Number) value).doubleValue()));
    } else if (type == Scalar.DATE && value instanceof LocalDate day) {
      addNumber(row, day.toEpochDay());
    } else if (type == Scalar.TIMESTAMP && value instanceof LocalDateTime time) {
      addNumber(row, Micros.of(time.toInstant(ZoneOffset.UTC)));
    } else if (type == Scalar.TIMESTAMPTZ && value instanceof Instant instant) {
      addNumber(row, Micros.of(instant));
    } else if (type == Scalar.BINARY) {
      addBytes(row, (byte[]) value);
    } else {
      addText(row, Values.text(value));
    }
  }

  private byte[] json(Object value, @Nullable Members members) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator out = ExactJson.MAPPER.createGenerator(bytes)) {
      ValueWriter.write(out, value, type, members);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private void addNumber(int row, long bits) {
    numbers.add(row, bits);
    hasNumbers = true;
  }

  private void addText(int row, String text) {
    addBytes(row, text.getBytes(UTF_8));
  }

  private void addBytes(int row, byte[] bytes) {
    texts.add(row, bytes, 0, bytes.length);
    hasTexts = true;
  }
}
