package dev.varve.kafka;

import static java.util.Objects.requireNonNull;

import dev.varve.RunOptions;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.RoundDeadline;
import dev.varve.internal.pipeline.source.Source;
import dev.varve.internal.pipeline.source.events.dialects.StreamOrigins;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Kafka's topics as a source. Each round reads up to a batch, and hands each table its part. */
final class KafkaSource implements Source {
  /** How often a watch looks for new topics, and so finds out whether the broker is there. */
  private static final Duration REFRESH = Duration.ofSeconds(5);

  /** How long a watch leaves a stopped table before it goes back for that table's messages. */
  private static final Duration RETRY_AFTER = Duration.ofMinutes(1);

  private final Config config;
  private final KafkaSettings settings;
  private final Tuning tuning;
  private final RunOptions options;
  private final Records records;
  private final GapAcceptance acceptance;
  private final Map<TopicPartition, TableName> lastTables = new HashMap<>();
  private final Map<TopicPartition, StreamOrigins> streams = new HashMap<>();
  private final Map<TableName, TableName> spellings = new HashMap<>();

  /** Tables that missed a round. They are offered no later messages, which would leave a gap. */
  private final Set<TableName> behind = new HashSet<>();

  private @Nullable Broker broker;
  private @Nullable TopicReader reading;
  private @Nullable Map<TopicPartition, Long> ends;
  private Map<TableName, TopicFeed> feeds = Map.of();
  private Map<TopicPartition, OffsetAndMetadata> committed = Map.of();
  private Instant endsAt = Instant.MIN;
  private Instant refreshAt = Instant.MIN;
  private Instant rewindAt = Instant.MAX;

  KafkaSource(Config config, KafkaSettings settings, Tuning tuning, RunOptions options) {
    this.config = config;
    this.settings = settings;
    this.tuning = tuning;
    this.options = options;
    this.acceptance = new GapAcceptance(options.acceptedGaps());
    this.records = new Records(settings);
  }

  @Override
  public Found find(Session session, Catalog catalog, RoundDeadline deadline) {
    // A watch reports an outage at once, and tries again in its next round.
    Retry retry = new Retry(deadline.isWatch() ? Broker.ONE_TRY : settings.retryFor(), deadline);
    if (deadline.isWatch() && Instant.now().isAfter(rewindAt)) {
      behind.clear();
      reset();
    }
    TopicReader read = reading(session, catalog, deadline, retry);
    RecordBatch batch =
        new RecordBatch(
            new RecordBatch.Context(
                config,
                records,
                read.positions(),
                read.topicIds(),
                lastTables,
                streams,
                spellings,
                this::isOffered),
            session,
            catalog);
    Map<TopicPartition, Long> from = read.current();
    boolean more = false;
    if (deadline.isWatch()) {
      fillUntilDue(read, batch, retry);
    } else {
      more = fillToEnd(read, batch, retry);
    }
    includeTablesWithGaps(read, batch);
    feeds = batch.finish(from, read.current());
    stopTablesWithGaps(read);
    records
        .drainQuestions()
        .forEach(
            (topic, question) ->
                stopReadersOf(topic, table -> VarveException.failed("%s", question)));
    List<String> problems =
        read.topicIds().isEmpty() && !deadline.isWatch()
            ? List.of("No topic of %s matches %s.".formatted(settings, settings.topics()))
            : List.of();
    return new Found(new TreeMap<>(feeds), problems, more);
  }

  @Override
  public void finished(Set<TableName> unfinished) {
    TopicReader read = requireNonNull(reading);
    feeds.forEach(
        (table, feed) -> {
          if (unfinished.contains(table)) {
            behind.add(table);
            rewindAt = Collections.min(List.of(rewindAt, Instant.now().plus(RETRY_AFTER)));
          } else if (!feed.isStale()) {
            read.positions().add(table, feed.ranges());
          }
        });
    if (feeds.values().stream().anyMatch(TopicFeed::isStale)) {
      reset();
    } else if (!options.dryRun()) {
      commitToGroup(read);
    }
    feeds = Map.of();
  }

  @Override
  public void reset() {
    reading = null;
    lastTables.clear();
    streams.clear();
    refreshAt = Instant.MIN;
    rewindAt = behind.isEmpty() ? Instant.MAX : rewindAt;
  }

  @Override
  public void close() {
    records.close();
    if (broker != null) {
      broker.close();
    }
  }

