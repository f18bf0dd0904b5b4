package dev.varve.database.capture;

import dev.varve.database.debezium.Messages;
import dev.varve.internal.format.TableName;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** A database's log from some point on. Points are texts that sort as the log does. */
public interface ChangeStream extends AutoCloseable {
  /** Null if nothing comes within a moment. */
  @Nullable SourceRecord poll();

  Messages messages();

  /** A point after all that has been committed by now, and which the stream is sure to reach. */
  String mark() throws SQLException;

  /** Takes each record in turn. Gives the point just before it, if no transaction is open there. */
  @Nullable String boundary(SourceRecord record, @Nullable String mark) throws SQLException;

  /** Whether all that was committed before a mark was made has been read, at a boundary. */
  default boolean hasReached(String mark, String boundary) {
    return boundary.compareTo(mark) >= 0;
  }

  /** Whether a table lacks the change that was polled last. */
  boolean isNew(SourceRecord change, Bookmark table);

  /** The change's position, as the changelog shows it. */
  String sequence(SourceRecord change);

  /**
   * Of the tables that had no changes up to a point, those whose bookmarks must move all the same,
   * so that they hold no log back and do not fall off its end.
   *
   * @param furthest of all the lake's bookmarks, this round's included
   */
  Set<TableName> toMoveOn(Map<TableName, Bookmark> idle, String point, String furthest);

  /** All tables have committed their changes up to the latest boundary. */
  default void acknowledge(String boundary) {}

  @Override
  void close();
}
