package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.number;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.internal.base.sql.KeyColumns;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.exec.KeySet;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.RepeatIndex;
import dev.varve.internal.state.changelog.RowSelection;
import dev.varve.internal.state.changelog.RowSelection.Span;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.RowSet;
import dev.varve.internal.state.loads.Load;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Pairs a reload's rows with those of the load before that are the same, one to one. A reload
 * mostly comes in the same order, so its large parts are first compared with the parts that had
 * their places. The rows that are left are matched by their hashes.
 */
final class RowMatcher {
  /**
   * An older input is worth decoding for one part if it holds one in so many of that part's rows.
   */
  private static final int LARGE_SHARE = 10;

  /** A part is worth queries of its own if it has one in so many of the rows that fit in memory. */
  private static final int LARGE_PART = 200;

  /**
   * What was paired.
   *
   * @param repeated for each new part, the stored rows that it repeats
   * @param others the new rows that repeat none
   */
  record Matches(Map<Long, RowSet> repeated, Rows others) {}

  private final Session session;
  private final RowContents contents;
  private final RepeatIndex index;
  private final Changelog changelog;
  private final List<RowSelection> selections = new ArrayList<>();
  private final Map<Long, PartComparison> compared = new TreeMap<>();

  /** The stored rows that have been offered to a part, also to the load's earlier ones. */
  private RowSet offered;

  /** The stored rows that were paired by their hashes. */
  private RowSet pairedByHash = RowSet.EMPTY;

  /** Whether a row may be there twice, so that its copies must be numbered. */
  private boolean copies;

  /** Whether a row of the load before may have an unavailable value. */
  private boolean mayLackValues;

  RowMatcher(
      Session session,
      RowContents contents,
      RepeatIndex index,
      Changelog changelog,
      RowSet offered,
      boolean copies) {
    this.session = session;
    this.contents = contents;
    this.index = index;
    this.changelog = changelog;
    this.offered = offered;
    this.copies = copies;
  }

  /**
   * @param rows those of the new parts, as {@link TypedSlice#rows} gives them
   * @param competing the keys whose rows must be stored in any case
   * @param parts each new part, with the part of the load before that is likely to resemble it
   */
  Matches match(
      Rows rows, Optional<KeySet> competing, Map<LedgerEntry, LedgerEntry> parts, Load previous) {
    TaskRunner runner = TaskRunner.of(session);
    // A load of this batch has not been summed up yet.
    mayLackValues =
        previous.hasPartIn(contents.state().attempt().batch())
            || previous.parts().stream().anyMatch(part -> part.contents().hasGaps());
    long room =
        runner.isCluster() || session.rowSizes().areWide() || competing.isPresent()
            ? 0
            : Tuning.TASK_COPIES * runner.rowsPerTask(changelog.rowBytes());
    if (parts.size() == 1 && TableLog.rows(previous.parts()) <= room) {
      LedgerEntry part = parts.keySet().iterator().next();
      PartComparison whole = compare(rows, part, allOf(previous));
      return new Matches(Map.of(part.id(), whole.repeated()), Rows.in(whole.others()));
    }
    for (Map.Entry<LedgerEntry, LedgerEntry> pair : parts.entrySet()) {
      long size = pair.getValue().contents().logged();
      if (size <= room && size >= room / LARGE_PART) {
        LedgerEntry part = pair.getKey();
        // Once the order proves to be another, more such tries would only fill scratch space.
        if (compare(rows, part, mostOf(pair.getValue())).repeated().size() * 2
            < part.contents().logged()) {
          break;
        }
      }
    }
    return byHash(rows, competing, parts.keySet(), previous);
  }

  /**
   * After a match, the keys of the rows of the load before that no part repeats. Only those that
   * were not compared in full are read again.
   */
  Rows withdrawnKeys(Load previous) {
    KeyColumns key = contents.key();
    List<Rows> keys = new ArrayList<>();
    if (!compared.isEmpty()) {
      RowSelection unpaired = selection(InputIds.ALL, pairedByHash, List.of());
      keys.add(
          Rows.union(compared.values().stream().map(found -> Rows.in(found.lacking())).toList())
              .map((task, rows) -> unpaired.pick(task, rows, Sql.of("input"), Sql.of("row_no")))
              .select(key.selected()));
    }
    offered = offered.or(pairedByHash);
    RowSelection unread = allOf(previous);
    keys.add(
        changelog
            .unfiltered()
            .scan(unread.inputs(), key.aliases(), List.of(AddedColumn.INPUT, AddedColumn.ROW))
            .map(unread::pick)
            .select(key.selected()));
    return TaskRunner.of(session).keep("withdrawn", Rows.union(keys));
  }

