package dev.varve.benchmark.commits;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.varve.benchmark.data.Output;
import dev.varve.benchmark.measure.Folders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** What the newest metadata file of each table in a lake says. */
final class LakeFacts {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Map<String, JsonNode> summaries = new TreeMap<>();

  LakeFacts(Path lake) throws IOException {
    Map<String, Path> newest = new TreeMap<>();
    for (Path file : Folders.tableFiles(lake).stream().sorted().toList()) {
      if (file.toString().endsWith(".metadata.json")) {
        Path within = lake.relativize(file);
        newest.put(within.getName(0) + "." + within.getName(1), file);
      }
    }
    for (Map.Entry<String, Path> table : newest.entrySet()) {
      JsonNode metadata = JSON.readTree(table.getValue().toFile());
      for (JsonNode snapshot : metadata.required("snapshots")) {
        if (snapshot.required("snapshot-id").equals(metadata.required("current-snapshot-id"))) {
          summaries.put(table.getKey(), snapshot.required("summary"));
        }
      }
    }
  }

  long bytes(Output output) {
    return requireNonNull(summaries.get("main." + output.table()))
        .required("total-files-size")
        .asLong();
  }

  /** Data files and delete files together, by table. */
  Map<String, Long> liveFiles() {
    Map<String, Long> files = new TreeMap<>();
    summaries.forEach(
        (table, summary) ->
            files.put(
                table,
                summary.required("total-data-files").asLong()
                    + summary.required("total-delete-files").asLong()));
    return files;
  }
}
