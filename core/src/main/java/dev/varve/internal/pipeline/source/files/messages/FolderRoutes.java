package dev.varve.internal.pipeline.source.files.messages;

import dev.varve.internal.config.Routes;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.format.TableName;
import java.io.Serializable;

/**
 * What decides the tables of a file's messages, besides the messages themselves.
 *
 * @param anyPrivate whether some table has privacy settings
 */
public record FolderRoutes(TableName folderTable, Routes routes, boolean anyPrivate)
    implements Serializable {
  /** The table of the messages that name none. */
  public TableName defaultTable() {
    return routes.tableOf(TableOrigin.named(folderTable));
  }

  /**
   * The table of a stream that has only had tombstones, which Debezium sends and plain rows lack.
   */
  TableName tableOfTombstones() {
    return place().connector().isEmpty() ? defaultTable() : routes.tableOf(place());
  }

  /** A sink of Kafka Connect names each folder after its topic. */
  TableOrigin place() {
    return folderTable.name().contains(".")
        ? TableOrigin.ofTopic(folderTable.name())
        : TableOrigin.named(folderTable);
  }
}
