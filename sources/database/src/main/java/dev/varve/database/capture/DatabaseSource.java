package dev.varve.database.capture;

import dev.varve.RetainedLog;
import dev.varve.RunOptions;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Config;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.Feed;
import dev.varve.internal.pipeline.source.LiveSource;
import dev.varve.internal.pipeline.source.RoundDeadline;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A database as a source. After any failure it connects again, and starts from what the lake has.
 */
public final class DatabaseSource implements LiveSource {
  /** How long a watch leaves a table that has stopped before it tries again. */
  private static final Duration RETRY_AFTER = Duration.ofMinutes(1);

  private final DatabaseSettings database;
  private final Server.Opener opener;
  private final Config config;
  private final RunOptions options;

  /** Tables that missed a round. They are offered no later changes, which would leave a gap. */
  private final Set<TableName> stopped = new HashSet<>();

  private Set<TableName> fed = Set.of();
  private @Nullable CaptureSession capture;
  private Instant retryAt = Instant.MAX;
  private Instant remindAt = Instant.MIN;

  public DatabaseSource(
      DatabaseSettings database, Server.Opener opener, Config config, RunOptions options) {
    this.database = database;
    this.opener = opener;
    this.config = config;
    this.options = options;
  }

  @Override
  public Found find(Session session, Catalog catalog, RoundDeadline deadline) {
    try {
      return options.dryRun() ? checkOnly(session, catalog) : round(session, catalog, deadline);
    } catch (SQLException | RuntimeException e) {
      throw database.failure(e);
    }
  }

  @Override
  public void finished(Set<TableName> unfinished) {
    if (stopped.addAll(unfinished.stream().filter(fed::contains).toList())) {
      retryAt = Collections.min(List.of(retryAt, Instant.now().plus(RETRY_AFTER)));
    }
    if (capture != null && !capture.finished(unfinished)) {
      reset();
    }
  }

  @Override
  public void reset() {
    CaptureSession closing = capture;
    capture = null;
    if (closing != null) {
      closing.close();
    }
  }

  @Override
  public void close() {
    reset();
  }

  @Override
  public Optional<RetainedLog> retainedLog(Session session, Catalog catalog) {
    if (database.product() != DatabaseSettings.Product.POSTGRESQL) {
      return Optional.empty();
    }
    try (Server server = opener.open(Bookmark.read(session, catalog))) {
      return server.retainedLog();
    } catch (SQLException | RuntimeException e) {
      return Optional.of(
          new RetainedLog("in " + database, null, null, database.failure(e).getMessage()));
    }
  }

  @Override
  public List<String> detach(Session session, Catalog catalog) {
    try (Server server = opener.open(Bookmark.read(session, catalog))) {
      return server.detach();
    } catch (SQLException | RuntimeException e) {
      throw database.failure(e);
    }
  }

  @Override
  public Probe probe(Session session, Catalog catalog) {
    try {
      Map<TableName, Bookmark> bookmarks = Bookmark.read(session, catalog);
      Server server = opener.open(bookmarks);
      capture = new CaptureSession(database, config, server, bookmarks, table -> false);
      return server.probe(database, config);
    } catch (SQLException | RuntimeException e) {
      throw database.failure(e);
    }
  }

  private Found round(Session session, Catalog catalog, RoundDeadline deadline)
      throws SQLException {
    if (deadline.isWatch() && Instant.now().isAfter(retryAt)) {
      stopped.clear();
      retryAt = Instant.MAX;
      reset();
    }
    if (capture == null) {
      Map<TableName, Bookmark> bookmarks = Bookmark.read(session, catalog);
      Server server = opener.open(bookmarks);
      capture = new CaptureSession(database, config, server, bookmarks, this::isOffered);
      List<String> problems = server.problems();
      if (!problems.isEmpty()) {
        throw VarveException.failed("%s", String.join(" ", problems));
      }
    }
    Map<TableName, Feed> feeds = new TreeMap<>(capture.next(session, catalog, deadline));
    fed = Set.copyOf(feeds.keySet());
    boolean first = remindAt.equals(Instant.MIN);
    if (Instant.now().isAfter(remindAt)) {
      remindAt = deadline.isWatch() ? Instant.now().plus(RETRY_AFTER) : Instant.MAX;
      capture
          .plan()
          .notices()
          .forEach((table, notice) -> feeds.put(table, notice.before(feeds.get(table))));
    }
    // Tables without changes take part once too, as their settings may have changed.
    capture.plan().where(table -> first).forEach(table -> feeds.putIfAbsent(table, Feed.empty()));
    return new Found(feeds, List.of(), capture.hasMore());
  }

  /** A dry run's round. It only checks, as reading the log would leave a trace in the database. */
  private Found checkOnly(Session session, Catalog catalog) throws SQLException {
    Map<TableName, Bookmark> bookmarks = Bookmark.read(session, catalog);
    try (Server server = opener.open(bookmarks)) {
      List<String> problems = new ArrayList<>(server.problems());
      CapturePlan plan = new CapturePlan(config);
      try {
        plan.update(server.survey(bookmarks), bookmarks, server, catalog);
      } catch (SQLException | RuntimeException e) {
        // A missing privilege is the likely cause, and its remedy must not be lost.
        problems.add(VarveException.describe(database.failure(e)));
      }
      Map<TableName, Feed> feeds = new TreeMap<>(plan.notices());
      for (TableName table : plan.where(any -> true)) {
        String reason = plan.get(table).copyReason();
        feeds.putIfAbsent(
            table,
            Notice.note(
                reason == null
                    ? "A run would follow its changes."
                    : "A run would copy it, as " + reason + "."));
      }
      return new Found(feeds, problems, false);
    }
  }

  private boolean isOffered(TableName table) {
    return config.takes(table, options.tables()) && !stopped.contains(table);
  }
}
