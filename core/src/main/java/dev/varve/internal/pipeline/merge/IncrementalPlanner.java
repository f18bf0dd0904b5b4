package dev.varve.internal.pipeline.merge;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.exec.KeySet;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.Bounds;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.pipeline.fold.Events;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.loads.Load;
import dev.varve.internal.state.loads.LoadTimeline;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Scopes a batch that carries on from the table. Only late keys go back to their older events. */
final class IncrementalPlanner {
  /** If no more than one row in so many changes, most are dropped before all else. */
  private static final int FEW = 4;

  private final Session session;
  private final TableLog log;
  private final OutputTable basis;
  private final LoadTimeline before;
  private final List<LedgerEntry> news;
  private final @Nullable Load reload;
  private final boolean single;

  /** A large mirror's values are not worth reading, unless a change may leave some as they are. */
  private final boolean blind;

  IncrementalPlanner(Session session, TableLog log, OutputTable basis, Tuning tuning) {
    this.session = session;
    this.log = log;
    this.basis = basis;
    this.before = LoadTimeline.of(log.upTo(basis.reached()));
    this.news = log.after(basis.reached());
    this.reload =
        log.timeline().loads().stream().skip(before.loads().size()).findFirst().orElse(null);
    this.single = reload == null && SingleChanges.suits(log, news);
    this.blind =
        basis.output() == Output.MIRROR
            && reload == null
            && news.stream().noneMatch(entry -> entry.contents().hasGaps())
            && requireNonNull(basis.base()).health().rows() > tuning.compareRows();
  }

  Scope scope(@Nullable Rows linked) {
    Events events = new Events(log);
    Rows fresh = events.of(news);
    LateKeys lateness = new LateKeys(session, log, basis.reached(), before, reload);
    ChangedKeys touched =
        lateness.touchedBy(
            reload == null
                ? fresh
                : events.of(
                    news.stream()
                        .filter(entry -> log.timeline().loadOf(entry.id()).isEmpty())
                        .toList()),
            log.schema().hash(single && !blind ? log.values() : List.of(), Sql.EMPTY));
    KeySet late = lateness.lateKeys(touched, linked);

    List<Bounds> bounds = reload != null || linked != null ? List.of() : touched.bounds();
    List<DataFile> files = basis.files(bounds);
    Rows stored = basis.rows(files, bounds);
    Rows starts = starts(stored, files, touched);
    starts = late == null ? starts : late.notAmong(starts);
    long rows = TableLog.rows(news) + (reload == null ? TableLog.rows(news) : DataFile.rows(files));
    TaskRunner runner = TaskRunner.of(session);
    Direct direct = null;
    if (single) {
      SingleChanges singles = new SingleChanges(session, log, touched, starts, late);
      direct = singles.of(fresh);
      KeySet others = singles.others();
      if (others == null) {
        return new Scope(fresh, starts, direct, null, 0, 0, bounds, files);
      }
      fresh = others.among(fresh);
      starts = singles.otherStarts();
      rows = TableLog.rows(news) - touched.count() + 2 * runner.count(others.rows());
    }
    rows = Math.max(1, rows);
    if (late == null) {
      return new Scope(fresh, starts, direct, null, rows, before.loads().size(), bounds, files);
    }

    Rows refolded = runner.keep("refolded", late.among(events.of(log.entries())));
    return new Scope(
        Rows.union(List.of(late.notAmong(fresh), refolded)),
        Rows.union(List.of(starts, late.among(Scope.marked(stored, true)))),
        direct,
        linked,
        rows + 2 * runner.count(refolded),
        0,
        bounds,
        files);
  }

  /** The rows from which keys carry on. {@link SingleChanges} picks the touched ones itself. */
  private Rows starts(Rows stored, List<DataFile> files, ChangedKeys touched) {
    Rows open = log.settings().rowTime() == null ? stored.where(Sql.of("open")) : stored;
    Rows starts = blind ? keysOnly(open) : Scope.marked(open, false);
    if (single) {
      // Its join comes after the check for dead rows, and on a cluster may move the rows.
      boolean costly =
          !touched.keys().isBroadcast()
              || files.stream().anyMatch(file -> !file.deletes().isEmpty());
      return costly && TableLog.rows(news) * FEW < stored.size().rows()
          ? touched.keys().roughly(starts)
          : starts;
    }
    return reload == null ? touched.keys().among(starts) : starts;
  }

  private Rows keysOnly(Rows rows) {
    return rows.select(
        Sql.of(
            "%s, live, open, 0::BIGINT AS t, file_no, pos, false AS late, true AS blind",
            log.schema().nullsBut(log.key().aliases())));
  }
}
