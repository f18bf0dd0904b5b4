package dev.varve.truth;

import static dev.varve.truth.DebeziumSetting.COMPRESSED_BINLOG;
import static dev.varve.truth.DebeziumSetting.VERSION_2_4;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.truth.Database.Change;
import dev.varve.truth.Database.Commit;
import dev.varve.truth.Database.Tuple;
import dev.varve.truth.DebeziumSetup.Shard;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Writes the {@code source} block of one connector's messages: the time, and the position in the
 * form that its database has. Each transaction takes an equal length of the log.
 */
final class DebeziumSource {
  enum Snapshot {
    INITIAL,
    /** It bears the position at which streaming has paused, though its rows are read later. */
    BLOCKING,
    /** It bears the position of the signal that closes its chunk's window. */
    INCREMENTAL
  }

  private static final int LENGTH = 4000;
  private static final int CHANGE_LENGTH = 24;
  private static final int COMMIT_AT = 3000;
  private static final int SIGNAL_AT = 3500;
  private static final int IN_ONE_BINLOG = 5;

  private final DebeziumSetup setup;
  private final Shard shard;
  private final List<Commit> log;
  private final long firstPosition;
  private int firstBinlog;
  private int server = 1;

  /** The first transaction after an initial snapshot, for which no earlier commit is known. */
  private int afterSnapshot = -1;

  /** The positions soon gain a digit, in decimal or in hexadecimal. */
  DebeziumSource(DebeziumSetup setup, Shard shard, List<Commit> log, Chance chance) {
    this.setup = setup;
    this.shard = shard;
    this.log = log;
    firstPosition = chance.oneOf(10_000_000L, 0x1000000L) - (long) LENGTH * chance.between(2, 12);
    firstBinlog = chance.oneOf(8, 999_998);
  }

  void failOver() {
    server++;
    firstBinlog = 1 - log.size() / IN_ONE_BINLOG;
  }

  ObjectNode ofChange(int commit, int change, Instant time) {
    ObjectNode source = common(time, "false");
    long start = startOf(commit);
    long own = start + (long) CHANGE_LENGTH * change;
    List<Change> changes = log.get(commit).changes();
    switch (setup.connector()) {
      case POSTGRESQL -> postgres(source, commit == afterSnapshot ? null : start, own, own);
      case MYSQL, MARIADB -> {
        // One event has a statement's rows. A compressed transaction's events share a position.
        int first = change;
        while (first > 0 && areOneStatement(changes.get(first - 1), changes.get(first))) {
          first--;
        }
        int event = setup.has(COMPRESSED_BINLOG) ? 0 : CHANGE_LENGTH * first;
        binlog(source, server, commit, 300 + event, change - first);
      }
      case SQLSERVER ->
          lsns(source, own + 1, start + COMMIT_AT)
              .put("event_serial_no", isUpdate(changes.get(change)) ? 2 : 1);
      case DB2 -> lsns(source, own + 1, start + COMMIT_AT);
      // Several changes can have one SCN.
      case ORACLE -> oracle(source, start + 1 + change / 2, start + COMMIT_AT, own);
      // A transaction's changes all have the cluster time of its commit.
      case MONGODB -> {
        source.put("ord", 2 * commitsInSecond(commit, time) + 2);
        source.put("wallTime", log.get(commit).stamp().toEpochMilli());
      }
      case VITESS -> vitess(source, commit, rowOf(changes.get(change)));
      case SPANNER ->
          source
              .put("sequence", String.valueOf(change))
              .put("project_id", "acme")
              .put("instance_id", "main")
              .put("database_id", shard.database())
              .put("change_stream_name", "changes")
              .put("server_transaction_id", Integer.toHexString(commit * 0x9E3779B9))
              .put("number_records_in_transaction", changes.size())
              .put("value_capture_type", "NEW_ROW")
              .put("mod_number", 0);
    }
    return source;
  }

  /**
   * @param next the first transaction that streaming has yet to send
   * @param nextIsOpen whether that one has already written its changes
   */
  ObjectNode ofSnapshot(Snapshot kind, int next, boolean nextIsOpen, Instant time, String marker) {
    ObjectNode source = common(time, marker);
    long start = startOf(next);
    long present = nextIsOpen ? start + COMMIT_AT - 1 : start;
    long signal = start - LENGTH + SIGNAL_AT;
    boolean initial = kind == Snapshot.INITIAL;
    if (initial) {
      afterSnapshot = next;
    }
    switch (setup.connector()) {
      case POSTGRESQL -> {
        Long lsn = kind == Snapshot.INCREMENTAL ? null : present;
        postgres(source, initial ? null : start, present, lsn);
      }
      case MYSQL, MARIADB -> binlog(source, initial ? 0 : server, next, initial ? 157 : 120, 0);
      case SQLSERVER ->
          lsns(source, initial ? null : signal, signal + 1)
              .put("event_serial_no", initial ? null : 1);
      case DB2 -> lsns(source, initial ? null : signal, signal + 1);
      case ORACLE ->
          oracle(source, initial ? present : signal, initial ? null : signal + 1, signal);
      case MONGODB -> source.put("ord", 2 * commitsInSecond(next, time) + 1).putNull("wallTime");
      case VITESS, SPANNER -> throw new IllegalStateException("It takes no snapshots");
    }
    return source;
  }

