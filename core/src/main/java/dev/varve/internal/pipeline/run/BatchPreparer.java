package dev.varve.internal.pipeline.run;

import dev.varve.ExitStatus;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.SqlFailure;
import dev.varve.internal.base.util.OutOfMemory;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.ingest.Ingest;
import dev.varve.internal.pipeline.ingest.StagedBatch;
import dev.varve.internal.pipeline.merge.CatchUp;
import dev.varve.internal.pipeline.merge.MergeResult;
import dev.varve.internal.pipeline.source.BatchReader;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.InputProblem;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LedgerSummary;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Does all the work of a table's next batch: reads it from the feed, stages it for the changelog,
 * and plans the merge into mirror and history. It commits nothing, so a failure leaves no trace.
 */
final class BatchPreparer {
  /** A delivery that has been staged, and what staging it had to tell the user. */
  private record Staged(Delivery delivery, StagedBatch batch, Remarks remarks) {}

  private final Workspace workspace;
  private final Session session;
  private final OpenTable table;
  private final TableRequest request;
  private final TableSettings settings;
  private final @Nullable ChangelogMarker marker;
  private final TableState state;

  /** The files of the batch, as far as it has been read. */
  private List<String> paths = List.of();

  /**
   * @param session holds the batch's rows, and must stay open until it has been committed
   * @param entries the ledger's entries that count for the table
   */
  BatchPreparer(Workspace workspace, Session session, OpenTable table, List<LedgerEntry> entries) {
    this.workspace = workspace;
    this.session = session;
    this.table = table;
    this.request = table.request();
    this.settings = table.settings();
    this.marker = table.tables().state();
    this.state = marker == null ? TableState.NOTHING : marker.known(entries);
  }

  /**
   * Empty for a table that has neither a changelog nor input.
   *
   * @param feedRemarks for what the feed has to say, which holds even if the batch fails
   * @param alone whether no other table shares the memory, so that a lack of it is this one's fault
   */
  Optional<PreparedBatch> prepare(Remarks feedRemarks, boolean alone) {
    if (!request.rebuild()) {
      SettingsCheck.requireSameOrder(request.table(), settings, marker);
    }
    TaskRunner.of(session).about(request.table().toString());
    try {
      return readAndStage(feedRemarks, alone).map(this::planMerge);
    } catch (RuntimeException | OutOfMemoryError e) {
      if (paths.isEmpty() || !OutOfMemory.isCauseOf(e)) {
        throw e;
      }
      throw new VarveException(
          ExitStatus.FAILED,
          "%s The table has not taken %s."
              .formatted(VarveException.describe(e), Remarks.some(paths)),
          e);
    }
  }

  /** Each try that does not succeed sets some input aside, so the tries come to an end. */
  private Optional<Staged> readAndStage(Remarks feedRemarks, boolean alone) {
    try (BatchReader reader = table.feed().nextBatch(session, state, feedRemarks)) {
      while (true) {
        try {
          Optional<Staged> staged = stage(reader.read());
          if (!reader.setAsideChanged()) {
            return staged;
          }
        } catch (InputProblem problem) {
          reader.setAside(problem);
        } catch (RuntimeException | OutOfMemoryError failure) {
          boolean mended =
              OutOfMemory.isCauseOf(failure)
                  ? alone && reader.takeLess()
                  : failure instanceof SqlFailure && reader.setAsideDamaged();
          if (!mended) {
            throw failure;
          }
        } finally {
          paths = reader.paths();
        }
      }
    }
  }

  private Optional<Staged> stage(Delivery delivery) {
    TableSettings keyed = settings.orKey(state.messageKey()).orKey(delivery.rows().messageKey());
    SettingsCheck.requireKey(keyed, state, delivery);
    boolean hasInput = !delivery.inputs().isEmpty();
    if (!hasInput && marker == null) {
      return Optional.empty();
    }
    Remarks remarks = new Remarks(workspace.isReadOnly());
    Ingest.Base base =
        new Ingest.Base(
            request.table(),
            keyed,
            table.tables().changelog(),
            marker,
            state.entries(),
            request.source());
    Ingest ingest = new Ingest(session, workspace.catalog(), base, remarks);
    StagedBatch batch = hasInput ? ingest.stage(delivery, request.runTime()) : ingest.restate();
    return Optional.of(new Staged(delivery, batch, remarks));
  }

  private PreparedBatch planMerge(Staged staged) {
    TableLog log = staged.batch().log();
    LoadReview review = new LoadReview(log, table.lastBatch());
    MergeResult merge =
        new CatchUp(session, workspace.catalog(), workspace.tuning(), staged.remarks())
            .plan(
                log,
                table.tables().derived(),
                table.doubtful(),
                request.loadAccepted() ? List.of() : review.newlyWhole(),
                request.rebuild());
    review.guard(merge.impacts());
    review.describe(staged.remarks());
    Delivery delivery = staged.delivery();
    return new PreparedBatch(
        table,
        staged.batch(),
        delivery.inputs().isEmpty() ? List.of() : staged.batch().newEntries(),
        delivery.seenAgain(),
        merge,
        staged.remarks(),
        LedgerSummary.of(state.entries(), table.lastBatch()),
        delivery.more());
  }
}
