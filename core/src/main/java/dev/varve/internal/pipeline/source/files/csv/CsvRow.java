package dev.varve.internal.pipeline.source.files.csv;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import dev.varve.internal.base.schema.Schema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** The record that the parser is at. One buffer serves them all, so no row becomes an object. */
final class CsvRow extends AbstractBaseCsvCallbackHandler<CsvRow> {
  static final int MAX_CHARACTERS = 16 << 20;

  /** Room for a before-image of each column. */
  static final int MAX_FIELDS = 2 * Schema.MAX_COLUMNS + 96;

  private final boolean trim;
  private final StringBuilder text = new StringBuilder();
  private int[] ends = new int[32];
  private final BitSet quoted = new BitSet();
  private int width;
  private int first;
  private long line;

  CsvRow(boolean trim) {
    this.trim = trim;
  }

  @Override
  protected void handleBegin(long startingLine) {
    line = startingLine;
    text.setLength(0);
    quoted.clear();
    width = 0;
    first = 0;
  }

  @Override
  protected void handleField(int index, char[] buffer, int offset, int length, boolean isQuoted) {
    if (index >= MAX_FIELDS || text.length() + length > MAX_CHARACTERS) {
      throw new UncheckedIOException(tooLong(line));
    }
    int start = offset;
    int end = offset + length;
    while (trim && !isQuoted && start < end && buffer[start] == ' ') {
      start++;
    }
    while (trim && !isQuoted && start < end && buffer[end - 1] == ' ') {
      end--;
    }
    if (width == ends.length) {
      ends = Arrays.copyOf(ends, width * 2);
    }
    text.append(buffer, start, end - start);
    quoted.set(width, isQuoted);
    ends[width++] = text.length();
  }

  @Override
  protected CsvRow buildRecord() {
    return this;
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

  int length() {
    return text.length();
  }

  /** Whether there are only separators and spaces, as spreadsheets leave below the data. */
  boolean isBlank() {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) != ' ' && text.charAt(i) != '\032') {
        return false;
      }
    }
    return width != 1 || !quoted.get(0);
  }

  boolean isEmpty(int field) {
    return start(field) == ends[field + first];
  }

  boolean equalsText(int field, String other) {
    return ends[field + first] - start(field) == other.length() && field(field).equals(other);
  }

  String field(int field) {
    return text.substring(start(field), ends[field + first]);
  }

  List<String> fields() {
    return IntStream.range(0, width()).mapToObj(this::field).toList();
  }

  boolean isQuoted(int field) {
    return quoted.get(field + first);
  }

  boolean spansLines() {
    return text.indexOf("\n") >= 0 || text.indexOf("\r") >= 0;
  }

  /** Appends a field as CSV, in quotes if it had them or {@code quote} asks for them. */
  void appendField(StringBuilder out, int field, boolean quote) {
    int from = start(field);
    int end = ends[field + first];
    if (!isQuoted(field) && (!quote || from == end)) {
      out.append(text, from, end);
      return;
    }
    out.append('"');
    for (int i = from; i < end; i++) {
      char c = text.charAt(i);
      out.append(c);
      if (c == '"') {
        out.append('"');
      }
    }
    out.append('"');
  }

  String raw(char delimiter) {
    StringBuilder out = new StringBuilder();
    for (int field = 0; field < width(); field++) {
      appendField(field == 0 ? out : out.append(delimiter), field, false);
    }
    return out.toString();
  }

  private int start(int field) {
    return field + first == 0 ? 0 : ends[field + first - 1];
  }
}
