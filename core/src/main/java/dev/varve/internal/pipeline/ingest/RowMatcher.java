package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.number;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.internal.base.sql.KeyColumns;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.RepeatIndex;
import dev.varve.internal.state.changelog.RowSelection;
import dev.varve.internal.state.changelog.RowSelection.Span;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Repeats;
import dev.varve.internal.state.ledger.RowSet;
import dev.varve.internal.state.loads.Load;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Pairs a reload's rows with stored rows that are the same, one to one.
 *
 * <p>Rows that fit in memory together are compared in full. A reload mostly comes in the order of
 * the load before, so that goes a part at a time. The rows that are left are matched by their
 * SHA-256, so only hashes and row numbers ever spill to disk or are shuffled.
 */
final class RowMatcher {
  private static final SqlTemplate MATCH = SqlTemplate.load(RowMatcher.class, "match.sql");
  private static final KeyColumns BY_CONTENTS = KeyColumns.of(List.of(Sql.of("contents")));

  /**
   * An older input is worth decoding for one part if it holds one in so many of that part's rows.
   */
  private static final int LARGE_SHARE = 10;

  /** The unmatched rows are kept, instead of decoded again, if at most one in so many is left. */
  private static final int FEW_LEFT = 10;

  /**
   * What was paired.
   *
   * @param repeated for each new part, the stored rows that it repeats
   * @param others the new rows that repeat none
   */
  record Matches(Map<Long, RowSet> repeated, Rows others) {}

  private final Session session;
  private final TaskRunner runner;
  private final RowContents contents;
  private final RepeatIndex index;
  private final Changelog changelog;
  private final Map<Long, RowSet> repeated = new TreeMap<>();
  private final List<RowSelection> selections = new ArrayList<>();

  /** The new rows that have been paired. */
  private RowSet paired = RowSet.EMPTY;

  /** The stored rows that have been paired, also with the load's earlier parts. */
  private RowSet used;

  /** Whether a row may be there twice, so that its copies must be numbered. */
  private boolean copies;

  RowMatcher(
      Session session,
      RowContents contents,
      RepeatIndex index,
      Changelog changelog,
      RowSet used,
      boolean copies) {
    this.session = session;
    this.runner = TaskRunner.of(session);
    this.contents = contents;
    this.index = index;
    this.changelog = changelog;
    this.used = used;
    this.copies = copies;
  }

  /**
   * @param rows those of the new parts, as {@link TypedSlice#rows} gives them
   * @param eligible leaves out those that must be stored in any case
   * @param parts each new part, with the part of the load before that is likely to resemble it
   */
  Matches match(
      Rows rows, UnaryOperator<Rows> eligible, Map<LedgerEntry, LedgerEntry> parts, Load previous) {
    RowSet older = index.sets().of(previous.parts());
    InputIds whole = InputIds.of(previous.parts());
    long newRows = TableLog.rows(parts.keySet());
    long room =
        runner.isCluster() || session.rowSizes().areWide()
            ? 0
            : Tuning.TASK_COPIES * runner.rowsPerTask(changelog.rowBytes());
    // Other tables share the memory, and parts take no longer one at a time.
    if (Math.max(newRows, TableLog.rows(previous.parts())) <= room / 4) {
      pair(eligible.apply(rows), stored(whole, older), false);
      return new Matches(repeated, unpaired(rows));
    }
    parts.forEach(
        (part, before) -> {
          if (before.contents().logged() <= room) {
            pair(
                eligible.apply(rows.where(Sql.of("input = %s", number(part.id())))),
                mostOf(before),
                false);
          }
        });
    Rows left =
        paired.isEmpty() || (newRows - paired.size()) * FEW_LEFT > newRows
            ? rows
            : runner.keep("unpaired", unpaired(rows));
    if (paired.size() < newRows) {
      pair(eligible.apply(left == rows ? unpaired(rows) : left), stored(whole, older), true);
    }
    return new Matches(repeated, unpaired(left));
  }

  /** Frees what the rows of its {@link Matches} need. */
  void release() {
    selections.forEach(selection -> selection.release(session));
  }

