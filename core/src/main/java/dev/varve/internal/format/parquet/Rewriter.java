package dev.varve.internal.format.parquet;

import static dev.varve.internal.base.sql.Sql.identifier;
import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Comparator.comparing;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.Edit;
import dev.varve.internal.format.FileShape;
import dev.varve.internal.format.HiddenField;
import dev.varve.internal.format.NewFile;
import dev.varve.internal.format.StoredField;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Copies files' live rows into new files, with every stored column as it is, whoever added it. */
public final class Rewriter {
  private final Session session;
  private final FileShape shape;

  public Rewriter(Session session, FileShape shape) {
    this.session = session;
    this.shape = shape;
  }

  /**
   * Puts files together, clustered by those of the named columns that the table has. Wide rows stay
   * as they lie, since a sort would gather them into full vectors.
   */
  public List<NewFile> merge(List<DataFile> files, List<String> order) {
    RowGroups.announce(session, files);
    List<Sql> columns =
        order.stream()
            .flatMap(name -> StoredField.find(shape.fields(), name).stream())
            .map(field -> identifier(field.name()))
            .toList();
    return copy(
        files,
        rows -> rows,
        columns.isEmpty() || session.rowSizes().areWide()
            ? Sql.EMPTY
            : Sql.of(" ORDER BY %s", Sql.list(columns)));
  }

  /**
   * The edit that writes files again without some rows, whatever the table's write mode. Rows that
   * were dead already go too. Files that {@code dead} does not name are left alone.
   *
   * <p>A dead row is still on disk. To find every file that holds some row, scan them {@linkplain
   * DataFile#withDeadRowsShown with their dead rows}, but pass the files themselves here.
   *
   * @param dead a table of (file_no, pos), as a {@link Scan} of {@code files} gave them
   */
  public Edit without(List<DataFile> files, Sql dead) {
    List<DataFile> touched =
        session.list(
            Sql.of("SELECT DISTINCT file_no FROM %s ORDER BY 1", dead),
            row -> files.get(row.getInt(1)));
    return new Edit(survivors(touched, files, dead), touched, Map.of());
  }

  /** Copies the rows of {@code sources} that {@code dead}, which numbers {@code files}, spares. */
  List<NewFile> survivors(List<DataFile> sources, List<DataFile> files, Sql dead) {
    List<NewFile> written = new ArrayList<>();
    List<DataFile> byPartition = sources.stream().sorted(comparing(DataFile::partition)).toList();
    for (List<DataFile> group : FileGroups.filling(shape.storage().fileBytes(), byPartition)) {
      Sql renumbered =
          Sql.of(
              "SELECT list_position([%1$s], file_no) - 1 AS file_no, pos FROM %2$s WHERE file_no IN"
                  + " (%1$s)",
              Sql.list(group, file -> number(files.indexOf(file))), dead);
      written.addAll(
          copy(
              group,
              rows ->
                  Relation.ofQuery(
                      Sql.of("FROM %s ANTI JOIN (%s) dying USING (file_no, pos)", rows, renumbered),
                      rows.columns()),
              Sql.EMPTY));
    }
    return written;
  }

  private List<NewFile> copy(List<DataFile> files, UnaryOperator<Relation> narrow, Sql ordering) {
    RowGroups.announce(session, files);
    List<StoredField> fields = new ArrayList<>(shape.fields());
    List<Sql> values = new ArrayList<>();
    fields.forEach(
        field -> values.add(Sql.of("%s AS %s", Scan.alias(field), identifier(field.name()))));
    for (HiddenField hidden : shape.hiddenFields()) {
      fields.add(hidden.field());
      values.add(Sql.of("%s AS %s", carried(hidden, files), identifier(hidden.field().name())));
    }
    Scan scan = new Scan(fields, files);
    fields.forEach(field -> scan.column(Scan.alias(field), new Field(field.name(), field.type())));
    Sql rows = Sql.of("SELECT %s FROM %s", Sql.list(values), scan.relation(narrow));
    return new ParquetWriter(session, shape).files(Sql.of("FROM (%s)%s", rows, ordering), fields);
  }

  private static Sql carried(HiddenField hidden, List<DataFile> files) {
    List<Sql> cases =
        IntStream.range(0, files.size())
            .mapToObj(
                n -> Sql.of("WHEN %s THEN %s", number(n), hidden.inherited().in(files.get(n))))
            .toList();
    return Sql.of(
        "coalesce(%s, CASE file_no %s END)", Scan.alias(hidden.field()), Sql.join(" ", cases));
  }
}
