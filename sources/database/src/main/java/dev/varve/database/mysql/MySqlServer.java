package dev.varve.database.mysql;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toMap;

import dev.varve.database.capture.Bookmark;
import dev.varve.database.capture.ChangeStream;
import dev.varve.database.capture.Copy;
import dev.varve.database.capture.DatabaseSettings;
import dev.varve.database.capture.Jdbc;
import dev.varve.database.capture.Server;
import dev.varve.database.capture.SnapshotCopy;
import dev.varve.database.capture.SourceTable;
import dev.varve.database.capture.TargetTable;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.SourceColumns;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.RoundDeadline;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A MySQL or MariaDB database. The server keeps no position for a reader, so each table has its
 * own. Rows in the log carry no column names, and are read by the table's present definition.
 */
public final class MySqlServer implements Server {
  private static final int EVENTS_SEARCHED = 1000;
  private static final Pattern COUNTER = Pattern.compile(" AUTO_INCREMENT=\\d+");

  private final DatabaseSettings database;
  private final Config config;
  private final Jdbc jdbc;
  private final boolean mariaDb;
  private final String log;

  public MySqlServer(DatabaseSettings database, Config config) throws SQLException {
    this.database = database;
    this.config = config;
    this.jdbc = Access.open(database);
    this.mariaDb = jdbc.text(Sql.of("SELECT version()")).contains("MariaDB");
    this.log = jdbc.text(mariaDb ? Sql.of("SELECT @@server_id") : Sql.of("SELECT @@server_uuid"));
  }

  @Override
  public List<String> problems() throws SQLException {
    return Prerequisites.lacking(jdbc, mariaDb, database.database());
  }

  @Override
  public List<SourceTable> survey(Map<TableName, Bookmark> bookmarks) throws SQLException {
    Map<String, Long> files = bookmarks.isEmpty() ? Map.of() : files();
    List<SourceTable> tables = new ArrayList<>();
    for (TableName name :
        jdbc.list(
            Sql.of(
                "SELECT table_schema, table_name FROM information_schema.tables WHERE table_schema"
                    + " = database() AND table_type = 'BASE TABLE'"),
            row -> new TableName(row.getString(1), row.getString(2)))) {
      if (!config.excludes(name)) {
        tables.add(judge(name, bookmarks.get(name), files));
      }
    }
    return tables;
  }

  /** Log from before a table's copy may have it in an older form, which cannot be read. */
  @Override
  public Map<TableName, Bookmark> nextToFollow(
      Map<TableName, Bookmark> resuming, Predicate<TableName> offered) {
    Map<TableName, Bookmark> next = Server.super.nextToFollow(resuming, offered);
    String start = Bookmark.earliest(next.values());
    next.values().removeIf(table -> table.copied().snapshot().compareTo(start) > 0);
    return next;
  }

  @Override
  public ChangeStream follow(Map<TableName, Bookmark> tables) {
    return new Binlog(
        Access.connector(database, mariaDb, tables.keySet()),
        Coordinates.ofPoint(Bookmark.earliest(tables.values())),
        this,
        config.tuning());
  }

  @Override
  public Copy copy(Session session, Map<TableName, TargetTable> tables, RoundDeadline deadline)
      throws SQLException {
    long time =
        new BigDecimal(jdbc.text(Sql.of("SELECT unix_timestamp(now(6))")))
            .movePointRight(6)
            .longValue();
    Map<TableName, List<String>> leftOut = new HashMap<>();
    for (Map.Entry<TableName, TargetTable> table : tables.entrySet()) {
      SourceColumns source = table.getValue().columns();
      leftOut.put(
          table.getKey(), columns(table.getKey()).stream().filter(source::isUnneeded).toList());
    }
    return new SnapshotCopy(
        session,
        tables,
        Access.connector(database, mariaDb, tables.keySet()),
        leftOut,
        deadline,
        (table, offset) -> {
          String point = Coordinates.of(offset).point();
          return new Bookmark(log, point, new Bookmark.Copied(time, point, table.shape()));
        });
  }

  @Override
  public void close() {
    jdbc.close();
  }

  /** Where the next transaction will begin. */
  Coordinates end() throws SQLException {
    return files().entrySet().stream()
        .map(file -> new Coordinates(file.getKey(), file.getValue()))
        .max(comparingLong(Coordinates::fileNumber))
        .orElseThrow();
  }

  /** Where the first transaction after an event begins, if that is near. */
  Optional<Coordinates> nextTransaction(Coordinates event) throws SQLException {
    return jdbc
        .list(
            Sql.of(
                "SHOW BINLOG EVENTS IN %s FROM %s LIMIT %s",
                literal(event.file()), number(event.offset()), number(EVENTS_SEARCHED)),
            row -> Map.entry(row.getString("Event_type"), row.getLong("Pos")))
        .stream()
        .filter(later -> later.getKey().endsWith("Gtid"))
        .map(begin -> new Coordinates(event.file(), begin.getValue()))
        .findFirst();
  }

  private List<String> columns(TableName table) throws SQLException {
    return jdbc.list(
        Sql.of(
            "SELECT column_name FROM information_schema.columns WHERE table_schema = database() AND"
                + " table_name = ?"),
        row -> row.getString(1),
        table.name());
  }

  /** The size of each file of the log. */
  private Map<String, Long> files() throws SQLException {
    return jdbc
        .list(Sql.of("SHOW BINARY LOGS"), row -> Map.entry(row.getString(1), row.getLong(2)))
        .stream()
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  private SourceTable judge(TableName name, @Nullable Bookmark bookmark, Map<String, Long> files)
      throws SQLException {
    List<String> key =
        jdbc.list(
            Sql.of(
                "SELECT column_name FROM information_schema.statistics WHERE table_schema ="
                    + " database() AND table_name = ? AND index_name = 'PRIMARY' ORDER BY"
                    + " seq_in_index"),
            row -> row.getString(1),
            name.name());
    String shape = shape(name);
    if (bookmark == null || !bookmark.log().equals(log)) {
      return SourceTable.afresh(
          name, key, shape, bookmark == null ? SourceTable.NEW : SourceTable.OTHER_LOG);
    }
    Coordinates taken = Coordinates.ofPoint(bookmark.taken());
    if (files.getOrDefault(taken.file(), -1L) < taken.offset()) {
      return SourceTable.afresh(name, key, shape, SourceTable.EXPIRED);
    }
    return shape.equals(bookmark.copied().shape())
        ? SourceTable.resuming(name, key, shape)
        : SourceTable.afresh(name, key, shape, SourceTable.RESHAPED);
  }

  /** The time of creation tells a table that has been made again, or swapped for one like it. */
  private String shape(TableName name) throws SQLException {
    String definition = definition(name);
    String created =
        jdbc.text(
            Sql.of(
                "SELECT unix_timestamp(create_time) FROM information_schema.tables WHERE"
                    + " table_schema = database() AND table_name = ?"),
            name.name());
    return created
        + " "
        + UUID.nameUUIDFromBytes(COUNTER.matcher(definition).replaceAll("").getBytes(UTF_8));
  }

  /** The table's CREATE statement. SHOW takes no parameter, and {@link Sql} has no backticks. */
  private String definition(TableName name) throws SQLException {
    try (PreparedStatement show =
            jdbc.connection()
                .prepareStatement("SHOW CREATE TABLE " + Prerequisites.quoted(name.name()));
        ResultSet row = show.executeQuery()) {
      row.next();
      return row.getString(2);
    }
  }
}
