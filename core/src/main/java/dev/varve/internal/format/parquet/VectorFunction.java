package dev.varve.internal.format.parquet;

import static dev.varve.internal.base.sql.Sql.identifier;
import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.format.DeadRows;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.PrimitiveIterator;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.duckdb.DuckDBDataChunkWriter;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBTableFunction;
import org.duckdb.DuckDBTableFunctionBindInfo;
import org.duckdb.DuckDBTableFunctionCallInfo;
import org.duckdb.DuckDBTableFunctionInitInfo;
import org.duckdb.DuckDBValue;
import org.duckdb.DuckDBWritableVector;

/**
 * A DuckDB table function that lists the row positions in one format's deletion vectors. DuckDB
 * cannot read such bitmaps itself.
 */
public final class VectorFunction {
  private final String name;
  private final Supplier<Session> sessions;
  private final Decoder decoder;
  private boolean registered;

  /**
   * Turns a vector's bytes into positions, and fails unless they are sound and as many as stated.
   */
  public interface Decoder extends Serializable {
    LongStream positions(byte[] vector, long rows) throws IOException;
  }

  private record Place(String path, long offset, long bytes, long rows) {}

  public VectorFunction(String name, Supplier<Session> sessions, Decoder decoder) {
    this.name = name;
    this.sessions = sessions;
    this.decoder = decoder;
  }

  /** The vector in a part of a file. */
  public DeadRows rows(FileHandle file, long offset, long bytes, long rows) {
    register();
    return new DeadRows.Vector(
        file,
        path ->
            Sql.of(
                "FROM %s(%s, %s, %s, %s)",
                identifier(name), path, number(offset), number(bytes), number(rows)));
  }

  public String name() {
    return name;
  }

  public Decoder decoder() {
    return decoder;
  }

  /** Makes it known to DuckDB, unless that has been done. */
  public synchronized void register() {
    if (!registered) {
      try (Session session = sessions.get()) {
        session.register(
            name,
            connection ->
                DuckDBFunctions.tableFunction()
                    .withName(name)
                    .withParameters(String.class, Long.class, Long.class, Long.class)
                    .withFunction(new Positions(decoder, session.readableFiles()))
                    .register(connection));
      }
      registered = true;
    }
  }

  private record Positions(Decoder decoder, Predicate<Path> readable)
      implements DuckDBTableFunction<Place, PrimitiveIterator.OfLong, Void> {
    @Override
    public Place bind(DuckDBTableFunctionBindInfo call) {
      call.addResultColumn("pos", Long.class);
      try (DuckDBValue path = call.getParameter(0);
          DuckDBValue offset = call.getParameter(1);
          DuckDBValue bytes = call.getParameter(2);
          DuckDBValue rows = call.getParameter(3)) {
        if (!readable.test(Path.of(path.getString()))) {
          throw new IllegalArgumentException("Permission Error: Cannot access " + path.getString());
        }
        call.setCardinality(rows.getLong(), true);
        return new Place(path.getString(), offset.getLong(), bytes.getLong(), rows.getLong());
      }
    }

    @Override
    public PrimitiveIterator.OfLong init(DuckDBTableFunctionInitInfo scan) throws IOException {
      scan.setMaxThreads(1);
      Place vector = scan.getBindData();
      byte[] bytes = new byte[Math.toIntExact(vector.bytes())];
      try (RandomAccessFile file = new RandomAccessFile(vector.path(), "r")) {
        file.seek(vector.offset());
        file.readFully(bytes);
      }
      return decoder.positions(bytes, vector.rows()).iterator();
    }

    @Override
    public long apply(DuckDBTableFunctionCallInfo call, DuckDBDataChunkWriter chunk) {
      PrimitiveIterator.OfLong positions = call.getInitData();
      DuckDBWritableVector column = chunk.vector(0);
      long capacity = chunk.capacity();
      long count = 0;
      while (count < capacity && positions.hasNext()) {
        column.setLong(count++, positions.nextLong());
      }
      return count;
    }
  }
}
