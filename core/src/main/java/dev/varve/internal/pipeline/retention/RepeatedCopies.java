package dev.varve.internal.pipeline.retention;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.state.changelog.RepeatedRows;
import dev.varve.internal.state.changelog.RowSelection;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.RepeatedSets;
import dev.varve.internal.state.ledger.Repeats;
import dev.varve.internal.state.ledger.RowSet;
import dev.varve.internal.state.loads.Load;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Looks after the stored rows that are to go although a load which stays repeats them, as when a
 * row has gone back to earlier values. Each such load gets a copy of its own.
 */
final class RepeatedCopies {
  private final Session session;
  private final TableLog log;
  private final List<LedgerEntry> parts;

  RepeatedCopies(Session session, TableLog log) {
    this.session = session;
    this.log = log;
    this.parts = log.taken().stream().filter(entry -> Repeats.in(entry) > 0).toList();
  }

  /**
   * The copies, as changelog rows with their {@code load_time}. A row that no earlier load has
   * needs none, and is taken off the verdicts instead.
   *
   * @param verdicts a table of what verdicts.sql gives
   */
  Optional<Relation> of(Sql verdicts) {
    if (parts.isEmpty()) {
      return Optional.empty();
    }
    RepeatedSets sets = log.repeats().sets();
    sets.fetch(parts);
    NavigableMap<Long, RowSet> neededFrom = byFirstLoad(verdicts);
    RowSet all = RowSet.union(neededFrom.values());
    Map<LedgerEntry, RowSet> needed = new LinkedHashMap<>();
    RowSet earlier = all.of(input -> log.timeline().loadOf(input).isPresent());
    RowSet due = RowSet.EMPTY;
    for (LedgerEntry part : parts.stream().sorted(comparingLong(this::timeOf)).toList()) {
      due = due.or(requireNonNullElse(neededFrom.remove(timeOf(part)), RowSet.EMPTY));
      RowSet repeated = sets.of(part).and(all);
      needed.put(part, repeated.and(due));
      if (log.timeline().loadOf(part.id()).isPresent()) {
        earlier = earlier.or(repeated.minus(due));
      }
    }
    spare(verdicts, RowSet.union(needed.values()).minus(earlier));
    List<RowSelection.Span> spans = new ArrayList<>();
    for (Map.Entry<LedgerEntry, RowSet> each : needed.entrySet()) {
      RowSet copied = each.getValue().and(earlier);
      if (!copied.isEmpty()) {
        spans.add(new RowSelection.Span(copied, each.getKey().id(), null));
      }
    }
    return spans.isEmpty() ? Optional.empty() : Optional.of(copies(spans));
  }

  /** The rows that are to go, by the time of the first repeating load that must still have them. */
  private NavigableMap<Long, RowSet> byFirstLoad(Sql verdicts) {
    NavigableMap<Long, RowSet.Builder> builders = new TreeMap<>();
    parts.forEach(part -> builders.put(timeOf(part), new RowSet.Builder()));
    List<LedgerEntry> loads = log.taken().stream().filter(entry -> entry.load() != null).toList();
    session.forEachOfMany(
        Sql.of(
            "SELECT _input, _row, loads_from FROM %s WHERE verdict = 'remove' AND %s",
            verdicts, InputIds.of(loads).contains(Sql.of("_input"))),
        row -> {
          Map.Entry<Long, RowSet.Builder> first = builders.ceilingEntry(row.getLong(3));
          if (first != null) {
            first.getValue().add(row.getLong(1), row.getLong(2));
          }
        });
    NavigableMap<Long, RowSet> sets = new TreeMap<>();
    builders.forEach((time, rows) -> sets.put(time, rows.build()));
    return sets;
  }

  private void spare(Sql verdicts, RowSet rows) {
    if (!rows.isEmpty()) {
      Relation picked =
          selection(List.of(RowSelection.Span.of(rows)))
              .pick(
                  session,
                  Relation.ofQuery(
                      Sql.of("SELECT _input, _row FROM %s", verdicts), "_input", "_row"));
      session.execute(
          Sql.of(
              "DELETE FROM %s v USING %s s WHERE v._input = s._input AND v._row = s._row",
              verdicts, session.keep("spared", picked)));
    }
  }

  private Relation copies(List<RowSelection.Span> spans) {
    RowSelection selection = selection(spans);
    Relation rows =
        RepeatedRows.of(log, selection, parts)
            .in(session, log.changelog().unfiltered().rows(selection.inputs()));
    Sql times =
        session.keep(
            "load_times",
            Sql.of("_input BIGINT, load_time BIGINT"),
            parts,
            (out, part) -> out.append(part.id()).append(timeOf(part)));
    return Relation.ofQuery(
        Sql.of("SELECT copy.*, load_time FROM %s copy JOIN %s USING (_input)", rows, times),
        SelectList.of(rows.columns()).and("load_time").names());
  }

  private RowSelection selection(List<RowSelection.Span> spans) {
    return log.repeats().selection(InputIds.NONE, RowSet.EMPTY, spans);
  }

  private long timeOf(LedgerEntry part) {
    return log.timeline().loadOf(part.id()).map(Load::time).orElse(part.part().time());
  }
}
