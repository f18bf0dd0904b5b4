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

  /** The table's rows, as far as their keys may lie within some bounds. */
  private record Stored(List<Bounds> bounds, List<DataFile> files, Rows rows) {
    static Stored within(OutputTable table, List<Bounds> bounds) {
      List<DataFile> files = table.files(bounds);
      return new Stored(bounds, files, table.rows(files, bounds));
    }
  }

  /**
   * What is left to fold, and what was done without.
   *
   * @param keys empty if nothing is left
   * @param rows about how many events and seeds there are
   */
  private record Work(
      Stored stored,
      Optional<KeySet> keys,
      Rows events,
      Rows seeds,
      long rows,
      RowChanges joined,
      long joinedKeys) {}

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
    Sql hash = log.schema().hash(hashesValues ? log.values() : List.of(), Sql.EMPTY);
    ChangedKeys changed =
        lateKeys.changedBy(
            withAltered(merge, events.of(ofChanges)), reload.isPresent() ? Sql.number(0) : hash);
    Optional<KeySet> late = lateKeys.among(changed, linked);

    Optional<ReloadScope> scope = Optional.empty();
    if (has(Part.CONFIRMED) && reload.isPresent()) {
      List<KeySet> known = Stream.concat(Stream.of(changed.keys()), late.stream()).toList();
      scope =
          ReloadDifference.of(log, reload.get())
              .map(difference -> ReloadScope.of(merge, difference, events.of(ofChanges), known));
    }
    Work work;
    if (scope.isPresent()) {
      work = ofReload(merge, scope.get(), late, TableLog.rows(ofChanges), hash);
    } else {
      boolean everyKey = reload.isPresent();
      work =
          ofInputs(
              merge,
              changed,
              late,
              everyKey,
              everyKey || linked.isPresent() ? List.of() : changed.bounds());
    }
    Rows seeds = work.seeds();
    if (!has(Part.SEEDED)) {
      late = union(merge, work.keys(), late);
      seeds = without(late, seeds);
    }
    FoldInput input =
        new FoldInput(
            work.events(),
            seeds,
            Optional.empty(),
            Math.max(1, work.rows()),
            before.loads().size());
    Merge.Folded folded =
        work.keys().isPresent()
            ? fold(merge, input, late, work.stored().rows(), linked)
            : Merge.Folded.NOTHING;
    long confirmed = folded.confirmed() + scope.map(ReloadScope::confirmed).orElse(0L);
    RowChanges all = folded.changes().plus(work.joined());
    if (scope.isPresent()) {
      all = all.plus(scope.get().counts(merge, work.joined().counts().keys().updated()));
    }
    return new Outcome(
        merge.write(all, work.stored().files(), work.stored().bounds()),
        describe(
            merge,
            work.joinedKeys(),
            merge.described() ? count(merge, late) : 0,
            folded.keys(),
            confirmed));
  }

  /** The work for all new input. Without a known difference, a reload concerns every key. */
  private Work ofInputs(
      Merge merge,
      ChangedKeys changed,
      Optional<KeySet> late,
      boolean reload,
      List<Bounds> bounds) {
    List<LedgerEntry> inputs = merge.log().after(merge.basis().reached());
    Stored stored = Stored.within(merge.basis(), bounds);
    long newRows = TableLog.rows(inputs);
    Rows events = merge.events().of(inputs);
    Rows seeds = seeds(merge.log(), stored.rows());
    if (has(Part.SINGLE_CHANGE) && !reload) {
      return besidesSingleChanges(merge, changed, late, events, newRows, stored);
    }
    return new Work(
        stored,
        Optional.of(changed.keys()),
        events,
        without(late, reload ? seeds : changed.keys().among(seeds)),
        newRows + (reload ? DataFile.rows(stored.files()) : newRows),
        RowChanges.NONE,
        0);
  }

  /** The work for a reload whose difference from the load before is known. */
  private Work ofReload(
      Merge merge, ReloadScope scope, Optional<KeySet> late, long changeRows, Sql hash) {
    if (scope.keys().isEmpty()) {
      Stored none = new Stored(List.of(), List.of(), merge.basis().rows(List.of(), List.of()));
      return new Work(none, Optional.empty(), scope.events(), none.rows(), 0, RowChanges.NONE, 0);
    }
    KeySet keys = scope.keys().get();
    Stored stored =
        Stored.within(merge.basis(), KeyBounds.of(merge.session(), merge.log().key(), keys.rows()));
    long count = count(merge, scope.keys());
    if (has(Part.SINGLE_CHANGE)) {
      return besidesSingleChanges(
          merge, scope.asChanges(merge, hash), late, scope.events(), count + changeRows, stored);
    }
    Rows seeds = without(late, keys.among(seeds(merge.log(), stored.rows())));
    return new Work(
        stored, scope.keys(), scope.events(), seeds, 2 * count + changeRows, RowChanges.NONE, 0);
  }

  private Work besidesSingleChanges(
      Merge merge,
      ChangedKeys changed,
      Optional<KeySet> late,
      Rows events,
      long newRows,
      Stored stored) {
    Rows seeds = seeds(merge.log(), stored.rows());
    if (isWorthFiltering(changed, stored, newRows)) {
      seeds = changed.keys().prefilter(seeds);
    }
    SingleChanges singles = new SingleChanges(merge, changed, without(late, seeds), late);
    Optional<KeySet> others = singles.otherKeys();
    long count = count(merge, others);
    return new Work(
        stored,
        others,
        others.map(keys -> keys.among(events)).orElse(events),
        singles.otherSeeds(),
        newRows - changed.count() + 2 * count,
        singles.apply(events),
        changed.count() - count);
  }

  private static Rows without(Optional<KeySet> keys, Rows rows) {
    return keys.map(some -> some.notAmong(rows)).orElse(rows);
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
  private static boolean isWorthFiltering(ChangedKeys changed, Stored stored, long newRows) {
    boolean costly =
        !changed.keys().isBroadcast()
            || stored.files().stream().anyMatch(file -> !file.deletes().isEmpty());
    return costly && newRows * FEW < stored.rows().size().rows();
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

  private String describe(Merge merge, long joined, long late, long folded, long confirmed) {
    List<String> steps =
        Stream.of(
                step("apply the single change of %s", joined, "key"),
                step("fold %s from the stored rows", folded - late, "key"),
                step("fold all events of %s", late, "late key"),
                step("set aside %s that the reload confirms", confirmed, "key"))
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
