package dev.varve.internal.pipeline.replay;

import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.source.files.TakenFile;
import dev.varve.internal.pipeline.source.files.loads.LoadName;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadRole;
import dev.varve.internal.state.ledger.Repeats;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Works out which of a table's old files are loads by today's {@code loads} patterns. */
final class LoadRoles {
  /** The first and last {@code _row} of an input, and whether it does more than insert. */
  private record Extent(long first, long last, boolean alters) {
    static final Extent NONE = new Extent(0, 0, false);

    Extent plus(Extent other) {
      return new Extent(
          Math.min(first, other.first), Math.max(last, other.last), alters || other.alters);
    }
  }

  private final TableLog log;
  private final Map<LedgerEntry, Optional<LoadName>> names = new LinkedHashMap<>();
  private final List<LedgerEntry> changed = new ArrayList<>();

  LoadRoles(TableLog log, TableSettings settings) {
    this.log = log;
    List<PathMatcher> recorded = log.settings().loads().matchers();
    List<PathMatcher> exports = settings.loads().matchers();
    for (LedgerEntry entry : log.entries()) {
      if (!entry.origin().isFile() || entry.retryOf() != null || entry.snapshot() != null) {
        continue;
      }
      TakenFile file = TakenFile.of(entry.origin(), log.table(), settings);
      Optional<LoadName> name =
          entry.load() != null && file.staysIn(entry.part().role(), exports)
              ? Optional.of(
                  new LoadName(entry.part().role().lane(), entry.part().role().series(), 0))
              : file.loadName(exports);
      // A file that tables may share is no load, unless a new pattern makes it its own table's.
      if (entry.load() == null
          && !entry.origin().tables().isEmpty()
          && (entry.origin().tables().size() > 1 || name.equals(file.loadName(recorded)))) {
        continue;
      }
      names.put(entry, name);
      if (!name.map(LoadName::series)
          .equals(Optional.ofNullable(entry.load()).map(part -> part.role().series()))) {
        changed.add(entry);
      }
    }
  }

  /** The entries that the patterns give another role than they have. */
  List<LedgerEntry> changed() {
    return changed;
  }

  /** The new roles by id, empty for a file of changes. A series is decided as a whole. */
  Map<Long, Optional<LoadRole>> decide(Session session) {
    Map<Long, Optional<LoadRole>> roles = new HashMap<>();
    Map<String, List<LedgerEntry>> bySeries = new LinkedHashMap<>();
    for (LedgerEntry entry : changed) {
      roles.put(entry.id(), Optional.empty());
      nameOf(entry).ifPresent(name -> bySeries.putIfAbsent(name.series(), new ArrayList<>()));
    }
    names.forEach(
        (entry, name) ->
            name.map(own -> bySeries.get(own.series())).ifPresent(series -> series.add(entry)));
    Map<Long, Extent> extents =
        extents(session, bySeries.values().stream().flatMap(List::stream).toList());
    bySeries.values().forEach(series -> decide(series, extents, roles));
    for (LedgerEntry entry : log.entries()) {
      Optional<LoadRole> retried = roles.get(entry.retryOf());
      if (roles.containsKey(entry.retryOf())) {
        roles.put(entry.id(), requireNonNull(retried));
      }
    }
    return roles;
  }

  /** An export that was written again is a new load, and one that grew is the same. */
  private void decide(
      List<LedgerEntry> series, Map<Long, Extent> extents, Map<Long, Optional<LoadRole>> roles) {
    Map<String, Extent> inLoad = new HashMap<>();
    long firstPart = 0;
    for (LedgerEntry entry : series) {
      String path = entry.origin().path();
      LoadName name = nameOf(entry).orElseThrow();
      Extent extent = extents.getOrDefault(entry.id(), Extent.NONE);
      if (extent.alters()) {
        throw VarveException.failed(
            "'loads' matches %s, which holds updates or deletes and so is no full load. Make the"
                + " pattern narrower, or retract that file.",
            path);
      }
      Extent earlier = inLoad.get(path);
      boolean overwrites = earlier != null && extent.first() <= earlier.last();
      if (overwrites && inLoad.size() > 1 && entry.load() == null) {
        throw VarveException.failed(
            "%s was written again, and it is not known which other files of %s belong to each"
                + " version. Retract the older one with 'varve retract %s %s --batch N', by the"
                + " 'loads' that the table had.",
            path, name.lane(), log.table(), path);
      }
      if (firstPart == 0 || (name.isExport() ? overwrites : name.isFirstPart())) {
        firstPart = entry.id();
        inLoad.clear();
      }
      inLoad.put(path, extent);
      roles.put(entry.id(), Optional.of(name.role(firstPart, null, entry.unread())));
    }
  }

  private Optional<LoadName> nameOf(LedgerEntry entry) {
    return requireNonNull(names.get(entry));
  }

  private Map<Long, Extent> extents(Session session, List<LedgerEntry> entries) {
    Map<Long, Extent> extents = new HashMap<>();
    if (entries.isEmpty()) {
      return extents;
    }
    Rows rows =
        log.changelog()
            .scan(
                InputIds.of(entries),
                List.of(),
                List.of(AddedColumn.INPUT, AddedColumn.ROW, AddedColumn.OP));
    SelectList figures =
        SelectList.of()
            .with("first_row", Sql.of("min(_row)"))
            .with("last_row", Sql.of("max(_row)"))
            .with("alters", Sql.of("bool_or(_op NOT IN ('insert', 'load'))"));
    session.forEach(
        TaskRunner.of(session)
            .gather("counting", rows, (task, some) -> some.groupedBy(List.of("_input"), figures))
            .query(),
        row ->
            extents.merge(
                row.getLong(1),
                new Extent(row.getLong(2), row.getLong(3), row.getBoolean(4)),
                Extent::plus));
    // Repeated rows have no place, but only a whole file has any.
    entries.stream()
        .filter(entry -> Repeats.in(entry) > 0)
        .forEach(entry -> extents.put(entry.id(), new Extent(0, entry.contents().logged(), false)));
    return extents;
  }
}