  static Tuple rowOf(Change change) {
    return Objects.requireNonNullElse(change.after(), change.before());
  }

  private long startOf(int commit) {
    return firstPosition + (long) LENGTH * commit;
  }

  private ObjectNode common(Instant time, String marker) {
    DebeziumConnector connector = setup.connector();
    boolean old = setup.has(VERSION_2_4);
    ObjectNode source = JsonNodeFactory.instance.objectNode();
    source.put("version", old ? "2.4.2.Final" : "3.6.1.Final");
    source.put("connector", connector.name().toLowerCase(Locale.ROOT));
    source.put("name", shard.connectorName());
    source.put("ts_ms", time.toEpochMilli());
    // "false" is the field's default, which the manual's converter no longer puts in for NULL.
    source.put("snapshot", marker.equals("false") && !old ? null : marker);
    source.put("db", connector == DebeziumConnector.VITESS ? "" : shard.database());
    source.putNull("sequence");
    if (!old) {
      long micros = ChronoUnit.MICROS.between(Instant.EPOCH, time);
      source.put("ts_us", micros).put("ts_ns", micros * 1000);
    }
    if (!connector.schema().isEmpty()) {
      source.put("schema", connector.schema());
    }
    return source.put(
        connector == DebeziumConnector.MONGODB ? "collection" : "table", setup.table());
  }

  private static void postgres(
      ObjectNode source, @Nullable Long lastCommit, long position, @Nullable Long lsn) {
    String first = lastCommit == null ? "null" : "\"" + lastCommit + "\"";
    source.put("sequence", "[%s,\"%d\"]".formatted(first, position)).put("lsn", lsn);
  }

  private void binlog(ObjectNode source, int serverId, int commit, int offset, int row) {
    boolean hasGtid = setup.connector() == DebeziumConnector.MARIADB && serverId != 0;
    source
        .put("server_id", serverId)
        .put(
            "gtid",
            hasGtid ? "0-%d-%d".formatted(serverId, 2 * commit + (offset < 300 ? 89 : 90)) : null)
        .put("file", "mysql-bin.%06d".formatted(firstBinlog + commit / IN_ONE_BINLOG))
        .put("pos", commit % IN_ONE_BINLOG * LENGTH + offset)
        .put("row", row);
  }

  private ObjectNode lsns(ObjectNode source, @Nullable Long change, long commit) {
    return source
        .put("change_lsn", change == null ? null : lsn(change))
        .put("commit_lsn", lsn(commit));
  }

  private String lsn(long position) {
    return setup.connector() == DebeziumConnector.DB2
        ? "00000000:%08x:%016x".formatted(position >> 12, position)
        : "%08x:%08x:%04x".formatted(position >> 16, position >> 8 & 0xFF, position & 0xFF);
  }

  private static void oracle(ObjectNode source, long scn, @Nullable Long commit, long redo) {
    String address = "0x%06x.%08x.%04x".formatted(redo >> 16, redo >> 8 & 0xFF, redo & 0xFF);
    source
        .put("scn", String.valueOf(scn))
        .put("commit_scn", commit == null ? null : String.valueOf(commit))
        .putNull("lcr_position")
        .put("rs_id", commit == null ? null : address)
        .put("ssn", 0)
        .put("redo_thread", commit == null ? null : 1);
  }

  /** Each row of a transaction has the same VGTID, which lists all of the keyspace's shards. */
  private void vitess(ObjectNode source, int commit, Tuple row) {
    String entry = "{\"keyspace\":\"%s\",\"shard\":\"%s\",\"gtid\":\"MySQL56/%s:1-%d\"}";
    String left = "0f6d1c2e-5b1a-11ee-8c99-0242ac120002";
    String right = "a41b9e70-5b1a-11ee-8c99-0242ac120003";
    source
        .put("keyspace", shard.database())
        .put("shard", Application.id(row) % 2 == 0 ? "-80" : "80-")
        .put(
            "vgtid",
            "[%s,%s]"
                .formatted(
                    entry.formatted(shard.database(), "-80", left, 94 + commit),
                    entry.formatted(shard.database(), "80-", right, 3 + commit)));
  }

  /** Of the transactions before one, those of a time's second. */
  private int commitsInSecond(int before, Instant time) {
    return (int)
        log.subList(0, before).stream()
            .filter(commit -> commit.stamp().getEpochSecond() == time.getEpochSecond())
            .count();
  }

  private static boolean isUpdate(Change change) {
    return change.before() != null && change.after() != null;
  }

  /** A statement changes no row twice. */
  private static boolean areOneStatement(Change one, Change next) {
    return (one.before() == null && next.before() == null)
        || (one.after() == null && next.after() == null)
        || (isUpdate(one)
            && isUpdate(next)
            && Application.id(rowOf(one)) > Application.id(rowOf(next)));
  }
}
