package dev.varve.database.capture;

import dev.varve.database.debezium.Messages;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.events.position.SourcePosition;
import dev.varve.internal.pipeline.source.events.spool.EventSpool;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.kafka.connect.source.SourceRecord;

/** The records of several tables, sorted by table. */
final class RecordsByTable {
  private final Session session;
  private final Function<TableName, TargetTable> targets;
  private final Map<TableName, SpooledChanges> tables = new HashMap<>();
  private long records;
  private long bytes;

  RecordsByTable(Session session, Function<TableName, TargetTable> targets) {
    this.session = session;
    this.targets = targets;
  }

  void add(
      TableName table,
      SourceRecord record,
      Messages messages,
      UnaryOperator<SourcePosition> place) {
    SpooledChanges changes = of(table);
    bytes -= changes.bytes();
    changes.add(record, messages, place);
    bytes += changes.bytes();
    if (++records % EventSpool.EVENTS_IN_ALL == 0 && tables.size() > 1) {
      tables.values().forEach(SpooledChanges::flush);
    }
  }

  SpooledChanges of(TableName table) {
    return tables.computeIfAbsent(table, name -> new SpooledChanges(session, targets.apply(name)));
  }

  Set<TableName> tables() {
    return Set.copyOf(tables.keySet());
  }

  boolean isFull(Tuning tuning) {
    return records >= tuning.batchEvents() || bytes >= tuning.batchBytes();
  }
}
