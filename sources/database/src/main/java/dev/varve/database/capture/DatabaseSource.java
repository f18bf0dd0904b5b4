package dev.varve.database.capture;

import static java.util.stream.Collectors.toSet;

import dev.varve.RetainedLog;
import dev.varve.RunOptions;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.Routes;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.Feed;
import dev.varve.internal.pipeline.source.LiveSource;
import dev.varve.internal.pipeline.source.OriginFeeds;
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
  private final Config lake;

  /** The settings, by the names that tables have in the database. */
  private final Config config;

  private final Routes routes;
  private final RunOptions options;

  /** Tables that have taken a batch, after which {@code --accept-source} is not for them. */
  private final Set<TableName> answered = new HashSet<>();

  /** Tables that missed a round. They are offered no later changes, which would leave a gap. */
  private final Set<TableName> stopped = new HashSet<>();

  private Set<TableName> fed = Set.of();
  private @Nullable CaptureSession capture;
  private Instant retryAt = Instant.MAX;
  private Instant remindAt = Instant.MIN;

  public DatabaseSource(
      DatabaseSettings database,
      Server.Opener opener,
      Config lake,
      Config config,
      RunOptions options) {
    this.lake = lake;
    this.routes = lake.routes();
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
  public void finished(Set<TableName> inLake) {
    Set<TableName> unfinished =
        fed.stream().filter(table -> inLake.contains(tableOf(table))).collect(toSet());
    fed.stream().filter(table -> !unfinished.contains(table)).forEach(answered::add);
    if (stopped.addAll(unfinished)) {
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
    try (Server server = opener.open(destinations(session, catalog).bookmarks())) {
      return server.retainedLog();
    } catch (SQLException | RuntimeException e) {
      return Optional.of(
          new RetainedLog("in " + database, null, null, database.failure(e).getMessage()));
    }
  }

  @Override
  public List<String> detach(Session session, Catalog catalog) {
    try (Server server = opener.open(destinations(session, catalog).bookmarks())) {
      return server.detach();
    } catch (SQLException | RuntimeException e) {
      throw database.failure(e);
    }
  }

  @Override
  public Probe probe(Session session, Catalog catalog) {
    try {
      Destinations destinations = destinations(session, catalog);
      Server server = opener.open(destinations.bookmarks());
      capture =
          new CaptureSession(
              database, config, server, destinations, table -> false, table -> false);
      return new RoutedProbe(server.probe(database, config), destinations, lake.naming());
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
      Destinations destinations = destinations(session, catalog);
      Server server = opener.open(destinations.bookmarks());
      capture =
          new CaptureSession(
              database, config, server, destinations, this::isOffered, this::accepts);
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
    return new Found(byDestination(feeds), List.of(), capture.hasMore());
  }

  /** A dry run's round. It only checks, as reading the log would leave a trace in the database. */
  private Found checkOnly(Session session, Catalog catalog) throws SQLException {
    Destinations destinations = destinations(session, catalog);
    Map<TableName, Bookmark> bookmarks = destinations.bookmarks();
    try (Server server = opener.open(bookmarks)) {
      List<String> problems = new ArrayList<>(server.problems());
      CapturePlan plan = new CapturePlan(config, destinations, this::accepts);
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
      return new Found(byDestination(feeds), problems, false);
    }
  }

  /** The plan has already refused each table that has no right to its destination. */
  private Map<TableName, Feed> byDestination(Map<TableName, Feed> feeds) {
    Map<TableName, List<OriginFeeds.Member>> members = new TreeMap<>();
    feeds.forEach(
        (table, feed) ->
            members
                .computeIfAbsent(tableOf(table), same -> new ArrayList<>())
                .add(new OriginFeeds.Member(database.originOf(table), feed, true)));
    Map<TableName, Feed> merged = new TreeMap<>();
    members.forEach(
        (table, own) ->
            merged.put(
                table,
                new OriginFeeds(
                    routes.from(table),
                    state -> own,
                    own.stream().mapToLong(member -> member.feed().bytes()).sum())));
    return merged;
  }

  private TableName tableOf(TableName source) {
    return routes.tableOf(database.originOf(source));
  }

  private Destinations destinations(Session session, Catalog catalog) {
    return new Destinations(database, lake, session, catalog);
  }

  private boolean accepts(TableName table) {
    return !answered.contains(table)
        && options.acceptedSources().stream()
            .anyMatch(name -> lake.naming().matches(tableOf(table), name));
  }

  private boolean isOffered(TableName table) {
    return config.takes(table, options.tables()) && !stopped.contains(table);
  }
}
