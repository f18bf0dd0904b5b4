package dev.varve.internal.pipeline.fold;

import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.exec.Rows;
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
import java.util.Optional;

/**
 * How a reload differs from the load before it, as {@linkplain EventRow events}. A row that it
 * repeats stays as it is, unless something else has happened to it since that load.
 *
 * @param previous the load before
 * @param added the rows that the load before lacks, and the keys of the reload's rejects
 * @param withdrawn the keys of the rows of the load before that the reload lacks, and of its
 *     rejects. In a table without a key, those rows' values
 * @param repeated the reload's other rows, which are most of the table
 * @param repeatedRows how many those are
 */
public record ReloadDifference(
    Load previous, Rows added, Rows withdrawn, Rows repeated, long repeatedRows) {
  /** Empty unless the changelog knows the difference. */
  public static Optional<ReloadDifference> of(TableLog log, Load reload) {
    LoadSpans spans = new LoadSpans(log);
    // A whole load must also delete the keys that only earlier loads had.
    if (!spans.carriesOn(reload) || (reload.whole() && !spans.before(reload).whole())) {
      return Optional.empty();
    }
    Load previous = spans.before(reload);
    RepeatIndex index = log.repeats();
    RowSet now = index.sets().of(reload.parts());

    RowSelection repeated =
        index.selection(InputIds.NONE, RowSet.EMPTY, spansOf(index, reload, RowSet.EMPTY));
    Events events = new Events(log);
    SelectList identity = log.identity().selected();
    List<Rows> withdrawn = new ArrayList<>();
    withdrawn.add(
        index
            .withdrawnKeys(reload, previous)
            .orElseGet(
                () ->
                    events.selected(
                        rowsBesides(index, previous, now), previous.parts(), List.of())));
    events.ofKeptKeys(previous.parts()).ifPresent(withdrawn::add);
    return Optional.of(
        new ReloadDifference(
            previous,
            events.withKeptKeys(
                events.stored(reload.parts(), reload.parts(), List.of()), reload.parts()),
            Rows.union(withdrawn.stream().map(rows -> rows.select(identity)).toList()),
            events.selected(repeated, reload.parts(), List.of()),
            now.size()));
  }

  /** Those of some entries whose changes may have come after the load before. */
  public List<LedgerEntry> changesSince(List<LedgerEntry> entries, TableLog log) {
    long since = previous.time() - Micros.of(log.settings().loads().overlap());
    return entries.stream()
        .filter(entry -> entry.holdsChanges() && entry.contents().latest() >= since)
        .toList();
  }

  private static RowSelection rowsBesides(RepeatIndex index, Load load, RowSet leftOut) {
    InputIds own = InputIds.of(load.parts());
    return index.selection(own, leftOut.of(own::contains), spansOf(index, load, leftOut));
  }

  private static List<Span> spansOf(RepeatIndex index, Load load, RowSet leftOut) {
    return load.parts().stream()
        .map(part -> new Span(index.sets().of(part).minus(leftOut), part.id(), null))
        .filter(span -> !span.rows().isEmpty())
        .toList();
  }
}
