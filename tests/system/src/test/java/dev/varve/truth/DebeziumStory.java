package dev.varve.truth;

import static dev.varve.truth.DebeziumIncident.BACKLOG;
import static dev.varve.truth.DebeziumIncident.BLOCKING_SNAPSHOT;
import static dev.varve.truth.DebeziumIncident.CHANGES_DURING_SNAPSHOT;
import static dev.varve.truth.DebeziumIncident.CRASH_IN_TRANSACTION;
import static dev.varve.truth.DebeziumIncident.DATABASE_CLOCK_STEPS_BACK;
import static dev.varve.truth.DebeziumIncident.FAILOVER;
import static dev.varve.truth.DebeziumIncident.FILES_IN_ANY_ORDER;
import static dev.varve.truth.DebeziumIncident.FILTERED_SNAPSHOT;
import static dev.varve.truth.DebeziumIncident.INCREMENTAL_SNAPSHOT;
import static dev.varve.truth.DebeziumIncident.INTERRUPTED_SNAPSHOT;
import static dev.varve.truth.DebeziumIncident.KEY_CHANGE;
import static dev.varve.truth.DebeziumIncident.KEY_SHIFT;
import static dev.varve.truth.DebeziumIncident.KEY_SWAP;
import static dev.varve.truth.DebeziumIncident.LAGGING_CONNECTOR_CLOCK;
import static dev.varve.truth.DebeziumIncident.LEADING_CONNECTOR_CLOCK;
import static dev.varve.truth.DebeziumIncident.LOST_CHANGES;
import static dev.varve.truth.DebeziumIncident.NO_INITIAL_SNAPSHOT;
import static dev.varve.truth.DebeziumIncident.RESTART;
import static dev.varve.truth.DebeziumIncident.TRANSACTION_OPEN_AT_SNAPSHOT;
import static dev.varve.truth.DebeziumIncident.TRUNCATE;
import static dev.varve.truth.DebeziumSetting.FLATTENED;
import static dev.varve.truth.DebeziumSetting.LARGE_VALUES;
import static dev.varve.truth.DebeziumSetting.PARTIAL_UPDATES;
import static dev.varve.truth.DebeziumSetting.SEVERAL_PARTITIONS;
import static dev.varve.truth.DebeziumSetting.SHARDS_UNANNOUNCED;
import static dev.varve.truth.DebeziumSetting.SNAPSHOT_IN_LOCAL_TIME;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.truth.Bucket.View;
import dev.varve.truth.Database.Commit;
import dev.varve.truth.DebeziumSource.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Draws the life of one table behind Debezium: a start, and a few episodes. */
final class DebeziumStory {
  private static final Instant START = Instant.parse("2024-10-08T00:00:00Z");
  private static final Duration TIME_TO_SEND = Duration.ofMillis(100);
  private static final int ALL_ROWS = Integer.MAX_VALUE;

  private static final List<DebeziumIncident> EPISODES =
      List.of(
          RESTART,
          RESTART,
          CRASH_IN_TRANSACTION,
          BACKLOG,
          LOST_CHANGES,
          FAILOVER,
          DATABASE_CLOCK_STEPS_BACK,
          BLOCKING_SNAPSHOT,
          INCREMENTAL_SNAPSHOT,
          INCREMENTAL_SNAPSHOT,
          INTERRUPTED_SNAPSHOT,
          FILTERED_SNAPSHOT,
          TRUNCATE,
          TRUNCATE);

  private final Chance chance;
  private final DebeziumSetup setup;
  private final DebeziumConnector connector;
  private final Timeline timeline = new Timeline(START);
  private final Evidence evidence = new Evidence();
  private final Set<DebeziumIncident> incidents = EnumSet.noneOf(DebeziumIncident.class);
  private final Database database;
  private final Application application;
  private final DebeziumTopics topics;
  private final List<DebeziumTask> tasks = new ArrayList<>();
  private final Duration clockError;
  private final DebeziumOperator operator;