  /**
   * Gives a feed to each table of a topic that has a gap. An accepted gap goes into the ledger at
   * once, or the next run would stop at it again.
   */
  private void includeTablesWithGaps(TopicReader read, RecordBatch batch) {
    Stream.concat(read.drainAcceptedGaps().stream(), read.gaps().keySet().stream())
        .forEach(
            topic ->
                offeredTablesOf(read, topic).forEach(table -> batch.feed(table).include(topic)));
  }

  private void stopTablesWithGaps(TopicReader read) {
    read.gaps()
        .forEach(
            (topic, gap) ->
                stopReadersOf(
                    topic,
                    table ->
                        VarveException.external(
                            "%s Have Debezium take a new snapshot, then run with --accept-gap %s.",
                            gap, table)));
  }

  private void stopReadersOf(String topic, Function<TableName, VarveException> reason) {
    feeds.forEach(
        (table, feed) -> {
          if (feed.reads(topic)) {
            feed.stop(reason.apply(table));
          }
        });
  }

  /** A topic's tables that may be offered something. */
  private List<TableName> offeredTablesOf(TopicReader read, String topic) {
    return read.positions().tablesOf(topic).stream().filter(this::isOffered).toList();
  }

  private boolean isOffered(TableName table) {
    return isWanted(table) && !behind.contains(table);
  }

  private TopicReader reading(
      Session session, Catalog catalog, RoundDeadline deadline, Retry retry) {
    if (broker == null) {
      broker = new Broker(settings);
    }
    if (reading == null) {
      reading =
          new TopicReader(
              broker, Positions.read(session, catalog, this::heirsOf), this::isWanted, acceptance);
    }
    if (refreshAt.equals(Instant.MIN) || (deadline.isWatch() && Instant.now().isAfter(refreshAt))) {
      reading.refresh(retry);
      refreshAt = Instant.now().plus(REFRESH);
    }
    return reading;
  }

  /**
   * Reads until the round is due. After slow commits it is overdue at once, so it still takes what
   * has piled up meanwhile.
   */
  private void fillUntilDue(TopicReader read, RecordBatch batch, Retry retry) {
    RoundDeadline deadline = retry.deadline();
    Instant asked = Instant.now();
    Map<TopicPartition, Long> waiting = requireNonNull(broker).ends(read.current().keySet(), retry);
    boolean moved = true;
    while (!batch.isFull(tuning)
        && !deadline.isStopping()
        && (!deadline.remaining().isZero() || (moved && !read.hasReached(waiting)))) {
      moved = read.poll(batch, retry);
    }
    read.noteCaughtUp(waiting, asked);
  }

  /** Reads toward the end that the topics had at the start. Returns whether that is still ahead. */
  private boolean fillToEnd(TopicReader read, RecordBatch batch, Retry retry) {
    if (ends == null) {
      endsAt = Instant.now();
      ends = requireNonNull(broker).ends(read.current().keySet(), retry);
    }
    Instant giveUp = Instant.now().plus(settings.retryFor());
    while (!batch.isFull(tuning) && !read.hasReached(ends)) {
      if (read.poll(batch, retry)) {
        giveUp = Instant.now().plus(settings.retryFor());
      } else if (Instant.now().isAfter(giveUp)) {
        throw VarveException.external(
            "%s has stopped delivering messages. None was skipped; run again when it is back.",
            settings);
      }
    }
    read.noteCaughtUp(ends, endsAt);
    return !read.hasReached(ends);
  }

  /**
   * Commits the offsets to the consumer group. A topic with a stopped table keeps its old offsets,
   * so that its lag shows.
   */
  private void commitToGroup(TopicReader read) {
    Map<TopicPartition, OffsetAndMetadata> done = read.forGroup();
    done.keySet()
        .removeIf(
            partition ->
                !Collections.disjoint(behind, read.positions().tablesOf(partition.topic()))
                    || behind.contains(lastTables.get(partition)));
    if (!done.isEmpty() && !done.equals(committed)) {
      requireNonNull(broker).commit(done);
      committed = done;
    }
  }

  private List<TableName> heirsOf(TableName table) {
    return config.routes().mayTakeFrom(table).stream().map(config.naming()::table).toList();
  }

  private boolean isWanted(TableName table) {
    return config.takes(table, options.tables());
  }
}
