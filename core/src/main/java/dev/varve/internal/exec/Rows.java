package dev.varve.internal.exec;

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
    Sql apply(Session session, Sql relation);
  }

  /** Reads some files, each by itself. {@code narrow} leaves rows out by key, and so goes early. */
  interface FileQuery extends Serializable {
    Sql apply(Session session, List<DataFile> files, UnaryOperator<Sql> narrow);
  }

  /** How a cluster cuts rows up. {@code store} puts a relation where tasks can read it. */
  record Cutting(Size limit, Function<Sql, Rows> store) {}

  /** A relation that only the current session can read. */
  static Rows in(Sql relation) {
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

  /** What follows FROM. */
  default Sql sql(Session session) {
    return sql(session, UnaryOperator.identity());
  }

  Sql sql(Session session, UnaryOperator<Sql> narrow);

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

  default Rows select(Sql columns) {
    return map((session, rows) -> Sql.of("(SELECT %s FROM %s)", columns, rows));
  }

  default Rows where(Sql condition) {
    return map((session, rows) -> Sql.of("(FROM %s WHERE %s)", rows, condition));
  }

  /** Leaves rows out by their key, as early as can be. */
  default Rows narrowed(Step step) {
    return new Stepped(this, step, Stepped.Kind.NARROWED);
  }

  /** See {@link #in}. Its size is not known until it is stored. */
  record InSession(Sql relation) implements Rows {
    @Override
    public Sql sql(Session session, UnaryOperator<Sql> narrow) {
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
    public Sql sql(Session session, UnaryOperator<Sql> narrow) {
      return switch (kind) {
        case MAPPED -> step.apply(session, rows.sql(session, narrow));
        case MADE -> narrow.apply(step.apply(session, rows.sql(session)));
        case NARROWED -> rows.sql(session, all -> narrow.apply(step.apply(session, all)));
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
    public Sql sql(Session session, UnaryOperator<Sql> narrow) {
      return Sql.unionAll(
          all.stream().map(rows -> Sql.of("FROM %s", rows.sql(session, narrow))).toList());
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
