package dev.varve.internal.pipeline.merge;

import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.exec.KeySet;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.format.Bounds;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.pipeline.fold.Events;
import dev.varve.internal.pipeline.fold.ReloadDifference;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputPart;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.loads.Load;
import dev.varve.internal.state.loads.LoadTimeline;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The plan for input that carries on from the tables. It reads only the keys that the input
 * concerns, and only late keys go back to their older events.
 *
 * @param parts those that it may use. Which keys each gets is found as it runs
 */
record Incremental(Set<Part> parts) implements MergePlan {
  /** If at most one stored row in so many changes, the others are filtered out before the join. */
  private static final int FEW = 4;

  enum Part {
    /** A key with one new change is joined with its stored row: see {@link SingleChanges}. */
    SINGLE_CHANGE,
    /** A key's stored row, its seed, stands in for all its older events in the fold. */
    SEEDED,
    /**
     * A key whose new events do not follow its old ones, or that has lost or regained some, is
     * folded from its first event.
     */
    LATE,
    /** A key whose row a reload only repeats is set aside before the fold sorts anything. */
    CONFIRMED,
    /** Of the stored rows only the keys are read, so every change counts as an update. */
    KEYS_ONLY
  }

  @Override
  public Outcome run(Merge merge) {
    TableLog log = merge.log();
    OutputTable basis = merge.basis();
    Events events = merge.events();
    List<LedgerEntry> inputs = log.after(basis.reached());
    LoadTimeline before = LoadTimeline.of(log.upTo(basis.reached()));
    Optional<Load> reload = log.timeline().loads().stream().skip(before.loads().size()).findFirst();
    Optional<Rows> linked = merge.linkedKeys();

    LateKeys lateKeys = new LateKeys(merge.session(), log, basis.reached(), before, reload);
    boolean hashesValues = has(Part.SINGLE_CHANGE) && !has(Part.KEYS_ONLY);
    List<LedgerEntry> ofChanges =
        inputs.stream().filter(entry -> log.timeline().loadOf(entry.id()).isEmpty()).toList();
    ChangedKeys changed =
        lateKeys.changedBy(
            withAltered(merge, events.of(ofChanges)),
            log.schema().hash(hashesValues ? log.values() : List.of(), Sql.EMPTY));
    Optional<KeySet> late = lateKeys.among(changed, linked);

    Optional<ReloadScope> scope = Optional.empty();
    if (has(Part.CONFIRMED) && reload.isPresent()) {
      List<KeySet> known = Stream.concat(Stream.of(changed.keys()), late.stream()).toList();
      scope =
          ReloadDifference.of(log, reload.get())
              .map(difference -> ReloadScope.of(merge, difference, events.of(ofChanges), known));
    }
    if (scope.isPresent()) {
      return withinScope(merge, scope.get(), late, linked, before, TableLog.rows(ofChanges));
    }
    List<Bounds> bounds = reload.isPresent() || linked.isPresent() ? List.of() : changed.bounds();
    List<DataFile> files = basis.files(bounds);
    Rows stored = basis.rows(files, bounds);
    long newRows = TableLog.rows(inputs);
    Rows seeds = seeds(log, stored);
    if (has(Part.SINGLE_CHANGE)) {
      seeds =
          isWorthFiltering(changed, stored, files, newRows)
              ? changed.keys().prefilter(seeds)
              : seeds;
    } else if (reload.isEmpty()) {
      seeds = changed.keys().among(seeds);
    }
    seeds = late.isPresent() ? late.get().notAmong(seeds) : seeds;

    Rows newEvents = events.of(inputs);
    long rows = newRows + (reload.isPresent() ? DataFile.rows(files) : newRows);
    Optional<KeySet> toFold = Optional.of(changed.keys());
    RowChanges joined = RowChanges.NONE;
    long joinedKeys = 0;
    if (has(Part.SINGLE_CHANGE)) {
      SingleChanges singles = new SingleChanges(merge, changed, seeds, late);
      joined = singles.apply(newEvents);
      toFold = singles.otherKeys();
      long others = count(merge, toFold);
      joinedKeys = changed.count() - others;
      newEvents = toFold.isPresent() ? toFold.get().among(newEvents) : newEvents;
      seeds = singles.otherSeeds();
      rows = newRows - changed.count() + 2 * others;
    }
    if (!has(Part.SEEDED)) {
      late = union(merge, toFold, late);
      seeds = late.isPresent() ? late.get().notAmong(seeds) : seeds;
    }

    FoldInput input =
        new FoldInput(newEvents, seeds, Optional.empty(), Math.max(1, rows), before.loads().size());
    Merge.Folded folded =
        toFold.isPresent() ? fold(merge, input, late, stored, linked) : Merge.Folded.NOTHING;
    return new Outcome(
        merge.write(folded.changes().plus(joined), files, bounds),
        describe(merge, joinedKeys, merge.described() ? count(merge, late) : 0, folded));
  }

