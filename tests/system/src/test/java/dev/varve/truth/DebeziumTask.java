package dev.varve.truth;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.truth.Database.Change;
import dev.varve.truth.Database.Commit;
import dev.varve.truth.Database.Tuple;
import dev.varve.truth.DebeziumOperator.Span;
import dev.varve.truth.DebeziumSetup.Shard;
import dev.varve.truth.DebeziumSource.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One running connector: it streams its database's log, and takes snapshots. */
final class DebeziumTask {
  /** The most by which a snapshot's time can be wrong, beside the connector's clock. */
  static final Duration ZONE_OFFSET = Duration.ofHours(2);

  private static final int CHUNK_ROWS = 3;

  private final DebeziumSetup setup;
  private final Shard shard;
  private final Database database;
  private final Timeline timeline;
  private final Chance chance;
  private final Supplier<Instant> clock;
  private final DebeziumSource source;
  private final DebeziumMessages messages;
  private final Set<Integer> truncates = new HashSet<>();
  private final Duration snapshotError;
  private boolean running;
  private boolean alone;
  private @Nullable Span lastSnapshot;

  /** The first transaction that is yet to be sent, and the earliest that a restart goes back to. */
  private int next;

  private int saved;

  DebeziumTask(
      DebeziumSetup setup,
      Shard shard,
      Database database,
      DebeziumTopics topics,
      Timeline timeline,
      Chance chance,
      Duration clockError) {
    this.setup = setup;
    this.shard = shard;
    this.database = database;
    this.timeline = timeline;
    this.chance = chance;
    clock = () -> timeline.now().plus(clockError);
    source = new DebeziumSource(setup, shard, database.log(), chance);
    messages = new DebeziumMessages(setup, shard, database.columns(), topics, clock);
    snapshotError =
        ZONE_OFFSET.multipliedBy(
            setup.has(DebeziumSetting.SNAPSHOT_IN_LOCAL_TIME) ? chance.oneOf(-1, 1) : 0);
  }

  /** Its shard's rows, by key. */
  List<Tuple> rows() {
    return database.state().rows().stream()
        .filter(shard::holds)
        .sorted(Comparator.comparingLong(Application::id))
        .toList();
  }

  void stop() {
    running = false;
  }

  /** Goes on where it was. */
  void start() {
    running = true;
    stream();
  }

  /** Goes on at the end of the log. */
  void startAtEnd() {
    next = database.log().size();
    saved = next;
    start();
  }

  void stream() {
    for (; running && next < database.log().size(); next++) {
      send(next, Integer.MAX_VALUE);
    }
  }

  /** Sends the start of the next transaction, and dies. */
  void crashInTransaction() {
    send(next, chance.between(1, 2));
  }

  /** Takes up an offset that it had saved earlier. */
  void goBack(int transactions) {
    next = Math.max(saved, next - transactions);
    note("goes back to transaction " + next);
  }

  void failOver() {
    note("follows another server");
    source.failOver();
    saved = next;
  }

  /** The next commit, which is to delete all of its shard's rows, stands for a truncate. */
  void expectTruncate() {
    truncates.add(database.log().size());
  }

  /**
   * Takes an initial or blocking snapshot. Streaming waits until {@link #start}.
   *
   * @param mostRows after which it breaks off
   * @param meanwhile may commit transactions
   * @return the number of rows that it has sent
   */
  @CanIgnoreReturnValue
  int snapshot(
      Snapshot kind,
      Predicate<Tuple> filter,
      int mostRows,
      boolean nextIsOpen,
      Runnable meanwhile) {
    note("begins a snapshot: " + kind);
    stop();
    Instant began = database.now();
    if (kind == Snapshot.INITIAL) {
      next = database.log().size();
    } else {
      meanwhile.run();
    }
    saved = next;
    List<Tuple> atStart = rows();
    meanwhile.run();
    // MongoDB's rows bear the cluster time from which streaming will go on.
    Instant time =
        setup.connector() == DebeziumConnector.MONGODB
            ? began.truncatedTo(ChronoUnit.SECONDS)
            : stamp(database.now().plus(snapshotError));
    List<Tuple> read = new ArrayList<>();
    for (long lastId = -1; ; lastId = Application.id(read.get(read.size() - 1))) {
      List<Tuple> rest =
          after(lastId, setup.connector().readsOneState() ? atStart : rows())
              .filter(filter)
              .toList();
      if (rest.isEmpty()) {
        break;
      }
      read.add(rest.get(0));
      if (chance.percent(30)) {
        meanwhile.run();
      }
    }
    boolean firstTable = chance.percent(50);
    boolean lastTable = chance.percent(50) || alone;
    int rows = Math.min(mostRows, read.size());
    Instant firstSent = clock.get();
    for (int i = 0; i < rows; i++) {
      String marker = marker(i == 0, i == read.size() - 1, firstTable, lastTable);
      messages.sendRead(read.get(i), source.ofSnapshot(kind, next, nextIsOpen, time, marker));
    }
    lastSnapshot = new Span(time, firstSent, messages.lastSent());
    note("has sent %d of the snapshot's %d rows".formatted(rows, read.size()));
    return rows;
  }

