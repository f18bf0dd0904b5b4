package dev.varve.database.capture;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.RoundDeadline;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A run's work on one connection to the database. It follows the tables that can resume until they
 * have caught up, and then copies those that need it, so that as much history as possible is kept.
 */
final class CaptureSession implements AutoCloseable {
  /** How often a watch looks for new and altered tables. */
  private static final Duration SURVEY_EVERY = Duration.ofSeconds(5);

  private final DatabaseSettings database;
  private final Config config;
  private final Server server;
  private final Destinations destinations;
  private final Map<TableName, Bookmark> bookmarks;
  private final Predicate<TableName> offered;
  private final CapturePlan plan;
  private final Map<TableName, DatabaseFeed> feeds = new TreeMap<>();
  private @Nullable LogReader logReader;
  private @Nullable Copy copy;
  private @Nullable String end;
  private @Nullable Instant surveyed;
  private boolean caughtUp;

  CaptureSession(
      DatabaseSettings database,
      Config config,
      Server server,
      Destinations destinations,
      Predicate<TableName> offered,
      Predicate<TableName> accepts) {
    this.database = database;
    this.config = config;
    this.server = server;
    this.destinations = destinations;
    this.bookmarks = destinations.bookmarks();
    this.offered = offered;
    this.plan = new CapturePlan(config, destinations, accepts);
  }

  CapturePlan plan() {
    return plan;
  }

  Map<TableName, DatabaseFeed> next(Session session, Catalog catalog, RoundDeadline deadline)
      throws SQLException {
    if (surveyed == null
        || (deadline.isWatch()
            && toCopy().isEmpty()
            && Instant.now().isAfter(surveyed.plus(SURVEY_EVERY)))) {
      plan.update(server.prepare(bookmarks), bookmarks, server, catalog);
      surveyed = Instant.now();
      caughtUp = false;
    }
    Map<TableName, TargetTable> targets = new HashMap<>();
    Function<TableName, TargetTable> target =
        table -> targets.computeIfAbsent(table, name -> plan.target(plan.get(name), catalog));
    boolean following = plan.where(SourceTable::resumes).stream().anyMatch(offered);
    if (following && (!caughtUp || toCopy().isEmpty())) {
      follow(session, target, deadline);
    } else if (!toCopy().isEmpty()) {
      copy(session, target, deadline);
    } else {
      caughtUp = true;
      deadline.sleep(deadline.remaining());
    }
    return feeds;
  }

  /** Whether a plain run has work left after this round. */
  boolean hasMore() {
    return copy == null && (!caughtUp || !toCopy().isEmpty());
  }

  /**
   * Moves the bookmarks of the tables that took their input, and acknowledges the log. Returns
   * false if another run has moved a table on, so that the bookmarks must be read again.
   */
  boolean finished(Set<TableName> unfinished) {
    if (feeds.values().stream().anyMatch(DatabaseFeed::isStale)) {
      return false;
    }
    feeds.forEach(
        (table, feed) -> {
          if (!unfinished.contains(table)) {
            bookmarks.put(table, feed.after());
            destinations.took(table, feed.after());
            if (copy != null) {
              plan.copied(table, feed.after());
            }
          } else if (logReader != null) {
            logReader.noteSkipped();
          }
        });
    // The database may drop the log before an acknowledged point. So that point must be in some
    // table's bookmark, or a later run could not tell this from a gap.
    if (logReader != null && end != null && furthest().compareTo(end) >= 0) {
      logReader.acknowledge(end);
    }
    feeds.clear();
    end = null;
    closeCopy();
    return true;
  }

  @Override
  public void close() {
    try (server) {
      closeCopy();
      stopFollowing();
    }
  }

  private void follow(
      Session session, Function<TableName, TargetTable> targets, RoundDeadline deadline)
      throws SQLException {
    Map<TableName, Bookmark> resuming = new TreeMap<>(bookmarks);
    resuming.keySet().retainAll(Set.copyOf(plan.where(SourceTable::resumes)));
    Map<TableName, Bookmark> followed = server.nextToFollow(resuming, offered);
    if (logReader == null || !logReader.tables().equals(followed.keySet())) {
      stopFollowing();
      logReader = new LogReader(server.follow(followed), followed.keySet(), database.database());
    }
    boolean partial = !resuming.keySet().stream().filter(offered).allMatch(followed::containsKey);
    boolean urgent = partial || !toCopy().isEmpty();
    Tuning tuning = config.tuning();
    RecordsByTable byTable = new RecordsByTable(session, targets);
    LogReader.Stretch stretch =
        logReader.read(
            byTable,
            followed,
            offered,
            () -> urgent || deadline.remaining().isZero(),
            () -> byTable.isFull(tuning) || deadline.isStopping());
    caughtUp = stretch.caughtUp() && !partial;
    String point = stretch.end();
    end = point;
    if (point == null) {
      return;
    }
    Set<TableName> moving = new TreeSet<>(byTable.tables());
    Map<TableName, Bookmark> idle = new TreeMap<>(followed);
    idle.entrySet()
        .removeIf(
            table ->
                moving.contains(table.getKey())
                    || !offered.test(table.getKey())
                    || !table.getValue().isBefore(point));
    moving.addAll(
        partial
            ? idle.keySet()
            : logReader.stream().toMoveOn(idle, point, moving.isEmpty() ? furthest() : point));
    for (TableName table : moving) {
      Bookmark before = requireNonNull(bookmarks.get(table));
      feeds.put(
          table,
          DatabaseFeed.ofChanges(database, targets.apply(table), byTable.of(table), before, point));
    }
  }

  private void copy(
      Session session, Function<TableName, TargetTable> targets, RoundDeadline deadline)
      throws SQLException {
    stopFollowing();
    Map<TableName, TargetTable> tables = new TreeMap<>();
    toCopy().forEach(table -> tables.put(table, targets.apply(table)));
    Copy taken = server.copy(session, tables, deadline);
    copy = taken;
    tables.forEach(
        (table, target) ->
            feeds.put(table, DatabaseFeed.ofCopy(database, target, taken, bookmarks.get(table))));
  }

  private List<TableName> toCopy() {
    return plan.where(table -> table.copyReason() != null && offered.test(table.name()));
  }

  private String furthest() {
    return plan.where(SourceTable::resumes).stream()
        .map(table -> requireNonNull(bookmarks.get(table)).taken())
        .max(Comparator.naturalOrder())
        .orElse("");
  }

  private void stopFollowing() {
    LogReader stopping = logReader;
    logReader = null;
    if (stopping != null) {
      stopping.close();
    }
  }

  private void closeCopy() {
    if (copy != null) {
      copy.close();
      copy = null;
    }
  }
}
