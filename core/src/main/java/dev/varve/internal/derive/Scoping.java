package dev.varve.internal.derive;

import dev.varve.KeyCounts;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.fold.Events;
import dev.varve.internal.fold.Fold;
import dev.varve.internal.lake.Bounds;
import dev.varve.internal.lake.DataFile;
import dev.varve.internal.lake.Table;
import dev.varve.internal.ledger.Contents;
import dev.varve.internal.ledger.Entry;
import dev.varve.internal.loads.Load;
import dev.varve.internal.loads.Timeline;
import dev.varve.internal.log.Key;
import dev.varve.internal.log.Log;
import dev.varve.internal.sql.Session;
import dev.varve.internal.tasks.Engine;
import dev.varve.internal.tasks.KeySet;
import dev.varve.internal.tasks.Rows;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides how little can be read. Every shortcut here must give what folding all events of all keys
 * would.
 */
final class Scoping {
  /** Folding so few rows costs less than planning the way around them. */
  private static final long FOLDED_WHOLE = 5000;

  /** If no more than one row in so many changes, most are dropped before all else. */
  private static final int FEW = 4;

  private final Session session;
  private final Engine engine;
  private final Log log;
  private final Key key;
  private final Events events;
  private final Derived basis;
  private final Tuning tuning;

  /** The basis is the table whose rows say what was there before. */
  Scoping(Session session, Log log, Derived basis, Tuning tuning) {
    this.session = session;
    this.engine = Engine.of(session);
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
              && !log.has(Contents.Trait.TRUNCATES)
              && !log.timeline().loads().get(0).isSnapshot()
          ? aroundOnlyLoad()
          : everyKey(basis.rows(List.of(), List.of()), List.of());
    }
    Timeline before = Timeline.of(log.upTo(basis.reached()));
    if (log.timeline().continues(before, basis.reached())
        && log.after(basis.reached()).stream()
            .noneMatch(entry -> entry.contents().has(Contents.Trait.TRUNCATES))) {
      return touchedKeys(before);
    }
    List<DataFile> files = basis.files(List.of());
    return everyKey(basis.rows(files, List.of()), files);
  }

  private Scope everyKey(Rows existing, List<DataFile> files) {
    long rows = Log.rows(log.entries()) + DataFile.rows(files);
    return new Scope(
        events.of(log.entries()),
        marked(existing, true),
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
    List<Entry> changes = log.entries().stream().filter(Entry::holdsChanges).toList();
    Rows loaded =
        log.changelog()
            .scan(Entry.ids(load.parts()), log.schema().aliases(), List.of())
            .select("*, %d::BIGINT AS t".formatted(load.time()));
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
    if (Log.rows(load.parts()) <= Math.min(FOLDED_WHOLE, tuning.compareRows())) {
      return everyKey(none, List.of());
    }
    List<Rows> keys = new ArrayList<>(List.of(events.of(changes).select(key.list())));
    if (load.hasDuplicates()) {
      keys.add(loaded.select(key.list()));
    }
    String columns = key.list();
    KeySet busy =
        new KeySet(
            engine,
            key,
            engine.keepByKey(
                "busy",
                key,
                keys,
                both ->
                    "SELECT DISTINCT * FROM "
                        + both.get(0)
                        + (both.size() == 1
                            ? ""
                            : " UNION SELECT %1$s FROM %2$s GROUP BY %1$s HAVING count(*) > 1"
                                .formatted(columns, both.get(1)))));
    return new Scope(
        busy.among(events.of(log.entries())),
        marked(none, true),
        copied(busy.notAmong(loaded)),
        linkedKeys(),
        Log.rows(changes) + 2 * engine.count(busy.rows()),
        0,
        List.of(),
        List.of());
  }

  /** Keys whose new events all come after their old ones start from the table's rows. */
  private Scope touchedKeys(Timeline before) {
    List<Entry> news = log.after(basis.reached());
    List<Load> loads = log.timeline().loads();
    Load reload = loads.size() > before.loads().size() ? loads.get(before.loads().size()) : null;
    Rows fresh = events.of(news);
    Lateness lateness = new Lateness(session, log, basis.reached(), before, reload);
    boolean single = reload == null && SingleChanges.suits(log, news);
    // The values of a large mirror are not worth reading, unless a change may leave some as they
    // are.
    boolean mayBeBlind =
        basis.output() == Output.MIRROR
            && reload == null
            && news.stream().noneMatch(entry -> entry.contents().hasGaps());
    Touched touched =
        lateness.touchedBy(
            reload == null
                ? fresh
                : events.of(
                    news.stream()
                        .filter(entry -> log.timeline().loadOf(entry.id()).isEmpty())
                        .toList()),
            log.schema().hash(single ? log.values() : List.of(), ""));
    Rows linked = linkedKeys();
    KeySet late = lateness.lateKeys(touched, linked);

    List<Bounds> bounds = reload != null || linked != null ? List.of() : touched.bounds();
    List<DataFile> files = basis.files(bounds);
    Rows stored = basis.rows(files, bounds);
    Rows open = log.settings().rowTime() == null ? stored.where("open") : stored;
    Rows starts =
        mayBeBlind && DataFile.rows(files) > tuning.compareRows()
            ? keysOnly(open)
            : marked(open, false);
    long rows = Log.rows(news) + (reload == null ? Log.rows(news) : DataFile.rows(files));
    Direct direct = null;
    if (single) {
      starts =
          Log.rows(news) * FEW < DataFile.rows(files) ? touched.keys().roughly(starts) : starts;
      SingleChanges singles = new SingleChanges(session, log, touched, without(late, starts), late);
      direct = singles.of(fresh);
      KeySet others = singles.others();
      if (others == null) {
        return new Scope(fresh, starts, direct, null, 0, 0, bounds, files);
      }
      fresh = others.among(fresh);
      starts = singles.otherStarts();
      rows = Log.rows(news) - touched.count() + 2 * engine.count(others.rows());
    } else {
      starts = without(late, reload == null ? touched.keys().among(starts) : starts);
    }
    if (late == null) {
      return new Scope(
          fresh, starts, direct, null, Math.max(1, rows), before.loads().size(), bounds, files);
    }

    Rows refolded = engine.keep("refolded", late.among(events.of(log.entries())));
    return new Scope(
        Rows.union(List.of(late.notAmong(fresh), refolded)),
        Rows.union(List.of(starts, late.among(marked(stored, true)))),
        direct,
        linked,
        Math.max(1, rows) + 2 * engine.count(refolded),
        0,
        bounds,
        files);
  }

  private static Rows without(@Nullable KeySet keys, Rows rows) {
    return keys == null ? rows : keys.notAmong(rows);
  }

  private Direct copied(Rows loaded) {
    return new Direct(loaded, null, new KeyCounts(engine.count(loaded), 0, 0, 0, 0), null);
  }

  /** Both keys of every key change that leaves values unavailable. */
  private @Nullable Rows linkedKeys() {
    List<Entry> linking = log.entries().stream().filter(Fold::linksKeys).toList();
    return linking.isEmpty()
        ? null
        : engine.keep("linked", events.of(linking).where("moves").select("DISTINCT " + key));
  }

  private Rows keysOnly(Rows rows) {
    return rows.select(
        log.schema().nullsBut(key.aliases())
            + ", live, open, 0::BIGINT AS t, file_no, pos, false AS late, true AS blind");
  }

  private static Rows marked(Rows rows, boolean late) {
    return rows.select("*, " + late + " AS late, false AS blind");
  }
}
