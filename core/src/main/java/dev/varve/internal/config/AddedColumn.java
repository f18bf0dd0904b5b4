package dev.varve.internal.config;

import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Sql;

/** The columns that Varve adds to the source's. Each can be given another name. */
public enum AddedColumn {
  OP("_op", Scalar.STRING),
  CHANGED_AT("_changed_at", Scalar.TIMESTAMPTZ),
  SEQUENCE("_sequence", Scalar.STRING),
  /** Iceberg reserves {@code _file}, and Spark refuses a table that has it. */
  SOURCE_FILE("_source_file", Scalar.STRING),
  ROW("_row", Scalar.LONG),
  INPUT("_input", Scalar.LONG),
  BATCH("_batch", Scalar.LONG),
  INGESTED_AT("_ingested_at", Scalar.TIMESTAMPTZ),
  BEFORE("_before", Type.MapOf.OF_TEXT),
  UNAVAILABLE("_unavailable", new Type.ListOf(Scalar.STRING)),
  AS_WRITTEN("_as_written", Type.MapOf.OF_TEXT),
  TOPIC("_topic", Scalar.STRING),
  /** Iceberg reserves {@code _partition} too. */
  TOPIC_PARTITION("_topic_partition", Scalar.INT),
  OFFSET("_offset", Scalar.LONG),
  CAPTURED_AT("_captured_at", Scalar.TIMESTAMPTZ),
  PUBLISHED_AT("_published_at", Scalar.TIMESTAMPTZ),
  SERVER("_server", Scalar.STRING),
  SNAPSHOT("_snapshot", Scalar.BOOLEAN),
  PATCH("_patch", Scalar.STRING),
  VALID_FROM("_valid_from", Scalar.TIMESTAMPTZ),
  VALID_TO("_valid_to", Scalar.TIMESTAMPTZ),
  IS_CURRENT("_is_current", Scalar.BOOLEAN),
  ENDED_BY("_ended_by", Scalar.STRING),
  IS_DELETED("_is_deleted", Scalar.BOOLEAN),
  APPLIED_AT("_applied_at", Scalar.TIMESTAMPTZ);

  private final String standardName;

  @SuppressWarnings("ImmutableEnumChecker") // Types are records of immutable lists.
  private final Type type;

  AddedColumn(String standardName, Type type) {
    this.standardName = standardName;
    this.type = type;
  }

  public Type type() {
    return type;
  }

  /** What SQL calls the column, whatever its name in a table. */
  public Sql alias() {
    return Sql.identifier(standardName);
  }

  /** The default name. */
  public String standardName() {
    return standardName;
  }
}
