package dev.varve.delta;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.StoredFile;
import dev.varve.internal.format.DeadRows;
import dev.varve.internal.format.FileIds;
import dev.varve.internal.format.LakeAccess;
import dev.varve.internal.format.parquet.DeadPositions;
import dev.varve.internal.format.parquet.VectorFunction;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Converts between row positions in DuckDB, which has no bitmaps, and Delta's deletion vector
 * files.
 */
final class Vectors {
  private static final byte FILE_VERSION = 1;
  private static final int PORTABLE_FORMAT = 1681511377;

  /** A bitmap lies between its length and its checksum. */
  private static final int FRAME = 8;

  private static final int ID_CHARACTERS = 20;
  private static final String BY_ID = "u";
  private static final String INLINE = "i";

  private final LakeAccess lake;
  private final VectorFunction function;
  private final Map<Location, Long> sizes = new ConcurrentHashMap<>();

  Vectors(LakeAccess lake) {
    this.lake = lake;
    this.function = new VectorFunction("varve_delta_vector", lake.sessions(), Vectors::unframe);
  }

  /** Empty for a vector that is in the log itself. */
  static Optional<Location> locate(Location table, FileEntry.@Nullable Vector vector) {
    if (vector == null || vector.storageType().equals(INLINE)) {
      return Optional.empty();
    }
    String text = vector.pathOrInlineDv();
    if (!vector.storageType().equals(BY_ID)) {
      return Optional.of(FileEntry.locate(table, text));
    }
    int cut = text.length() - ID_CHARACTERS;
    ByteBuffer id = ByteBuffer.wrap(Kernel.fromBase85(text.substring(cut), 2 * Long.BYTES));
    return Optional.of(
        table
            .child(text.substring(0, cut))
            .child("deletion_vector_" + new UUID(id.getLong(), id.getLong()) + ".bin"));
  }

  /**
   * A remote file is fetched by its size, which the log does not have: vectors can share a file.
   */
  void lookUp(Location table, List<FileEntry> files) {
    Set<Location> unknown =
        files.stream()
            .flatMap(file -> locate(table, file.deletionVector()).stream())
            .filter(file -> !file.isLocal() && !sizes.containsKey(file))
            .collect(Collectors.toSet());
    lake.transfers()
        .map(unknown, this::find)
        .forEach(found -> found.ifPresent(file -> sizes.put(file.location(), file.bytes())));
  }

  DeadRows read(Location table, FileEntry.Vector vector, FileHandle data) {
    Location file = locate(table, vector).orElse(null);
    if (file == null) {
      long[] positions =
          positions(Kernel.fromBase85(vector.pathOrInlineDv(), vector.sizeInBytes()));
      return new DeadRows.Vector(
          data,
          path ->
              Sql.of(
                  "SELECT unnest([%s]::BIGINT[]) AS pos",
                  Sql.list(Arrays.stream(positions).mapToObj(Sql::number).toList())));
    }
    long offset = Objects.requireNonNullElse(vector.offset(), 0);
    int bytes = vector.sizeInBytes() + FRAME;
    return function.rows(
        lake.file(file, sizes.getOrDefault(file, offset + bytes)),
        offset,
        bytes,
        vector.cardinality());
  }

  /** Each vector has a file to itself, so that the file can go as soon as the vector does. */
  FileEntry.Vector write(Session session, FileIds ids, Location table, FileHandle positions)
      throws IOException {
    Roaring64NavigableMap dead = new Roaring64NavigableMap();
    session.forEach(DeadPositions.in(positions), row -> dead.addLong(row.getLong(1)));
    dead.runOptimize();
    ByteArrayOutputStream bitmap = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bitmap);
    out.writeInt(Integer.reverseBytes(PORTABLE_FORMAT));
    dead.serializePortable(out);
    byte[] bytes = bitmap.toByteArray();
    FileEntry.Vector vector =
        new FileEntry.Vector(
            BY_ID,
            NewFiles.FOLDER + Kernel.toBase85(ids.next()),
            1,
            bytes.length,
            dead.getLongCardinality());
    ByteBuffer file =
        ByteBuffer.allocate(1 + FRAME + bytes.length)
            .put(FILE_VERSION)
            .putInt(bytes.length)
            .put(bytes)
            .putInt(checksum(bytes));
    lake.store().write(locate(table, vector).orElseThrow(), file.array());
    return vector;
  }

  private static LongStream unframe(byte[] framed, long rows) throws IOException {
    ByteBuffer frame = ByteBuffer.wrap(framed);
    byte[] bitmap = new byte[framed.length - FRAME];
    if (frame.getInt() != bitmap.length || frame.get(bitmap).getInt() != checksum(bitmap)) {
      throw new IOException("A deletion vector does not match its checksum");
    }
    long[] positions = positions(bitmap);
    if (positions.length != rows) {
      throw new IOException(
          "A deletion vector has %d rows, but the log says %d".formatted(positions.length, rows));
    }
    return LongStream.of(positions);
  }

  private static long[] positions(byte[] bitmap) {
    ByteBuffer bytes = ByteBuffer.wrap(bitmap).order(ByteOrder.LITTLE_ENDIAN);
    Roaring64NavigableMap positions = new Roaring64NavigableMap();
    try {
      if (bytes.getInt() != PORTABLE_FORMAT) {
        throw new IOException("it is not in the format that Delta's protocol describes");
      }
      positions.deserializePortable(
          new DataInputStream(
              new ByteArrayInputStream(bitmap, bytes.position(), bytes.remaining())));
      return positions.toArray();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read a deletion vector", e);
    }
  }

  private static int checksum(byte[] bytes) {
    CRC32 sum = new CRC32();
    sum.update(bytes);
    return (int) sum.getValue();
  }

  private Optional<StoredFile> find(Location file) {
    try {
      return lake.store().find(file);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot look for " + file, e);
    }
  }
}
