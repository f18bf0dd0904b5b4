package dev.varve.internal.pipeline.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.AddedColumn;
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
import dev.varve.internal.pipeline.source.SpoolFolder;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.FormatVersion;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.erasures.Erasures;
import dev.varve.internal.state.ledger.Attempt;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadPart;
import dev.varve.internal.state.ledger.Rejects;
import dev.varve.internal.state.loads.LoadTimeline;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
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
   * @param source the folder that the input comes from, if it is one
   */
  public record Base(
      TableName name,
      TableSettings settings,
      @Nullable Table changelog,
      @Nullable ChangelogMarker state,
      List<LedgerEntry> entries,
      @Nullable String source) {}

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
    SchemaEvolution evolution =
        delivery.replacesAll()
            ? new SchemaEvolution(
                new Schema(List.of(), requireNonNull(base.state()).schema().renames()), settings)
            : evolution();
    List<LedgerEntry> earlier = delivery.replacesAll() ? List.of() : base.entries();
    Table kept = delivery.replacesAll() ? null : base.changelog();
    List<CheckedSlice> checked =
        new SliceChecks(session, settings, base.entries(), remarks)
            .check(delivery, evolution.current());
    List<TypedSlice> typed = new ArrayList<>();
    for (List<CheckedSlice> alike :
        checked.stream()
            .collect(groupingBy(CheckedSlice::shape, LinkedHashMap::new, Collectors.toList()))
            .values()) {
      for (CheckedSlice decided :
          TextInference.decide(session, alike, settings, evolution.current())) {
        typed.add(new TypedSlice(decided, evolution.admit(decided.values(), decided.slice())));
      }
    }
    ChangelogMarker state =
        state(
            evolution,
            Attempt.after(base.state() == null ? null : base.state().attempt()),
            delivery.rows());
    Write write = begin(state);
    InputTimes times =
        new InputTimes(
            delivery,
            CheckedRowStats.of(session, checked, delivery.rows().allMalformed()),
            earlier,
            runTime);
    BatchWriter writer = new BatchWriter(session, state, write, delivery, times);
    boolean events = checked.stream().anyMatch(slice -> slice.slice().isEvents());
    Rows all =
        typed.isEmpty()
            ? null
            : Rows.union(
                typed.stream()
                    .map(slice -> slice.rows(state.schema(), settings, events, !times.hasRejects()))
                    .toList());
    AcceptedRows good =
        state.erasures()
            ? AcceptedRows.without(
                new Erasures(session, catalog).keys(base.name()),
                all,
                session,
                state.schema(),
                settings,
                remarks)
            : AcceptedRows.all(all);
    Rows rows = good.rows();
    Changelog committed = new Changelog(state, write.fields(), kept);
    Map<Long, LoadPart> parts =
        times.ofLoads(
            settings,
            inputs -> LoadChecks.sharedKeys(session, settings, state, committed, rows, inputs));

    Set<AddedColumn> maps =
        typed.stream().flatMap(slice -> slice.maps(state.schema()).stream()).collect(toSet());
    List<NewFile> files = rows == null ? List.of() : writer.changelog(rows, maps, parts);
    CompletableFuture<Void> flushed = NewFile.flush(files);
    List<Rows> rejects =
        writer.rejects(
            base.name(),
            checked.stream().map(slice -> slice.rejects(settings)).toList(),
            good.rejects(),
            remarks);
    SpoolFolder.of(session).clear();
    Changelog changelog = committed.with(files, LedgerEntry.nextId(earlier));
    List<LedgerEntry> entries = new ArrayList<>(earlier);
    entries.addAll(
        writer.entries(changelog, parts, good.dropped(), maps.contains(AddedColumn.BEFORE)));
    requireCorrected(delivery, entries);

    Set<Long> duplicated =
        typed.isEmpty()
            ? Set.of()
            : LoadChecks.check(session, log(state, changelog, entries, rejects));
    entries.replaceAll(
        entry ->
            duplicated.contains(entry.id()) && parts.containsKey(entry.id())
                ? entry.with(entry.part().withDuplicates())
                : entry);
    flushed.join();
    return new StagedBatch(
        log(state, changelog, entries, rejects),
        write,
        new Edit(
            files,
            delivery.replacesAll() ? requireNonNull(base.changelog()).files() : List.of(),
            Map.of()),
        rejects);
  }

  /** The committed log under today's settings, for a run without new input. */
  public StagedBatch restate() {
    ChangelogMarker state =
        state(evolution(), requireNonNull(base.state()).attempt(), Delivery.NOTHING.rows());
    Write write = begin(state);
    Changelog changelog = new Changelog(state, write.fields(), base.changelog());
    return new StagedBatch(
        log(state, changelog, base.entries(), List.of()), write, Edit.adding(List.of()), List.of());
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
    if (!uncorrected.isEmpty() && !delivery.replacesAll()) {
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

  private ChangelogMarker state(SchemaEvolution evolution, Attempt attempt, DecodedRows rows) {
    ChangelogMarker old = base.state();
    Map<String, String> names =
        base.state() == null ? settings.layout(Output.CHANGELOG).names() : base.state().names();
    List<String> reserved =
        Changelog.ADDED.stream()
            .map(AddedColumn::standardName)
            .map(name -> names.getOrDefault(name, name))
            .toList();
    return new ChangelogMarker(
        FormatVersion.CURRENT,
        attempt,
        evolution.finish(reserved, catalog, remarks),
        settings.tree(),
        names,
        (old != null && old.events())
            || rows.slices().stream().anyMatch(slice -> slice.layout().equals(RawLayout.EVENT)),
        (old != null && old.documents()) || rows.documents(),
        old != null ? old.erasures() : new Erasures(session, catalog).hasKeys(base.name()),
        old != null && rows.rowsRead().isEmpty() ? old.source() : base.source());
  }

  private Write begin(ChangelogMarker state) {
    return catalog.begin(
        Output.CHANGELOG.of(base.name()), base.changelog(), Changelog.layout(state, settings));
  }

  private TableLog log(
      ChangelogMarker state, Changelog changelog, List<LedgerEntry> entries, List<Rows> rejects) {
    return new TableLog(
        base.name(),
        state,
        settings,
        changelog,
        List.copyOf(entries),
        LoadTimeline.of(entries),
        inputs -> new Rejects(catalog).keys(inputs, rejects));
  }
}
