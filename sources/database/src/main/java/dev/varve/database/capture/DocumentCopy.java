package dev.varve.database.capture;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.LiveSource;
import dev.varve.internal.pipeline.source.RoundDeadline;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A copy of collections through the driver, since Debezium's snapshot cannot leave a field out. */
public final class DocumentCopy implements Copy {
  private final RecordsByTable rows;
  private final Function<TableName, Bookmark> bookmarks;

  public DocumentCopy(
      Session session,
      Map<TableName, TargetTable> tables,
      Function<TableName, Bookmark> bookmarks) {
    this.rows = new RecordsByTable(session, name -> requireNonNull(tables.get(name)));
    this.bookmarks = bookmarks;
  }

  /** Takes one collection's documents, in extended JSON and without some fields. */
  public void read(
      TableName collection,
      List<String> leftOut,
      Iterator<String> documents,
      RoundDeadline deadline) {
    SpooledChanges spool = rows.of(collection);
    spool.leaveOut(leftOut);
    while (documents.hasNext()) {
      if (deadline.isStopping()) {
        throw SnapshotCopy.stopped();
      }
      spool.addDocument(collection, documents.next());
    }
    spool.flush();
  }

  @Override
  public Bookmark bookmark(TableName table) {
    return bookmarks.apply(table);
  }

  @Override
  public long bytes(TableName table) {
    return rows.of(table).bytes();
  }

  @Override
  public LiveSource.Rows rows(TableName table) {
    return rows.of(table);
  }
}
