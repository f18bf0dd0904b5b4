package dev.varve.internal.config;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.format.TableName;
import java.io.Serializable;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A table of a source, as a message, a folder or a database names it. A part that is not named is
 * empty.
 *
 * @param connector the name of the capture, which a failover does not change; for a database that
 *     is read directly, its hosts
 * @param database or keyspace
 */
public record TableOrigin(
    @JsonProperty("connector") String connector,
    @JsonProperty("database") String database,
    @JsonProperty("schema") String schema,
    @JsonProperty("table") String table)
    implements Serializable {
  /** Empty if there is no table's name. */
  public static Optional<TableOrigin> of(
      String connector, String database, String schema, String table) {
    return table.isEmpty()
        ? Optional.empty()
        : Optional.of(new TableOrigin(connector, database, schema, table));
  }

  /** Reads Debezium's {@code source} block. */
  public static Optional<TableOrigin> ofDebezium(JsonNode source) {
    return of(
        source.path("name").asText(""),
        source.path(source.hasNonNull("keyspace") ? "keyspace" : "db").asText(""),
        source.path("schema").asText(""),
        source.path(source.has("collection") ? "collection" : "table").asText(""));
  }

  /** One of which only the name is known, as that of a folder. */
  public static TableOrigin named(TableName name) {
    return new TableOrigin(
        "", "", name.namespace().equals(TableName.MAIN) ? "" : name.namespace(), name.name());
  }

  /** Debezium calls a topic connector.schema.table, or connector.database.table. */
  public static TableOrigin ofTopic(String topic) {
    int table = topic.lastIndexOf('.');
    int namespace = topic.lastIndexOf('.', table - 1);
    return new TableOrigin(
        topic.substring(0, Math.max(0, namespace)),
        "",
        table < 0 ? "" : topic.substring(namespace + 1, table),
        topic.substring(table + 1));
  }

  /** A table of the database that an address names, as in {@code postgresql://host/shop}. */
  public static TableOrigin inDatabase(String address, TableName table) {
    int hosts = address.indexOf("://") + "://".length();
    int database = address.indexOf('/', hosts);
    return new TableOrigin(
        address.substring(hosts, database),
        address.substring(database + 1),
        address.startsWith("postgres") ? table.namespace() : "",
        table.name());
  }

  /** The table's name in the lake, unless a setting gives it another. */
  public TableName tableName() {
    return new TableName(namespace().isEmpty() ? TableName.MAIN : namespace(), table);
  }

  public String namespace() {
    return schema.isEmpty() ? database : schema;
  }

  /** As {@code from} spells it, without the connector. */
  public String path() {
    return Stream.of(database, schema, table).filter(part -> !part.isEmpty()).collect(joining("."));
  }

  /**
   * Whether the two are known to lie in different places. Tables of other names in one database do
   * not, as they may be partitions of one table, or one table before and after it was renamed.
   */
  public boolean isApartFrom(TableOrigin other) {
    return differ(connector, other.connector)
        || differ(database, other.database)
        || (table.equals(other.table) && differ(schema, other.schema));
  }

  /**
   * Words for a table that holds this origin's rows and is offered another's, with the remedies.
   */
  public String conflictWith(TableOrigin next, TableName table, String shard) {
    boolean byConnector = path().equals(next.path()) || database.isEmpty();
    String second = byConnector ? next.toString() : next.path();
    return ("%s has two origins, %s and %s, whose rows would overwrite each other. If the table has"
            + " moved to the second, run with --accept-source %s. To keep both as shards of one"
            + " table, give a new table \"from: ['%s', '%s']\". To keep them apart, give a new"
            + " table \"from: ['%s']\".")
        .formatted(
            shard.isEmpty() ? "It" : "Its shard " + shard,
            this,
            next,
            table,
            byConnector ? this : path(),
            second,
            second);
  }

  /** Whether this may be another one, with some parts left out. */
  public boolean mayBe(TableOrigin whole) {
    return table.equals(whole.table)
        && !differ(connector, whole.connector)
        && !differ(database, whole.database)
        && !differ(schema, whole.namespace());
  }

  private static boolean differ(String one, String other) {
    return !one.isEmpty() && !other.isEmpty() && !one.equals(other);
  }

  /** As {@code from} spells it. */
  @Override
  public String toString() {
    return connector.isEmpty() ? path() : connector + ":" + path();
  }
}
