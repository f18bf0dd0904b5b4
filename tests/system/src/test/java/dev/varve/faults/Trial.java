package dev.varve.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunReport;
import dev.varve.VarveException;
import dev.varve.testing.Folders;
import dev.varve.testing.Pipeline;
import dev.varve.testing.Row;
import dev.varve.testing.Tables;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Learns what an undisturbed run does to a lake, and holds disturbed runs to that. */
final class Trial {
  private final Pipeline pipeline;
  private final Tables lake;
  private final Path backup;

  /** For each table, what it held at first and after each batch. */
  private final Map<String, List<List<String>>> wholeStates = new LinkedHashMap<>();

  private final List<String> rejects;
  private final int filesWhenDone;

  /** Leaves the lake as it was. */
  Trial(Pipeline pipeline) {
    this.pipeline = pipeline;
    lake = pipeline.tables();
    backup = pipeline.lakeFolder().resolveSibling("backup");
    Folders.replace(backup, pipeline.lakeFolder());
    RunReport report = pipeline.run();
    assertThat(report.exitStatus().code()).as("status of %s", report).isEqualTo(3);
    report.tables().forEach(table -> learn(table.table()));
    rejects = Contents.ofRejects(lake);
    filesWhenDone = Folders.countFiles(pipeline.lakeFolder());
    reset();
  }

  int filesWhenDone() {
    return filesWhenDone;
  }

  /** Puts the lake back in its own place, because Iceberg's metadata holds absolute paths. */
  void reset() {
    Folders.replace(pipeline.lakeFolder(), backup);
  }

  /** Runs, and says whether the run claimed to have done all its work. */
  boolean attempt() {
    try {
      return isDone(pipeline.run().exitStatus().code());
    } catch (VarveException e) {
      assertThat(e).as("the message of a failed run").message().isNotBlank();
      return false;
    } catch (Fault.Crash e) {
      return false;
    }
  }

  static boolean isDone(int exitStatus) {
    return exitStatus == 0 || exitStatus == 3;
  }

  /** A run that claimed to be done must be so. After any other, one more run must do the rest. */
  void assertRecovers(boolean claimedDone) {
    if (claimedDone) {
      assertTablesComplete();
    } else {
      assertOnlyWholeBatches();
    }
    RunReport next = pipeline.run();
    assertThat(next.exitStatus().code()).as("status of the next run, %s", next).isIn(0, 3);
    assertTablesComplete();
    assertThat(Contents.ofRejects(lake)).as("rejects").isEqualTo(rejects);
  }

  void assertOnlyWholeBatches() {
    wholeStates.forEach(
        (table, states) ->
            assertThat(states)
                .as("the whole states of %s", table)
                .contains(Contents.of(lake.rows(table))));
  }

  private void assertTablesComplete() {
    wholeStates.forEach(
        (table, states) ->
            assertThat(Contents.of(lake.rows(table)))
                .as(table)
                .isEqualTo(states.get(states.size() - 1)));
  }

  private void learn(String mirror) {
    List<Row> changelog = lake.rows(mirror + "__changes");
    assertThat(changelog).map(row -> row.line("_input", "_row")).doesNotHaveDuplicates();
    long batches = changelog.stream().map(row -> row.get("_batch")).distinct().count();
    for (String table : List.of(mirror + "__changes", mirror, mirror + "__history")) {
      List<List<String>> states = new ArrayList<>(List.of(List.of()));
      lake.rowsAtEachCommit(table).forEach(rows -> states.add(Contents.of(rows)));
      assertThat(states.stream().distinct().count() - 1)
          .as("states of %s, at most one for each batch", table)
          .isBetween(1L, batches);
      wholeStates.put(table, states);
    }
  }
}
