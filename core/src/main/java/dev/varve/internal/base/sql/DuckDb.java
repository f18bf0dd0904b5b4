package dev.varve.internal.base.sql;

import dev.varve.internal.base.util.Cores;
import dev.varve.internal.base.util.Scratch;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.HashSet;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;

/** One in-memory DuckDB, whose sessions share its threads and its memory limit. */
public final class DuckDb implements AutoCloseable {
  private final CompletableFuture<DuckDBConnection> root;
  private final Set<String> prepared = new HashSet<>();
  private final Session.Inputs inputs;
  private final MemoryLimit limit;
  private final Cores cores;
  private volatile Predicate<Path> readable = file -> true;

  /** Starts DuckDB in the background, so that it overlaps with opening the catalog. */
  public DuckDb(
      long memoryBytes, int threads, Path spillFolder, long spillBytes, Session.Inputs inputs) {
    this.inputs = inputs;
    this.limit = new MemoryLimit(memoryBytes, threads, this::configure);
    this.cores = new Cores(threads);
    Properties options = withoutExtensions();
    options.put("memory_limit", memoryBytes + "B");
    options.put("threads", String.valueOf(threads));
    options.put("temp_directory", spillFolder.toString());
    options.put("max_temp_directory_size", spillBytes + "B");
    options.put("enable_external_file_cache", "false");
    options.put("preserve_insertion_order", "false");
    // A checkpoint compresses the temporary tables on one thread, which pays only if room is short.
    options.put("checkpoint_threshold", Math.max(16L << 20, memoryBytes / 32) + "B");
    // DuckDB takes a read by field id for one row, and would build a join's hash table from it. So
    // it must keep to the sides as written: the smaller relation goes on the right.
    options.put("disabled_optimizers", "build_side_probe_side");
    root = CompletableFuture.supplyAsync(() -> connect(options));
  }

  /**
   * Loads DuckDB's driver and native library, which the first database would otherwise wait for.
   */
  public static void loadDriver() {
    try {
      Class.forName(DuckDBDriver.class.getName());
      Class.forName("org.duckdb.DuckDBNative");
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  /** A database of its own, for work before any lake is open. It can reach no file. */
  static Connection forParsing() {
    Properties options = withoutExtensions();
    options.put("threads", "1");
    options.put("enable_external_access", "false");
    return connect(options);
  }

  private static Properties withoutExtensions() {
    Properties options = new Properties();
    options.put("autoinstall_known_extensions", "false");
    options.put("autoload_known_extensions", "false");
    return options;
  }

  /** A connection whose temporary tables and files last until it is closed. */
  public Session session(Scratch scratch) {
    try {
      return new Session(this, root.join().duplicate(), scratch.child());
    } catch (SQLException e) {
      throw new SqlFailure(e);
    }
  }

  MemoryLimit limit() {
    return limit;
  }

  Cores cores() {
    return cores;
  }

  void limitTo(Collection<Path> files) {
    readable = Set.copyOf(files)::contains;
  }

  boolean mayRead(Path file) {
    return readable.test(file);
  }

  Session.Inputs inputs() {
    return inputs;
  }

  /** Runs a step, such as registering a function, that all sessions share. */
  synchronized void once(String name, Runnable step) {
    if (!prepared.contains(name)) {
      step.run();
      prepared.add(name);
    }
  }

  @Override
  public void close() {
    try (cores) {
      root.join().close();
    } catch (SQLException e) {
      throw new SqlFailure(e);
    }
  }

  private void configure(Sql settings) throws SQLException {
    try (Statement statement = root.join().createStatement()) {
      statement.execute(settings.text());
    }
  }

  private static DuckDBConnection connect(Properties options) {
    try {
      Connection connection = new DuckDBDriver().connect("jdbc:duckdb:", options);
      try (Statement statement = connection.createStatement()) {
        // Left alone, both follow the machine's locale, and so would the tables.
        statement.execute("SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'");
        // GeoParquet's columns stay the bytes that they are.
        statement.execute("SET GLOBAL enable_geoparquet_conversion = false");
      }
      return connection.unwrap(DuckDBConnection.class);
    } catch (SQLException e) {
      throw new SqlFailure(e);
    }
  }
}
