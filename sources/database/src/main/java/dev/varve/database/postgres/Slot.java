package dev.varve.database.postgres;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.VarveException;
import dev.varve.database.capture.Jdbc;
import dev.varve.internal.base.sql.Sql;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.postgresql.replication.LogSequenceNumber;

/** Varve's replication slot. */
record Slot(Jdbc jdbc, String name) {
  /** A killed run's sessions may take a moment to end. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  /**
   * @param confirmed the point up to which changes have been acknowledged
   * @param lost whether the server has removed log that the slot needs
   */
  record State(
      String confirmed, boolean lost, boolean active, boolean here, long retained, long unread) {}

  /** A position in the log as a point. */
  static String point(long lsn) {
    return "%016X".formatted(lsn);
  }

  static String point(String lsn) {
    return point(LogSequenceNumber.valueOf(lsn).asLong());
  }

  static long number(String point) {
    return Long.parseUnsignedLong(point, 16);
  }

  Optional<State> state() throws SQLException {
    return jdbc
        .list(
            Sql.of(
                """
                SELECT coalesce(confirmed_flush_lsn, '0/0'), wal_status = 'lost' OR restart_lsn IS NULL, active,
                       database = current_database(), pg_current_wal_lsn() - restart_lsn,
                       pg_current_wal_lsn() - confirmed_flush_lsn
                FROM pg_replication_slots WHERE slot_name = ?\
                """),
            row ->
                new State(
                    point(row.getString(1)),
                    row.getBoolean(2),
                    row.getBoolean(3),
                    row.getBoolean(4),
                    row.getLong(5),
                    row.getLong(6)),
            name)
        .stream()
        .findFirst();
  }

  /** Keeps other runs off the slot for as long as this connection lasts. */
  void claim() throws SQLException {
    await(() -> jdbc.holds(Sql.of("SELECT pg_try_advisory_lock(hashtextextended(?, 0))"), name));
    awaitIdle();
  }

  /** Waits for the transactions that are open now. Returns the slot's first point. */
  String create() throws SQLException {
    jdbc.execute(Sql.of("SET lock_timeout = 0"));
    try {
      return point(
          jdbc.text(
              Sql.of("SELECT lsn FROM pg_create_logical_replication_slot(?, 'pgoutput')"), name));
    } finally {
      jdbc.execute(Sql.of("SET lock_timeout = '10s'"));
    }
  }

  /** Returns whether there was one. */
  @CanIgnoreReturnValue
  boolean drop() throws SQLException {
    if (state().filter(State::here).isEmpty()) {
      return false;
    }
    awaitIdle();
    jdbc.text(Sql.of("SELECT pg_drop_replication_slot(?)"), name);
    return true;
  }

  void advance(String point) throws SQLException {
    awaitIdle();
    if (state().filter(state -> state.confirmed().compareTo(point) < 0).isPresent()) {
      jdbc.text(
          Sql.of("SELECT pg_replication_slot_advance(?, ?::pg_lsn)"),
          name,
          LogSequenceNumber.valueOf(number(point)).asString());
    }
  }

  /** Commits an empty message to the log, which a reader gets however idle the tables are. */
  String mark() throws SQLException {
    return point(jdbc.text(Sql.of("SELECT pg_logical_emit_message(true, 'varve', '')")));
  }

  void awaitIdle() throws SQLException {
    await(() -> state().filter(State::active).isEmpty());
  }

  private interface Condition {
    boolean holds() throws SQLException;
  }

  private void await(Condition free) throws SQLException {
    Instant giveUp = Instant.now().plus(PATIENCE);
    while (!free.holds()) {
      if (Instant.now().isAfter(giveUp)) {
        throw VarveException.external(
            "Another run is using the slot %s. Let it finish, or stop it.", name);
      }
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
    }
  }
}
