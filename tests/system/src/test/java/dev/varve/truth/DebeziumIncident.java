package dev.varve.truth;

/** What may happen behind Debezium, beyond a first snapshot and plain changes. */
enum DebeziumIncident {
  /** The connector sends its last transactions again. */
  RESTART,
  /** It crashes in the middle of a transaction, and then does the same. */
  CRASH_IN_TRANSACTION,
  /** It is stopped for hours. */
  BACKLOG,
  /** It loses its place in the log. Only a new initial snapshot shows what it missed. */
  LOST_CHANGES,
  /** A replica takes over, whose binlog has other positions. */
  FAILOVER,
  LAGGING_CONNECTOR_CLOCK,
  LEADING_CONNECTOR_CLOCK,
  DATABASE_CLOCK_STEPS_BACK,
  BLOCKING_SNAPSHOT,
  INCREMENTAL_SNAPSHOT,
  /** The first rows come from an incremental snapshot. */
  NO_INITIAL_SNAPSHOT,
  /** A snapshot breaks off. An initial one is begun again. */
  INTERRUPTED_SNAPSHOT,
  /** A blocking snapshot with {@code additional-conditions}. */
  FILTERED_SNAPSHOT,
  CHANGES_DURING_SNAPSHOT,
  /** A transaction has written to the log before a snapshot, and commits after it. */
  TRANSACTION_OPEN_AT_SNAPSHOT,
  TRUNCATE,
  KEY_CHANGE,
  KEY_SWAP,
  KEY_SHIFT,
  FILES_IN_ANY_ORDER
}
