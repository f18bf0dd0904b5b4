package dev.varve.truth;

/** A way in which a pipeline differs from one connector of Debezium 3.6 with default settings. */
enum DebeziumSetting {
  /** Its times have no microseconds, and MongoDB's are the cluster's whole seconds. */
  VERSION_2_4,
  NO_SCHEMAS,
  /** The files lack the messages' keys, and so the tombstones too. */
  VALUES_ONLY,
  NO_TOMBSTONES,
  /** {@code ExtractNewRecordState}, set up as the manual says. */
  FLATTENED,
  SEVERAL_PARTITIONS,
  /** One column's values are so large that PostgreSQL logs them only when they change. */
  LARGE_VALUES,
  /** MySQL's {@code binlog_transaction_compression}. */
  COMPRESSED_BINLOG,
  /** MongoDB's {@code capture.mode=change_streams}, under which an update has no document. */
  PARTIAL_UPDATES,
  /** The connector reads the database's local time as UTC when it dates a snapshot. */
  SNAPSHOT_IN_LOCAL_TIME,
  /** Two databases, each with its own connector, that {@code from} makes one table. */
  SHARDS_BY_FROM,
  /** The same, merged by Debezium's topic router. */
  SHARDS_BY_ROUTER,
  /** The same, and nobody has told Varve. */
  SHARDS_UNANNOUNCED
}
