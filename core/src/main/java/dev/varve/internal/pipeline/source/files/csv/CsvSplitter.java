package dev.varve.internal.pipeline.source.files.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.internal.pipeline.source.text.EightBytes;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Splits a stretch into records and fields where it lies, without making characters of its bytes.
 * {@link CsvStretches} has seen that its quotes and line ends are well formed.
 */
final class CsvSplitter {
  private static final byte QUOTE = '"';
  private static final byte LINE_FEED = '\n';

  private final byte[] bytes;
  private final byte delimiter;
  private final CsvRow row = new CsvRow();
  private long lines;

  CsvSplitter(byte[] bytes, byte delimiter) {
    this.bytes = bytes;
    this.delimiter = delimiter;
    row.holdIn(bytes);
  }

  /** Visits the records that are not blank. */
  void split(int length, long linesBefore, CsvRow.Visitor visitor) throws IOException {
    if (!ByteSearch.isAscii(bytes, length)) {
      UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, 0, length));
    }
    lines = linesBefore;
    int at = 0;
    while (at < length) {
      at = splitRecord(at);
      if (!row.isBlank() && !visitor.visit(row)) {
        return;
      }
    }
  }

  /** Returns where the next record begins. */
  private int splitRecord(int start) throws IOException {
    row.begin(++lines);
    int at = start;
    do {
      at = bytes[at] == QUOTE ? addQuoted(at + 1) : addPlain(at);
    } while (bytes[at++] != LINE_FEED);
    return at;
  }

  /**
   * Adds fields up to the record's end or its next quoted one. Returns the position of the line
   * feed or delimiter that follows them.
   */
  private int addPlain(int from) throws IOException {
    byte[] text = bytes;
    int start = from;
    for (int at = from; ; at += Long.BYTES) {
      long ends = ByteSearch.matches(text, at, delimiter, LINE_FEED);
      for (; ends != 0; ends &= ends - 1) {
        int end = at + EightBytes.beforeFirstSet(ends);
        if (text[end] == LINE_FEED) {
          row.add(start, end > start && text[end - 1] == '\r' ? end - 1 : end, false);
          return end;
        }
        row.add(start, end, false);
        start = end + 1;
        if (text[start] == QUOTE) {
          return end;
        }
      }
    }
  }

  /**
   * Adds one field, and returns the position that follows it. The text after a doubled quote moves
   * up, over the second of the two.
   */
  private int addQuoted(int start) throws IOException {
    int end = start;
    int at = start;
    while (true) {
      int found = ByteSearch.indexOfQuoteOrLineEnd(bytes, at);
      boolean isQuote = bytes[found] == QUOTE;
      boolean isLineFeed = bytes[found] == LINE_FEED;
      if (end != at) {
        System.arraycopy(bytes, at, bytes, end, found + 1 - at);
      }
      end += found - at;
      at = found + 1;
      if (!isQuote) {
        lines += isLineFeed ? 1 : 0;
      } else if (bytes[at] == QUOTE) {
        at++;
      } else {
        row.add(start, end, true);
        return bytes[at] == '\r' ? at + 1 : at;
      }
      end++;
    }
  }
}
