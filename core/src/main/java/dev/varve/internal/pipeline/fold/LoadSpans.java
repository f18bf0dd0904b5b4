package dev.varve.internal.pipeline.fold;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.internal.state.changelog.RowSelection;
import dev.varve.internal.state.changelog.RowSelection.Span;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.RepeatedSets;
import dev.varve.internal.state.ledger.Repeats;
import dev.varve.internal.state.ledger.RowSet;
import dev.varve.internal.state.loads.Load;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Follows the changelog's stored rows through the loads that repeat them. A row that a run of loads
 * has is one event, in the first of those loads, and knows the period of the last.
 */
final class LoadSpans {
  private final TableLog log;
  private final RepeatedSets sets;
  private final List<Load> loads;

  /** The periods in which a table was truncated. */
  private final Set<Integer> truncated = new HashSet<>();

  LoadSpans(TableLog log) {
    this.log = log;
    this.sets = log.repeats().sets();
    this.loads = log.timeline().loads();
    for (LedgerEntry entry : log.truncating()) {
      log.timeline()
          .spans(entry.contents(), log.settings().loads().overlap())
          .forEach(span -> truncated.add(span.period()));
    }
  }

  /** Whether some load repeats a row. */
  static boolean exist(TableLog log) {
    return log.timeline().loads().stream().anyMatch(LoadSpans::repeats);
  }

  /**
   * Selects the events of some parts of loads.
   *
   * @param restated the period of a load for whose every row there is to be an event; 0 for none
   */
  RowSelection of(List<LedgerEntry> parts, int restated) {
    Set<Long> wanted = Set.copyOf(LedgerEntry.ids(parts));
    int first =
        parts.stream()
            .mapToInt(part -> log.timeline().loadOf(part.id()).orElseThrow().period())
            .min()
            .orElseThrow();
    List<Load> walked = loads.subList(Math.max(0, first - 2), loads.size());
    sets.fetch(walked.stream().flatMap(load -> load.parts().stream()).toList());
    List<Span> ended = new ArrayList<>();
    // The runs that a part began with rows which are not its own.
    List<Span> open = new ArrayList<>();
    RowSet before = RowSet.EMPTY;
    for (Load load : walked) {
      RowSet now = sets.of(load.parts());
      RowSet carried =
          load.period() == restated || load.period() == walked.get(0).period()
              ? RowSet.EMPTY
              : carriedInto(load, now, before);
      open = end(before.minus(carried), load.period() - 1, open, ended);
      for (LedgerEntry part : load.parts()) {
        RowSet begun = sets.of(part).minus(carried);
        if (!begun.isEmpty()) {
          open.add(new Span(begun, part.id(), null));
        }
      }
      before = now;
    }
    end(before, loads.size(), open, ended);
    List<Span> spans =
        ended.stream()
            .map(
                span ->
                    span.repeatedBy() == null
                        ? new Span(span.rows().of(wanted::contains), null, span.lastPeriod())
                        : span)
            .filter(span -> !span.rows().isEmpty())
            .filter(span -> span.repeatedBy() == null || wanted.contains(span.repeatedBy()))
            .toList();
    return log.repeats().selection(InputIds.of(parts), RowSet.EMPTY, spans);
  }

  /**
   * Whether all that a load repeats are rows of the load before, and change nothing by themselves.
   */
  boolean carriesOn(Load load) {
    if (load.period() == 1 || !repeats(load)) {
      return false;
    }
    RowSet now = sets.of(load.parts());
    return carriedInto(load, now, sets.of(before(load).parts())).size() == now.size();
  }

  Load before(Load load) {
    return loads.get(load.period() - 2);
  }

  /** Of the rows that a load repeats, those that need no event in it. */
  private RowSet carriedInto(Load load, RowSet now, RowSet repeatedBefore) {
    Load previous = before(load);
    if (now.isEmpty()
        || truncated.contains(previous.period())
        || !isPlain(load, now)
        || !isPlain(previous, repeatedBefore)) {
      return RowSet.EMPTY;
    }
    Set<Long> own = Set.copyOf(LedgerEntry.ids(previous.parts()));
    return now.and(repeatedBefore).or(now.of(own::contains));
  }

  /**
   * Whether each of a load's rows simply holds from the load's time until the next load. That is
   * not so where rows compete for a key, or segments start at different times. Without a key, a
   * load ends rows only if it is whole and replaces the table.
   */
  private boolean isPlain(Load load, RowSet repeated) {
    return !load.hasDuplicates()
        && load.lateStarts().isEmpty()
        && (!log.settings().key().isEmpty() || (load.whole() && log.keepsRepeatedRows()))
        && repeated.size() == load.parts().stream().mapToLong(Repeats::in).sum();
  }

  /** Ends the runs of some rows with a period, and returns what is left of the open ones. */
  @CanIgnoreReturnValue
  private static List<Span> end(RowSet rows, int period, List<Span> open, List<Span> ended) {
    List<Span> left = new ArrayList<>();
    RowSet own = rows;
    for (Span span : open) {
      RowSet ending = span.rows().and(rows);
      RowSet lasting = span.rows().minus(ending);
      own = own.minus(ending);
      ended.add(new Span(ending, span.repeatedBy(), period));
      if (!lasting.isEmpty()) {
        left.add(new Span(lasting, span.repeatedBy(), null));
      }
    }
    ended.add(new Span(own, null, period));
    return left;
  }

  private static boolean repeats(Load load) {
    return load.parts().stream().anyMatch(part -> Repeats.in(part) > 0);
  }
}
