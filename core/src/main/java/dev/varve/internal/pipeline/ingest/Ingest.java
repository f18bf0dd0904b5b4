package dev.varve.internal.pipeline.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.KeyedHash;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.KeepHistory;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.Edit;
import dev.varve.internal.format.NewFile;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.format.Write;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.RawLayout;
import dev.varve.internal.pipeline.source.RejectsUnchanged;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Replayed;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.FormatVersion;
import dev.varve.internal.state.changelog.FutureChanges;
import dev.varve.internal.state.changelog.Horizon;
import dev.varve.internal.state.changelog.KnownOrigins;
import dev.varve.internal.state.changelog.RepeatIndex;
import dev.varve.internal.state.changelog.RepeatedRows;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.erasures.ErasedHashes;
import dev.varve.internal.state.erasures.Erasures;
import dev.varve.internal.state.ledger.Attempt;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadPart;
import dev.varve.internal.state.ledger.Rejects;
import dev.varve.internal.state.ledger.Retractions;
import dev.varve.internal.state.ledger.StampLimit;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a table's decoded input into its next batch: checks and types the rows, grows the schema,
 * and writes the files that the commit will add.
 */
public final class Ingest {
  /**
   * A source table as it is committed.
   *
   * @param changelog null, as is {@code state}, before its first batch
   * @param entries all that it has taken, retracted or not
   * @param source the folder that the input comes from, if it is one
   * @param origins with those of the batch
   */
  public record Base(
      TableName name,
      TableSettings settings,
      @Nullable Table changelog,
      @Nullable ChangelogMarker state,
      List<LedgerEntry> entries,
      Retractions retractions,
      @Nullable String source,
      KnownOrigins origins) {}

  private final Session session;
  private final Catalog catalog;
  private final Base base;
  private final TableSettings settings;
  private final Remarks remarks;

  public Ingest(Session session, Catalog catalog, Base base, Remarks remarks) {
    this.session = session;
    this.catalog = catalog;
    this.base = base;
    this.settings = base.settings();
    this.remarks = remarks;
  }

