package dev.varve.internal.pipeline.source.files.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.internal.pipeline.source.files.FileBytes;
import dev.varve.internal.pipeline.source.files.HashedInput;
import dev.varve.internal.pipeline.source.text.EightBytes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Lets any number of threads read one file. They take turns to cut off its next stretch of whole
 * records, and split their stretches side by side. Cutting follows every quote and counts every
 * line, so no thread has to guess where a record begins or which line it is on.
 *
 * <p>From a record that is not plain RFC 4180, or is very long, FastCSV reads the rest of the file
 * on one thread. It reads all of a file in another encoding, or with padded fields.
 */
final class CsvStretches {
  private static final int FIRST_STRETCH_BYTES = 1 << 14;

  /** It keeps a stretch below the limit of a record, which FastCSV enforces. */
  private static final int LONG_RECORD_BYTES = CsvRow.MAX_CHARACTERS / 4;

  /** A thread's own memory, for all the files that it reads. */
  static final class Buffer {
    private byte[] bytes = new byte[0];
  }

  /** Visits the records of a part of the file. */
  private interface Records {
    void read(CsvRow.Visitor visitor) throws IOException;
  }

  private record Stretch(long linesBefore, Records records) {}

  /** The whole records at the start of some bytes, and whether something irregular ends them. */
  private record Cut(int length, int lines, boolean irregular) {}

  private final CsvFile file;
  private final int stretchBytes;
  private final boolean hashes;
  private @Nullable HashedInput hashed;
  private @Nullable InputStream in;
  private boolean ended;
  private byte[] carried = new byte[0];
  private int nextBytes;
  private long lines;
  private @Nullable IOException failure;
  private long failedAfter;

  /**
   * @param stretchBytes 0 leaves the whole file to FastCSV
   * @param hashes whether to compute the {@link #checksum}
   */
  CsvStretches(CsvFile file, int stretchBytes, boolean hashes) {
    this.hashes = hashes;
    this.file = file;
    this.stretchBytes = stretchBytes;
    this.nextBytes = Math.min(FIRST_STRETCH_BYTES, stretchBytes);
  }

  /** Visits the records of stretches that no other thread has taken, until there are no more. */
  void read(Buffer buffer, CsvRow.Visitor visitor) {
    for (Stretch stretch = next(buffer); stretch != null; stretch = next(buffer)) {
      try {
        stretch.records.read(visitor);
      } catch (IOException e) {
        fail(e, stretch.linesBefore);
      }
    }
  }

  /** Once all threads have read: throws the failure that lies first in the file. */
  synchronized void requireRead() throws IOException {
    if (failure != null) {
      throw failure;
    }
  }

  /** Once all threads have read. Empty unless just so many bytes have been hashed. */
  synchronized Optional<String> checksum(long fileBytes) {
    return Optional.ofNullable(hashed)
        .filter(read -> read.bytesRead() == fileBytes)
        .map(HashedInput::checksum);
  }

  /** Gives the file back, if it is still open. */
  synchronized void close() {
    IOUtils.closeQuietly(in);
    in = null;
    ended = true;
    carried = new byte[0];
  }

  private synchronized void fail(IOException cause, long linesBefore) {
    if (failure == null || linesBefore < failedAfter) {
      failure = cause;
      failedAfter = linesBefore;
    }
    close();
  }

  private synchronized @Nullable Stretch next(Buffer buffer) {
    try {
      return ended ? null : canCut() ? cutNext(buffer) : rest();
    } catch (IOException e) {
      fail(e, lines);
      return null;
    }
  }

  private boolean canCut() {
    return stretchBytes > 0
        && file.encoding().equals(UTF_8)
        && file.delimiter() < 0x80
        && !file.padded()
        && !file.numbered();
  }

  /** All that has not been cut off, for FastCSV. */
  private Stretch rest() {
    if (in == null || lines == 0) {
      close();
      return new Stretch(0, file::read);
    }
    InputStream rest = new SequenceInputStream(new ByteArrayInputStream(carried), in);
    long linesBefore = lines;
    in = null;
    close();
    return new Stretch(linesBefore, visitor -> file.readRest(rest, linesBefore, visitor));
  }

  private Stretch cutNext(Buffer buffer) throws IOException {
    if (in == null) {
      hashed = hashes ? new HashedInput(file.path()) : null;
      InputStream stored = hashed == null ? Files.newInputStream(file.path()) : hashed.stream();
      in = BOMInputStream.builder().setInputStream(FileBytes.unpacked(stored)).get();
    }
    while (true) {
      int wanted = carried.length + Math.max(nextBytes, carried.length);
      nextBytes = Math.min(stretchBytes, 4 * nextBytes);
      if (buffer.bytes.length < wanted + 1 + EightBytes.PADDING) {
        buffer.bytes = new byte[wanted + wanted / 8 + 1 + EightBytes.PADDING];
      }
      byte[] bytes = buffer.bytes;
      System.arraycopy(carried, 0, bytes, 0, carried.length);
      int length = carried.length + in.readNBytes(bytes, carried.length, wanted - carried.length);
      boolean last = length < wanted;
      // It ends the search, and a last line that has no end of its own.
      bytes[length] = '\n';
      Cut cut = cut(bytes, last ? length + 1 : length, (byte) file.delimiter());
      carried = Arrays.copyOfRange(bytes, Math.min(cut.length, length), length);
      long linesBefore = lines;
      lines += cut.lines;
      if (cut.length > length) {
        close();
      }
      if (cut.length > 0) {
        CsvSplitter splitter = new CsvSplitter(bytes, (byte) file.delimiter());
        return new Stretch(
            linesBefore, visitor -> splitter.split(cut.length, linesBefore, visitor));
      }
      if (cut.irregular || last || length >= LONG_RECORD_BYTES) {
        return rest();
      }
    }
  }

  /** A line feed must lie at the end of the bytes, or just after it. */
  private static Cut cut(byte[] bytes, int length, byte delimiter) {
    int end = 0;
    int lines = 0;
    int linesToEnd = 0;
    boolean quoted = false;
    for (int at = 0; at < length; ) {
      at = ByteSearch.indexOfQuoteOrLineEnd(bytes, at);
      byte found = bytes[at++];
      if (found == '\n' && at <= length) {
        lines++;
        end = quoted ? end : at;
        linesToEnd = quoted ? linesToEnd : lines;
      } else if (at >= length) {
        // What follows has not been read yet.
        break;
      } else if (found == '"' && !quoted) {
        // Within a field, as in 5" nail, a quote is a character like any other.
        quoted = at == 1 || bytes[at - 2] == delimiter || bytes[at - 2] == '\n';
      } else if (found == '"' && bytes[at] == '"') {
        at++;
      } else if (found == '"'
          && (bytes[at] == delimiter || bytes[at] == '\r' || bytes[at] == '\n')) {
        quoted = false;
      } else if (found == '"' || bytes[at] != '\n') {
        return new Cut(end, linesToEnd, true);
      }
    }
    return new Cut(end, linesToEnd, false);
  }
}
