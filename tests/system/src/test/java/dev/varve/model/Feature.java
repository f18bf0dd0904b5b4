package dev.varve.model;

/**
 * What a scenario may contain. Each scenario leaves most features out, because the product's
 * shortcuts apply only to plain input and would otherwise never be reached.
 */
enum Feature {
  COMPOSITE_KEY(35),
  KEY_CHANGES(30),
  SEQUENCES(40),
  MISSING_SEQUENCES(40),
  TIMES_OUT_OF_ORDER(40),
  TIMES_FROM_NAMES(25),
  UNAVAILABLE_VALUES(30),
  REJECTED_ROWS(35),
  LOADS(60),
  LOADS_IN_PARTS(60),
  PARALLEL_LOADS(35),
  LATE_FILES(65),
  REPEATED_FILES(35),
  CHANGING_COLUMNS(30),
  CHANGING_TYPES(30),
  IGNORED_COLUMN(25),
  DELETE_ROWS(30),
  ROW_TIME(25),
  OPEN_END(25),
  PARTITIONS(25);

  private final int percent;

  Feature(int percent) {
    this.percent = percent;
  }

  /** The share of scenarios that have this feature. */
  int percent() {
    return percent;
  }
}