  private DebeziumStory(long seed) {
    chance = new Chance(seed);
    setup = DebeziumSetup.draw("t" + seed, chance);
    connector = setup.connector();
    List<Column> key = setup.isSharded() ? List.of(Column.REGION, Column.ID) : List.of(Column.ID);
    List<Column> columns = new ArrayList<>(key);
    columns.addAll(List.of(Column.NAME, Column.FAX));
    columns.add(
        connector == DebeziumConnector.MONGODB
            ? Column.RATING
            : chance.oneOf(Column.TOTAL, Column.DUE, Column.RATING));
    database = new Database(connector.engine(), timeline, key, List.copyOf(columns));
    application = new Application(database, chance, true);
    operator = new DebeziumOperator(setup, database.columns());
    topics = new DebeziumTopics(chance, setup.has(SEVERAL_PARTITIONS) ? chance.between(2, 3) : 1);
    if (chance.percent(50)) {
      boolean lags =
          happens(chance.oneOf(LAGGING_CONNECTOR_CLOCK, LEADING_CONNECTOR_CLOCK))
              == LAGGING_CONNECTOR_CLOCK;
      clockError = chance.seconds(1, 240).multipliedBy(lags ? -1 : 1);
    } else {
      clockError = Duration.ZERO;
    }
    setup
        .shards()
        .forEach(
            shard ->
                tasks.add(
                    new DebeziumTask(
                        setup, shard, database, topics, timeline, chance, clockError)));
  }

  static Story of(long seed) {
    DebeziumStory story = new DebeziumStory(seed);
    story.play();
    return story.finish(seed);
  }

  private void play() {
    timeline.pass(chance.seconds(0, 86_400));
    begin();
    transact();
    for (int episodes = chance.between(1, 4); episodes > 0; episodes--) {
      pause();
      DebeziumIncident incident = chance.among(EPISODES);
      if (canHappen(incident)) {
        play(happens(incident), chance.among(tasks));
      }
      if (chance.percent(70)) {
        if (chance.percent(50)) {
          pause();
        }
        transact();
      }
    }
  }

  private void begin() {
    if (!connector.takesSnapshots()) {
      tasks.forEach(DebeziumTask::start);
      commit(() -> application.fill(chance.between(1, 6)));
      return;
    }
    application.fill(chance.between(0, 9));
    timeline.pass(Duration.ofHours(1));
    // Debezium drops a chunk's row that has just changed, though the change may lack values.
    boolean inChunks =
        !setup.has(LARGE_VALUES) && !setup.has(PARTIAL_UPDATES) && chance.percent(15);
    untold(
        () -> {
          for (DebeziumTask task : tasks) {
            if (inChunks) {
              happens(NO_INITIAL_SNAPSHOT);
              task.startAtEnd();
              task.snapshotInChunks(changesBesideSnapshot());
            } else if (chance.percent(12)) {
              happens(INTERRUPTED_SNAPSHOT);
              fill(task);
              task.snapshot(Snapshot.INITIAL, row -> true, 2, false, changesBesideSnapshot());
              snapshotWhatWasMissed(task);
            } else {
              initialSnapshot(task);
            }
          }
        });
  }

  private boolean canHappen(DebeziumIncident incident) {
    return switch (incident) {
      case LOST_CHANGES,
          BLOCKING_SNAPSHOT,
          INCREMENTAL_SNAPSHOT,
          INTERRUPTED_SNAPSHOT,
          FILTERED_SNAPSHOT ->
          connector.takesSnapshots();
      case FAILOVER -> connector.readsBinlog();
      case DATABASE_CLOCK_STEPS_BACK ->
          connector.clockCanStepBack() && !incidents.contains(incident);
      // The flattening transform drops truncates.
      case TRUNCATE -> connector.sendsTruncates() && !setup.has(FLATTENED);
      default -> true;
    };
  }