  /** Frees what the rows of its {@link Matches} need. */
  void release() {
    selections.forEach(selection -> selection.release(session));
    compared.values().forEach(part -> session.drop(part.table()));
  }

  @CanIgnoreReturnValue
  private PartComparison compare(Rows all, LedgerEntry part, RowSelection selection) {
    Relation stored = contents.ofStored(changelog, selection, mayLackValues).relation(session);
    RowSet numbers = numbersOf(selection);
    Relation rows =
        contents.ofNew(all.where(Sql.of("input = %s", number(part.id())))).relation(session);
    PartComparison found = PartComparison.of(session, contents, rows, stored, numbers, copies);
    if (!copies
        && found.repeated().size() + session.count(found.others()) != part.contents().logged()) {
      copies = true;
      session.drop(found.table());
      found = PartComparison.of(session, contents, rows, stored, numbers, true);
    }
    compared.put(part.id(), found);
    offered = offered.or(found.offered());
    return found;
  }

  private Matches byHash(
      Rows all, Optional<KeySet> competing, Set<LedgerEntry> parts, Load previous) {
    List<Rows> left = new ArrayList<>();
    List<Rows> stored = new ArrayList<>();
    Map<Long, RowSet> repeated = new TreeMap<>();
    compared.forEach(
        (part, found) -> {
          repeated.put(part, found.repeated());
          left.add(Rows.in(found.others()));
          stored.add(Rows.in(found.lacking()).select(SelectList.of("input", "row_no", "contents")));
        });
    List<LedgerEntry> unread =
        parts.stream().filter(part -> !compared.containsKey(part.id())).toList();
    if (!unread.isEmpty()) {
      left.add(all.where(InputIds.of(unread).contains(Sql.of("input"))));
    }
    stored.add(contents.hashed(contents.ofStored(changelog, allOf(previous), mayLackValues)));
    Rows rows = Rows.union(left);
    Rows eligible =
        contents.hashed(
            contents.ofNew(
                competing
                    .map(keys -> keys.notAmong(rows.making((task, same) -> same)))
                    .orElse(rows)));
    HashComparison found = HashComparison.of(session, eligible, Rows.union(stored), copies);
    if (!found.isOneToOne()) {
      found = HashComparison.of(session, eligible, Rows.union(stored), true);
    }
    found.repeated().forEach((part, more) -> repeated.merge(part, more, RowSet::or));
    pairedByHash = RowSet.union(found.repeated().values());
    RowSelection unpaired = selection(InputIds.ALL, found.paired(), List.of());
    return new Matches(
        repeated,
        rows.map(
            (task, some) ->
                unpaired
                    .pick(task, some, Sql.of("input"), Sql.of("row_no"))
                    .without("repeated_by", "last_period")));
  }

  /** The rows of a load that have not been offered yet. */
  private RowSelection allOf(Load load) {
    return stored(
        load.parts().stream()
            .filter(part -> offered.sizeOf(part.id()) < TableLog.storedRows(List.of(part)))
            .toList(),
        index.sets().of(load.parts()));
  }

  /** The rows of a part that lie in the few inputs which hold most of them. */
  private RowSelection mostOf(LedgerEntry part) {
    long least = part.contents().logged() / LARGE_SHARE;
    RowSet older = index.sets().of(part);
    return stored(
        TableLog.storedRows(List.of(part)) > least ? List.of(part) : List.of(),
        older.of(holder -> older.sizeOf(holder) > least));
  }

  private RowSelection stored(List<LedgerEntry> parts, RowSet more) {
    InputIds whole = InputIds.of(parts);
    return selection(whole, offered.of(whole::contains), List.of(Span.of(more.minus(offered))));
  }

  private RowSelection selection(InputIds whole, RowSet leftOut, List<Span> spans) {
    RowSelection selection = index.selection(whole, leftOut, spans);
    selections.add(selection);
    return selection;
  }

  /** Only the changelog knows how an input's rows are numbered, and which have been erased. */
  private RowSet numbersOf(RowSelection selection) {
    Relation rows =
        changelog
            .unfiltered()
            .rows(selection.inputs(), List.of(), List.of(AddedColumn.INPUT, AddedColumn.ROW));
    return PartComparison.setOf(
        session,
        selection
            .pick(session, rows)
            .select(
                SelectList.of().with("input", Sql.of("_input")).with("row_no", Sql.of("_row"))));
  }
}
