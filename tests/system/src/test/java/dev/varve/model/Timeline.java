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

  private record Change(InputFile file, int index) {
    InputRow row() {
      return file.acceptedRows().get(index);
    }

    Instant time() {
      return file.timeOf(row());
    }

    @Nullable String sequence() {
      return row().stamp().sequence();
    }

    boolean follows(Load load) {
      return !time().isBefore(load.time())
          || (!time().isBefore(load.time().minus(OVERLAP)) && file.endsAfter(load.time()));
    }
  }

  private final Map<Key, List<State>> states = new LinkedHashMap<>();

  /** What each key held before the deletes that share its latest time. */
  private final Map<Key, Map<String, String>> beforeDeletes = new HashMap<>();

  private final KeyChanges keyChanges = new KeyChanges();

  /** The values of the row that held a key when another arrived at it. */
  private final Map<Half, Map<String, String>> displaced = new HashMap<>();

  private Timeline() {}

  /** Each key's states, with times that rise strictly. */
  static Map<Key, List<State>> replay(List<InputFile> files) {
    List<Load> loads = Load.among(files);
    List<Change> changes = changesIn(files);
    changes.sort(comparing(change -> periodOf(change, loads)));
    Timeline timeline = new Timeline();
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
    return timeline.states;
  }

  private static List<Change> changesIn(List<InputFile> files) {
    List<Change> changes = new ArrayList<>();
    for (InputFile file : files) {
      for (int i = 0; !file.isLoadPart() && i < file.acceptedRows().size(); i++) {
        changes.add(new Change(file, i));
      }
    }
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
      remove(own, row.key(), change.time());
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
      append(row.key(), change.time(), Cause.UPDATE, filled(row, previous));
    }
    if (moves) {
      remove(old, row.oldKey(), change.time());
    }
  }

  /** A row that another has displaced leaves the key to that one. */
  private void remove(Half half, Key key, Instant time) {
    if (!keyChanges.isCopy(half) && !displaced.containsKey(keyChanges.arrivalBefore(half))) {
      append(key, time, Cause.DELETE, Map.of());
    }
  }

  private static Map<String, String> filled(InputRow row, Map<String, String> previous) {
    Map<String, String> values = new HashMap<>();
    row.values()
        .forEach(
            (column, value) -> {
              String known = value.equals(InputRow.UNAVAILABLE) ? previous.get(column) : value;
              if (known != null) {
                values.put(column, known);
              }
            });
    return values;
  }

  /** A key change looks past deletes of the old key at its own time, such as its own first copy. */
  private Map<String, String> previous(Key key, Instant time, boolean pastDeletes) {
    List<State> life = states.getOrDefault(key, List.of());
    if (life.isEmpty()) {
      return Map.of();
    }
    State last = life.get(life.size() - 1);
    return pastDeletes && last.cause() == Cause.DELETE && !time.isAfter(last.time())
        ? beforeDeletes.get(key)
        : last.values();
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
