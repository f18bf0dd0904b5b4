package dev.varve.internal.pipeline.run;

import static java.util.Objects.requireNonNull;

import dev.varve.TableReport;
import dev.varve.TableRun;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Engine;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.format.StaleRead;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.ingest.Ingest;
import dev.varve.internal.pipeline.ingest.Staged;
import dev.varve.internal.pipeline.merge.Commit;
import dev.varve.internal.pipeline.merge.Derivation;
import dev.varve.internal.pipeline.merge.Outcome;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Feed;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.upkeep.BoundsRepair;
import dev.varve.internal.pipeline.workspace.Snapshot;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.changelog.Known;
import dev.varve.internal.state.changelog.Log;
import dev.varve.internal.state.changelog.LogState;
import dev.varve.internal.state.changelog.MissingFile;
import dev.varve.internal.state.erasures.Erasures;
import dev.varve.internal.state.ledger.Attempt;
import dev.varve.internal.state.ledger.Entry;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.Recorded;
import dev.varve.internal.state.ledger.Rejects;
import dev.varve.internal.state.ledger.Summary;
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
      @Nullable Staged staged,
      List<Entry> taken,
      List<Entry> seenAgain,
      Outcome outcome,
      Remarks remarks) {}

  private final Workspace workspace;
  private final TableName name;
  private final Task task;
  private final Account account = new Account();
  private final Set<Attempt> lostAttempts = new HashSet<>();
  private final Set<Attempt> ownAttempts = new HashSet<>();
  private Set<Attempt> rivals = Set.of();
  private Set<Output> doubtful = Set.of();
  private @Nullable Snapshot snapshot;
  private @Nullable Session session;
  private @Nullable Plan plan;
  private Optional<Summary> summary = Optional.empty();
  private boolean fed = true;
  private boolean more;
  private boolean overtaken;
  private boolean wrote;
  private int conflicts;

  public TableJob(Workspace workspace, Task task) {
    this.workspace = workspace;
    this.name = task.table();
    this.task = task;
  }

  public TableName name() {
    return name;
  }

  void open(boolean dryRun) {
    overtaken = false;
    snapshot = Snapshot.load(workspace.catalog(), name);
    snapshot.requireSoundChangelog();
    snapshot.doubt().ifPresent(account.remarks()::note);
    doubtful = Set.of();
    if (snapshot.hasUncheckedBounds()) {
      doubtful =
          new BoundsRepair(workspace.catalog(), workspace::session, dryRun, account.remarks()::note)
              .ofSource(
                  requireNonNull(snapshot.changelog()),
                  task.anew() ? Map.of() : snapshot.derived());
      snapshot = Snapshot.load(workspace.catalog(), name);
      snapshot.requireSoundChangelog();
    }
  }

  long bytes() {
    return Math.max(task.feed().bytes(), requireNonNull(snapshot).bytes());
  }

  /** Does all the work of the next batch in scratch space, so that any stop leaves no trace. */
  void prepare(List<Entry> ledgerRows) {
    Snapshot tables = requireNonNull(snapshot);
    LogState state = tables.state();
    Optional<TableSettings> own = task.settings().apply(state);
    fed = own.isPresent();
    TableSettings rules = own.orElseGet(() -> requireNonNull(state).tableSettings());
    if (!task.anew()) {
      SettingsCheck.requireSameOrder(name, rules, state);
    }
    Recorded recorded = Recorded.of(ledgerRows, state == null ? null : state.attempt());
    long committed = state == null ? 0 : state.attempt().batch();
    rivals = losers(recorded, ledgerRows);
    noteLosers(committed);
    Session work = workspace.session();
    session = work;
    Engine.of(work).about(name.toString());
    Known known = state == null ? Known.NOTHING : state.known(recorded.entries());
    summary = Summary.of(recorded.entries(), committed);
    Plan staged =
        (fed ? task.feed() : Feed.empty())
            .next(
                work,
                known,
                account.remarks(),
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
    Log log = staged.staged().log();
    LoadReview review = new LoadReview(log, committed);
    Outcome outcome =
        new Derivation(work, workspace.catalog(), workspace.tuning(), staged.remarks())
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
          Outcome.NONE,
          remarks);
    }
    Staged staged = ingest.stage(delivery, task.runTime());
    return new Plan(staged, staged.newEntries(), delivery.seenAgain(), Outcome.NONE, remarks);
  }

  List<Ledger.Row> ledgerRows() {
    Plan planned = requireNonNull(plan);
    return Stream.concat(
            planned.taken().stream().map(entry -> new Ledger.Row(name, entry, false)),
            planned.seenAgain().stream().map(entry -> new Ledger.Row(name, entry, true)))
        .toList();
  }

  List<Rows> rejects() {
    Staged staged = requireNonNull(plan).staged();
    return staged == null ? List.of() : staged.rejects();
  }

  void commit() {
    Plan planned = requireNonNull(plan);
    Staged staged = planned.staged();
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
    account.wrote(staged.edit().added());
    for (Commit commit : planned.outcome().commits()) {
      commit.make();
      wrote = true;
      account.wrote(commit.edit().added());
    }
    account.applied(planned.outcome().keys());
    conflicts = 0;
  }

  /** For a dry run, which stops short of {@link #commit}. */
  void countAsDone() {
    Plan planned = requireNonNull(plan);
    countLogged(planned);
    account.applied(planned.outcome().keys());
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
    account.stopped(cause);
  }

  public boolean isStopped() {
    return account.isStopped();
  }

  boolean hasCommitted() {
    return wrote;
  }

  boolean isUnfinished() {
    return account.isUnfinished();
  }

  /** Ledger entries that are old enough to be summed up. */
  Optional<Summary> summary() {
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
    account.spent(nanos);
  }

  /** Empty for a table that another source may feed: this run cannot see its problems. */
  Optional<TableRun> asRun(RunRecorder.Finish finish) {
    return Optional.of(account.asRun(name, finish)).filter(run -> fed || run.bytesWritten() > 0);
  }

  public TableReport report() {
    return account.report(name);
  }

  private void countLogged(Plan planned) {
    account.logged(planned.taken());
    account.remarks().addAll(planned.remarks());
  }

  /** A winner may have cleared this run's ledger rows before this run wrote its rejects. */
  private Set<Attempt> losers(Recorded recorded, List<Entry> ledgerRows) {
    Set<Attempt> losers = new HashSet<>(ownAttempts);
    ledgerRows.forEach(row -> losers.remove(row.attempt()));
    losers.addAll(recorded.losers());
    return losers;
  }

  private void noteLosers(long committedBatch) {
    rivals.stream().filter(attempt -> attempt.batch() <= committedBatch).forEach(lostAttempts::add);
  }
}
