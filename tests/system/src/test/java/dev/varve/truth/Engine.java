package dev.varve.truth;

import java.time.temporal.ChronoUnit;

/** A kind of database, with the habits that show in any capture of its log. */
enum Engine {
  POSTGRESQL(ChronoUnit.MICROS),
  MYSQL(ChronoUnit.SECONDS),
  ORACLE(ChronoUnit.SECONDS),
  SQL_SERVER(ChronoUnit.MILLIS);

  private final ChronoUnit commitPrecision;

  Engine(ChronoUnit commitPrecision) {
    this.commitPrecision = commitPrecision;
  }

  ChronoUnit commitPrecision() {
    return commitPrecision;
  }

  /** If so, two rows may hold one key while a statement runs. */
  boolean checksKeysAfterEachStatement() {
    return this == ORACLE || this == SQL_SERVER;
  }

  boolean logsKeyChangeAsDeleteAndInsert() {
    return this == SQL_SERVER;
  }
}
