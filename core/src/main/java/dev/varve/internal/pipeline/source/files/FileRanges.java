package dev.varve.internal.pipeline.source.files;

import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.store.RangeReader;
import dev.varve.internal.pipeline.source.files.packing.JoinedStreams;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A file of which parts can be read without fetching all of it. Its two ends, which tell what it
 * holds, are each fetched once.
 */
public final class FileRanges implements RangeReader {
  private static final int END_BYTES = 128 << 10;
  private static final int GROWTH = 16;

  private final long size;
  private final RangeReader reader;
  private final Map<Long, byte[]> endsByPosition = new HashMap<>();
  private @Nullable IOException failure;

  public FileRanges(long size, RangeReader reader) {
    this.size = size;
    this.reader = reader;
  }

  public static FileRanges of(Path file) throws IOException {
    return new FileRanges(Files.size(file), new FileHandle.Local(file)::read);
  }

  public long size() {
    return size;
  }

  /** The range must lie within the file. */
  @Override
  public InputStream read(long from, long length) throws IOException {
    if (length == 0) {
      return InputStream.nullInputStream();
    }
    long position = from + length <= END_BYTES ? 0 : size - END_BYTES;
    if (from < position) {
      return fetch(from, length);
    }
    byte[] end = endsByPosition.get(position);
    if (end == null) {
      try (InputStream in = fetch(position, Math.min(size, END_BYTES))) {
        end = in.readAllBytes();
      }
      endsByPosition.put(position, end);
    }
    return new ByteArrayInputStream(end, (int) (from - position), (int) length);
  }

  private InputStream fetch(long from, long length) throws IOException {
    try {
      return new ProxyInputStream(
          BoundedInputStream.builder()
              .setInputStream(reader.read(from, length))
              .setMaxCount(length)
              .get()) {
        @Override
        protected void handleIOException(IOException e) throws IOException {
          failure = e;
          throw e;
        }
      };
    } catch (IOException e) {
      failure = e;
      throw e;
    }
  }

  /** Fails if some bytes could not be fetched, which their reader may have taken for damage. */
  void requireAllFetched() throws IOException {
    if (failure != null) {
      throw failure;
    }
  }

  /** Fetches more only as it is read. Some packings give nothing until a large block is whole. */
  public InputStream fromStart() {
    return new JoinedStreams() {
      private InputStream open = InputStream.nullInputStream();
      private long position;

      @Override
      protected @Nullable InputStream nextPart() throws IOException {
        long length = Math.min(size - position, Math.max(END_BYTES, GROWTH * position));
        if (length == 0) {
          return null;
        }
        open.close();
        open = FileRanges.this.read(position, length);
        position += length;
        return open;
      }

      /** Java's gzip looks for another member only if this says that there is more. */
      @Override
      public int available() {
        return 1;
      }

      @Override
      public void close() throws IOException {
        open.close();
      }
    };
  }
}