  /** Writes the batch to scratch space. Input that carries no time gets {@code runTime}. */
  public StagedBatch stage(Delivery delivery, long runTime) {
    Attempt attempt = Attempt.after(base.state() == null ? null : base.state().attempt());
    Retractions retractions = base.retractions().plus(delivery.retraction(), attempt.batch());
    Replayed replayed = delivery.replayed();
    // A table of which nothing counts keeps its columns for its readers.
    SchemaEvolution evolution =
        replayed == null || delivery.rows().slices().isEmpty()
            ? evolution()
            : SchemaEvolution.anew(
                    requireNonNull(base.state()).schema(),
                    LedgerEntry.nextId(base.entries()),
                    settings)
                .atLeast(replayed.leastTypes());
    List<LedgerEntry> earlier = replayed == null ? base.entries() : List.of();
    // A round may last long, and its input go on arriving.
    StampLimit limit = StampLimit.at(Math.max(runTime, Micros.now()));
    List<CheckedSlice> checked =
        RepeatedHours.of(session, catalog, base, delivery)
            .settle(
                new SliceChecks(
                        session, settings, retractions.counted(base.entries()), limit, remarks)
                    .check(delivery.rows(), evolution.current()),
                delivery,
                remarks);
    List<TypedSlice> typed = Typing.admit(session, checked, settings, evolution);
    ChangelogMarker state = state(evolution, attempt, delivery);
    Write write = begin(state);
    ThinnedInputs thinned = ThinnedInputs.of(session, catalog, base.name(), state, delivery);
    InputTimes times =
        new InputTimes(
            delivery,
            thinned.withTimes(
                CheckedRowStats.of(session, checked, delivery.rows().allMalformed(), limit)),
            forDating(delivery, retractions.counted(earlier), retractions, limit),
            runTime,
            limit,
            new PathTimes(base.name(), settings));
    BatchWriter writer = new BatchWriter(session, state, write, delivery, times);
    AcceptedRows given =
        new Imports(session, base, delivery.inputs(), remarks)
            .complete(
                accepted(typed, state, replayed != null, !times.hasRejects()),
                checked,
                state.schema());
    Rows rows = given.rows();
    Changelog committed =
        new Changelog(state, write.fields(), replayed == null ? base.changelog() : null);
    if (rows != null && replayed == null && !hasEvents(typed)) {
      RespeltKeys.check(
          session,
          settings,
          state.schema(),
          delivery.inputs(),
          rows,
          committed,
          retractions.counted(earlier));
    }
    Map<Long, LoadPart> parts =
        times.ofLoads(
            settings,
            base.entries(),
            inputs -> LoadChecks.sharedKeys(session, settings, state, committed, rows, inputs));
    Set<AddedColumn> maps =
        typed.stream().flatMap(slice -> slice.maps(state.schema()).stream()).collect(toSet());
    if (state.erasures()) {
      // It marks the bare deletes.
      maps.add(AddedColumn.BEFORE);
    }
    RepeatIndex repeats = RepeatIndex.of(session, catalog, base.name(), earlier);
    Function<AcceptedRows, List<LedgerEntry>> expected =
        accepted ->
            retractions.counted(
                Stream.concat(
                        earlier.stream(), writer.expectedLoads(parts, accepted.dropped()).stream())
                    .toList());
    AcceptedRows good =
        ExpiredInput.of(session, base, state, remarks)
            .filter(any -> delivery.inherited() == null)
            .map(
                expired -> expired.leaveOut(catalog, given, delivery, times, expected.apply(given)))
            .orElse(given);
    RowContents contents =
        new RowContents(
            state,
            settings.key(),
            RepeatedRows.timeField(state.schema(), settings),
            maps,
            hasEvents(typed));
    Reloads.Written written =
        new Reloads(session, settings, writer, contents, repeats, replayed != null)
            .write(good.rows(), delivery.inputs(), parts, expected.apply(good), committed);
    List<NewFile> counting = written.files();
    written.describe(remarks);
    RetractedInput retracted =
        replayed == null
            ? RetractedInput.NONE
            : RetractedInput.write(session, base.name(), state, write.shape(), replayed);
    List<NewFile> files = Stream.concat(counting.stream(), retracted.files().stream()).toList();
    CompletableFuture<Void> flushed = NewFile.flush(files);
    List<Rows> rejects = new ArrayList<>(retracted.rejects());
    rejects.addAll(
        writer.rejects(
            base.name(),
            checked.stream().map(slice -> slice.rejects(settings)).toList(),
            good.rejects(),
            remarks));
    long firstInput = LedgerEntry.nextId(earlier);
    List<LedgerEntry> staged =
        writer.entries(
            committed.with(counting, firstInput),
            written.parts(),
            written.repeated(),
            good.dropped(),
            maps);
    List<LedgerEntry> entries = new ArrayList<>(earlier);
    entries.addAll(replayed == null ? staged : retracted.among(staged, replayed, attempt));
    entries.replaceAll(thinned::restored);
    requireCorrected(delivery, entries);
    Changelog changelog = committed.with(files, firstInput);
    Set<Long> duplicated =
        typed.isEmpty()
            ? Set.of()
            : LoadChecks.check(
                session, log(state, changelog, entries, retractions, rejects, repeats));
    entries.replaceAll(
        entry ->
            duplicated.contains(entry.id()) && parts.containsKey(entry.id())
                ? entry.with(entry.part().withDuplicates())
                : entry);
    flushed.join();
    Horizon horizon = state.horizon();
    TableLog log =
        log(
            horizon == null ? state : state.with(horizon.after(staged)),
            changelog,
            entries,
            retractions,
            rejects,
            repeats);
    Imports.requireDatedLoads(log);
    return new StagedBatch(
        log,
        write,
        new Edit(
            files,
            replayed == null ? List.of() : requireNonNull(base.changelog()).files(),
            Map.of()),
        rejects,
        RecordedFields.of(delivery, checked, times));
  }

  /** The committed log under today's settings, for a run without new input. */
  public StagedBatch restate() {
    ChangelogMarker state =
        state(evolution(), requireNonNull(base.state()).attempt(), Delivery.NOTHING);
    Write write = begin(state);
    Changelog changelog = new Changelog(state, write.fields(), base.changelog());
    return new StagedBatch(
        log(
            state,
            changelog,
            base.entries(),
            base.retractions(),
            List.of(),
            RepeatIndex.of(session, catalog, base.name(), base.entries())),
        write,
        Edit.adding(List.of()),
        List.of(),
        Map.of());
  }

  /** A load without a time follows the newest change, which a stamp in the future must not hide. */
  private List<LedgerEntry> forDating(
      Delivery delivery, List<LedgerEntry> counted, Retractions retractions, StampLimit limit) {
    if (counted.isEmpty() || delivery.inputs().stream().allMatch(input -> input.load() == null)) {
      return counted;
    }
    Changelog logged = Changelog.of(requireNonNull(base.changelog()), requireNonNull(base.state()));
    return new FutureChanges(session, logged.without(retractions.ofRows()), counted, limit)
        .ignoringThem();
  }

