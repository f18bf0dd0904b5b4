package dev.varve.database.capture;

import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.pipeline.source.BatchReader;
import dev.varve.internal.pipeline.source.Feed;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.changelog.TableState;
import org.jspecify.annotations.Nullable;

/** A note on a table, or a reason to stop it, ahead of whatever rows it gets. */
record Notice(String text, boolean stops, Feed rows) implements Feed {
  static Notice note(String text) {
    return new Notice(text, false, Feed.empty());
  }

  static Notice stop(String text) {
    return new Notice(text, true, Feed.empty());
  }

  Notice before(@Nullable Feed feed) {
    return feed == null ? this : new Notice(text, stops, feed);
  }

  @Override
  public long bytes() {
    return rows.bytes();
  }

  @Override
  public BatchReader nextBatch(Session session, TableState table, Remarks remarks) {
    if (stops) {
      throw VarveException.failed("%s", text);
    }
    remarks.note(text);
    return rows.nextBatch(session, table, remarks);
  }
}