  private void play(DebeziumIncident incident, DebeziumTask task) {
    switch (incident) {
      case RESTART -> {
        transact();
        restart(task);
      }
      case CRASH_IN_TRANSACTION ->
          withStreamingHeldUp(
              () -> {
                task.stop();
                transaction();
                task.crashInTransaction();
                restart(task);
              });
      case BACKLOG ->
          withStreamingHeldUp(
              () -> {
                task.stop();
                transact();
                timeline.pass(chance.seconds(3600, 20_000));
                task.start();
              });
      case LOST_CHANGES -> untold(() -> snapshotWhatWasMissed(task));
      case FAILOVER -> {
        transact();
        timeline.pass(chance.seconds(5, 120));
        task.failOver();
        transact();
      }
      case DATABASE_CLOCK_STEPS_BACK -> {
        transact();
        database.shiftClock(chance.seconds(1, 90).negated());
        transact();
      }
      case BLOCKING_SNAPSHOT -> blockingSnapshot(task, false, ALL_ROWS);
      case INTERRUPTED_SNAPSHOT -> blockingSnapshot(task, false, 2);
      case FILTERED_SNAPSHOT -> blockingSnapshot(task, true, ALL_ROWS);
      case INCREMENTAL_SNAPSHOT -> task.snapshotInChunks(changesBesideSnapshot());
      case TRUNCATE -> truncate(task);
      default -> throw new IllegalArgumentException(incident + " is no episode");
    }
  }

  private void restart(DebeziumTask task) {
    task.stop();
    timeline.pass(chance.seconds(5, chance.oneOf(60, 7200)));
    task.goBack(chance.between(1, 5));
    task.start();
  }

  private void truncate(DebeziumTask task) {
    fill(task);
    timeline.pass(chance.seconds(0, 2));
    task.expectTruncate();
    commit(
        () -> {
          timeline.note("TRUNCATE");
          task.rows().forEach(database::delete);
          database.commit();
        });
    timeline.pass(chance.seconds(0, 2));
    commit(() -> application.fill(chance.between(0, 3)));
  }

  /** Returns the number of its rows. */
  @CanIgnoreReturnValue
  private int initialSnapshot(DebeziumTask task) {
    boolean open = connector.readsOneState() && !connector.readsBinlog() && chance.percent(30);
    if (open) {
      happens(TRANSACTION_OPEN_AT_SNAPSHOT);
    }
    int rows =
        task.snapshot(Snapshot.INITIAL, row -> true, ALL_ROWS, open, changesBesideSnapshot());
    timeline.pass(chance.seconds(0, 2));
    task.start();
    return rows;
  }

  /** A snapshot of fewer than two rows does not mark both its ends, so somebody takes another. */
  private void snapshotWhatWasMissed(DebeziumTask task) {
    if (connector == DebeziumConnector.MONGODB) {
      task.leaveOtherTablesOutOfSnapshots();
    }
    task.stop();
    transact();
    do {
      task.stop();
      fill(task);
      timeline.pass(chance.seconds(30, chance.oneOf(300, 86_400)));
    } while (initialSnapshot(task) < 2);
  }

  private void blockingSnapshot(DebeziumTask task, boolean filtered, int mostRows) {
    withStreamingHeldUp(
        () -> {
          task.snapshot(
              Snapshot.BLOCKING,
              row -> !filtered || Application.id(row) % 3 != 0,
              mostRows,
              false,
              changesBesideSnapshot());
          if (filtered) {
            operator.learnOfFilteredSnapshot(task.lastSnapshot());
          }
          timeline.pass(chance.seconds(0, 2));
          task.start();
        });
  }

  private Runnable changesBesideSnapshot() {
    boolean busy = chance.percent(60);
    return () -> {
      timeline.pass(chance.seconds(0, chance.oneOf(1, 20)));
      if (busy && chance.percent(50)) {
        happens(CHANGES_DURING_SNAPSHOT);
        transaction();
      }
    };
  }

