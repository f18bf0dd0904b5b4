package dev.varve.internal.pipeline.run;

import dev.varve.internal.base.util.Micros;
import dev.varve.internal.pipeline.merge.MergeResult;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.loads.BadLoads;
import dev.varve.internal.state.loads.Load;
import dev.varve.internal.state.loads.LoadTimeline;
import java.util.List;
import java.util.Map;

/** Holds back a reload that looks broken, and tells the user what became of new loads. */
final class LoadReview {
  private static final long HARMLESS_DELETES = 100;

  private final TableLog log;
  private final TableState before;
  private final long firstNewInput;

  LoadReview(TableLog log, TableState before) {
    this.log = log;
    this.before = before;
    this.firstNewInput = LedgerEntry.nextId(before.entries());
  }

  /** The loads that this batch lets impute deletes for the first time. */
  List<Load> newlyWhole() {
    LoadTimeline earlier = LoadTimeline.of(before.counted());
    return gainingParts().stream()
        .filter(Load::whole)
        .filter(
            load ->
                load.parts().stream()
                    .noneMatch(part -> earlier.loadOf(part.id()).filter(Load::whole).isPresent()))
        .toList();
  }

  /** Throws if a load is empty, or would delete most of the table. */
  void guard(Map<Integer, MergeResult.Impact> impacts) {
    impacts.forEach(
        (period, impact) -> {
          Load load = log.timeline().loads().get(period - 1);
          boolean empty = load.rows() == 0 && impact.deleted() > 0;
          if (empty
              || (impact.deleted() > HARMLESS_DELETES && impact.deleted() * 2 > impact.live())) {
            throw new LoadHeld(
                ("The load %s %swould delete %d of %d live rows. If a part is missing, add it. If"
                        + " that is right, run with --accept-load %s.%s")
                    .formatted(
                        load.head().origin().path(),
                        empty ? "is empty, and " : "",
                        impact.deleted(),
                        impact.live(),
                        log.table(),
                        BadLoads.advice(log.table(), load, log.batch())));
          }
        });
  }

  void describe(Remarks remarks) {
    for (Load load : gainingParts()) {
      String path = load.head().origin().path();
      if (isNew(load.head())) {
        remarks.note(
            "Dated the load %s %s, from %s."
                .formatted(path, Micros.toInstant(load.time()), load.dating().source()));
      }
      if (!load.whole()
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
