package dev.varve.database.capture;

import dev.varve.RetainedLog;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Config;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.RoundDeadline;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

/** One database, for as long as the connection to it lasts. */
public interface Server extends AutoCloseable {
  /** Connects. */
  interface Opener {
    Server open(Map<TableName, Bookmark> bookmarks) throws SQLException;
  }

  /** Server settings and privileges that are lacking, each with the statement that fixes it. */
  List<String> problems() throws SQLException;

  /** Every table that the settings do not exclude. Changes nothing. */
  List<SourceTable> survey(Map<TableName, Bookmark> bookmarks) throws SQLException;

  /** As {@link #survey}, once the database has been made ready for a run. */
  default List<SourceTable> prepare(Map<TableName, Bookmark> bookmarks) throws SQLException {
    return survey(bookmarks);
  }

  /**
   * Of the tables that can resume, those which are to be read together next.
   *
   * @param offered whether this run can take a table's changes
   */
  default Map<TableName, Bookmark> nextToFollow(
      Map<TableName, Bookmark> resuming, Predicate<TableName> offered) {
    Map<TableName, Bookmark> next = new TreeMap<>(resuming);
    next.keySet().removeIf(offered.negate());
    return next;
  }

  /** Whether the log may hold last changes of a table that is no longer there. */
  default boolean outlives(Bookmark bookmark) {
    return false;
  }

  ChangeStream follow(Map<TableName, Bookmark> tables) throws SQLException;

  /** Reads some tables as they are now. */
  Copy copy(Session session, Map<TableName, TargetTable> tables, RoundDeadline deadline)
      throws SQLException;

  default Optional<RetainedLog> retainedLog() throws SQLException {
    return Optional.empty();
  }

  default List<String> detach() throws SQLException {
    return List.of();
  }

  /** A probe for {@code verify}. By default it copies the tables, and then reads the log. */
  default DatabaseProbe probe(DatabaseSettings settings, Config config) throws SQLException {
    return new CopyingProbe(this, settings, config);
  }

  @Override
  void close();
}
