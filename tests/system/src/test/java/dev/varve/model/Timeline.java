package dev.varve.model;

import static java.util.Comparator.comparing;
import static java.util.Comparator.nullsFirst;

import dev.varve.model.KeyChanges.Half;
import dev.varve.model.State.Cause;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Replays loads and changes in their order, and keeps the states of each key that lasted. */
final class Timeline {
  private static final Duration OVERLAP = Duration.ofMinutes(10);
  private static final int BEFORE_ANY_LOAD = -1;

  private static final Comparator<Change> ORDER =
      comparing(Change::sequence, nullsFirst(SequenceOrder::compare))
          .thenComparing(Change::time)
          .thenComparing(change -> change.file().name(), SequenceOrder::compareNames)
          .thenComparingInt(Change::index);

  private record Change(InputFile file, int index, Instant time) {
    InputRow row() {
      return file.acceptedRows().get(index);
    }

    /** Whether both are one key change that inherits values, whatever their times. */
    boolean isSameMove(Change other) {
      return row().inherits()
          && other.row().inherits()
          && sequence() != null
          && other.sequence() != null
          && SequenceOrder.compare(sequence(), other.sequence()) == 0
          && row().key().equals(other.row().key())
          && row().oldKey().equals(other.row().oldKey())
          && row().values().equals(other.row().values());
    }

    @Nullable String sequence() {
      return row().stamp().sequence();
    }

    boolean follows(Load load) {
      Instant own = file.timeOf(row());
      return !own.isBefore(load.time())
          || (!own.isBefore(load.time().minus(OVERLAP)) && file.endsAfter(load.time()));
    }
  }

  private final Map<Key, List<State>> states = new LinkedHashMap<>();

  /** What each key held before the deletes that share its latest time. */
  private final Map<Key, @Nullable Map<String, String>> beforeDeletes = new HashMap<>();

  private final KeyChanges keyChanges = new KeyChanges();

  /** The values of the row that held a key when another arrived at it. */
  private final Map<Half, Map<String, String>> displaced = new HashMap<>();

  private final LoadedMoves loadedMoves = new LoadedMoves();

  /** Those of an earlier replay, since a later change can show what a load has seen. */
  private final LoadedMoves known;

  private final ErasedValue erased;

  private Timeline(LoadedMoves known, ErasedValue erased) {
    this.erased = erased;
    this.known = known;
  }

  /** Each key's states, with times that rise strictly. */
  static Map<Key, List<State>> replay(List<InputFile> files, ErasedValue erased) {
    List<Load> loads = Load.among(files);
    List<Change> changes = changesIn(files, loads);
    changes.sort(comparing(change -> periodOf(change, loads)));
    LoadedMoves moves = replay(loads, changes, new LoadedMoves(), erased).loadedMoves;
    Map<Key, List<State>> states = replay(loads, changes, moves, erased).states;
    states.values().forEach(life -> life.replaceAll(erased::shown));
    // A value that never became available is NULL.
    states
        .values()
        .forEach(
            life ->
                life.stream()
                    .filter(State::isLive)
                    .forEach(
                        state -> state.values().values().removeIf(InputRow.UNAVAILABLE::equals)));
    return states;
  }

  private static Timeline replay(
      List<Load> loads, List<Change> changes, LoadedMoves known, ErasedValue erased) {
    Timeline timeline = new Timeline(known, erased);
    for (int i = 0; i < changes.size(); i++) {
      timeline.keyChanges.add(i, changes.get(i).row(), changes.get(i).time());
    }
    timeline.keyChanges.relate();
    for (int period = BEFORE_ANY_LOAD; period < loads.size(); period++) {
      if (period != BEFORE_ANY_LOAD) {
        timeline.apply(loads.get(period));
      }
      for (int i = 0; i < changes.size(); i++) {
        if (periodOf(changes.get(i), loads) == period) {
          timeline.apply(i, changes.get(i));
        }
      }
    }
    return timeline;
  }

  private static List<Change> changesIn(List<InputFile> files, List<Load> loads) {
    List<Change> changes = new ArrayList<>();
    for (InputFile file : files) {
      for (int i = 0; !file.isLoadPart() && i < file.acceptedRows().size(); i++) {
        changes.add(new Change(file, i, file.timeOf(file.acceptedRows().get(i))));
      }
    }
    changes.sort(ORDER);
    changes.replaceAll(
        change ->
            changes.stream()
                .filter(
                    first ->
                        first.isSameMove(change)
                            && periodOf(first, loads) == periodOf(change, loads))
                .findFirst()
                .map(first -> new Change(change.file, change.index, first.time))
                .orElse(change));
    changes.sort(ORDER);
    return changes;
  }

