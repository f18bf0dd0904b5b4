package dev.varve;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One table's part in one run: a row of {@code varve.runs}.
 *
 * @param run shared by all tables of the run, as are the next four
 * @param cores that the run was allowed
 * @param memoryBytes that the run was allowed
 * @param seconds spent on this table; tables overlap
 * @param bytesRead the size of the input taken
 * @param bytesWritten the size of the data files added to the three tables
 * @param lagSeconds from the newest change taken to the end of the run; null if it took none
 * @param pendingFiles why each could not be read
 * @param heldLoads why each load is held by the guard, or waits for parts
 */
public record TableRun(
    @JsonProperty("table") String table,
    @JsonProperty("run") String run,
    @JsonProperty("finished_at") Instant finishedAt,
    @JsonProperty("run_seconds") double runSeconds,
    @JsonProperty("cores") int cores,
    @JsonProperty("memory_bytes") long memoryBytes,
    @JsonProperty("seconds") double seconds,
    @JsonProperty("files") long files,
    @JsonProperty("rows_logged") long rowsLogged,
    @JsonProperty("rows_rejected") long rowsRejected,
    @JsonProperty("keys") KeyCounts keys,
    @JsonProperty("bytes_read") long bytesRead,
    @JsonProperty("bytes_written") long bytesWritten,
    @JsonProperty("lag_seconds") @Nullable Double lagSeconds,
    @JsonProperty("stop_reason") @Nullable String stopReason,
    @JsonProperty("pending_files") Map<String, String> pendingFiles,
    @JsonProperty("held_loads") List<String> heldLoads,
    @JsonProperty("schema_changes") List<String> schemaChanges,
    @JsonProperty("notes") List<String> notes) {
  public TableRun {
    pendingFiles = Collections.unmodifiableMap(new TreeMap<>(pendingFiles));
    heldLoads = List.copyOf(heldLoads);
    schemaChanges = List.copyOf(schemaChanges);
    notes = List.copyOf(notes);
  }

  /** The stop, the held loads and the pending files, as sentences. */
  public List<String> problems() {
    List<String> problems = new ArrayList<>();
    if (stopReason != null && !heldLoads.contains(stopReason)) {
      problems.add("The table is stopped: " + stopReason);
    }
    problems.addAll(heldLoads);
    pendingFiles.forEach((file, reason) -> problems.add(file + " is pending: " + reason + "."));
    return problems;
  }
}
