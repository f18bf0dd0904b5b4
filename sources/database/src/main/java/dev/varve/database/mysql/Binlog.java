package dev.varve.database.mysql;

import dev.varve.database.capture.Bookmark;
import dev.varve.database.capture.ChangeStream;
import dev.varve.database.debezium.Connector;
import dev.varve.database.debezium.Messages;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.events.position.BinlogRows;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.Map;
import java.util.Set;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** The binary log, from a place between two transactions on. */
final class Binlog implements ChangeStream {
  /** An idle table further behind than this makes each run read too much again. */
  private static final long MOST_BYTES_BEHIND = 16L << 20;

  private static final long MOST_CHANGES_PER_CUT = 20_000;

  /**
   * The log's client talks through Java's own logging. Only a logger that is held keeps its level.
   */
  private static final java.util.logging.Logger CLIENT_LOG =
      java.util.logging.Logger.getLogger("com.github.shyiko");

  private final BinlogRows rows = new BinlogRows();
  private final Connector engine;
  private final long changesPerCut;
  private final MySqlServer server;
  private final Messages messages = Messages.standard();
  private long changes;
  private @Nullable String cut;

  Binlog(Map<String, String> connector, Coordinates start, MySqlServer server, Tuning tuning) {
    this.changesPerCut = Math.min(MOST_CHANGES_PER_CUT, tuning.batchEvents());
    this.server = server;
    CLIENT_LOG.setLevel(Level.OFF);
    // Reads the tables' present definitions, and none of their rows.
    connector.put("snapshot.mode", "recovery");
    connector.put("snapshot.locking.mode", "none");
    connector.put("gtid.ignore.on.recovery", "true");
    // An idle server sends heartbeats at 80% of this interval, which show that the end is reached.
    connector.put("connect.keep.alive.interval.ms", "250");
    connector.put("heartbeat.interval.ms", "50");
    // The client would otherwise connect again by itself, in the midst of a transaction.
    connector.put("connect.keep.alive", "false");
    // Nothing is read while a batch is committed.
    connector.put("binlog.net.write.timeout", "86400");
    this.engine = new Connector(connector, Map.of("file", start.file(), "pos", start.offset()));
  }

  @Override
  public @Nullable SourceRecord poll() {
    return engine.poll();
  }

  @Override
  public Messages messages() {
    return messages;
  }

  @Override
  public String mark() throws SQLException {
    return server.end().point();
  }

  /** Debezium does not show MariaDB's transactions, so the server is asked now and then. */
  @Override
  public @Nullable String boundary(SourceRecord record, @Nullable String mark) throws SQLException {
    boolean isChange = Messages.tableOf(record) != null;
    Coordinates place = isChange ? placeOf(record) : Coordinates.of(record.sourceOffset());
    String passed =
        Stream.of(mark, cut)
            .filter(point -> point != null && place.point().compareTo(point) >= 0)
            .max(Comparator.naturalOrder())
            .orElse(null);
    cut = passed == null ? cut : null;
    if (isChange && ++changes % changesPerCut == 0 && cut == null) {
      cut = server.nextTransaction(place).map(Coordinates::point).orElse(null);
    }
    return passed;
  }

  @Override
  public boolean isNew(SourceRecord change, Bookmark table) {
    return placeOf(change).point().compareTo(table.taken()) >= 0;
  }

  @Override
  public String sequence(SourceRecord change) {
    Coordinates place = placeOf(change);
    return rows.next(
        Long.toString(place.fileNumber()), place.offset(), Messages.source(change).getInt32("row"));
  }

  @Override
  public Set<TableName> toMoveOn(Map<TableName, Bookmark> idle, String point, String furthest) {
    Coordinates now = Coordinates.ofPoint(point);
    return Bookmark.where(
        idle,
        table -> {
          Coordinates taken = Coordinates.ofPoint(table.taken());
          return !taken.file().equals(now.file())
              || now.offset() - taken.offset() > MOST_BYTES_BEHIND;
        });
  }

  @Override
  public void close() {
    engine.close();
  }

  private static Coordinates placeOf(SourceRecord change) {
    Struct source = Messages.source(change);
    return new Coordinates(source.getString("file"), source.getInt64("pos"));
  }
}
