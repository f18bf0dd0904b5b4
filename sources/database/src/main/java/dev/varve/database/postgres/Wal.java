package dev.varve.database.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.varve.VarveException;
import dev.varve.database.capture.Bookmark;
import dev.varve.database.capture.ChangeStream;
import dev.varve.database.capture.DatabaseSettings;
import dev.varve.database.debezium.Connector;
import dev.varve.database.debezium.Messages;
import dev.varve.internal.config.Config;
import dev.varve.internal.format.TableName;
import io.debezium.connector.postgresql.PostgresConnector;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The write-ahead log, from the slot's position on. A point is the end of a commit. */
final class Wal implements ChangeStream {
  private static final Logger LOG = LoggerFactory.getLogger(Wal.class);

  /** Less is not worth a commit to the lake. Marks alone add about a hundred bytes each. */
  private static final long WORTH_RELEASING = 16 << 10;

  private final Slot slot;
  private final Connector engine;
  private final Messages messages;
  private final Map<String, Visibility> copies = new HashMap<>();
  private String previousCommit;
  private Connector.@Nullable Receipt receipt;
  private @Nullable String acknowledged;

  Wal(
      DatabaseSettings database,
      Config config,
      Slot slot,
      Publications publications,
      Set<TableName> tables)
      throws SQLException {
    this.slot = slot;
    slot.awaitIdle();
    this.previousCommit =
        slot.state()
            .orElseThrow(
                () -> VarveException.external("The slot %s has just been removed.", slot.name()))
            .confirmed();
    this.messages =
        new Messages(
            (table, column) -> PgValues.form(column, config.table(table).capture().unavailable()));
    Map<String, String> connector = Connections.forConnector(database);
    connector.put("connector.class", PostgresConnector.class.getName());
    connector.put("plugin.name", "pgoutput");
    connector.put("slot.name", slot.name());
    connector.put("slot.max.retries", "0");
    connector.put("publication.name", publications.list());
    connector.put("publication.autocreate.mode", "disabled");
    connector.put("table.include.list", Connector.only(tables));
    connector.put("snapshot.mode", "no_data");
    connector.put("provide.transaction.metadata", "true");
    // The driver would otherwise acknowledge what it has merely received.
    connector.put("lsn.flush.mode", "connector");
    // A server that is shutting down waits for this reader until it notices.
    connector.put("status.update.interval.ms", "1000");
    connector.put("include.unknown.datatypes", "true");
    connector.put("converters", "exact");
    connector.put("exact.type", PgConverter.class.getName());
    this.engine = new Connector(connector, Map.of());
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
    return slot.mark();
  }

  @Override
  public @Nullable String boundary(SourceRecord record, @Nullable String mark) {
    if (!"COMMIT".equals(record.sourceOffset().get("messageType"))) {
      return null;
    }
    previousCommit = Slot.point((Long) requireNonNull(record.sourceOffset().get("lsn_commit")));
    receipt = engine.receipt();
    return previousCommit;
  }

  @Override
  public boolean isNew(SourceRecord change, Bookmark table) {
    return previousCommit.compareTo(table.taken()) >= 0
        && !copies
            .computeIfAbsent(table.copied().snapshot(), Visibility::parse)
            .holds(Messages.source(change).getInt64("txId"), previousCommit);
  }

  @Override
  public String sequence(SourceRecord change) {
    return Slot.number(previousCommit) + " " + Messages.source(change).getInt64("lsn");
  }

  /** One table's word is enough for the slot to move. */
  @Override
  public Set<TableName> toMoveOn(Map<TableName, Bookmark> idle, String point, String furthest) {
    return Slot.number(point) - Slot.number(furthest) < WORTH_RELEASING
        ? Set.of()
        : idle.keySet().stream().limit(1).collect(toSet());
  }

  @Override
  public void acknowledge(String boundary) {
    acknowledged = boundary;
    requireNonNull(receipt).confirm();
  }

  /** Debezium passes an acknowledgement on in its own time, which may not come before it stops. */
  @Override
  public void close() {
    engine.close();
    try {
      if (acknowledged != null) {
        slot.advance(acknowledged);
      }
    } catch (SQLException | VarveException e) {
      LOG.debug("Left the acknowledgement to the next run", e);
    }
  }
}
