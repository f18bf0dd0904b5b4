package dev.varve.database.capture;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.Pace;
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
final class Attachment implements AutoCloseable {
  /** How often a watch looks for new and altered tables. */
  private static final Duration SURVEY_EVERY = Duration.ofSeconds(5);

  private final DatabaseSettings database;
  private final Config config;
  private final Server server;
  private final Map<TableName, Bookmark> bookmarks;
  private final Predicate<TableName> offered;
  private final Agenda agenda;
  private final Map<TableName, BatchFeed> feeds = new TreeMap<>();
  private @Nullable Follower follower;
  private @Nullable Copy copy;
  private @Nullable String end;
  private @Nullable Instant surveyed;
  private boolean caughtUp;

  Attachment(
      DatabaseSettings database,
      Config config,
      Server server,
      Map<TableName, Bookmark> bookmarks,
      Predicate<TableName> offered) {
    this.database = database;
    this.config = config;
    this.server = server;
    this.bookmarks = bookmarks;
    this.offered = offered;
    this.agenda = new Agenda(config);
  }

  Agenda agenda() {
    return agenda;
  }

  Map<TableName, BatchFeed> next(Scratch scratch, Catalog catalog, Pace pace) throws SQLException {
    if (surveyed == null
        || (pace.isWatch()
            && toCopy().isEmpty()
            && Instant.now().isAfter(surveyed.plus(SURVEY_EVERY)))) {
      agenda.update(server.prepare(bookmarks), bookmarks, server, catalog);
      surveyed = Instant.now();
      caughtUp = false;
    }
    Map<TableName, Target> targets = new HashMap<>();
    Function<TableName, Target> target =
        table ->
            targets.computeIfAbsent(table, name -> Target.of(agenda.get(name), catalog, config));
    boolean following = agenda.where(SourceTable::resumes).stream().anyMatch(offered);
    if (following && (!caughtUp || toCopy().isEmpty())) {
      follow(scratch, target, pace);
    } else if (!toCopy().isEmpty()) {
      copy(scratch, target, pace);
    } else {
      caughtUp = true;
      pace.sleep(pace.remaining());
    }
    return feeds;
  }

  /** Whether a plain run has work left after this round. */
  boolean hasMore() {
    return copy == null && (!caughtUp || !toCopy().isEmpty());
  }

  /** Returns false if the lake is not where it was taken to be. */
  boolean finished(Set<TableName> unfinished) {
    if (feeds.values().stream().anyMatch(BatchFeed::wasOutrun)) {
      return false;
    }
    feeds.forEach(
        (table, feed) -> {
          if (!unfinished.contains(table)) {
            bookmarks.put(table, feed.after());
            if (copy != null) {
              agenda.copied(table, feed.after());
            }
          } else if (follower != null) {
            follower.noteSkipped();
          }
        });
    // The lake must know of every point that the database may forget, or a gap could not be told.
    if (follower != null && end != null && furthest().compareTo(end) >= 0) {
      follower.acknowledge(end);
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

  private void follow(Scratch scratch, Function<TableName, Target> targets, Pace pace)
      throws SQLException {
    Map<TableName, Bookmark> resuming = new TreeMap<>(bookmarks);
    resuming.keySet().retainAll(Set.copyOf(agenda.where(SourceTable::resumes)));
    Map<TableName, Bookmark> followed = server.nextToFollow(resuming, offered);
    if (follower == null || !follower.tables().equals(followed.keySet())) {
      stopFollowing();
      follower = new Follower(server.follow(followed), followed.keySet(), database.database());
    }
    boolean partial = !resuming.keySet().stream().filter(offered).allMatch(followed::containsKey);
    boolean urgent = partial || !toCopy().isEmpty();
    Tuning tuning = config.tuning();
    Gathering gathering = new Gathering(scratch, targets);
    Follower.Stretch stretch =
        follower.read(
            gathering,
            followed,
            offered,
            () -> urgent || pace.remaining().isZero(),
            () -> gathering.isFull(tuning) || pace.isStopping());
    caughtUp = stretch.caughtUp() && !partial;
    String point = stretch.end();
    end = point;
    if (point == null) {
      return;
    }
    Set<TableName> moving = new TreeSet<>(gathering.tables());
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
            : follower.stream().toMoveOn(idle, point, moving.isEmpty() ? furthest() : point));
    for (TableName table : moving) {
      Bookmark before = requireNonNull(bookmarks.get(table));
      feeds.put(
          table,
          BatchFeed.ofChanges(database, targets.apply(table), gathering.of(table), before, point));
    }
  }

  private void copy(Scratch scratch, Function<TableName, Target> targets, Pace pace)
      throws SQLException {
    stopFollowing();
    Map<TableName, Target> tables = new TreeMap<>();
    toCopy().forEach(table -> tables.put(table, targets.apply(table)));
    Copy taken = server.copy(scratch, tables, pace);
    copy = taken;
    tables.forEach(
        (table, target) ->
            feeds.put(table, BatchFeed.ofCopy(database, target, taken, bookmarks.get(table))));
  }

  private List<TableName> toCopy() {
    return agenda.where(table -> table.copyReason() != null && offered.test(table.name()));
  }

  private String furthest() {
    return agenda.where(SourceTable::resumes).stream()
        .map(table -> requireNonNull(bookmarks.get(table)).taken())
        .max(Comparator.naturalOrder())
        .orElse("");
  }

  private void stopFollowing() {
    Follower stopping = follower;
    follower = null;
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