  private static int periodOf(Change change, List<Load> loads) {
    int period = loads.size() - 1;
    while (period != BEFORE_ANY_LOAD && !change.follows(loads.get(period))) {
      period--;
    }
    return period;
  }

  private void apply(Load load) {
    loadedMoves.begin(load, OVERLAP);
    for (Key key : List.copyOf(states.keySet())) {
      List<State> life = states.get(key);
      if (life.get(life.size() - 1).isLive() && load.provesAbsent(key)) {
        append(key, load.time(), Cause.IMPUTED, Map.of());
      }
    }
    for (InputRow row : load.acceptedRows()) {
      append(
          row.key(),
          load.time(),
          Cause.UPDATE,
          filled(row, previous(row.key(), load.time(), false)));
    }
  }

  private void apply(int number, Change change) {
    InputRow row = change.row();
    Half own = new Half(number, false);
    if (row.operation() == Operation.DELETE) {
      remove(own, row.key(), change);
      return;
    }
    Half old = new Half(number, true);
    boolean moves = !row.oldKey().equals(row.key());
    if (!keyChanges.isCopy(own)) {
      Map<String, String> previous =
          displaced.getOrDefault(
              keyChanges.arrivalBefore(old), previous(row.oldKey(), change.time(), moves));
      List<State> life = states.getOrDefault(row.key(), List.of());
      if (!life.isEmpty() && life.get(life.size() - 1).isLive()) {
        displaced.put(own, life.get(life.size() - 1).values());
      }
      Map<String, String> values = filled(row, known.hasSeen(number) ? null : previous);
      known.row(number).ifPresent(loaded -> takeUnavailable(values, loaded));
      append(row.key(), change.time(), Cause.UPDATE, values);
      loadedMoves.add(row.key(), own, row, change.time());
    }
    if (moves) {
      remove(old, row.oldKey(), change);
    }
  }

  /** A row that another has displaced leaves the key to that one. */
  private void remove(Half half, Key key, Change change) {
    if (keyChanges.isCopy(half)) {
      return;
    }
    Half arrival = keyChanges.arrivalBefore(half);
    if (displaced.containsKey(arrival)) {
      loadedMoves.addAhead(arrival, half, change.row(), change.time());
    } else {
      append(key, change.time(), Cause.DELETE, Map.of());
      loadedMoves.add(key, half, change.row(), change.time());
    }
  }

  private static void takeUnavailable(Map<String, String> values, Map<String, String> loaded) {
    for (String column : List.copyOf(values.keySet())) {
      if (values.remove(column, InputRow.UNAVAILABLE)
          && !loaded.getOrDefault(column, InputRow.UNAVAILABLE).equals(InputRow.UNAVAILABLE)) {
        values.put(column, loaded.get(column));
      }
    }
  }

  /** Without a previous row, the values stay unavailable. */
  private Map<String, String> filled(InputRow row, @Nullable Map<String, String> previous) {
    Map<String, String> values = new HashMap<>();
    row.values()
        .forEach(
            (column, value) -> {
              String known =
                  value.equals(InputRow.UNAVAILABLE) && previous != null
                      ? previous.get(column)
                      : value;
              if (known != null) {
                values.put(column, known);
              }
            });
    return erased.left(row, previous, values);
  }

  /** A key change looks past deletes of the old key at its own time, such as its own first copy. */
  private @Nullable Map<String, String> previous(Key key, Instant time, boolean pastDeletes) {
    List<State> life = states.getOrDefault(key, List.of());
    if (life.isEmpty()) {
      return null;
    }
    State last = life.get(life.size() - 1);
    return pastDeletes && last.cause() == Cause.DELETE && !time.isAfter(last.time())
        ? beforeDeletes.get(key)
        : last.isLive() ? last.values() : null;
  }

  /** Raises the time to the greatest so far. Of the states that share a time, the last stays. */
  private void append(Key key, Instant time, Cause cause, Map<String, String> values) {
    if (cause == Cause.DELETE) {
      beforeDeletes.put(key, previous(key, time, true));
    }
    List<State> life = states.computeIfAbsent(key, unused -> new ArrayList<>());
    Instant raised = time;
    if (!life.isEmpty() && !raised.isAfter(life.get(life.size() - 1).time())) {
      raised = life.remove(life.size() - 1).time();
    }
    life.add(new State(raised, cause, values));
  }
}
