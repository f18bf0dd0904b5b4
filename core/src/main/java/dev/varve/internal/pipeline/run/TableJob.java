package dev.varve.internal.pipeline.run;

import static java.util.Objects.requireNonNull;

import dev.varve.TableReport;
import dev.varve.TableRun;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.StaleRead;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.ingest.Ingest;
import dev.varve.internal.pipeline.ingest.StagedBatch;
import dev.varve.internal.pipeline.merge.CatchUp;
import dev.varve.internal.pipeline.merge.MergeResult;
import dev.varve.internal.pipeline.merge.PlannedCommit;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Feed;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.upkeep.BoundsRepair;
import dev.varve.internal.pipeline.workspace.OutputTables;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.MissingFile;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.erasures.Erasures;
import dev.varve.internal.state.ledger.Attempt;
import dev.varve.internal.state.ledger.CommittedEntries;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LedgerSummary;
import dev.varve.internal.state.ledger.Rejects;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One table's part in a run. For each batch: open, prepare, commit, release. */
public final class TableJob {
  private static final Logger LOG = LoggerFactory.getLogger(TableJob.class);

  /** All that one batch will commit. {@code staged} is null for a table that has no log yet. */
  private record Plan(
      @Nullable StagedBatch staged,
      List<LedgerEntry> taken,
      List<LedgerEntry> seenAgain,
      MergeResult outcome,
      Remarks remarks) {}

  private final Workspace workspace;
  private final TableName name;
  private final TableRequest task;
  private final TableTotals totals = new TableTotals();
  private final Set<Attempt> lostAttempts = new HashSet<>();
  private final Set<Attempt> ownAttempts = new HashSet<>();
  private Set<Attempt> rivals = Set.of();
  private Set<Output> doubtful = Set.of();
  private @Nullable OutputTables snapshot;
  private @Nullable Session session;
  private @Nullable Plan plan;
  private Optional<LedgerSummary> summary = Optional.empty();
  private boolean fed = true;
  private boolean more;
  private boolean overtaken;
  private boolean wrote;
  private int conflicts;

  public TableJob(Workspace workspace, TableRequest task) {
    this.workspace = workspace;
    this.name = task.table();
    this.task = task;
  }

  public TableName name() {
    return name;
  }

  void open(boolean dryRun) {
    overtaken = false;
    snapshot = OutputTables.load(workspace.catalog(), name);
    snapshot.requireSoundChangelog();
    snapshot.doubt().ifPresent(totals.remarks()::note);
    doubtful = Set.of();
    if (snapshot.hasUncheckedBounds()) {
      doubtful =
          new BoundsRepair(workspace.catalog(), workspace::session, dryRun, totals.remarks()::note)
              .ofSource(
                  requireNonNull(snapshot.changelog()),
                  task.anew() ? Map.of() : snapshot.derived());
      snapshot = OutputTables.load(workspace.catalog(), name);
      snapshot.requireSoundChangelog();
    }
  }

  long bytes() {
    return Math.max(task.feed().bytes(), requireNonNull(snapshot).bytes());
  }

  /** Does all the work of the next batch in scratch space, so that any stop leaves no trace. */
  void prepare(List<LedgerEntry> ledgerRows) {
    OutputTables tables = requireNonNull(snapshot);
    ChangelogMarker state = tables.state();
    Optional<TableSettings> own = task.settings().apply(state);
    fed = own.isPresent();
    TableSettings rules = own.orElseGet(() -> requireNonNull(state).tableSettings());
    if (!task.anew()) {
      SettingsCheck.requireSameOrder(name, rules, state);
    }
    CommittedEntries recorded =
        CommittedEntries.of(ledgerRows, state == null ? null : state.attempt());
    long committed = state == null ? 0 : state.attempt().batch();
    rivals = losers(recorded, ledgerRows);
    noteLosers(committed);
    Session work = workspace.session();
    session = work;
    TaskRunner.of(work).about(name.toString());
    TableState known = state == null ? TableState.NOTHING : state.known(recorded.entries());
    summary = LedgerSummary.of(recorded.entries(), committed);
    Plan staged =
        (fed ? task.feed() : Feed.empty())
            .next(
                work,
                known,
                totals.remarks(),
                delivery -> {
                  TableSettings keyed =
                      rules.orKey(known.messageKey()).orKey(delivery.rows().messageKey());
                  SettingsCheck.requireKey(keyed, known, delivery);
                  return stage(
                      work,
                      new Ingest.Base(
                          name,
                          keyed,
                          tables.changelog(),
                          state,
                          recorded.entries(),
                          task.source()),
                      delivery);
                });
    if (staged.staged() == null) {
      plan = staged;
      return;
    }
    TableLog log = staged.staged().log();
    LoadReview review = new LoadReview(log, committed);
    MergeResult outcome =
        new CatchUp(work, workspace.catalog(), workspace.tuning(), staged.remarks())
            .plan(
                log,
                tables.derived(),
                doubtful,
                task.loadAccepted() ? List.of() : review.newlyWhole(),
                task.anew());
    review.guard(outcome.impacts());
    review.describe(staged.remarks());
    plan = new Plan(staged.staged(), staged.taken(), staged.seenAgain(), outcome, staged.remarks());
  }