  Span lastSnapshot() {
    return requireNonNull(lastSnapshot);
  }

  /** As the manual advises for MongoDB, whose connector marks only the very last row. */
  void leaveOtherTablesOutOfSnapshots() {
    alone = true;
  }

  /** Streaming goes on. A row that changes while its chunk's window is open is left out. */
  void snapshotInChunks(Runnable meanwhile) {
    note("begins an incremental snapshot");
    long highest = rows().stream().mapToLong(Application::id).max().orElse(-1);
    for (long lastId = -1; lastId < highest; ) {
      int opened = next;
      meanwhile.run();
      List<Tuple> chunk =
          after(lastId, rows())
              .filter(row -> Application.id(row) <= highest)
              .limit(CHUNK_ROWS)
              .toList();
      meanwhile.run();
      timeline.pass(chance.seconds(0, 1));
      Set<Long> changed = idsChangedSince(opened);
      Instant time =
          setup.connector() == DebeziumConnector.MONGODB
              ? database.now().truncatedTo(ChronoUnit.SECONDS)
              : setup.asSent(clock.get());
      for (Tuple row : chunk) {
        if (!changed.contains(Application.id(row))) {
          messages.sendRead(
              row, source.ofSnapshot(Snapshot.INCREMENTAL, next, false, time, "incremental"));
        }
      }
      lastId = chunk.isEmpty() ? highest : Application.id(chunk.get(chunk.size() - 1));
    }
    saved = next;
  }

  private void send(int transaction, int mostChanges) {
    Commit commit = database.log().get(transaction);
    Instant time = stamp(setup.connector().sendsCommitTimes() ? commit.stamp() : database.now());
    if (truncates.contains(transaction)) {
      messages.sendTruncate(source.ofChange(transaction, 0, time));
      return;
    }
    for (int i = 0; i < Math.min(mostChanges, commit.changes().size()); i++) {
      Change change = commit.changes().get(i);
      if (shard.holds(DebeziumSource.rowOf(change))) {
        messages.sendChange(change, source.ofChange(transaction, i, time));
      }
    }
  }

  private Instant stamp(Instant time) {
    return setup.asSent(time.truncatedTo(database.engine().commitPrecision()));
  }

  /** A table's only row gets just one of the marks. MongoDB marks only the very last row. */
  private String marker(boolean first, boolean last, boolean firstTable, boolean lastTable) {
    if (last && lastTable) {
      return "last";
    }
    if (setup.connector() == DebeziumConnector.MONGODB) {
      return "true";
    }
    if (first && firstTable) {
      return "first";
    }
    if (last) {
      return "last_in_data_collection";
    }
    return first ? "first_in_data_collection" : "true";
  }

  private Set<Long> idsChangedSince(int transaction) {
    Set<Long> ids = new HashSet<>();
    database.log().stream()
        .skip(transaction)
        .flatMap(commit -> commit.changes().stream())
        .flatMap(change -> Stream.of(change.before(), change.after()))
        .filter(row -> row != null && shard.holds(row))
        .forEach(row -> ids.add(Application.id(row)));
    return ids;
  }

  private static Stream<Tuple> after(long id, List<Tuple> rows) {
    return rows.stream().filter(row -> Application.id(row) > id);
  }

  private void note(String what) {
    timeline.note(shard.connectorName() + " " + what);
  }
}
