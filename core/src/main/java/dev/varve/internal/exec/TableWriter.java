package dev.varve.internal.exec;

import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.Edit;
import dev.varve.internal.format.FileShape;
import dev.varve.internal.format.NewFile;
import dev.varve.internal.format.StoredField;
import dev.varve.internal.format.parquet.ColumnChunkCopier;
import dev.varve.internal.format.parquet.ParquetWriter;
import dev.varve.internal.format.parquet.Rewriter;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Has an engine write the files of an {@link Edit}. */
public final class TableWriter {
  private record Part(Edit edit, boolean hasAdded) implements Serializable {}

  private final Session session;
  private final TaskRunner runner;
  private final FileShape shape;

  public TableWriter(Session session, FileShape shape) {
    this.session = session;
    this.runner = TaskRunner.of(session);
    this.shape = shape;
  }

  /** Takes SQL for some of the table's columns, by name. The others are NULL. */
  public List<NewFile> rows(Rows rows, Map<String, Sql> columns) {
    FileShape files = shape;
    Rows typed = rows.select(ParquetWriter.values(files.fields(), columns));
    // Or each task would write a small file for every partition.
    List<Rows> pieces =
        files.partitioning().values(session).isEmpty()
            ? runner.pieces(typed)
            : runner.piecesAlike(
                "writing", typed, task -> Sql.list(files.partitioning().values(task)));
    return flat(
        runner.each(
            "writing",
            pieces,
            (task, some) -> new ParquetWriter(task, files).files(some.query(), files.fields())));
  }

  /**
   * As {@link #rows}, for rows that are those of some files but for columns that are the same in
   * all. Empty if a file cannot be {@linkplain ColumnChunkCopier copied}.
   *
   * @param rest makes what {@code columns} reads of a relation that has only the number of rows
   */
  public Optional<List<NewFile>> copyColumnChunks(
      List<DataFile> sources,
      Map<String, StoredField> copied,
      Rows.Step rest,
      Map<String, Sql> columns) {
    FileShape files = shape;
    if (!files.partitioning().values(session).isEmpty()
        || sources.stream().anyMatch(file -> file.bytes() > 2 * files.storage().fileBytes())) {
      return Optional.empty();
    }
    SelectList values = ParquetWriter.values(files.fields(), columns);
    List<NewFile> made =
        flat(
            runner.map(
                "copying",
                runner.runs(sources, Size::ofFile),
                Size::ofFiles,
                (task, some) -> {
                  ColumnChunkCopier copier =
                      new ColumnChunkCopier(
                          task,
                          files,
                          copied,
                          n ->
                              rest.apply(
                                      task,
                                      Relation.ofTable(
                                          Sql.of("range(%s)", number(n)), List.of("range")))
                                  .select(values)
                                  .query());
                  return copier.of(some);
                }));
    return made.size() == sources.size() ? Optional.of(made) : Optional.empty();
  }

  /** See {@link ParquetWriter#edit}. */
  public Edit edit(List<NewFile> added, List<DataFile> files, Rows dead) {
    FileShape written = shape;
    // New rows can join the old in one file only if a single task has them all.
    int all = files.size();
    List<Part> parts =
        runner.byFile(
            "removing",
            files,
            dead.select("file_no", "pos"),
            (task, some, rows) ->
                new Part(
                    new ParquetWriter(task, written)
                        .edit(some.size() == all ? added : List.of(), some, rows.sql()),
                    some.size() == all));
    return Edit.adding(parts.get(0).hasAdded ? List.of() : added)
        .and(parts.stream().map(Part::edit).toList());
  }

  /** Makes about one file of each group. See {@link Rewriter#merge}. */
  public List<NewFile> merge(List<List<DataFile>> groups, List<String> order) {
    FileShape files = shape;
    return flat(
        runner.map(
            "compacting",
            groups,
            Size::ofFiles,
            (task, group) -> new Rewriter(task, files).merge(group, order)));
  }

  private static List<NewFile> flat(List<List<NewFile>> files) {
    return files.stream().flatMap(List::stream).toList();
  }
}
