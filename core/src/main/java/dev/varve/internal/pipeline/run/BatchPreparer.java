package dev.varve.internal.pipeline.run;

import static java.util.Objects.requireNonNull;

import dev.varve.ErrorCategory;
import dev.varve.ExitStatus;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.SqlFailure;
import dev.varve.internal.base.util.OutOfMemory;
import dev.varve.internal.config.From;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.Table;
import dev.varve.internal.pipeline.erase.LaterUpdates;
import dev.varve.internal.pipeline.ingest.EarlierTimesMove;
import dev.varve.internal.pipeline.ingest.ErasedAtSource;
import dev.varve.internal.pipeline.ingest.Ingest;
import dev.varve.internal.pipeline.ingest.StagedBatch;
import dev.varve.internal.pipeline.merge.CatchUp;
import dev.varve.internal.pipeline.merge.MergeResult;
import dev.varve.internal.pipeline.privacy.HashKeyCheck;
import dev.varve.internal.pipeline.replay.OrderCheck;
import dev.varve.internal.pipeline.replay.PrivacyChange;
import dev.varve.internal.pipeline.replay.Replay;
import dev.varve.internal.pipeline.replay.SettingsChange;
import dev.varve.internal.pipeline.retention.Retention;
import dev.varve.internal.pipeline.source.BatchReader;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.InputProblem;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.SpoolFolder;
import dev.varve.internal.pipeline.source.UnreadableInput;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.HeldOrigins;
import dev.varve.internal.state.changelog.KnownOrigins;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.erasures.Erasures;
import dev.varve.internal.state.expiries.Expiries;
import dev.varve.internal.state.ledger.CommittedEntries;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LedgerSummary;
import dev.varve.internal.state.ledger.Retraction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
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
  private TableState state;

  /** The files of the batch, as far as it has been read. */
  private List<String> paths = List.of();

  private boolean retracting;

  private SettingsChange change = SettingsChange.NONE;
  private PrivacyChange onPrivacy;
  private OrderCheck.Result order = OrderCheck.Result.SAME;
  private boolean timesMove;

  /** The shard that all the table's rows become in this batch, if it has had none. */
  private Optional<String> firstShard = Optional.empty();

  private KnownOrigins before;

  /** What to say of changed settings, once a batch records them. */
  private final Remarks onSettings = new Remarks();

  /**
   * @param session holds the batch's rows, and must stay open until it has been committed
   * @param ledger the table's entries
   */
  BatchPreparer(Workspace workspace, Session session, OpenTable table, CommittedEntries ledger) {
    this.workspace = workspace;
    this.session = session;
    this.table = table;
    this.request = table.request();
    this.marker = table.tables().state();
    this.settings = PrivacyChange.settingsFor(marker, table.settings());
    this.state =
        marker == null ? TableState.NOTHING : marker.known(ledger.entries(), ledger.retractions());
    this.before = state.origins();
    this.onPrivacy = PrivacyChange.none(marker);
  }

  /**
   * Empty for a table that has neither a changelog nor input.
   *
   * @param feedRemarks for what the feed has to say, which holds even if the batch fails
   * @param alone whether no other table shares the memory, so that a lack of it is this one's fault
   */
  Optional<PreparedBatch> prepare(Remarks feedRemarks, boolean alone) {
    TaskRunner.of(session).about(request.table().toString());
    if (!request.rebuild() && !LedgerEntry.areOnlyImports(state.entries())) {
      SettingsCheck.requireSameOrder(request.table(), settings, marker);
    }
    if (marker != null) {
      // Hashes that no setting asks for any more can be cleared without their key.
      if (!settings.privacy().hash().isEmpty()) {
        HashKeyCheck.requireSame(session, request.table(), marker);
      }
      RenameCheck.run(session, marker, this::committed, settings, onSettings);
      Retention.onLonger(marker, settings).ifPresent(onSettings::note);
    }
    if (settings.from().makesShards()
        && !before.haveShards()
        && !state.schema().columns().isEmpty()) {
      becomeShard();
    }
    checkPrivacy();
    change = settingsChange();
    if (!request.rebuild()) {
      SettingsCheck.requireSameReading(request.table(), change);
    }
    checkOrder();
    try {
      order.notes().forEach(feedRemarks::note);
      return readAndStage(state, feedRemarks, alone).map(this::planMerge);
    } catch (RuntimeException | OutOfMemoryError e) {
      if (retracting
          && e instanceof VarveException refused
          && refused.category() == ErrorCategory.USER) {
        throw VarveException.causedBy(
            refused, "Nothing was retracted. Without that input: %s", refused.getMessage());
      }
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

  private void becomeShard() {
    KnownOrigins held = new HeldOrigins(session, workspace.catalog()).of(committed());
    String shard =
        OriginCheck.firstShard(request.table(), settings.from(), held, request.rebuild());
    if (!workspace.isReadOnly()) {
      new Erasures(session, workspace.catalog()).handOn(request.table(), request.table(), shard);
      new Expiries(session, workspace.catalog(), request.table()).becomeShard(shard);
    }
    firstShard = Optional.of(shard);
    before = held.inShard(shard);
  }

  private KnownOrigins originsAfter(Delivery read, Remarks remarks) {
    if (read.inherited() != null) {
      return read.inherited().origins();
    }
    OriginCheck check =
        new OriginCheck(
            request.table(), settings, state, () -> request.acceptsSource().test(state), remarks);
    if (!read.rows().slices().isEmpty()) {
      check.requireNoHeir(workspace.catalog(), read.rows().origins());
      if (read.rows().slices().stream().anyMatch(Slice::isEvents)
          && read.inputs().stream().noneMatch(input -> input.origin().fromDatabase())) {
        check.requireNoFormerName(workspace.catalog(), read.rows().origins());
      }
    }
    // A database's rejects name the connector within Varve, and not the server.
    boolean retriesDatabase =
        read.inputs().stream()
            .allMatch(input -> input.retries() != null && input.origin().fromDatabase());
    return firstShard.isPresent() || retriesDatabase
        ? before
        : check.after(read.rows().origins(), () -> committed().connectors(session));
  }

  private void checkPrivacy() {
    if (marker != null && PrivacyChange.isPossible(marker, settings)) {
      onPrivacy =
          PrivacyChange.of(
              session,
              workspace.catalog(),
              committed(),
              settings.orKey(state.messageKey()),
              onSettings);
    }
    if (onPrivacy.purges()) {
      SettingsCheck.requireAllOutputs(request.table(), settings, table.tables().derived().keySet());
      onSettings.note(
          "%s for good %s."
              .formatted(
                  workspace.isReadOnly() ? "Would remove" : "Removed", onPrivacy.whatGoes()));
    }
    SettingsCheck.requireSamePrivacy(request, onPrivacy, workspace.isReadOnly());
  }

  private void checkOrder() {
    Map<Output, Table> derived = table.tables().derived();
    order =
        new OrderCheck(
                session,
                workspace::session,
                workspace.catalog(),
                request.table(),
                state,
                this::committed)
            .run(settings, derived, request.rebuild() ? derived.keySet() : table.doubtful());
    if (!request.rebuild()) {
      SettingsCheck.requireTodaysOrder(request.table(), order);
    }
    state = order.correct(state);
    timesMove = order.timesMove();
  }

  /** Each try that does not succeed sets some input aside, so the tries come to an end. */
  private Optional<Staged> readAndStage(TableState known, Remarks feedRemarks, boolean alone) {
    try (BatchReader reader = table.feed().nextBatch(session, known, feedRemarks)) {
      while (true) {
        Optional<Replay> replay = Optional.empty();
        try {
          Delivery delivery = reader.read();
          retracting =
              delivery.retraction() != null
                  && delivery.retraction().action() == Retraction.Action.RETRACT;
          replay = replayFor(delivery);
          TableState trusted = replay.map(needed -> needed.trustedPartOf(known)).orElse(known);
          // Events are decoded into the types that the table has, so they must not see old ones.
          if (!trusted.schema().equals(known.schema())
              && !delivery.rows().eventFields().isEmpty()) {
            return readAndStage(trusted, feedRemarks, alone);
          }
          Optional<Staged> staged = stage(delivery, replay, feedRemarks);
          if (!reader.setAsideChanged()) {
            return staged;
          }
        } catch (EarlierTimesMove moved) {
          if (timesMove) {
            throw moved;
          }
          timesMove = true;
        } catch (InputProblem problem) {
          if (problem instanceof UnreadableInput old
              && replay.isPresent()
              && !reader.paths().containsAll(old.reasons().keySet())) {
            throw VarveException.failed("Cannot log the rows of %s.", old.summary());
          }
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

  private Optional<Replay> replayFor(Delivery delivery) {
    return Replay.forBatch(
        session,
        workspace.catalog(),
        new Replay.Occasion(
            this::committed,
            state,
            settings.orKey(state.messageKey()),
            change,
            onPrivacy,
            request.rebuild(),
            timesMove || firstShard.isPresent()),
        delivery);
  }

  private SettingsChange settingsChange() {
    if (marker == null
        || marker.schema().columns().isEmpty()
        || !(request.rebuild() || SettingsChange.isPossible(marker.tableSettings(), settings))) {
      return SettingsChange.NONE;
    }
    return SettingsChange.of(
        session,
        workspace.catalog(),
        committed(),
        settings.orKey(state.messageKey()),
        request.rebuild(),
        onSettings);
  }

  private TableLog committed() {
    return TableLog.of(
        session,
        workspace.catalog(),
        request.table(),
        requireNonNull(table.tables().changelog()),
        state);
  }

  private Optional<Staged> stage(Delivery read, Optional<Replay> replay, Remarks feedRemarks) {
    TableSettings keyed = settings.orKey(state.messageKey()).orKey(read.rows().messageKey());
    SettingsCheck.requireKey(keyed, state, read);
    if (read.isEmpty() && marker == null) {
      return Optional.empty();
    }
    Remarks remarks = new Remarks(workspace.isReadOnly());
    feedRemarks.passStagedNotesTo(remarks);
    remarks.addAll(onSettings);
    KnownOrigins origins = originsAfter(read, remarks);
    Ingest.Base base =
        new Ingest.Base(
            request.table(),
            origins.haveShards() ? keyed.orKey(List.of(From.SHARD)) : keyed,
            table.tables().changelog(),
            marker == null ? null : marker.with(onPrivacy.earlier()),
            state.entries(),
            state.retractions(),
            request.source(),
            origins);
    BiFunction<Delivery, Remarks, Delivery> completed =
        (next, notes) -> {
          Delivery whole =
              replay.map(old -> old.before(next, workspace::session, notes)).orElse(next);
          return ShardColumn.addTo(firstShard.map(whole::inShard).orElse(whole), origins);
        };
    PrivacyStep privacy = new PrivacyStep(session, keyed, marker);
    Function<Delivery, TableLog> trial =
        next ->
            new Ingest(session, workspace.catalog(), base, new Remarks())
                .stage(completed.apply(next, new Remarks()), request.runTime())
                .log();
    Delivery delivery =
        completed.apply(
            privacy.protect(
                ErasedAtSource.mark(session, workspace.catalog(), base, read), trial, remarks),
            remarks);
    if (!workspace.isReadOnly()) {
      privacy.carryKeysOver(workspace.catalog(), request.table(), delivery);
    }
    Ingest ingest = new Ingest(session, workspace.catalog(), base, remarks);
    StagedBatch batch =
        delivery.isEmpty()
            ? ingest.restate()
            : LaterUpdates.leaveOut(
                session, workspace, ingest.stage(delivery, request.runTime()), remarks);
    SpoolFolder.of(session).clear();
    if (!read.inputs().isEmpty() && read.inherited() == null) {
      NarrowFiles.check(session, workspace.catalog(), batch);
    }
    if (!delivery.isEmpty() && delivery.replayed() == null && read.inherited() == null) {
      PartialUpdates.check(session, batch.log(), remarks);
      privacy.review(batch.log(), remarks);
    }
    return Optional.of(new Staged(delivery, batch, remarks));
  }

  /** One answer settles all the questions of a batch, so the message has them all. */
  private void requireAccepted(List<String> questions) {
    if (!questions.isEmpty() && !request.acceptsLoads().test(state)) {
      throw new LoadHeld(String.join(" ", questions));
    }
  }

  private PreparedBatch planMerge(Staged staged) {
    TableLog log = staged.batch().log();
    LoadReview review = new LoadReview(log, state);
    List<String> questions = new ArrayList<>(review.onSharedKeys(session, request.rebuild()));
    questions.addAll(review.onOldSegments());
    MergeResult merge =
        new CatchUp(session, workspace.catalog(), workspace.tuning(), staged.remarks())
            .plan(
                log,
                table.tables().derived(),
                table.doubtful(),
                request.rebuild() ? List.of() : review.guarded(),
                request.rebuild());
    questions.addAll(review.guard(merge.impacts()));
    requireAccepted(questions);
    review.describe(staged.remarks());
    Delivery delivery = staged.delivery();
    return new PreparedBatch(
        table,
        staged.batch(),
        state.entries(),
        delivery.retraction(),
        delivery.replayed() == null
            ? Stream.concat(order.corrected().stream(), delivery.seenAgain().stream()).toList()
            : delivery.seenAgain(),
        merge,
        staged.remarks(),
        delivery.replayed() == null
            ? LedgerSummary.of(state.entries(), log.retractions(), table.lastBatch())
            : Optional.empty(),
        Stream.ofNullable(delivery.inherited())
            .flatMap(old -> old.entries().stream())
            .mapToLong(entry -> entry.contents().rejected())
            .sum(),
        onPrivacy.purges(),
        delivery.more());
  }
}