  private Plan stage(Session work, Ingest.Base base, Delivery delivery) {
    more = delivery.more();
    Remarks remarks = new Remarks();
    Ingest ingest = new Ingest(work, workspace.catalog(), base, remarks);
    if (delivery.inputs().isEmpty()) {
      return new Plan(
          base.state() == null ? null : ingest.restate(),
          List.of(),
          delivery.seenAgain(),
          MergeResult.NONE,
          remarks);
    }
    StagedBatch staged = ingest.stage(delivery, task.runTime());
    return new Plan(staged, staged.newEntries(), delivery.seenAgain(), MergeResult.NONE, remarks);
  }

  List<Ledger.Row> ledgerRows() {
    Plan planned = requireNonNull(plan);
    return Stream.concat(
            planned.taken().stream().map(entry -> new Ledger.Row(name, entry, false)),
            planned.seenAgain().stream().map(entry -> new Ledger.Row(name, entry, true)))
        .toList();
  }

  List<Rows> rejects() {
    StagedBatch staged = requireNonNull(plan).staged();
    return staged == null ? List.of() : staged.rejects();
  }

  void commit() {
    Plan planned = requireNonNull(plan);
    StagedBatch staged = planned.staged();
    if (staged == null) {
      return;
    }
    planned.taken().forEach(entry -> ownAttempts.add(entry.attempt()));
    String marker = StoredJson.write(staged.log().state());
    Table changelog = requireNonNull(snapshot).changelog();
    if (changelog == null
        || staged.write().changesLayout()
        || !changelog.marker().equals(Optional.of(marker))) {
      staged.write().commit(staged.edit(), marker);
      wrote = true;
    }
    noteLosers(staged.log().batch());
    countLogged(planned);
    totals.wrote(staged.edit().added());
    for (PlannedCommit commit : planned.outcome().commits()) {
      commit.make();
      wrote = true;
      totals.wrote(commit.edit().added());
    }
    totals.applied(planned.outcome().keys());
    conflicts = 0;
  }

  /** For a dry run, which stops short of {@link #commit}. */
  void countAsDone() {
    Plan planned = requireNonNull(plan);
    countLogged(planned);
    totals.applied(planned.outcome().keys());
  }

  void release() {
    Session finished = session;
    session = null;
    plan = null;
    snapshot = null;
    if (finished != null) {
      finished.close();
    }
  }

  /** If another writer has overtaken the batch, it is planned again on what that left. */
  void fail(RuntimeException cause) {
    Optional<VarveException> loss =
        MissingFile.behind(cause, workspace.catalog(), this::tablesRead);
    if (loss.isEmpty() && StaleRead.mayExplain(cause) && ++conflicts <= StaleRead.RETRIES) {
      LOG.debug("{} was overtaken", name, cause);
      overtaken = true;
    } else {
      stop(loss.isPresent() ? loss.get() : cause);
    }
  }

  /** Whether the batch must be opened again before anything else is done with it. */
  boolean isOvertaken() {
    return overtaken;
  }

  private List<TableName> tablesRead() {
    return Stream.concat(
            Stream.of(Output.values()).map(output -> output.of(name)),
            Stream.of(Ledger.NAME, Rejects.NAME, Erasures.NAME))
        .toList();
  }

  void stop(RuntimeException cause) {
    LOG.debug("{} stopped", name, cause);
    totals.stopped(cause);
  }

  public boolean isStopped() {
    return totals.isStopped();
  }

  boolean hasCommitted() {
    return wrote;
  }

  boolean isUnfinished() {
    return totals.isUnfinished();
  }

  /** Ledger entries that are old enough to be summed up. */
  Optional<LedgerSummary> summary() {
    return summary;
  }

  boolean hasMore() {
    return more;
  }

  /** Attempts whose ledger rows and rejects can never count. */
  Set<Attempt> lostAttempts() {
    return lostAttempts;
  }

  void spent(long nanos) {
    totals.spent(nanos);
  }

  /** Empty for a table that another source may feed: this run cannot see its problems. */
  Optional<TableRun> asRun(RunRecorder.Finish finish) {
    return Optional.of(totals.asRun(name, finish)).filter(run -> fed || run.bytesWritten() > 0);
  }

  public TableReport report() {
    return totals.report(name);
  }

  private void countLogged(Plan planned) {
    totals.logged(planned.taken());
    totals.remarks().addAll(planned.remarks());
  }

  /** A winner may have cleared this run's ledger rows before this run wrote its rejects. */
  private Set<Attempt> losers(CommittedEntries recorded, List<LedgerEntry> ledgerRows) {
    Set<Attempt> losers = new HashSet<>(ownAttempts);
    ledgerRows.forEach(row -> losers.remove(row.attempt()));
    losers.addAll(recorded.losers());
    return losers;
  }

  private void noteLosers(long committedBatch) {
    rivals.stream().filter(attempt -> attempt.batch() <= committedBatch).forEach(lostAttempts::add);
  }
}
