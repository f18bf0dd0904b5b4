package dev.varve.internal.pipeline.source.files;

import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.store.RangeReader;
import dev.varve.internal.pipeline.source.files.packing.JoinedStreams;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;

/** A file of which parts can be read without fetching all of it. */
public record FileRanges(long size, RangeReader reader) {
  private static final int FIRST_REQUEST_BYTES = 64 << 10;

  private static final int GROWTH = 16;

  public static FileRanges of(Path file) throws IOException {
    return new FileRanges(Files.size(file), new FileHandle.Local(file)::read);
  }

  public InputStream range(long from, long length) throws IOException {
    return BoundedInputStream.builder()
        .setInputStream(reader.read(from, length))
        .setMaxCount(length)
        .get();
  }

  /** Fetches more only as it is read. Some packings give nothing until a large block is whole. */
  public InputStream fromStart() {
    return new JoinedStreams() {
      private InputStream open = InputStream.nullInputStream();
      private long position;

      @Override
      protected @Nullable InputStream nextPart() throws IOException {
        long length = Math.min(size - position, Math.max(FIRST_REQUEST_BYTES, GROWTH * position));
        if (length == 0) {
          return null;
        }
        open.close();
        open = range(position, length);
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
