package dev.varve.truth;

/** What may happen in a story, beyond a first load and plain changes. */
enum Incident {
  RELOAD,
  /** The tool loses its place in the log. Only the reload that follows shows what it missed. */
  LOST_CHANGES,
  CHANGES_DURING_LOAD,
  SEGMENTS_HOURS_APART,
  /** A reload finds a segment empty that had rows, and so writes no file for it. */
  EMPTIED_SEGMENT,
  /** A load breaks off, and the tool begins it again. */
  LOAD_STARTED_AGAIN,
  /** A reload breaks off for good. */
  ABANDONED_LOAD,
  RUN_DURING_RELOAD,
  TRUNCATE,
  /** The tool does not notice it, so somebody reloads the table. */
  UNCAPTURED_TRUNCATE,
  /** The tool sends its last transactions again. */
  RESTART,
  /** The tool writes changes hours after their commits. */
  BACKLOG,
  TRANSACTION_IN_TWO_FILES,
  LAGGING_CLOCK,
  LEADING_CLOCK,
  CLOCK_STEPS_BACK,
  REPEATED_HOUR,
  KEY_CHANGE,
  KEY_SWAP,
  KEY_SHIFT,
  ADDED_COLUMN,
  DROPPED_COLUMN,
  FILE_IN_MID_COPY,
  LATE_FILE
}
