package dev.varve.internal.pipeline.run;

import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.config.LoadSettings;
import dev.varve.internal.config.MaxDeletes;
import dev.varve.internal.pipeline.ingest.SharedSegmentKeys;
import dev.varve.internal.pipeline.merge.MergeResult;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.files.loads.LoadName;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.loads.BadLoads;
import dev.varve.internal.state.loads.Load;
import dev.varve.internal.state.loads.LoadTimeline;
import dev.varve.internal.state.loads.Segments;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Holds back a reload that looks broken, and tells the user what became of new loads. */
final class LoadReview {

  private final TableLog log;
  private final long firstNewInput;
  private final LoadTimeline earlier;

  LoadReview(TableLog log, TableState before) {
    this.log = log;
    this.firstNewInput = LedgerEntry.nextId(before.entries());
    this.earlier = LoadTimeline.of(before.counted());
  }

  /**
   * The loads that this batch lets impute deletes for the first time, and the snapshots in doubt
   * that it may give more rows to lack.
   */
  List<Load> guarded() {
    return log.timeline().loads().stream()
        .filter(load -> load.imputes(log.settings().loads()) && !load.isTruncate())
        .filter(
            load ->
                earlier.hasWhole(load)
                    ? gainsPast(load) && mayBePartial(load)
                    : load.parts().stream().anyMatch(this::isNew))
        .toList();
  }

  /** A change that comes before a snapshot may be stamped later, by another clock. */
  private boolean gainsPast(Load load) {
    return load.isSnapshot()
        && !log.settings().key().isEmpty()
        && log.entries().stream()
            .anyMatch(
                entry ->
                    isNew(entry)
                        && entry.contents().logged() > 0
                        && entry.contents().earliest() < load.time() + Load.GREATEST_SKEW);
  }

  /**
   * Asks about each load that would delete too much, or is empty or lacks a part and would delete
   * some.
   */
  List<String> guard(Map<Integer, MergeResult.Impact> impacts) {
    List<String> questions = new ArrayList<>();
    String emptiness =
        log.settings().privacy().where() == null ? "is empty" : "has no row that meets 'where'";
    impacts.forEach(
        (period, impact) -> {
          Load load = log.timeline().loads().get(period - 1);
          MaxDeletes limit = log.settings().loads().maxDeletes();
          boolean empty = load.rows() == 0 && impact.deleted() > 0;
          boolean tooMany = !limit.allows(impact.deleted(), impact.live());
          Optional<String> gap =
              impact.deleted() > MaxDeletes.HARMLESS ? missingPart(load) : Optional.empty();
          if (!limit.allowsAll() && impact.deleted() > 0 && mayBePartial(load)) {
            questions.add(onSnapshot(load, impact));
          } else if (!limit.allowsAll() && (empty || tooMany || gap.isPresent())) {
            questions.add(
                ("The load %s %swould delete %d of %d live rows%s. If a part is missing, add it. If"
                        + " that is right, run with --accept-load %s.%s")
                    .formatted(
                        nameOf(load),
                        empty
                            ? emptiness + ", and "
                            : gap.map("lacks %s, and "::formatted).orElse(""),
                        impact.deleted(),
                        impact.live(),
                        tooMany ? ", but max_deletes is " + limit : "",
                        log.table(),
                        BadLoads.advice(log.table(), load, log.batch())));
          }
        });
    return questions;
  }

  private String onSnapshot(Load load, MergeResult.Impact impact) {
    boolean applied = earlier.hasWhole(load);
    return ("The snapshot in %1$s lacks %2$s. If it is of the whole table, and those rows have been"
            + " deleted, run with --accept-load %3$s, or set 'snapshots: whole'. If it was"
            + " filtered, or part of it is lost, add %4$s to 'partial_snapshots'%5$s, and it"
            + " deletes nothing.")
        .formatted(
            nameOf(load),
            applied
                ? Words.count(impact.deleted(), "row") + " that late input shows to have been live"
                : "%d of %d live rows".formatted(impact.deleted(), impact.live()),
            log.table(),
            Micros.toInstant(load.time()),
            applied
                ? " and run 'varve rebuild %s'".formatted(log.table())
                : " or set 'snapshots: partial'");
  }

  /**
   * A first snapshot that was begun again has the filter that it had before, so what it lacks now
   * has gone.
   */
  private boolean mayBePartial(Load load) {
    return load.isSnapshot()
        && log.settings().loads().snapshots() != LoadSettings.Snapshots.WHOLE
        && (!log.timeline().loadsOf(requireNonNullElse(load.shard(), "")).get(0).equals(load)
            || log.entries().stream()
                .anyMatch(
                    entry ->
                        entry.holdsChanges()
                            && entry.snapshot() == null
                            && entry.contents().earliest() < load.time()));
  }

