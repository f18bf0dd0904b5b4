package dev.varve.model;

import static java.time.ZoneOffset.UTC;

import dev.varve.model.State.Cause;
import dev.varve.testing.Row;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Turns one key's states into the rows of its history. */
record History(HistoryRules rules, Columns columns) {
  /** A version, or the gap after a delete, which keeps the values of the version before it. */
  private record Span(
      Instant from, Instant changed, Cause cause, Map<String, @Nullable Object> values) {
    boolean isLive() {
      return cause == Cause.UPDATE;
    }
  }

  /** From the first version on that no change before the horizon has ended. */
  List<Row> rowsOf(Key key, List<State> states, Instant horizon) {
    List<Span> spans = spansOf(key, states);
    while (!spans.isEmpty()
        && (!spans.get(0).isLive()
            || (spans.size() > 1 && spans.get(1).changed().isBefore(horizon)))) {
      spans.remove(0);
    }
    List<Row> rows = new ArrayList<>();
    for (int i = 0; i < spans.size(); i++) {
      if (spans.get(i).isLive() || rules.recordsDeletes()) {
        rows.add(row(spans.get(i), i + 1 < spans.size() ? spans.get(i + 1) : null));
      }
    }
    return rows;
  }

  private List<Span> spansOf(Key key, List<State> states) {
    List<Span> spans = new ArrayList<>();
    for (State state : states) {
      Span last = spans.isEmpty() ? null : spans.get(spans.size() - 1);
      boolean wasLive = last != null && last.isLive();
      Map<String, @Nullable Object> values = columns.typed(key, state.values());
      if (!state.isLive()) {
        if (wasLive) {
          spans.add(new Span(state.time(), state.time(), state.cause(), last.values()));
        }
      } else if (wasLive && tracked(values).equals(tracked(last.values()))) {
        spans.set(spans.size() - 1, new Span(last.from(), last.changed(), Cause.UPDATE, values));
      } else {
        spans.add(new Span(date(state, values, last), state.time(), Cause.UPDATE, values));
      }
    }
    return spans;
  }

  private Map<String, @Nullable Object> tracked(Map<String, @Nullable Object> values) {
    Map<String, @Nullable Object> tracked = new TreeMap<>(values);
    rules.ignored().forEach(tracked::remove);
    return tracked;
  }

  private Instant date(State state, Map<String, @Nullable Object> values, @Nullable Span previous) {
    if (rules.rowTime() != null && values.get(rules.rowTime()) instanceof LocalDateTime local) {
      Instant rowTime = local.toInstant(UTC);
      if (!rowTime.isAfter(state.time())
          && (previous == null || rowTime.isAfter(previous.from()))) {
        return rowTime;
      }
    }
    return state.time();
  }

  private Row row(Span span, @Nullable Span next) {
    Instant openEnd =
        rules.openEnd() == null ? null : rules.openEnd().atStartOfDay().toInstant(UTC);
    Map<String, @Nullable Object> row = new TreeMap<>(span.values());
    row.put("_valid_from", span.from());
    row.put("_valid_to", next == null ? openEnd : next.from());
    row.put("_is_current", next == null && span.isLive());
    row.put("_ended_by", next == null ? null : next.cause().name().toLowerCase(Locale.ROOT));
    if (rules.recordsDeletes()) {
      row.put("_is_deleted", !span.isLive());
    }
    return new Row(row);
  }
}