  private AcceptedRows accepted(
      List<TypedSlice> typed, ChangelogMarker state, boolean replay, boolean allGood) {
    boolean events = hasEvents(typed);
    Rows all =
        typed.isEmpty()
            ? null
            : Rows.union(
                typed.stream()
                    .map(slice -> slice.rows(state.schema(), settings, events, replay, allGood))
                    .toList());
    return state.erasures()
        ? AcceptedRows.without(
            new ErasedHashes(session, catalog).of(base.name(), state),
            all,
            events,
            replay,
            session,
            remarks)
        : AcceptedRows.all(all);
  }

  private static boolean hasEvents(List<TypedSlice> typed) {
    return typed.stream().anyMatch(slice -> slice.checked().slice().isEvents());
  }

  /** A retry that corrects nothing of an input must leave no trace. */
  private void requireCorrected(Delivery delivery, List<LedgerEntry> entries) {
    Set<Long> tried = Set.copyOf(Input.ids(delivery.inputs()));
    List<Long> uncorrected =
        entries.stream()
            .filter(entry -> tried.contains(entry.id()) && entry.contents().logged() == 0)
            .map(LedgerEntry::retryOf)
            .filter(Objects::nonNull)
            .toList();
    if (!uncorrected.isEmpty() && delivery.replayed() == null) {
      throw new RejectsUnchanged(
          uncorrected,
          uncorrected.size() == tried.size()
              ? remarks.notes()
              : List.of("The rejects of %d inputs all still fail.".formatted(uncorrected.size())));
    }
  }

  private SchemaEvolution evolution() {
    return new SchemaEvolution(
        base.state() == null ? Schema.EMPTY : base.state().schema(), settings);
  }

  private ChangelogMarker state(SchemaEvolution evolution, Attempt attempt, Delivery delivery) {
    DecodedRows rows = delivery.rows();
    ChangelogMarker old = base.state();
    Map<String, String> names =
        base.state() == null ? settings.layout(Output.CHANGELOG).names() : base.state().names();
    List<String> reserved =
        Changelog.ADDED.stream()
            .map(AddedColumn::standardName)
            .map(name -> names.getOrDefault(name, name))
            .toList();
    return new ChangelogMarker(
        // Only a batch stores anything that an earlier version lacks.
        old != null && delivery.isEmpty() ? old.formatVersion() : FormatVersion.CURRENT,
        attempt,
        evolution.finish(reserved, catalog, remarks),
        settings.tree(),
        names,
        (old != null && old.events())
            || (delivery.inherited() != null && delivery.inherited().events())
            || rows.slices().stream().anyMatch(slice -> slice.layout().equals(RawLayout.EVENT)),
        (old != null && old.documents()) || rows.documents(),
        (old != null && delivery.inherited() == null)
            ? old.erasures()
            : new Erasures(session, catalog).hasKeys(base.name()),
        old != null && rows.rowsRead().isEmpty() ? old.source() : base.source(),
        delivery.replayed() != null ? attempt.batch() : old == null ? 0 : old.replayedIn(),
        base.origins().equals(KnownOrigins.NONE) ? null : base.origins(),
        settings.privacy().hash().isEmpty()
            ? null
            : KeyedHash.of(session).orElseThrow().fingerprint(),
        horizon(delivery),
        Stream.concat(
                Stream.ofNullable(old).flatMap(own -> own.earlierPrivacy().stream()),
                Stream.ofNullable(delivery.inherited())
                    .flatMap(others -> others.earlierPrivacy().stream()))
            .toList());
  }

  /** A new table begins at today's horizon, so that input after it needs no upkeep at once. */
  private @Nullable Horizon horizon(Delivery delivery) {
    Horizon inherited = delivery.inherited() == null ? null : delivery.inherited().horizon();
    KeepHistory keep = settings.keepHistory();
    if (inherited != null) {
      return inherited;
    }
    if (base.state() != null) {
      return base.state().horizon();
    }
    return keep == null ? null : Horizon.of(session, keep.horizonAt(Instant.now()), 0, null);
  }

  private Write begin(ChangelogMarker state) {
    return catalog.begin(
        Output.CHANGELOG.of(base.name()), base.changelog(), Changelog.layout(state, settings));
  }

  private TableLog log(
      ChangelogMarker state,
      Changelog changelog,
      List<LedgerEntry> entries,
      Retractions retractions,
      List<Rows> rejects,
      RepeatIndex repeats) {
    return TableLog.of(
        base.name(),
        state,
        settings,
        changelog,
        List.copyOf(entries),
        retractions,
        inputs -> new Rejects(catalog).keys(inputs, rejects),
        repeats);
  }
}
