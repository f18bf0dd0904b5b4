package dev.varve.delta;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.format.FileIds;
import dev.varve.internal.format.NewFile;
import dev.varve.internal.format.StoredField;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Moves DuckDB's files from scratch space into a table, and describes them for its log. */
record NewFiles(DeltaLog log, FileIds ids, List<StoredField> fields, Partitions partitions) {
  /** Only the log says what a file's partition is, so no value has to fit into a folder's name. */
  static final String FOLDER = "data";

  List<FileEntry> place(Session session, List<NewFile> files) {
    Map<NewFile, String> statistics =
        new FileStatistics(fields, partitions.columns()).of(session, files);
    long now = System.currentTimeMillis();
    return log.lake()
        .transfers()
        .map(
            files,
            file ->
                log.attempt(
                    "write to",
                    () -> place(file, Objects.requireNonNull(statistics.get(file)), now)));
  }

  private FileEntry place(NewFile file, String statistics, long time) throws IOException {
    String path = FOLDER + "/" + ids.next() + ".parquet";
    long bytes = file.handle().bytes();
    log.lake().place(file.handle(), log.folder().child(path));
    return new FileEntry(
        path,
        partitions.values(file),
        bytes,
        time,
        statistics,
        Map.of(Partitions.GROUP_TAG, partitions.group(file)),
        null,
        null,
        null);
  }
}
