package dev.varve.internal.pipeline.merge;

import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.KeyCounts;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.exec.KeySet;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.Table;
import dev.varve.internal.pipeline.fold.Events;
import dev.varve.internal.pipeline.fold.Fold;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.loads.Load;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides how little can be read. Every shortcut here must give what folding all events of all keys
 * would.
 */
final class MergePlanner {
  /** Folding so few rows costs less than planning the way around them. */
  private static final long FOLDED_WHOLE = 5000;

  private final Session session;
  private final TaskRunner runner;
  private final TableLog log;
  private final Key key;
  private final Events events;
  private final OutputTable basis;
  private final Tuning tuning;

  /** The basis is the table whose rows say what was there before. */
  MergePlanner(Session session, TableLog log, OutputTable basis, Tuning tuning) {
    this.session = session;
    this.runner = TaskRunner.of(session);
    this.log = log;
    this.key = log.key();
    this.events = new Events(log);
    this.basis = basis;
    this.tuning = tuning;
  }

  Scope decide(boolean compareWithOld) {
    if (basis.reached() == 0) {
      Table old = basis.base();
      if (compareWithOld
          && old != null
          && old.foreignChange().isEmpty()
          && !old.files().isEmpty()) {
        return everyKey(basis.oldRows(), old.files());
      }
      return log.timeline().loads().size() == 1
              && !log.has(InputStats.Trait.TRUNCATES)
              && !log.timeline().loads().get(0).isSnapshot()
          ? aroundOnlyLoad()
          : everyKey(basis.rows(List.of(), List.of()), List.of());
    }
    if (log.carriesOnFrom(basis.reached())) {
      return new IncrementalPlanner(session, log, basis, tuning).scope(linkedKeys());
    }
    List<DataFile> files = basis.files(List.of());
    return everyKey(basis.rows(files, List.of()), files);
  }

  private Scope everyKey(Rows existing, List<DataFile> files) {
    long rows = TableLog.rows(log.entries()) + DataFile.rows(files);
    return new Scope(
        events.of(log.entries()),
        Scope.marked(existing, true),
        null,
        linkedKeys(),
        rows,
        0,
        List.of(),
        files);
  }

  /** A key that has one row in the only load and no change is copied. */
  private Scope aroundOnlyLoad() {
    Load load = log.timeline().loads().get(0);
    List<LedgerEntry> changes = log.entries().stream().filter(LedgerEntry::holdsChanges).toList();
    Rows loaded =
        log.changelog()
            .scan(LedgerEntry.ids(load.parts()), log.schema().aliases(), List.of())
            .select(Sql.of("*, %s::BIGINT AS t", number(load.time())));
    Rows none = basis.rows(List.of(), List.of());
    if (changes.isEmpty() && !load.hasDuplicates()) {
      Direct all = copied(loaded);
      WholeLoad whole = WholeLoad.of(log, load, all.counts().inserted()).orElse(null);
      return new Scope(
          none,
          none,
          new Direct(loaded, null, all.counts(), whole),
          null,
          0,
          0,
          List.of(),
          List.of());
    }
    if (TableLog.rows(load.parts()) <= Math.min(FOLDED_WHOLE, tuning.compareRows())) {
      return everyKey(none, List.of());
    }
    List<Rows> keys = new ArrayList<>(List.of(events.of(changes).select(key.sql())));
    if (load.hasDuplicates()) {
      keys.add(loaded.select(key.sql()));
    }
    Sql columns = key.sql();
    KeySet busy =
        new KeySet(
            runner,
            key,
            runner.keepByKey(
                "busy",
                key,
                keys,
                both ->
                    both.size() == 1
                        ? Sql.of("SELECT DISTINCT * FROM %s", both.get(0))
                        : Sql.of(
                            "SELECT DISTINCT * FROM %1$s UNION SELECT %2$s FROM %3$s GROUP BY %2$s"
                                + " HAVING count(*) > 1",
                            both.get(0), columns, both.get(1))));
    return new Scope(
        busy.among(events.of(log.entries())),
        Scope.marked(none, true),
        copied(busy.notAmong(loaded)),
        linkedKeys(),
        TableLog.rows(changes) + 2 * runner.count(busy.rows()),
        0,
        List.of(),
        List.of());
  }

  private Direct copied(Rows loaded) {
    return new Direct(loaded, null, new KeyCounts(runner.count(loaded), 0, 0, 0, 0), null);
  }

  /** Both keys of every key change that leaves values unavailable. */
  private @Nullable Rows linkedKeys() {
    List<LedgerEntry> linking = log.entries().stream().filter(Fold::linksKeys).toList();
    return linking.isEmpty()
        ? null
        : runner.keep(
            "linked", events.of(linking).where(Sql.of("moves")).select(Sql.of("DISTINCT %s", key)));
  }
}
