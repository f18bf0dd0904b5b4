package dev.varve.internal.pipeline.source.files.csv;

import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.pipeline.source.PlainPage;
import dev.varve.internal.pipeline.source.text.ScannedField;
import dev.varve.internal.pipeline.source.text.TextFormScanner;
import dev.varve.internal.pipeline.source.text.TextForms;
import dev.varve.internal.pipeline.source.text.TextForms.Form;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One thread's share of a {@link ScannedField}: a page of parsed values, and one of texts. */
final class SpoolColumn {
  /** The digits of a decimal that is stored in 64 bits. */
  private static final int DECIMAL_DIGITS = 18;

  /** A number of so many digits comes back from the type as it went in. */
  private static final int DOUBLE_DIGITS = 15;

  private static final int FLOAT_DIGITS = 6;

  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, n -> 10 * n).limit(DECIMAL_DIGITS + 1).toArray();

  private final Type parsedAs;
  private final int scale;

  /** The forms whose scanned value is stored as it is. */
  private final Set<Form> parsed = EnumSet.noneOf(Form.class);

  private final TextFormScanner scanner = new TextFormScanner();
  private final PlainPage values;
  private final PlainPage texts;

  /**
   * The length of each timestamp whose fraction ends in zeros, which DuckDB leaves out. DMS writes
   * most so, and their texts would be a quarter of the spool.
   */
  private final PlainPage paddedLengths;

  private final byte[] marker;
  private long count;
  private boolean marked;
  private boolean hasTexts;
  private boolean hasPadding;
  private long parsedCount;
  private boolean used;

  /**
   * @param staysText whether a word among its values settles its type
   * @param marker of an unavailable value
   */
  SpoolColumn(int field, Type parsedAs, boolean staysText, byte[] marker) {
    if (staysText) {
      scanner.stopAtWord();
    }
    this.marker = marker;
    this.parsedAs = parsedAs;
    this.scale = parsedAs instanceof Type.Decimal decimal ? decimal.scale() : -1;
    this.values = new PlainPage(valueName(field).name(), parsedAs);
    this.texts = new PlainPage(textName(field).name(), Scalar.STRING);
    this.paddedLengths = new PlainPage(lengthName(field).name(), Scalar.INT);
    if (parsedAs instanceof Scalar scalar) {
      parsed.addAll(
          switch (scalar) {
            case INT -> List.of(Form.INT);
            case LONG -> List.of(Form.INT, Form.LONG);
            case BOOLEAN -> List.of(Form.BOOLEAN);
            case DATE -> List.of(Form.DATE);
            case TIMESTAMP -> List.of(Form.TIMESTAMP);
            default -> List.<Form>of();
          });
    }
  }

  /**
   * The type to parse a field as.
   *
   * @param first the forms of its first values
   */
  static Type expected(TextForms first, @Nullable Type declared) {
    if (first.areNone() || declared == Scalar.STRING) {
      return Scalar.STRING;
    }
    if (first.castTo(Scalar.DOUBLE)) {
      if (declared == Scalar.INT || declared == Scalar.FLOAT || declared == Scalar.DOUBLE) {
        return declared;
      }
      int scale = declared instanceof Type.Decimal decimal ? decimal.scale() : first.scale();
      return scale == 0 || scale >= DECIMAL_DIGITS
          ? Scalar.LONG
          : new Type.Decimal(DECIMAL_DIGITS, scale);
    }
    return List.<Type>of(Scalar.BOOLEAN, Scalar.DATE, Scalar.TIMESTAMP).stream()
        .filter(first::castTo)
        .findFirst()
        .orElse(Scalar.STRING);
  }

  /** Takes all threads' shares of so many rows. */
  static ScannedField scanned(int field, List<SpoolColumn> shares, long rows) {
    Type type = shares.get(0).parsedAs;
    long count = shares.stream().mapToLong(share -> share.count).sum();
    Sql text = shares.stream().anyMatch(share -> share.hasTexts) ? textName(field) : Sql.NULL;
    if (shares.stream().anyMatch(share -> share.hasPadding)) {
      text =
          Sql.of(
              "CASE WHEN %1$s = %4$s THEN %2$s WHEN %1$s > 0 THEN left(%2$s, %1$s) ELSE %3$s END",
              lengthName(field),
              Sql.of("strftime(%s, %s)", valueName(field), Sql.literal("%Y-%m-%d %H:%M:%S.%f")),
              text,
              Sql.number("2024-03-01 10:00:00.000000".length()));
    }
    return new ScannedField(
        shares.stream().map(share -> share.scanner.result()).reduce(TextForms::plus).orElseThrow(),
        shares.stream().anyMatch(share -> share.marked),
        count < rows,
        type,
        shares.stream().mapToLong(share -> share.parsedCount).sum() == count,
        type == Scalar.STRING ? Sql.NULL : Sql.of("CAST(%s AS %s)", valueName(field), type),
        text);
  }

  void add(int row, byte[] text, int start, int end) {
    count++;
    used |= start < end;
    if (end - start == marker.length) {
      marked |= Arrays.equals(text, start, end, marker, 0, marker.length);
    }
    if (!addValue(row, scanner.see(text, start, end), text, start, end)) {
      hasTexts = true;
      texts.add(row, text, start, end - start);
    }
  }

  /** Whether some value is more than an empty string. */
  boolean isUsed() {
    return used;
  }

  List<PlainPage> pages() {
    if (parsedAs == Scalar.STRING) {
      return List.of(texts);
    }
    return parsedAs == Scalar.TIMESTAMP
        ? List.of(values, texts, paddedLengths)
        : List.of(values, texts);
  }

  /**
   * Stores the value that has been scanned, if it is of the expected type. Returns whether that
   * gives its text back.
   */
  private boolean addValue(int row, Form form, byte[] text, int start, int end) {
    if (scale >= 0 && (form == Form.DECIMAL || form == Form.INT || form == Form.LONG)) {
      return addDecimal(row);
    }
    if (form == Form.DECIMAL && (parsedAs == Scalar.DOUBLE || parsedAs == Scalar.FLOAT)) {
      return addFloatingPoint(row);
    }
    if (!parsed.contains(form)) {
      return false;
    }
    store(row, scanner.value());
    if (form != Form.TIMESTAMP) {
      return true;
    }
    if (!scanner.hasLetterT() && scanner.fractionDigits() > 0 && text[end - 1] == '0') {
      hasPadding = true;
      paddedLengths.add(row, end - start);
    }
    return !scanner.hasLetterT();
  }

  private boolean addDecimal(int row) {
    int missing = scale - scanner.fractionDigits();
    if (missing < 0 || scanner.digits() + missing > DECIMAL_DIGITS) {
      return false;
    }
    store(row, scanner.value() * POWERS_OF_TEN[missing]);
    return missing == 0;
  }

  /**
   * Only a number in DuckDB's own spelling: the shortest, with a fraction and without an exponent.
   * Its digits and its power of ten are exact in the type, so one division rounds it rightly.
   */
  private boolean addFloatingPoint(int row) {
    long digits = scanner.value();
    int fraction = scanner.fractionDigits();
    if (scanner.digits() > (parsedAs == Scalar.FLOAT ? FLOAT_DIGITS : DOUBLE_DIGITS)
        || (fraction > 1 && digits % 10 == 0)
        || (fraction > 3 && Math.abs(digits) < POWERS_OF_TEN[fraction - 3])) {
      return false;
    }
    long power = POWERS_OF_TEN[fraction];
    store(
        row,
        parsedAs == Scalar.FLOAT
            ? Float.floatToRawIntBits((float) digits / (float) power)
            : Double.doubleToRawLongBits((double) digits / (double) power));
    return true;
  }

  private void store(int row, long bits) {
    values.add(row, bits);
    parsedCount++;
  }

  private static Sql lengthName(int field) {
    return Sql.of("length%s", Sql.number(field));
  }

  private static Sql valueName(int field) {
    return Sql.of("parsed%s", Sql.number(field));
  }

  private static Sql textName(int field) {
    return Sql.of("text%s", Sql.number(field));
  }
}
