package dev.varve.internal.pipeline.source.files.csv;

import static dev.varve.internal.pipeline.source.files.csv.FieldRange.end;
import static dev.varve.internal.pipeline.source.files.csv.FieldRange.start;
import static dev.varve.internal.pipeline.source.text.UsualValues.UNUSUAL;

import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.pipeline.source.PlainPage;
import dev.varve.internal.pipeline.source.text.Digits;
import dev.varve.internal.pipeline.source.text.EightBytes;
import dev.varve.internal.pipeline.source.text.FloatingPoint;
import dev.varve.internal.pipeline.source.text.ScannedField;
import dev.varve.internal.pipeline.source.text.TextFormScanner;
import dev.varve.internal.pipeline.source.text.TextForms;
import dev.varve.internal.pipeline.source.text.TextForms.Form;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One thread's share of a {@link ScannedField}: a page of parsed values, and one of texts. */
final class SpoolColumn {
  /** The digits of a decimal that is stored in 64 bits. */
  private static final int DECIMAL_DIGITS = 18;

  private static final int WHOLE_SECONDS_LENGTH = "2024-03-01 10:00:00".length();

  private final Type parsedAs;
  private final int scale;
  private final int field;

  /** The forms whose scanned value is stored as it is. */
  private final Set<Form> parsed = EnumSet.noneOf(Form.class);

  private final TextFormScanner scanner = new TextFormScanner();
  private final BlockParser parser;
  private final PlainPage values;
  private final PlainPage texts;

  private final byte[] marker;
  private final byte @Nullable [] nullWord;

  /** Whether the marker or the word for NULL could be taken for a usual value, as 0 could. */
  private final boolean hasPlainSpecialValue;

  private long count;
  private boolean marked;
  private boolean hasTexts;

  private long parsedCount;
  private boolean used;

  /**
   * @param staysText whether a word among its values settles its type
   * @param marker of an unavailable value
   */
  SpoolColumn(
      int field, Type parsedAs, boolean staysText, byte[] marker, byte @Nullable [] nullWord) {
    if (staysText) {
      scanner.stopAtWord();
    }
    this.field = field;
    this.marker = marker;
    this.parsedAs = parsedAs;
    this.scale = parsedAs instanceof Type.Decimal decimal ? decimal.scale() : -1;
    this.parser = new BlockParser(field, parsedAs, scanner);
    this.values = new PlainPage(valueName(field).name(), parsedAs);
    this.texts = new PlainPage(textName(field).name(), Scalar.STRING);
    this.nullWord = nullWord;
    this.hasPlainSpecialValue = isPlain(marker) || (nullWord != null && isPlain(nullWord));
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
    return new ScannedField(
        shares.stream().map(share -> share.scanner.result()).reduce(TextForms::plus).orElseThrow(),
        shares.stream().anyMatch(share -> share.marked),
        count < rows,
        type,
        shares.stream().mapToLong(share -> share.parsedCount).sum() == count,
        type == Scalar.STRING ? Sql.NULL : Sql.of("CAST(%s AS %s)", valueName(field), type),
        text);
  }

  /**
   * Adds its values in a block, whose first row has a position in the pages.
   *
   * @param usual room for a value of each row
   */
  void addAll(RowBlock block, int firstRow, long[] usual) {
    byte[] text = block.bytes();
    int rows = block.rows();
    if (parsedAs == Scalar.STRING && scanner.isSettled()) {
      addTexts(block, firstRow);
      return;
    }
    if (hasPlainSpecialValue || !parser.parse(block, usual)) {
      Arrays.fill(usual, 0, rows, UNUSUAL);
    }
    for (int row = 0; row < rows; row++) {
      int from = row;
      while (row < rows && usual[row] != UNUSUAL) {
        row++;
      }
      if (from < row) {
        addUsual(block, firstRow, usual, from, row);
      }
      if (row < rows) {
        add(firstRow + row, text, block.range(row, field));
      }
    }
  }

  private void addUsual(RowBlock block, int firstRow, long[] usual, int from, int to) {
    values.addAll(firstRow, usual, from, to);
    count += to - from;
    parsedCount += to - from;
    byte[] text = block.bytes();
    for (int row = from; parsedAs == Scalar.TIMESTAMP && row < to; row++) {
      long range = block.range(row, field);
      int start = start(range);
      int end = end(range);
      if (isPadded(text, start, end)) {
        hasTexts = true;
        texts.add(firstRow + row, text, start, end - start);
      }
    }
  }

  private void addTexts(RowBlock block, int firstRow) {
    byte[] text = block.bytes();
    for (int row = 0; row < block.rows(); row++) {
      long range = block.range(row, field);
      if (!FieldRange.isNull(range, text, nullWord)) {
        count(text, range);
        texts.add(firstRow + row, text, start(range), end(range) - start(range));
      }
    }
  }

  private static boolean isPlain(byte[] text) {
    TextFormScanner scanner = new TextFormScanner();
    scanner.see(EightBytes.padded(text), 0, text.length);
    return scanner.result().arePlain();
  }

  private void count(byte[] text, long range) {
    count++;
    marked |= FieldRange.holds(range, text, marker);
  }

  private void add(int row, byte[] text, long range) {
    if (FieldRange.isNull(range, text, nullWord)) {
      return;
    }
    count(text, range);
    int start = start(range);
    int end = end(range);
    used |= start < end;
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
    return parsedAs == Scalar.STRING ? List.of(texts) : List.of(values, texts);
  }

  /**
   * Stores the value that has been scanned, if it is of the expected type. Returns whether that
   * gives its text back.
   */
  private boolean addValue(int row, Form form, byte[] text, int start, int end) {
    if (scale >= 0 && (form == Form.DECIMAL || form == Form.INT || form == Form.LONG)) {
      return addDecimal(row);
    }
    if (form == Form.DECIMAL && FloatingPoint.is(parsedAs)) {
      long bits =
          FloatingPoint.bits(parsedAs, scanner.value(), scanner.digits(), scanner.fractionDigits());
      if (bits != UNUSUAL) {
        store(row, bits);
      }
      return bits != UNUSUAL;
    }
    if (!parsed.contains(form)) {
      return false;
    }
    store(row, scanner.value());
    return form != Form.TIMESTAMP || !(scanner.hasLetterT() || isPadded(text, start, end));
  }

  /** Whether a timestamp's fraction ends in zeros, which DuckDB leaves out. */
  private static boolean isPadded(byte[] text, int start, int end) {
    return end - start > WHOLE_SECONDS_LENGTH && text[end - 1] == '0';
  }

  private boolean addDecimal(int row) {
    int missing = scale - scanner.fractionDigits();
    if (missing < 0 || scanner.digits() + missing > DECIMAL_DIGITS) {
      return false;
    }
    store(row, scanner.value() * Digits.powerOfTen(missing));
    return missing == 0;
  }

  private void store(int row, long bits) {
    values.add(row, bits);
    parsedCount++;
  }

  private static Sql valueName(int field) {
    return Sql.of("parsed%s", Sql.number(field));
  }

  private static Sql textName(int field) {
    return Sql.of("text%s", Sql.number(field));
  }
}