  /** Merges a reload whose difference from the load before is known. */
  private Outcome withinScope(
      Merge merge,
      ReloadScope scope,
      Optional<KeySet> late,
      Optional<Rows> linked,
      LoadTimeline before,
      long changeRows) {
    RowChanges confirmed = scope.counts(merge);
    if (scope.keys().isEmpty()) {
      return new Outcome(
          merge.write(confirmed, List.of(), List.of()),
          describe(merge, 0, 0, new Merge.Folded(confirmed, 0, scope.confirmed())));
    }
    KeySet keys = scope.keys().get();
    List<Bounds> bounds = KeyBounds.of(merge.session(), merge.log().key(), keys.rows());
    List<DataFile> files = merge.basis().files(bounds);
    Rows stored = merge.basis().rows(files, bounds);
    Rows seeds = keys.among(seeds(merge.log(), stored));
    FoldInput input =
        new FoldInput(
            scope.events(),
            late.isPresent() ? late.get().notAmong(seeds) : seeds,
            Optional.empty(),
            scope.rows() + changeRows,
            before.loads().size());
    Merge.Folded folded = fold(merge, input, late, stored, linked);
    return new Outcome(
        merge.write(folded.changes().plus(confirmed), files, bounds),
        describe(
            merge,
            0,
            merge.described() ? count(merge, late) : 0,
            new Merge.Folded(
                folded.changes(), folded.keys(), folded.confirmed() + scope.confirmed())));
  }

  private Merge.Folded fold(
      Merge merge, FoldInput seeded, Optional<KeySet> late, Rows stored, Optional<Rows> linked) {
    if (late.isPresent()) {
      return merge.fold(withLateKeys(merge, seeded, late.get(), stored, linked), parts);
    }
    Set<Part> used = EnumSet.copyOf(parts);
    used.remove(Part.LATE);
    return merge.fold(seeded, used);
  }

  /**
   * Adds the events that have been retracted or restored. They pass for tombstones, since those
   * make their keys late whatever their time.
   */
  private static Rows withAltered(Merge merge, Rows changes) {
    long reached = merge.basis().reached();
    List<InputPart> parts = merge.log().alteredAfter(reached);
    if (parts.isEmpty()) {
      return changes;
    }
    List<Rows> all = new ArrayList<>(List.of(changes));
    for (TableLog log :
        List.of(merge.log().asOf(reached).within(parts), merge.log().within(parts))) {
      all.add(
          new Events(log)
              .of(log.entries())
              .map((task, events) -> events.replacing("op", Sql.of("'X'"))));
    }
    return Rows.union(all);
  }

  private boolean has(Part part) {
    return parts.contains(part);
  }

  /** The stored rows from which keys can carry on, as {@link FoldInput#stored} has them. */
  private Rows seeds(TableLog log, Rows stored) {
    Rows open = log.settings().rowTime() == null ? stored.where(Sql.of("open")) : stored;
    return has(Part.KEYS_ONLY)
        ? open.select(
            log.schema()
                .nullsBut(log.key().aliases())
                .and("live", "open")
                .with("t", Sql.of("0::BIGINT"))
                .and("file_no", "pos")
                .with("late", Sql.FALSE)
                .with("keys_only", Sql.TRUE))
        : FoldInput.marked(open, false);
  }

  /**
   * Whether to filter stored rows by key ahead of the join with single changes. That join comes
   * after the check for deleted rows, and on a cluster it may shuffle the rows.
   */
  private static boolean isWorthFiltering(
      ChangedKeys changed, Rows stored, List<DataFile> files, long newRows) {
    boolean costly =
        !changed.keys().isBroadcast() || files.stream().anyMatch(file -> !file.deletes().isEmpty());
    return costly && newRows * FEW < stored.size().rows();
  }

  /** Gives late keys all their events in place of the new ones, and all their stored rows. */
  private static FoldInput withLateKeys(
      Merge merge, FoldInput seeded, KeySet late, Rows stored, Optional<Rows> linked) {
    TableLog log = merge.log();
    List<Bounds> bounds = KeyBounds.of(merge.session(), log.key(), late.rows());
    Rows refolded =
        merge.runner().keep("refolded", late.among(merge.events().of(log.entries(), bounds)));
    return new FoldInput(
        Rows.union(List.of(late.notAmong(seeded.events()), refolded)),
        Rows.union(List.of(seeded.stored(), late.among(FoldInput.marked(stored, true)))),
        linked,
        seeded.rows() + 2 * merge.runner().count(refolded),
        0);
  }

  private static Optional<KeySet> union(Merge merge, Optional<KeySet> one, Optional<KeySet> other) {
    return KeySet.ofDistinct(
        merge.runner(),
        "unseeded",
        merge.log().key(),
        Stream.concat(one.stream(), other.stream()).map(KeySet::rows).toList());
  }

  private static long count(Merge merge, Optional<KeySet> keys) {
    return keys.map(some -> merge.runner().count(some.rows())).orElse(0L);
  }

  private String describe(Merge merge, long joined, long late, Merge.Folded folded) {
    List<String> steps =
        Stream.of(
                step("apply the single change of %s", joined, "key"),
                step("fold %s from the stored rows", folded.keys() - late, "key"),
                step("fold all events of %s", late, "late key"),
                step("set aside %s that the reload confirms", folded.confirmed(), "key"))
            .flatMap(Optional::stream)
            .toList();
    return "merge into %s incrementally%s: %s"
        .formatted(
            merge.tableWords(),
            has(Part.KEYS_ONLY) ? ", reading only its keys" : "",
            steps.isEmpty() ? "no key has a new event" : String.join(", ", steps));
  }

  private static Optional<String> step(String words, long keys, String noun) {
    return keys > 0 ? Optional.of(words.formatted(Words.count(keys, noun))) : Optional.empty();
  }
}
