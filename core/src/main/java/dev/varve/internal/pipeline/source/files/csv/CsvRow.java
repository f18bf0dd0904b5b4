package dev.varve.internal.pipeline.source.files.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.internal.base.schema.Schema;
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
  private int[] starts = new int[32];
  private int[] ends = new int[32];
  private boolean[] quoted = new boolean[32];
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

  /** Names the array that the fields' ranges lie in. */
  void holdIn(byte[] array) {
    bytes = array;
  }

  void add(int start, int end, boolean isQuoted) throws IOException {
    if (width == ends.length) {
      grow();
    }
    starts[width] = start;
    ends[width] = end;
    quoted[width++] = isQuoted;
  }

  private void grow() throws IOException {
    if (width == MAX_FIELDS) {
      throw tooLong(line);
    }
    int room = Math.min(MAX_FIELDS, 2 * width);
    starts = Arrays.copyOf(starts, room);
    ends = Arrays.copyOf(ends, room);
    quoted = Arrays.copyOf(quoted, room);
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
    return ends[width - 1] - starts[0];
  }

  byte[] bytes() {
    return bytes;
  }

  int start(int field) {
    return starts[field + first];
  }

  int end(int field) {
    return ends[field + first];
  }

  /** Whether there are only separators and spaces, as spreadsheets leave below the data. */
  boolean isBlank() {
    for (int field = 0; field < width; field++) {
      for (int i = starts[field]; i < ends[field]; i++) {
        if (bytes[i] != ' ' && bytes[i] != '\032') {
          return false;
        }
      }
    }
    return width != 1 || !quoted[0];
  }

  boolean isEmpty(int field) {
    return start(field) == end(field);
  }

  boolean equalsText(int field, byte[] other) {
    return end(field) - start(field) == other.length
        && Arrays.equals(bytes, start(field), end(field), other, 0, other.length);
  }

  /** A field without quotes is NULL if it is empty, or is the word for NULL. */
  boolean isNull(int field, byte @Nullable [] nullWord) {
    return !isQuoted(field)
        && (isEmpty(field) || (nullWord != null && equalsText(field, nullWord)));
  }

  String field(int field) {
    return new String(bytes, start(field), end(field) - start(field), UTF_8);
  }

  List<String> fields() {
    return IntStream.range(0, width()).mapToObj(this::field).toList();
  }

  boolean isQuoted(int field) {
    return quoted[field + first];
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
