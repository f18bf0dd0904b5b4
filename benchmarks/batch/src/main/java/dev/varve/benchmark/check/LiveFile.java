package dev.varve.benchmark.check;

import static java.util.stream.Collectors.joining;

import dev.varve.benchmark.data.DuckDb;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * A Parquet file that belongs to a table's newest version.
 *
 * @param deadRows a query for the positions of its deleted rows, in a column {@code pos}
 */
record LiveFile(Path path, Optional<String> deadRows) {
  static LiveFile whole(String location) {
    return new LiveFile(local(location), Optional.empty());
  }

  /** As in Iceberg, a delete counts only if it spells the file's location exactly. */
  static LiveFile withDeleteFiles(String location, List<String> deleteFiles) {
    if (deleteFiles.isEmpty()) {
      return whole(location);
    }
    String files =
        deleteFiles.stream().map(LiveFile::local).map(DuckDb::quote).collect(joining(", "));
    return new LiveFile(
        local(location),
        Optional.of(
            "SELECT pos FROM read_parquet([%s]) WHERE file_path = %s"
                .formatted(files, DuckDb.quote(location))));
  }

  static LiveFile withVector(String location, long[] positions) {
    String text = LongStream.of(positions).mapToObj(Long::toString).collect(joining(","));
    return new LiveFile(
        local(location),
        Optional.of("SELECT unnest(string_split('%s', ','))::BIGINT AS pos".formatted(text)));
  }

  private static Path local(String location) {
    return Path.of(location.replaceFirst("^file:", ""));
  }
}