  /** The first number that is missing among a load's parts, as a file's name. */
  private static Optional<String> missingPart(Load load) {
    Collection<List<LedgerEntry>> counters =
        load.hasOneCounter() ? List.of(load.parts()) : load.segments().values();
    return counters.stream()
        .filter(parts -> !parts.get(0).part().role().export())
        .flatMap(
            parts ->
                LoadName.firstMissing(parts.stream().map(part -> part.origin().path()).toList())
                    .stream())
        .findFirst();
  }

  /** Asks about each load in which what are named like segments hold the same keys. */
  List<String> onSharedKeys(Session session, boolean rebuild) {
    if (rebuild && log.settings().loads().keepLatestDuplicate()) {
      return List.of();
    }
    List<String> questions = new ArrayList<>();
    for (Load load : log.timeline().loads()) {
      // Old segments that had no key in common, as far as the ledger knew, were not one load.
      boolean judged =
          load.parts().stream().noneMatch(this::isNew)
              && (!rebuild
                  || earlier.loadOf(load.head().id()).filter(Load::hasDuplicates).isPresent());
      Optional<SharedSegmentKeys.Pair> shared =
          judged ? Optional.empty() : SharedSegmentKeys.tooMany(session, log, load);
      if (shared.isPresent()) {
        questions.add(
            ("%sLOAD* and %sLOAD* are named like segments of one load, but share %s. If each is a"
                 + " load of its own, name them in 'loads' and run 'varve rebuild %s'. If they are"
                 + " one load, %s.%s")
                .formatted(
                    shared.get().one(),
                    shared.get().other(),
                    Words.count(
                        shared.get().keys(), log.settings().key().isEmpty() ? "row" : "key"),
                    log.table(),
                    rebuild ? "set 'duplicates: latest'" : "run with --accept-load " + log.table(),
                    rebuild ? "" : ifRenamed()));
      }
    }
    return questions;
  }

  /** Asks about each new load that comes with segments which are much older than its others. */
  List<String> onOldSegments() {
    List<String> questions = new ArrayList<>();
    for (Load load : gainingParts()) {
      List<String> old =
          Segments.mayBeLeftOver(load).stream().map(part -> part.origin().path()).toList();
      if (!old.isEmpty()
          && !load.isSnapshot()
          && !load.head().part().role().export()
          && load.parts().stream().allMatch(this::isNew)) {
        questions.add(
            ("%s was written over 12 hours before the other segments of its load. If it belongs to"
                 + " that load, run with --accept-load %s. An earlier load may also have left it,"
                 + " as DMS writes nothing for a segment that has become empty. Then it is left"
                 + " over.%s")
                .formatted(
                    Remarks.some(old), log.table(), BadLoads.advice(log.table().toString(), old)));
      }
    }
    return questions;
  }

  private String ifRenamed() {
    return " If a reload has given the segments new names, remove the old load's files"
        + (log.settings().loads().ignoresVanished()
            ? ", and run once without 'vanished: ignore'."
            : ".");
  }

  private static String nameOf(Load load) {
    return load.head().origin().path()
        + (load.shard() == null ? "" : " (shard " + load.shard() + ")");
  }

  void describe(Remarks remarks) {
    long snapshotsOfShards =
        gainingParts().stream().filter(load -> load.isSnapshot() && load.shard() != null).count();
    if (snapshotsOfShards > 1) {
      remarks.note(
          "Dated %d snapshots of shards, each from its earliest row.".formatted(snapshotsOfShards));
    }
    for (Load load : gainingParts()) {
      String path = load.head().origin().path();
      if (load.isTruncate()) {
        remarks.note(
            "%s the truncate %s %s. To take it back, run 'varve retract %s %s'."
                .formatted(
                    remarks.verb("Dated", "date"),
                    path,
                    Micros.toInstant(load.time()),
                    log.table(),
                    path));
      } else if (isNew(load.head()) && !(load.isSnapshot() && snapshotsOfShards > 1)) {
        remarks.note(
            "Dated the load %s %s, from %s."
                .formatted(nameOf(load), Micros.toInstant(load.time()), load.dating().source()));
      }
      if (!load.whole()
          && log.timeline().awaitedBy(load).isEmpty()
          && (load.period() > 1 || log.entries().stream().anyMatch(LedgerEntry::holdsChanges))) {
        remarks.note(
            "The load %s deletes no missing keys while one of its parts or keys is unreadable."
                .formatted(path));
      }
    }
    log.entries().stream()
        .filter(this::isNew)
        .filter(
            entry ->
                entry.load() != null
                    && !entry.unread()
                    && log.timeline().loadOf(entry.id()).isEmpty())
        .forEach(
            entry ->
                remarks.note(
                    entry.origin().path()
                        + " is left over from an older load. It is logged, but not applied."));
  }

  private List<Load> gainingParts() {
    return log.timeline().loads().stream()
        .filter(load -> load.parts().stream().anyMatch(this::isNew))
        .toList();
  }

  private boolean isNew(LedgerEntry entry) {
    return entry.id() >= firstNewInput;
  }
}
