package dev.varve.truth;

/** One of Debezium's connectors, with what it can do. */
enum DebeziumConnector {
  POSTGRESQL(Engine.POSTGRESQL, "public"),
  MYSQL(Engine.MYSQL, ""),
  MARIADB(Engine.MYSQL, ""),
  SQLSERVER(Engine.SQL_SERVER, "dbo"),
  ORACLE(Engine.ORACLE, "app"),
  DB2(Engine.SQL_SERVER, "app"),
  MONGODB(Engine.POSTGRESQL, ""),
  VITESS(Engine.MYSQL, ""),
  SPANNER(Engine.POSTGRESQL, "");

  private final Engine engine;
  private final String schema;

  DebeziumConnector(Engine engine, String schema) {
    this.engine = engine;
    this.schema = schema;
  }

  /** The one whose habits its database shares. */
  Engine engine() {
    return engine;
  }

  /** Empty if its tables lie directly in a database. */
  String schema() {
    return schema;
  }

  boolean takesSnapshots() {
    return this != VITESS && this != SPANNER;
  }

  /** If not, a snapshot has each row as it is at the moment when that row is read. */
  boolean readsOneState() {
    return this == POSTGRESQL || this == ORACLE || readsBinlog();
  }

  boolean readsBinlog() {
    return this == MYSQL || this == MARIADB;
  }

  boolean sendsTruncates() {
    return this == POSTGRESQL || this == ORACLE || readsBinlog();
  }

  /** Vitess refuses to update a column that picks the shard, and the others any key. */
  boolean keysCanChange() {
    return this != MONGODB && this != VITESS && this != SPANNER;
  }

  /** Db2's connector asks the database for the present time instead. */
  boolean sendsCommitTimes() {
    return this != DB2;
  }

  /** The positions of the others are times. */
  boolean clockCanStepBack() {
    return sendsCommitTimes() && this != MONGODB && this != SPANNER;
  }
}
