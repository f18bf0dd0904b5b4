package dev.varve.truth;

import dev.varve.truth.Bucket.View;
import dev.varve.truth.Database.State;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The times at which the files tell what the whole table held. They do not while a load is read,
 * where stamps are out of order, or once a file was gone before any run could take it.
 */
final class Evidence {
  /**
   * @param state null if the files do not tell it
   * @param needs what must hold for the views of the runs
   */
  private record Entry(
      Instant from, Instant to, @Nullable State state, List<Predicate<List<View>>> needs) {}

  private final List<Entry> entries = new ArrayList<>();
  private final List<Predicate<List<View>>> needs = new ArrayList<>();

  private boolean rowsAreWhole = true;

  /** Between the told times, a row may be pieced together from values of different times. */
  void mixRows() {
    rowsAreWhole = false;
  }

  boolean rowsAreWhole() {
    return rowsAreWhole;
  }

  /** What is told from now on also rests on some run's having such a view. */
  void need(Predicate<View> view) {
    needOfAll(views -> views.stream().anyMatch(view));
  }

  void needOfAll(Predicate<List<View>> views) {
    needs.add(views);
  }

  /** What is told from now on rests on nothing earlier. */
  void startAfresh() {
    needs.clear();
  }

  void tell(Instant stamp, State state) {
    entries.add(new Entry(stamp, stamp, state, List.copyOf(needs)));
  }

  /** Something happened that the files date no better than this. */
  void blur(Instant from, Instant to) {
    entries.add(new Entry(from, to, null, List.of()));
  }

  /** The first and the last moment of each state that these views tell. */
  Map<Instant, State> toldBy(List<View> views) {
    Map<Instant, State> told = new TreeMap<>();
    Instant latest = Instant.MIN;
    for (int i = 0; i < entries.size(); i++) {
      Entry entry = entries.get(i);
      Instant next =
          entries.subList(i + 1, entries.size()).stream()
              .map(Entry::from)
              .min(Comparator.naturalOrder())
              .orElse(entry.to().plusSeconds(1));
      if (entry.state() != null
          && !entry.from().isBefore(latest)
          && entry.from().isBefore(next)
          && entry.needs().stream().allMatch(need -> need.test(views))) {
        told.put(entry.from(), entry.state());
        told.put(next.minus(1, ChronoUnit.MICROS), entry.state());
      }
      latest = entry.to().isAfter(latest) ? entry.to() : latest;
    }
    return told;
  }
}
