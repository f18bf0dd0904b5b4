package dev.varve.database.capture;

import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import dev.varve.database.debezium.Connector;
import dev.varve.database.debezium.Messages;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.LiveSource;
import dev.varve.internal.pipeline.source.RoundDeadline;
import dev.varve.internal.pipeline.source.events.position.SourcePosition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/** A copy through Debezium's snapshot, read whole into scratch space. */
public final class SnapshotCopy implements Copy {
  static final SourcePosition UNDATED =
      new SourcePosition(null, null, null, "", SourcePosition.Snapshot.NO);

  private final Map<TableName, TargetTable> tables;
  private final RecordsByTable rows;
  private final Map<String, ?> offset;
  private final BiFunction<SourceTable, Map<String, ?>, Bookmark> bookmarks;

  /**
   * @param connector settings for a snapshot of just these tables
   * @param leftOut by table, the columns that are not to be read
   * @param bookmarks from a table and the offset at which the snapshot ended
   */
  public SnapshotCopy(
      Session session,
      Map<TableName, TargetTable> tables,
      Map<String, String> connector,
      Map<TableName, List<String>> leftOut,
      RoundDeadline deadline,
      BiFunction<SourceTable, Map<String, ?>, Bookmark> bookmarks) {
    this.tables = tables;
    this.bookmarks = bookmarks;
    this.rows = new RecordsByTable(session, name -> requireNonNull(tables.get(name)));
    tables.keySet().forEach(rows::of);
    Map<String, String> settings = new HashMap<>(connector);
    settings.put("snapshot.mode", "initial_only");
    leftOut.forEach((table, columns) -> rows.of(table).leaveOut(columns));
    List<String> unread = new ArrayList<>();
    leftOut.forEach(
        (table, columns) -> columns.forEach(column -> unread.add(table + "." + column)));
    if (!unread.isEmpty()) {
      settings.put("column.exclude.list", Connector.only(unread));
    }
    // An empty table has no last row. Debezium's notice is the one sure sign of the end.
    settings.put("notification.enabled.channels", "sink");
    settings.put("notification.sink.topic.name", "notices");
    try (Connector debezium = new Connector(settings, Map.of())) {
      this.offset = read(debezium, deadline);
    }
  }

  @Override
  public Bookmark bookmark(TableName table) {
    return bookmarks.apply(requireNonNull(tables.get(table)).table(), offset);
  }

  @Override
  public long bytes(TableName table) {
    return rows.of(table).bytes();
  }

  @Override
  public LiveSource.Rows rows(TableName table) {
    return rows.of(table);
  }

  private Map<String, ?> read(Connector debezium, RoundDeadline deadline) {
    Messages messages = Messages.standard();

    while (!deadline.isStopping()) {
      SourceRecord record = debezium.poll();
      if (record == null) {
        continue;
      }
      TableName table = Messages.tableOf(record);
      if (table != null && tables.containsKey(table)) {
        rows.add(table, record, messages, own -> UNDATED);
      } else if (record.topic().equals("notices")) {
        String type = ((Struct) record.value()).getString("type");
        if (type.equals("COMPLETED")) {
          return record.sourceOffset();
        }
      }
    }
    throw stopped();
  }

  static VarveException stopped() {
    return VarveException.external("Stopped during a copy. The next run starts it again.");
  }
}
