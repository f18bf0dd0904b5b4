package dev.varve.database.capture;

import static java.util.Objects.requireNonNull;

import dev.varve.database.debezium.Messages;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.events.position.SourcePosition;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Reads a stream a stretch at a time. A stretch ends only between transactions. */
final class LogReader implements AutoCloseable {
  /**
   * @param end null if the stream has not moved
   * @param caughtUp whether it reaches to where the log stood when the stretch was due
   */
  record Stretch(@Nullable String end, boolean caughtUp) {}

  private final ChangeStream stream;
  private final Set<TableName> tables;
  private final String server;
  private @Nullable String mark;
  private @Nullable SourceRecord heldOver;
  private boolean skipped;

  LogReader(ChangeStream stream, Set<TableName> tables, String server) {
    this.stream = stream;
    this.tables = Set.copyOf(tables);
    this.server = server;
  }

  ChangeStream stream() {
    return stream;
  }

  Set<TableName> tables() {
    return tables;
  }

  /**
   * Notes that a table has not taken what was read for it. Nothing more may then be acknowledged.
   */
  void noteSkipped() {
    skipped = true;
  }

  void acknowledge(String boundary) {
    if (!skipped) {
      stream.acknowledge(boundary);
    }
  }

  /**
   * @param due whether it is time to catch up and end the stretch
   * @param enough whether to end it at the next boundary, caught up or not
   */
  Stretch read(
      RecordsByTable into,
      Map<TableName, Bookmark> bookmarks,
      Predicate<TableName> offered,
      BooleanSupplier due,
      BooleanSupplier enough)
      throws SQLException {
    String end = null;
    boolean open = heldOver != null && take(heldOver, into, bookmarks, offered);
    heldOver = null;
    while (true) {
      if (mark == null && due.getAsBoolean()) {
        mark = stream.mark();
      }
      SourceRecord record = stream.poll();
      if (record == null) {
        if (!open && enough.getAsBoolean()) {
          return new Stretch(end, false);
        }
        continue;
      }
      String boundary = stream.boundary(record, mark);
      if (boundary != null) {
        end = boundary;
        open = false;
        boolean caughtUp = mark != null && stream.hasReached(mark, boundary);
        if (caughtUp || enough.getAsBoolean()) {
          mark = caughtUp ? null : mark;
          heldOver = record;
          return new Stretch(end, caughtUp);
        }
      }
      open |= take(record, into, bookmarks, offered);
    }
  }

  @Override
  public void close() {
    stream.close();
  }

  /** Returns whether the record was a change. */
  private boolean take(
      SourceRecord record,
      RecordsByTable into,
      Map<TableName, Bookmark> bookmarks,
      Predicate<TableName> offered) {
    TableName table = Messages.tableOf(record);
    Bookmark bookmark = table == null || !tables.contains(table) ? null : bookmarks.get(table);
    if (table != null && bookmark != null && stream.isNew(record, bookmark)) {
      if (offered.test(table)) {
        into.add(table, record, stream.messages(), own -> after(bookmark, own, record));
      } else {
        noteSkipped();
      }
    }
    return table != null;
  }

  /**
   * A change's position, dated after the table's copy. A commit is stamped a little before it can
   * be seen, so its own stamp may lie before the copy's.
   */
  private SourcePosition after(Bookmark bookmark, SourcePosition own, SourceRecord record) {
    return new SourcePosition(
        Math.max(requireNonNull(own.time()), bookmark.copied().time() + 1),
        own.capturedAt(),
        stream.sequence(record),
        server,
        SourcePosition.Snapshot.NO);
  }
}
