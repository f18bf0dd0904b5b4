package dev.varve.database.capture;

import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.LiveSource;

/** Some tables as they were at one moment. */
public interface Copy extends AutoCloseable {
  /** Where a table stands once it has this copy, dated by the database's clock. */
  Bookmark bookmark(TableName table);

  long bytes(TableName table);

  LiveSource.Rows rows(TableName table);

  @Override
  default void close() {}
}
