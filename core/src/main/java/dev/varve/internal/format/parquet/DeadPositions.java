package dev.varve.internal.format.parquet;

import static dev.varve.internal.base.sql.Sql.fill;
import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.sql.Sql;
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
  public static String in(FileHandle positions) {
    return "SELECT pos FROM read_parquet(%s, hive_partitioning = false)%s"
        .formatted(Sql.files(List.of(positions.path())), RemoteReads.whole(List.of(positions)));
  }

  /** There must be {@link #any}. A position may come twice. */
  public static String of(List<DataFile> files) {
    List<String> queries = new ArrayList<>();
    Set<FileHandle> positionFiles = new LinkedHashSet<>();
    Map<DeadRows.Values, List<Integer>> targets = new LinkedHashMap<>();
    for (int number = 0; number < files.size(); number++) {
      for (DeadRows deletes : files.get(number).deletes()) {
        if (deletes instanceof DeadRows.Vector vector) {
          queries.add(
              "SELECT %d::BIGINT AS file_no, pos FROM (%s)%s"
                  .formatted(
                      number,
                      vector.query().apply(literal(vector.file().path().toString())),
                      RemoteReads.whole(List.of(vector.file()))));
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

  private static String listed(Set<FileHandle> positionFiles, List<DataFile> files) {
    return fill(
        """
        SELECT file_no, pos FROM read_parquet(${files}, hive_partitioning = false)
        JOIN (SELECT unnest([${locations}]) AS file_path, unnest(range(${count})) AS file_no) USING (file_path)\
        """,
        "files",
        Sql.files(positionFiles.stream().map(FileHandle::path).toList())
            + RemoteReads.whole(positionFiles),
        "locations",
        Sql.list(files, file -> literal(file.location())),
        "count",
        files.size());
  }

  private static String matching(
      DeadRows.Values values, List<DataFile> files, List<Integer> numbers) {
    ParquetRead held =
        new ParquetRead(
            numbers.stream().map(n -> files.get(n).handle()).toList(), values.columns(), List.of());
    ParquetRead dead = new ParquetRead(List.of(values.file()), values.columns(), List.of());
    return fill(
        """
        SELECT ${numbers}[held.file_no + 1]::BIGINT AS file_no, held.pos
        FROM (SELECT *, file_index::BIGINT AS file_no, file_row_number AS pos FROM ${data}) held
        SEMI JOIN ${deletes} dead ON ${same}\
        """,
        "numbers",
        numbers,
        "data",
        held.rows(),
        "deletes",
        dead.rows(),
        "same",
        Sql.all(
            values.columns(),
            column ->
                "held.%s IS NOT DISTINCT FROM dead.%s"
                    .formatted(held.alias(column), dead.alias(column))));
  }
}
