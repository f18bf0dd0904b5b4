package dev.varve.internal.base.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.base.store.ParquetFooter.Span;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A partial local copy of a remote file: as long as the original, with holes wherever nothing has
 * been fetched. DuckDB fails if it reads a hole, since zeros are not a valid page header.
 */
final class SparseCopy {
  /** Up to this size, one request for the whole file is cheaper than several for its parts. */
  static final long SMALL_FILE = 256 << 10;

  private static final int FOOTER_GUESS = 32 << 10;

  private static final byte[] MAGIC = "PAR1".getBytes(UTF_8);

  /** Parts that lie this near each other share a request. */
  private static final long NEAR = 16 << 10;

  static final long REQUEST_BYTES = 8 << 20;

  private final FileHandle.Remote file;

  /** The end of each stretch that is there, by its start. No two touch. */
  private final NavigableMap<Long, Long> present = new TreeMap<>();

  private @Nullable ParquetFooter footer;

  SparseCopy(FileHandle.Remote file) {
    this.file = file;
  }

  /** What a statement will read. The footer is fetched to find that out. */
  List<Span> spans(ReadRequest needed) throws IOException {
    return needed.columns() == null || file.bytes() <= SMALL_FILE
        ? List.of(new Span(0, file.bytes()))
        : footer().spans(needed.columns(), needed.ranges());
  }

  /** The requests that would fetch what is missing of some parts. */
  synchronized List<Span> requests(Collection<Span> parts) {
    List<Span> requests = new ArrayList<>();
    long from = 0;
    long to = 0;
    for (Span part : parts.stream().sorted(comparing(Span::from)).toList()) {
      if (to == 0 || part.from() > to + NEAR) {
        addMissing(from, to, requests);
        from = part.from();
      }
      to = Math.max(to, part.end());
    }
    addMissing(from, to, requests);
    return requests;
  }

  /** Requests may run side by side, and may overlap: they write the same bytes. */
  void fetch(Span request) throws IOException {
    try (InputStream in = file.access().read(request.from(), request.length());
        FileChannel out = open()) {
      if (out.transferFrom(Channels.newChannel(in), request.from(), request.length())
          < request.length()) {
        throw new EOFException("it is shorter than its table says");
      }
    }
    add(request);
  }

  synchronized long bytesOnDisk() {
    return present.entrySet().stream().mapToLong(part -> part.getValue() - part.getKey()).sum();
  }

  FileHandle.Remote file() {
    return file;
  }

  private synchronized ParquetFooter footer() throws IOException {
    if (footer == null) {
      fetchEnd(FOOTER_GUESS);
      try (FileChannel copy = open()) {
        ByteBuffer length = ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        copy.read(length, file.bytes() - ParquetFooter.TRAILER);
        long position = file.bytes() - ParquetFooter.TRAILER - length.getInt(0);
        if (position < MAGIC.length || position > file.bytes() - ParquetFooter.TRAILER) {
          throw new IOException("it does not end as a Parquet file does");
        }
        fetchEnd(file.bytes() - position);
        copy.write(ByteBuffer.wrap(MAGIC), 0);
        footer =
            new ParquetFooter(
                new BufferedInputStream(Channels.newInputStream(copy.position(position))),
                position);
      }
    }
    return footer;
  }

  private void fetchEnd(long bytes) throws IOException {
    for (Span request : requests(List.of(new Span(file.bytes() - bytes, bytes)))) {
      fetch(request);
    }
  }

  private void addMissing(long from, long to, List<Span> requests) {
    for (long at = from; at < to; ) {
      Map.Entry<Long, Long> before = present.floorEntry(at);
      if (before != null && before.getValue() > at) {
        at = before.getValue();
      } else {
        long end =
            Math.min(
                Math.min(to, at + REQUEST_BYTES), requireNonNullElse(present.higherKey(at), to));
        requests.add(new Span(at, end - at));
        at = end;
      }
    }
  }

  private synchronized void add(Span part) {
    Map.Entry<Long, Long> before = present.floorEntry(part.from());
    long from = before != null && before.getValue() >= part.from() ? before.getKey() : part.from();
    NavigableMap<Long, Long> touching = present.subMap(from, true, part.end(), true);
    long end = touching.values().stream().reduce(part.end(), Math::max);
    touching.clear();
    present.put(from, end);
  }

  private FileChannel open() throws IOException {
    RandomAccessFile copy = new RandomAccessFile(file.path().toFile(), "rw");
    try {
      copy.setLength(file.bytes());
    } catch (IOException e) {
      copy.close();
      throw e;
    }
    return copy.getChannel();
  }
}
