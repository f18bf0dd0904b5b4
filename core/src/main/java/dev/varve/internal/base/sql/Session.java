package dev.varve.internal.base.sql;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.internal.base.util.Cores;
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
  private final RowSizes rowSizes;
  private int tables;

  /** Turns the current row into a value. */
  public interface RowMapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  /** Something done with a JDBC object. */
  public interface Action<T> {
    void accept(T value) throws SQLException;
  }

  /** Brings the inputs of a statement to this machine. */
  public interface Inputs {
    /** Returns what to run once the statement has ended. The plan is DuckDB's, as JSON. */
    Runnable hold(List<Sql.Input> inputs, Supplier<String> plan);
  }

  /** Appends the values of one row. */
  public interface RowWriter<T> {
    void write(DuckDBAppender row, T item) throws SQLException;
  }

  Session(DuckDb database, DuckDBConnection connection, Scratch scratch) {
    this.database = database;
    this.connection = connection;
    this.scratch = scratch;
    this.rowSizes = new RowSizes(this, database.limit());
  }

  public Scratch scratch() {
    return scratch;
  }

  /**
   * For computing in Java. There are as many as DuckDB has threads, and all sessions share them.
   */
  public Cores cores() {
    return database.cores();
  }

  /** The bytes that DuckDB may use, for all its sessions and threads together. */
  public long databaseMemory() {
    return database.limit().bytes();
  }

  public RowSizes rowSizes() {
    return rowSizes;
  }

  DuckDb database() {
    return database;
  }

  /** For a Java function that opens files, which DuckDB's own {@link Confinement} cannot see. */
  public Predicate<Path> readableFiles() {
    return database::mayRead;
  }

  public void execute(SqlPart sql) {
    run(sql, Statement::execute);
  }

  public void forEach(SqlPart sql, Action<ResultSet> action) {
    run(
        sql,
        (statement, text) -> {
          try (ResultSet rows = statement.executeQuery(text)) {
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
  public void forEachOfMany(SqlPart sql, Action<ResultSet> action) {
    Sql result = keep("result", sql);
    forEachKept(result, action);
    drop(result);
  }

  /** Goes through a table of {@link #keep}, a page at a time. */
  public void forEachKept(SqlPart result, Action<ResultSet> action) {
    long rows = count(result);
    long page = Math.min(PAGE_ROWS, rowSizes.rowsWithin(rowSizes.vectorBytes()));
    for (long from = 0; from < rows; from += page) {
      forEach(
          Sql.of(
              "FROM %s WHERE rowid >= %s AND rowid < %s ORDER BY rowid",
              result, Sql.number(from), Sql.number(from + page)),
          action);
    }
  }

  public <T> List<T> list(SqlPart sql, RowMapper<T> mapper) {
    List<T> values = new ArrayList<>();
    forEach(sql, row -> values.add(mapper.map(row)));
    return values;
  }

  /** The first column of the only row. */
  public long number(SqlPart sql) {
    return list(sql, row -> row.getLong(1)).get(0);
  }

  public long count(SqlPart relation) {
    return number(Sql.of("SELECT count(*) FROM %s", relation));
  }

  /** Stores a query's rows in a temporary table, and returns its name. */
  @CanIgnoreReturnValue
  public Sql keep(String purpose, SqlPart query) {
    Sql name = Sql.identifier(purpose + "_" + ++tables);
    execute(Sql.of("CREATE TEMP TABLE %s AS %s", name, query));
    return name;
  }

  /** Stores a relation's rows in a temporary table. */
  public Relation keep(String purpose, Relation rows) {
    rowSizes.addColumns(rows.columns().size());
    return rows.keptAs(keep(purpose, rows.query()));
  }

  /** Adds rows to a table of {@link #keep}, which must have the same columns. */
  public void insert(Relation table, Relation rows) {
    table.requireSameColumns(rows);
    execute(Sql.of("INSERT INTO %s %s", table, rows.query()));
  }

  /** Stores Java values in a temporary table with the given column definitions. */
  public <T> Sql keep(String purpose, Sql columns, Iterable<T> items, RowWriter<T> writer) {
    String name = purpose + "_" + ++tables;
    execute(Sql.of("CREATE TEMP TABLE %s (%s)", Sql.identifier(name), columns));
    try (DuckDBAppender appender = connection.createAppender("temp", "main", name)) {
      for (T item : items) {
        writer.write(appender.beginRow(), item);
        appender.endRow();
      }
    } catch (SQLException e) {
      throw new SqlFailure(e);
    }
    return Sql.identifier(name);
  }

  public void drop(SqlPart... tables) {
    execute(
        Sql.join("; ", Stream.of(tables).map(table -> Sql.of("DROP TABLE %s", table)).toList()));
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
      database.limit().release(this);
      closing.forEach(Runnable::run);
    } catch (SQLException e) {
      throw new SqlFailure(e);
    }
  }

  private interface Call {
    void on(Statement statement, String text) throws SQLException;
  }

  private void run(SqlPart part, Call call) {
    long start = System.nanoTime();
    Sql sql = part.sql();
    Runnable release = database.inputs().hold(sql.inputs(), () -> plan(sql));
    try (Statement statement = connection.createStatement()) {
      for (ColumnClaim claim : sql.claims()) {
        claim.check(statement);
      }
      call.on(statement, sql.text());
    } catch (SQLException e) {
      throw new SqlFailure(e);
    } finally {
      release.run();
      LOG.trace("{} ms: {}", (System.nanoTime() - start) / 1_000_000, sql);
    }
  }

  private String plan(Sql sql) {
    try (Statement statement = connection.createStatement();
        ResultSet plan = statement.executeQuery("EXPLAIN (FORMAT json) " + sql.text())) {
      return plan.next() ? plan.getString(2) : "[]";
    } catch (SQLException e) {
      throw new SqlFailure(e);
    }
  }
}
