package dev.varve.truth;

import java.util.EnumSet;
import java.util.Set;

/** The ways in which a task, its endpoints and its source may differ from the defaults. */
enum DmsSetting {
  /** A task without change capture, which is started every night. */
  FULL_LOAD_ONLY,
  PARQUET,
  ADD_COLUMN_NAME,
  GZIP,
  SEMICOLON,
  BAR,
  TAB,
  CRLF,
  /** CsvNullValue is the word NULL. */
  NULL_WORD,
  INCLUDE_OP_FOR_FULL_LOAD,
  TIMESTAMP_COLUMN,
  TASK_START_TIME,
  /** The timestamp column is in Berlin's time. */
  LOCAL_STAMPS,
  DATE_PARTITIONS,
  PARTITION_ZONE_EAST,
  PARTITION_ZONE_WEST,
  PRESERVE_TRANSACTIONS,
  BEFORE_IMAGE_OF_KEY,
  BEFORE_IMAGE_OF_ALL,
  CHANGE_SEQ,
  STREAM_POSITION,
  /** MaxFileSize is so low that a load has several parts. */
  SMALL_PARTS,
  SEGMENT_PREFIXES,
  SEGMENT_FOLDERS,
  /** TargetTablePrepMode. On S3, the other two modes both empty the table's folder. */
  DO_NOTHING,
  /** Oracle logs only the key and the columns that an update sets. */
  KEY_ONLY_LOGGING,
  CSV_NO_SUP_VALUE,
  /** Oracle's NUMBER without a precision, which DMS gives ten decimals. */
  PLAIN_NUMBER_KEY,
  COMPOSITE_KEY,
  /** Hundreds of rows, where the others have a few. */
  LARGE_TABLE,
  /** varve.yaml gives the columns' types. */
  DECLARED_TYPES;

  /** Draws settings that DMS allows together. */
  static Set<DmsSetting> draw(Engine engine, Chance chance) {
    Set<DmsSetting> drawn = EnumSet.noneOf(DmsSetting.class);
    Drawing maybe =
        (percent, choices) -> chance.percent(percent) && drawn.add(chance.oneOf(choices));
    boolean changes = !maybe.add(12, FULL_LOAD_ONLY);
    boolean csv = !maybe.add(30, PARQUET);
    boolean transactions = changes && maybe.add(12, PRESERVE_TRANSACTIONS);
    if (csv && !transactions) {
      maybe.add(50, ADD_COLUMN_NAME);
    }
    if (csv) {
      maybe.add(35, SEMICOLON, BAR, TAB);
      maybe.add(15, CRLF);
      maybe.add(25, NULL_WORD);
    }
    maybe.add(20, GZIP);
    maybe.add(50, INCLUDE_OP_FOR_FULL_LOAD);
    if (maybe.add(80, TIMESTAMP_COLUMN)) {
      maybe.add(25, TASK_START_TIME);
      maybe.add(15, LOCAL_STAMPS);
    }
    if (changes && !transactions && maybe.add(45, DATE_PARTITIONS)) {
      maybe.add(45, PARTITION_ZONE_EAST, PARTITION_ZONE_WEST);
    }
    if (changes) {
      maybe.add(65, BEFORE_IMAGE_OF_KEY, BEFORE_IMAGE_OF_KEY, BEFORE_IMAGE_OF_ALL);
      maybe.add(60, CHANGE_SEQ, STREAM_POSITION);
    }
    maybe.add(50, SMALL_PARTS);
    maybe.add(25, SEGMENT_PREFIXES, SEGMENT_FOLDERS);
    maybe.add(45, DO_NOTHING);
    if (engine == Engine.ORACLE && changes && maybe.add(50, KEY_ONLY_LOGGING) && csv) {
      maybe.add(60, CSV_NO_SUP_VALUE);
    }
    if (engine == Engine.ORACLE) {
      maybe.add(30, PLAIN_NUMBER_KEY);
    }
    maybe.add(25, COMPOSITE_KEY);
    maybe.add(12, LARGE_TABLE);
    maybe.add(40, DECLARED_TYPES);
    return drawn;
  }

  private interface Drawing {
    /** With some likelihood, adds one of the choices, and says so. */
    boolean add(int percent, DmsSetting... choices);
  }
}
