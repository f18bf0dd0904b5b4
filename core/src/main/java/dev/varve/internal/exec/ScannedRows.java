package dev.varve.internal.exec;

import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.store.RemoteReads;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.parquet.RowGroups;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * The rows that a query finds in some of a table's files.
 *
 * @param firstFile the {@code file_no} of the first
 */
record ScannedRows(List<DataFile> files, int firstFile, FileQuery query) implements Rows {
  static final int UNNUMBERED = -1;

  @Override
  public Relation relation(Session session, UnaryOperator<Relation> narrow) {
    RowGroups.announce(session, files);
    if (firstFile == UNNUMBERED) {
      return query.apply(session, files, narrow);
    }
    long room = RemoteReads.bytesPerStep(DataFile.handles(files));
    if (files.size() > 1 && DataFile.bytes(files) > room) {
      return inSteps(session, narrow, room);
    }
    Relation rows = query.apply(session, files, narrow);
    return firstFile == 0
        ? rows
        : rows.replacing("file_no", Sql.of("file_no + %s", number(firstFile)));
  }

  /** Within the query, so that a step fetches only the columns that are left. */
  @Override
  public Rows map(Step step) {
    FileQuery before = query;
    return new ScannedRows(
        files,
        firstFile,
        (session, some, narrow) -> step.apply(session, before.apply(session, some, narrow)));
  }

  @Override
  public Size size() {
    return Size.ofFiles(files);
  }

  @Override
  public List<Rows> cut(Cutting cutting) {
    return files.isEmpty() ? List.of(this) : pieces(cutting.limit());
  }

  private List<Rows> pieces(Size limit) {
    List<Rows> pieces = new ArrayList<>();
    int first = firstFile;
    for (List<DataFile> run : limit.runsOf(files, Size::ofFile)) {
      pieces.add(new ScannedRows(run, first, query));
      first += firstFile == UNNUMBERED ? 0 : run.size();
    }
    return pieces;
  }

  /** Picks rows from more remote files than scratch space can hold at once. */
  private Relation inSteps(Session session, UnaryOperator<Relation> narrow, long room) {
    Relation picked = session.keep("picked", query.apply(session, List.of(), narrow));
    for (Rows piece : pieces(new Size(Long.MAX_VALUE, room))) {
      session.insert(picked, piece.relation(session, narrow));
    }
    return picked;
  }
}