  /** The rows of a part that lie in the few inputs which hold most of them. */
  private Rows mostOf(LedgerEntry part) {
    long least = part.contents().logged() / LARGE_SHARE;
    RowSet older = index.sets().of(part);
    boolean ownRows = part.contents().logged() - Repeats.in(part) > least;
    return stored(
        InputIds.of(ownRows ? List.of(part) : List.of()),
        older.of(holder -> older.sizeOf(holder) > least));
  }

  private Rows stored(InputIds whole, RowSet more) {
    RowSelection selection =
        index.selection(whole, used.of(whole::contains), List.of(Span.of(more.minus(used))));
    selections.add(selection);
    return contents.ofStored(changelog, selection);
  }

  private Rows unpaired(Rows rows) {
    if (paired.isEmpty()) {
      return rows;
    }
    RowSelection selection = index.selection(InputIds.ALL, paired, List.of());
    selections.add(selection);
    return rows.map(
        (task, some) ->
            selection
                .pick(task, some, Sql.of("input"), Sql.of("row_no"))
                .without("repeated_by", "last_period"));
  }

  private void pair(Rows rows, Rows stored, boolean byHash) {
    List<Rows> sides =
        Stream.of(contents.ofNew(rows), stored)
            .map(side -> byHash ? side.map(RowMatcher::hashed) : side)
            .toList();
    if (!pair(sides) && !copies) {
      copies = true;
      pair(sides);
    }
  }

  private static Relation hashed(Session task, Relation rows) {
    // Half of the hash, as a number, takes a fraction of the room that its text does.
    return rows.with(SelectList.of().with("digest", Sql.of("sha256(contents)")))
        .select(SelectList.of("input", "row_no").with("half", Sql.of("left(digest, 32)::UUID")))
        .select(SelectList.of("input", "row_no").with("contents", Sql.of("half")));
  }

  /** Records the pairs and returns true, unless some row is in two of them. */
  @CanIgnoreReturnValue
  private boolean pair(List<Rows> sides) {
    Sql copy =
        copies
            ? Sql.of("row_number() OVER (PARTITION BY contents ORDER BY input, row_no)")
            : Sql.number(1);
    Relation words =
        runner
            .keepByKey("repeats", BY_CONTENTS, sides, both -> words(both.get(0), both.get(1), copy))
            .relation(session);
    RowSet.Builder own = new RowSet.Builder();
    Map<Long, RowSet.Builder> holders = new TreeMap<>();
    session.forEachOfMany(
        Sql.of("SELECT input, holder, word, bits FROM %s ORDER BY ALL", words),
        row -> {
          long input = row.getLong(1);
          long holder = row.getLong(2);
          (holder == input ? own : holders.computeIfAbsent(input, part -> new RowSet.Builder()))
              .accept(holder, row.getLong(3), row.getLong(4));
        });
    RowSet ours = own.build();
    Map<Long, RowSet> theirs = new TreeMap<>();
    holders.forEach((part, rows) -> theirs.put(part, rows.build()));
    RowSet all = RowSet.union(theirs.values());
    if (all.size() != ours.size()
        || theirs.entrySet().stream()
            .anyMatch(part -> part.getValue().size() != ours.sizeOf(part.getKey()))) {
      return false;
    }
    theirs.forEach((part, rows) -> repeated.merge(part, rows, RowSet::or));
    paired = paired.or(ours);
    used = used.or(all);
    return true;
  }

  private static Relation words(Relation rows, Relation stored, Sql copy) {
    Sql own = Sql.of("new.row_no");
    Sql old = Sql.of("old.row_no");
    return Relation.ofQuery(
        MATCH
            .with("new", rows)
            .with("old", stored)
            .with("copy", copy)
            .with("newWord", RowSelection.word(own))
            .with("newBit", RowSelection.bit(own))
            .with("oldWord", RowSelection.word(old))
            .with("oldBit", RowSelection.bit(old)),
        "input",
        "holder",
        "word",
        "bits");
  }
}
