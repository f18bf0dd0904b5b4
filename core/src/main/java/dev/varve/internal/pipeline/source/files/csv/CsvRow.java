package dev.varve.internal.pipeline.source.files.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.pipeline.source.text.EightBytes;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The record that a parser is at, as ranges of UTF-8 bytes without their quotes. One object serves
 * all of a parser's records.
 */
final class CsvRow {
  static final int MAX_CHARACTERS = 16 << 20;

  /** Room for a before-image of each column. */
  static final int MAX_FIELDS = 2 * Schema.MAX_COLUMNS + 96;

  private byte[] bytes = new byte[0];
  private long[] ranges = new long[32];
  private int width;
  private int first;
  private long line;

  /** Sees one record, and says whether to go on. */
  interface Visitor {
    boolean visit(CsvRow row) throws IOException;
  }

  void begin(long startingLine) {
    line = startingLine;
    width = 0;
    first = 0;
  }

  /** Names the array that the fields' ranges lie in, with {@link EightBytes#PADDING} after them. */
  void holdIn(byte[] array) {
    bytes = array;
  }

  void add(int start, int end, boolean isQuoted) throws IOException {
    if (width >= ranges.length) {
      grow();
    }
    ranges[width++] = FieldRange.of(start, end, isQuoted);
  }

  private void grow() throws IOException {
    if (width == MAX_FIELDS) {
      throw tooLong(line);
    }
    ranges = Arrays.copyOf(ranges, Math.min(MAX_FIELDS, 2 * width));
  }

  static IOException tooLong(long line) {
    return new IOException(
        "the record at line %s passes the limit of %s fields or %s million characters. Check its quotes and line ends"
            .formatted(line, MAX_FIELDS, MAX_CHARACTERS >> 20));
  }

  /** Takes the first field as the record's line in the file that it was cut from. */
  void takeLineNumber() {
    line = Long.parseLong(field(0));
    first = 1;
  }

  long line() {
    return line;
  }

  int width() {
    return width - first;
  }

  /** In bytes. */
  int length() {
    return FieldRange.end(ranges[width - 1]) - FieldRange.start(ranges[0]);
  }

  byte[] bytes() {
    return bytes;
  }

  /** Its {@link FieldRange}. */
  long range(int field) {
    return ranges[field + first];
  }

  int start(int field) {
    return FieldRange.start(range(field));
  }

  int end(int field) {
    return FieldRange.end(range(field));
  }

  /** Whether there are only separators and spaces, as spreadsheets leave below the data. */
  boolean isBlank() {
    for (int field = 0; field < width; field++) {
      for (int i = FieldRange.start(ranges[field]); i < FieldRange.end(ranges[field]); i++) {
        if (bytes[i] != ' ' && bytes[i] != '\032') {
          return false;
        }
      }
    }
    return width != 1 || !FieldRange.isQuoted(ranges[0]);
  }

  boolean isEmpty(int field) {
    return start(field) == end(field);
  }

  boolean equalsText(int field, byte[] other) {
    return FieldRange.holds(range(field), bytes, other);
  }

  boolean isNull(int field, byte @Nullable [] nullWord) {
    return FieldRange.isNull(range(field), bytes, nullWord);
  }

  String field(int field) {
    return new String(bytes, start(field), end(field) - start(field), UTF_8);
  }

  List<String> fields() {
    return IntStream.range(0, width()).mapToObj(this::field).toList();
  }

  boolean isQuoted(int field) {
    return FieldRange.isQuoted(range(field));
  }

  /** Appends a field as CSV, in quotes if it had them or {@code quote} asks for them. */
  void appendField(StringBuilder out, int field, boolean quote) {
    if (isQuoted(field) || (quote && !isEmpty(field))) {
      out.append('"').append(field(field).replace("\"", "\"\"")).append('"');
    } else {
      out.append(field(field));
    }
  }

  String raw(char delimiter) {
    StringBuilder out = new StringBuilder();
    for (int field = 0; field < width(); field++) {
      appendField(field == 0 ? out : out.append(delimiter), field, false);
    }
    return out.toString();
  }
}
