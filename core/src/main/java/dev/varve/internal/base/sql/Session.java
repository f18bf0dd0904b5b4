package dev.varve.internal.base.sql;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.internal.base.util.Scratch;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A DuckDB connection and a scratch folder, for one thread at a time. */
public final class Session implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Session.class);

  private static final int PAGE_ROWS = 20_000;

  private final DuckDb database;
  private final DuckDBConnection connection;
  private final Scratch scratch;
  private final IdentityHashMap<Object, Object> known = new IdentityHashMap<>();
  private final List<Runnable> closing = new ArrayList<>();
  private int tables;

  /** Turns the current row into a value. */
  public interface RowMapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  /** Something done with a JDBC object. */
  public interface Action<T> {
    void accept(T value) throws SQLException;
  }

  /** Files that must be brought to this machine before a statement can read them. */
  public interface Inputs {
    /** Returns what to run once the statement has ended. The plan is DuckDB's, as JSON. */
    Runnable hold(String sql, Supplier<String> plan);

    void sessionsEnded();
  }

  /** Appends the values of one row. */
  public interface RowWriter<T> {
    void write(DuckDBAppender row, T item) throws SQLException;
  }

  Session(DuckDb database, DuckDBConnection connection, Scratch scratch) {
    this.database = database;
    this.connection = connection;
    this.scratch = scratch;
  }

  public Scratch scratch() {
    return scratch;
  }

  DuckDb database() {
    return database;
  }

  /** For a Java function that opens files, which DuckDB's own {@link Confinement} cannot see. */
  public Predicate<Path> readableFiles() {
    return database::mayRead;
  }

  public void execute(String sql) {
    run(sql, statement -> statement.execute(sql));
  }

  public void forEach(String sql, Action<ResultSet> action) {
    run(
        sql,
        statement -> {
          try (ResultSet rows = statement.executeQuery(sql)) {
            while (rows.next()) {
              action.accept(rows);
            }
          }
        });
  }

  /**
   * As {@link #forEach}, for a result that may not fit in memory. The driver's own streaming would
   * do, but it loses the message of an error.
   */
  public void forEachOfMany(String sql, Action<ResultSet> action) {
    String result = keep("result", sql);
    forEachKept(result, action);
    drop(result);
  }

  /** Goes through a table of {@link #keep}, a page at a time. */
  public void forEachKept(String result, Action<ResultSet> action) {
    long rows = count(result);
    for (long from = 0; from < rows; from += PAGE_ROWS) {
      forEach(
          "FROM %s WHERE rowid >= %d AND rowid < %d ORDER BY rowid"
              .formatted(result, from, from + PAGE_ROWS),
          action);
    }
  }

  public <T> List<T> list(String sql, RowMapper<T> mapper) {
    List<T> values = new ArrayList<>();
    forEach(sql, row -> values.add(mapper.map(row)));
    return values;
  }

  /** The first column of the only row. */
  public long number(String sql) {
    return list(sql, row -> row.getLong(1)).get(0);
  }

  public long count(String relation) {
    return number("SELECT count(*) FROM " + relation);
  }

  /** Stores a query's rows in a temporary table, and returns its name. */
  @CanIgnoreReturnValue
  public String keep(String purpose, String query) {
    String name = purpose + "_" + ++tables;
    execute("CREATE TEMP TABLE " + name + " AS " + query);
    return name;
  }

  /** Stores Java values in a temporary table with the given column definitions. */
  public <T> String keep(String purpose, String columns, Iterable<T> items, RowWriter<T> writer) {
    String name = purpose + "_" + ++tables;
    execute("CREATE TEMP TABLE " + name + " (" + columns + ")");
    try (DuckDBAppender appender = connection.createAppender("temp", "main", name)) {
      for (T item : items) {
        writer.write(appender.beginRow(), item);
        appender.endRow();
      }
    } catch (SQLException e) {
      throw new SqlFailure(e);
    }
    return name;
  }

  public void drop(String... names) {
    execute(Stream.of(names).map(name -> "DROP TABLE " + name).collect(joining("; ")));
  }

  /** Makes something for an owner, such as a table of its values, unless that has been done. */
  @CanIgnoreReturnValue
  @SuppressWarnings("unchecked") // An owner always asks for the same kind of thing.
  public synchronized <T> T once(Object owner, Supplier<T> maker) {
    Object value = known.get(owner);
    if (value == null) {
      value = maker.get();
      known.put(owner, value);
    }
    return (T) value;
  }

  public void onClose(Runnable step) {
    closing.add(step);
  }

  /** Registers a Java function with DuckDB, unless a session has done so already. */
  public void register(String name, Action<Connection> registration) {
    database.once(
        name,
        () -> {
          try {
            registration.accept(connection);
          } catch (SQLException e) {
            throw new SqlFailure(e);
          }
        });
  }

  @Override
  public void close() {
    try (scratch) {
      connection.close();
      closing.forEach(Runnable::run);
    } catch (SQLException e) {
      throw new SqlFailure(e);
    } finally {
      database.sessionEnded();
    }
  }

  private void run(String sql, Action<Statement> action) {
    long start = System.nanoTime();
    Runnable release = database.inputs().hold(sql, () -> plan(sql));
    try (Statement statement = connection.createStatement()) {
      action.accept(statement);
    } catch (SQLException e) {
      throw new SqlFailure(e);
    } finally {
      release.run();
      LOG.trace("{} ms: {}", (System.nanoTime() - start) / 1_000_000, sql);
    }
  }

  private String plan(String sql) {
    try (Statement statement = connection.createStatement();
        ResultSet plan = statement.executeQuery("EXPLAIN (FORMAT json) " + sql)) {
      return plan.next() ? plan.getString(2) : "[]";
    } catch (SQLException e) {
      throw new SqlFailure(e);
    }
  }
}
