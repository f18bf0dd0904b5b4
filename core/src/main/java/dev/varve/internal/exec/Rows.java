package dev.varve.internal.exec;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.format.DataFile;
import java.io.Serializable;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * A relation, described so that one session can read it whole, or many tasks can each read a piece.
 */
public sealed interface Rows extends Serializable
    permits Rows.InSession, Rows.Stepped, Rows.Union, ScannedRows, StoredRows {

  /** Makes a relation of another. */
  interface Step extends Serializable {
    Relation apply(Session session, Relation relation);
  }

  /** Reads some files, each by itself. {@code narrow} leaves rows out by key, and so goes early. */
  interface FileQuery extends Serializable {
    Relation apply(Session session, List<DataFile> files, UnaryOperator<Relation> narrow);
  }

  /** How a cluster cuts rows up. {@code store} puts a relation where tasks can read it. */
  record Cutting(Size limit, Function<Relation, Rows> store) {}

  /** A relation that only the current session can read. */
  static Rows in(Relation relation) {
    return new InSession(relation);
  }

  static Rows of(List<DataFile> files, FileQuery query) {
    return new ScannedRows(files, ScannedRows.UNNUMBERED, query);
  }

  /** As {@link #of}, for rows that have, and keep, the {@code file_no} of their file. */
  static Rows numbered(List<DataFile> files, FileQuery query) {
    return new ScannedRows(files, 0, query);
  }

  /** Takes at least one, all with the same columns. */
  static Rows union(List<Rows> all) {
    return all.size() == 1 ? all.get(0) : new Union(List.copyOf(all));
  }

  /** All the rows, for one session to read. */
  default Relation relation(Session session) {
    return relation(session, UnaryOperator.identity());
  }

  Relation relation(Session session, UnaryOperator<Relation> narrow);

  Size size();

  /** At least one. */
  List<Rows> cut(Cutting cutting);

  /** Treats each row by itself. Narrowing goes ahead of the step, which must then keep the key. */
  default Rows map(Step step) {
    return new Stepped(this, step, Stepped.Kind.MAPPED);
  }

  /** As {@link #map}, for a step that makes the key. */
  default Rows making(Step step) {
    return new Stepped(this, step, Stepped.Kind.MADE);
  }

  default Rows select(String... columns) {
    return select(SelectList.of(columns));
  }

  default Rows select(SelectList columns) {
    return map((session, rows) -> rows.select(columns));
  }

  default Rows with(SelectList more) {
    return map((session, rows) -> rows.with(more));
  }

  default Rows where(Sql condition) {
    return map((session, rows) -> rows.where(condition));
  }

  /** Leaves rows out by their key, as early as can be. */
  default Rows narrowed(Step step) {
    return new Stepped(this, step, Stepped.Kind.NARROWED);
  }

  /** See {@link #in}. Its size is not known until it is stored. */
  record InSession(Relation relation) implements Rows {
    @Override
    public Relation relation(Session session, UnaryOperator<Relation> narrow) {
      return narrow.apply(relation);
    }

    @Override
    public Size size() {
      return Size.NONE;
    }

    @Override
    public List<Rows> cut(Cutting cutting) {
      return cutting.store().apply(relation).cut(cutting);
    }
  }

  /** See {@link #map}, {@link #making} and {@link #narrowed}, which differ in where they narrow. */
  record Stepped(Rows rows, Step step, Kind kind) implements Rows {
    private enum Kind {
      MAPPED,
      MADE,
      NARROWED
    }

    @Override
    public Relation relation(Session session, UnaryOperator<Relation> narrow) {
      return switch (kind) {
        case MAPPED -> step.apply(session, rows.relation(session, narrow));
        case MADE -> narrow.apply(step.apply(session, rows.relation(session)));
        case NARROWED -> rows.relation(session, all -> narrow.apply(step.apply(session, all)));
      };
    }

    @Override
    public Size size() {
      return rows.size();
    }

    @Override
    public List<Rows> cut(Cutting cutting) {
      return rows.cut(cutting).stream().<Rows>map(piece -> new Stepped(piece, step, kind)).toList();
    }
  }

  /** See {@link #union}. */
  record Union(List<Rows> all) implements Rows {
    @Override
    public Relation relation(Session session, UnaryOperator<Relation> narrow) {
      return Relation.union(all.stream().map(rows -> rows.relation(session, narrow)).toList());
    }

    @Override
    public Size size() {
      return Size.sum(all, Rows::size);
    }

    @Override
    public List<Rows> cut(Cutting cutting) {
      List<Rows> pieces = all.stream().flatMap(rows -> rows.cut(cutting).stream()).toList();
      return cutting.limit().runsOf(pieces, Rows::size).stream().map(Rows::union).toList();
    }
  }
}
