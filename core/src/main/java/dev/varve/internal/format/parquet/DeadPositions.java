package dev.varve.internal.format.parquet;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.store.RemoteReads;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.DeadRows;
import dev.varve.internal.format.Edit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** SQL for the (file_no, pos) of the rows that are already dead, however they were marked. */
public final class DeadPositions {
  private DeadPositions() {}

  static boolean any(List<DataFile> files) {
    return files.stream().anyMatch(file -> !file.deletes().isEmpty());
  }

  /** A query of the {@code pos} in one of an {@link Edit}'s files. */
  public static Sql in(FileHandle positions) {
    return Sql.of(
        "SELECT pos FROM read_parquet(%s, hive_partitioning = false)",
        RemoteReads.whole(List.of(positions)));
  }

  /** There must be {@link #any}. A position may come twice. */
  public static Sql of(List<DataFile> files) {
    List<Sql> queries = new ArrayList<>();
    Set<FileHandle> positionFiles = new LinkedHashSet<>();
    Map<DeadRows.Values, List<Integer>> targets = new LinkedHashMap<>();
    for (int number = 0; number < files.size(); number++) {
      for (DeadRows deletes : files.get(number).deletes()) {
        if (deletes instanceof DeadRows.Vector vector) {
          queries.add(marked(vector, number));
        } else if (deletes instanceof DeadRows.Values values) {
          targets.computeIfAbsent(values, unused -> new ArrayList<>()).add(number);
        } else {
          positionFiles.add(deletes.file());
        }
      }
    }
    if (!positionFiles.isEmpty()) {
      queries.add(listed(positionFiles, files));
    }
    targets.forEach((values, numbers) -> queries.add(matching(values, files, numbers)));
    return Sql.unionAll(queries);
  }

  private static Sql marked(DeadRows.Vector vector, int fileNumber) {
    Sql positions = vector.query().apply(literal(vector.file().path().toString()));
    return Sql.of("SELECT %s::BIGINT AS file_no, pos FROM (%s)", Sql.number(fileNumber), positions)
        .reading(RemoteReads.whole(List.of(vector.file())).inputs());
  }

  private static Sql listed(Set<FileHandle> positionFiles, List<DataFile> files) {
    return SqlTemplate.of(
            """
            SELECT file_no, pos
            FROM read_parquet(${files}, hive_partitioning = false)
            JOIN (SELECT unnest([${locations}]) AS file_path, unnest(range(${count})) AS file_no) USING (file_path)\
            """)
        .with("files", RemoteReads.whole(positionFiles))
        .with("locations", Sql.list(files, file -> literal(file.location())))
        .with("count", files.size())
        .sql();
  }

  private static Sql matching(DeadRows.Values values, List<DataFile> files, List<Integer> numbers) {
    ParquetRead held =
        new ParquetRead(
            numbers.stream().map(n -> files.get(n).handle()).toList(), values.columns(), List.of());
    ParquetRead dead = new ParquetRead(List.of(values.file()), values.columns(), List.of());
    Sql same =
        Sql.all(
            values.columns(),
            column ->
                Sql.of(
                    "held.%s IS NOT DISTINCT FROM dead.%s",
                    held.alias(column), dead.alias(column)));
    return SqlTemplate.of(
            """
            SELECT [${numbers}][held.file_no + 1]::BIGINT AS file_no, held.pos
            FROM (SELECT *, file_index::BIGINT AS file_no, file_row_number AS pos FROM ${data}) held
            SEMI JOIN ${deletes} dead ON ${same}\
            """)
        .with("numbers", Sql.list(numbers, n -> Sql.number(n)))
        .with("data", held.rows())
        .with("deletes", dead.rows())
        .with("same", same)
        .sql();
  }
}
