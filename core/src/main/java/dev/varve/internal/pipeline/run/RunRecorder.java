package dev.varve.internal.pipeline.run;

import dev.varve.TableRun;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.runs.Runs;
import java.util.List;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes what a run did to {@code varve.runs}. */
final class RunRecorder {
  private static final Logger LOG = LoggerFactory.getLogger(RunRecorder.class);

  /** What the rows of one run share. */
  record Finish(String run, long micros, double seconds, Tuning tuning) {}

  private RunRecorder() {}

  /** The run's work is committed by now, so a failure here is only a warning. */
  static void write(Workspace workspace, List<TableProgress> tables, double seconds) {
    Finish finish =
        new Finish(UUID.randomUUID().toString(), Micros.now(), seconds, workspace.tuning());
    try (Session session = workspace.session()) {
      List<TableRun> rows = tables.stream().flatMap(table -> table.asRun(finish).stream()).toList();
      new Runs(workspace.catalog()).append(session, rows);
    } catch (RuntimeException e) {
      LOG.warn(
          "The run's work stands, but status will not show it. Cannot write to {}: {}",
          Runs.NAME,
          VarveException.describe(e));
    }
  }
}
