package dev.varve.internal.pipeline.source.events.dialects;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.format.TableName;
import java.util.Optional;

/**
 * The source table that a message names. A part that it does not name is empty.
 *
 * @param connector the name of the capture, which a failover does not change
 * @param database or keyspace
 */
public record TableOrigin(String connector, String database, String schema, String table) {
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

  /** The table's name in the lake, unless a setting gives it another. */
  public TableName tableName() {
    String namespace = schema.isEmpty() ? database : schema;
    return new TableName(namespace.isEmpty() ? TableName.MAIN : namespace, table);
  }
}
