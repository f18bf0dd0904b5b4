package dev.varve.internal.pipeline.source.files.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import dev.varve.internal.pipeline.source.text.EightBytes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.CodingErrorAction;

/** Fills a {@link CsvRow} with the fields that FastCSV finds. */
final class CsvRowBuilder extends AbstractBaseCsvCallbackHandler<CsvRow> {
  private final boolean trim;
  private final long linesBefore;
  private final CsvRow row = new CsvRow();
  private final CharsetEncoder encoder =
      UTF_8.newEncoder().onMalformedInput(CodingErrorAction.REPLACE);
  private ByteBuffer bytes = ByteBuffer.allocate(1024);
  private int characters;

  /**
   * @param linesBefore the lines of the file that lie before the text
   */
  CsvRowBuilder(boolean trim, long linesBefore) {
    this.trim = trim;
    this.linesBefore = linesBefore;
  }

  /** Where the latest record began. */
  long line() {
    return row.line();
  }

  @Override
  protected void handleBegin(long startingLine) {
    row.begin(linesBefore + startingLine);
    bytes.clear();
    characters = 0;
  }

  @Override
  protected void handleField(int index, char[] buffer, int offset, int length, boolean isQuoted) {
    int start = offset;
    int end = offset + length;
    while (trim && !isQuoted && start < end && buffer[start] == ' ') {
      start++;
    }
    while (trim && !isQuoted && start < end && buffer[end - 1] == ' ') {
      end--;
    }
    try {
      if (characters + length > CsvRow.MAX_CHARACTERS) {
        throw CsvRow.tooLong(row.line());
      }
      characters += end - start;
      int from = bytes.position();
      encode(CharBuffer.wrap(buffer, start, end - start));
      row.add(from, bytes.position(), isQuoted);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  protected CsvRow buildRecord() {
    if (bytes.remaining() < EightBytes.PADDING) {
      grow(EightBytes.PADDING);
    }
    row.holdIn(bytes.array());
    return row;
  }

  private void encode(CharBuffer text) {
    encoder.reset();
    while (encoder.encode(text, bytes, true).isOverflow()) {
      grow(Math.max(text.remaining() + EightBytes.PADDING, bytes.capacity() / 2));
    }
  }

  private void grow(int more) {
    bytes = ByteBuffer.allocate(bytes.capacity() + more).put(bytes.flip());
  }
}