  /** Where messages bear the time of their reading, a delay takes the commits' times away. */
  private void withStreamingHeldUp(Runnable episode) {
    if (connector.sendsCommitTimes()) {
      episode.run();
    } else {
      untold(episode);
    }
  }

  /** Plays an episode in which only a snapshot tells some of the rows, by whichever clock. */
  private void untold(Runnable episode) {
    Duration doubt =
        clockError
            .abs()
            .plus(setup.has(SNAPSHOT_IN_LOCAL_TIME) ? DebeziumTask.ZONE_OFFSET : Duration.ZERO);
    Instant from = database.now().minus(doubt).truncatedTo(ChronoUnit.SECONDS);
    episode.run();
    Instant to = database.now().plus(doubt).plus(TIME_TO_SEND);
    evidence.blur(from, to);
    evidence.tell(to, database.state());
  }

  private void fill(DebeziumTask task) {
    while (task.rows().size() < 3) {
      commit(() -> application.fill(2));
    }
  }

  private void transact() {
    for (int transactions = chance.between(1, 3); transactions > 0; transactions--) {
      timeline.pass(chance.seconds(0, chance.oneOf(1, 20)));
      transaction();
    }
  }

  /** No transaction moves a row from one shard to another. */
  private void transaction() {
    if (!connector.keysCanChange() || chance.percent(75)) {
      commit(application::transact);
      return;
    }
    switch (happens(
        setup.isSharded() ? KEY_CHANGE : chance.oneOf(KEY_CHANGE, KEY_SWAP, KEY_SHIFT))) {
      case KEY_CHANGE -> commit(application::changeKey);
      case KEY_SWAP -> commit(application::swapKeys);
      default -> commit(application::shiftKeys);
    }
  }

  /** The connectors that are running send it at once. */
  private void commit(Runnable transactions) {
    int before = database.log().size();
    transactions.run();
    for (Commit commit : database.log().subList(before, database.log().size())) {
      evidence.tell(setup.asSent(commit.stamp()), commit.after());
    }
    tasks.forEach(DebeziumTask::stream);
  }

  private void pause() {
    timeline.pass(chance.seconds(5, chance.oneOf(120, 3600, 86_400)));
  }

  private DebeziumIncident happens(DebeziumIncident incident) {
    incidents.add(incident);
    return incident;
  }

  private Story finish(long seed) {
    Bucket bucket = new Bucket(timeline);
    if (chance.percent(50)) {
      happens(FILES_IN_ANY_ORDER);
    }
    topics.dumpTo(bucket, incidents.contains(FILES_IN_ANY_ORDER));
    Set<Incident> ofCopying = EnumSet.noneOf(Incident.class);
    List<View> views =
        chance.percent(45)
            ? List.of(bucket.after(bucket.lastStep()))
            : new Schedule(bucket, chance, timeline, ofCopying).views();
    Set<Enum<?>> traits = new LinkedHashSet<>(List.of(connector));
    traits.addAll(setup.settings());
    traits.addAll(incidents);
    traits.addAll(ofCopying);
    operator.learnOfEnd(bucket.lastStep());
    boolean clean =
        !setup.has(SHARDS_UNANNOUNCED)
            && !ofCopying.contains(Incident.FILE_IN_MID_COPY)
            && incidents.stream().noneMatch(incident -> leavesDoubt(incident, views.size()));
    return new Story(
        seed, operator.firstTable(), traits, clean, database, views, evidence, operator, timeline);
  }

  /**
   * A snapshot that lacks rows of the table may be filtered, or show that they were deleted. A run
   * before the end may also lack its files, or the deletes that it has seen.
   */
  private static boolean leavesDoubt(DebeziumIncident incident, int runs) {
    return switch (incident) {
      case LOST_CHANGES, INTERRUPTED_SNAPSHOT, FILTERED_SNAPSHOT -> true;
      case BLOCKING_SNAPSHOT -> runs > 1;
      default -> false;
    };
  }
}
