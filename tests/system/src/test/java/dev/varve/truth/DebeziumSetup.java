package dev.varve.truth;

import static dev.varve.truth.DebeziumSetting.COMPRESSED_BINLOG;
import static dev.varve.truth.DebeziumSetting.FLATTENED;
import static dev.varve.truth.DebeziumSetting.LARGE_VALUES;
import static dev.varve.truth.DebeziumSetting.NO_SCHEMAS;
import static dev.varve.truth.DebeziumSetting.NO_TOMBSTONES;
import static dev.varve.truth.DebeziumSetting.PARTIAL_UPDATES;
import static dev.varve.truth.DebeziumSetting.SEVERAL_PARTITIONS;
import static dev.varve.truth.DebeziumSetting.SHARDS_BY_FROM;
import static dev.varve.truth.DebeziumSetting.SHARDS_BY_ROUTER;
import static dev.varve.truth.DebeziumSetting.SHARDS_UNANNOUNCED;
import static dev.varve.truth.DebeziumSetting.SNAPSHOT_IN_LOCAL_TIME;
import static dev.varve.truth.DebeziumSetting.VALUES_ONLY;
import static dev.varve.truth.DebeziumSetting.VERSION_2_4;

import dev.varve.truth.Database.Tuple;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * How one table's connectors are set up. Shards are simulated by one table, whose column {@code
 * region} says in which shard a row lies.
 */
record DebeziumSetup(String table, DebeziumConnector connector, Set<DebeziumSetting> settings) {
  /** One database, and the connector that reads it. */
  record Shard(String connectorName, String database, String region) {
    boolean holds(Tuple row) {
      return region.isEmpty() || region.equals(row.get(Column.REGION));
    }
  }

  static DebeziumSetup draw(String table, Chance chance) {
    DebeziumConnector connector =
        chance.percent(20)
            ? DebeziumConnector.POSTGRESQL
            : chance.oneOf(DebeziumConnector.values());
    Set<DebeziumSetting> settings = EnumSet.noneOf(DebeziumSetting.class);
    BiConsumer<DebeziumSetting, Integer> maybe =
        (setting, percent) -> {
          if (chance.percent(percent)) {
            settings.add(setting);
          }
        };
    maybe.accept(VERSION_2_4, 25);
    maybe.accept(NO_SCHEMAS, 60);
    maybe.accept(NO_TOMBSTONES, 20);
    maybe.accept(SEVERAL_PARTITIONS, 50);
    maybe.accept(FLATTENED, connector == DebeziumConnector.MONGODB ? 0 : 20);
    switch (connector) {
      case POSTGRESQL -> maybe.accept(LARGE_VALUES, 50);
      case MYSQL -> maybe.accept(COMPRESSED_BINLOG, 30);
      case MONGODB -> maybe.accept(PARTIAL_UPDATES, 50);
      default -> {}
    }
    if (connector == DebeziumConnector.ORACLE || connector.readsBinlog()) {
      maybe.accept(SNAPSHOT_IN_LOCAL_TIME, 25);
    }
    maybe.accept(chance.oneOf(SHARDS_BY_FROM, SHARDS_BY_ROUTER, SHARDS_UNANNOUNCED), 24);
    // Only the key names the router's shard, or a deleted document.
    if (!settings.contains(SHARDS_BY_ROUTER) && connector != DebeziumConnector.MONGODB) {
      maybe.accept(VALUES_ONLY, 20);
    }
    return new DebeziumSetup(table, connector, settings);
  }

  boolean has(DebeziumSetting setting) {
    return settings.contains(setting);
  }

  boolean isSharded() {
    return has(SHARDS_BY_FROM) || has(SHARDS_BY_ROUTER) || has(SHARDS_UNANNOUNCED);
  }

  /** Whether only the names of their connectors tell the shards apart. */
  boolean shardsShareDatabaseName() {
    return has(SHARDS_UNANNOUNCED) && connector.schema().isEmpty();
  }

  List<Shard> shards() {
    return isSharded()
        ? List.of(shard("north"), shard("south"))
        : List.of(new Shard("erp", "shop", ""));
  }

  /** As in a topic's name, after the connector's. */
  String qualifiedTable(Shard shard) {
    return (connector.schema().isEmpty() ? shard.database() : connector.schema()) + "." + table;
  }

  String topic(Shard shard) {
    return has(SHARDS_BY_ROUTER)
        ? routedTopic()
        : shard.connectorName() + "." + qualifiedTable(shard);
  }

  String routedTopic() {
    return "all.shop." + table;
  }

  /** A time as exactly as the messages give it. */
  Instant asSent(Instant time) {
    boolean documents = connector == DebeziumConnector.MONGODB;
    if (has(VERSION_2_4)) {
      return time.truncatedTo(documents ? ChronoUnit.SECONDS : ChronoUnit.MILLIS);
    }
    return time.truncatedTo(documents ? ChronoUnit.MILLIS : ChronoUnit.MICROS);
  }

  private Shard shard(String region) {
    return new Shard(region + "_cdc", shardsShareDatabaseName() ? "shop" : region, region);
  }
}
