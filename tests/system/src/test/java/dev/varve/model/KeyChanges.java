package dev.varve.model;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How the changes of each key at each instant belong together, where rows change their keys. */
final class KeyChanges {
  /** What a change does to one key. A key change has two: it leaves one and arrives at another. */
  record Half(int change, boolean oldKey) {}

  private record Place(Key key, Instant time) {}

  /** All that a half says. Only a key change has another key. */
  private record Content(
      boolean removes, @Nullable Key other, Map<String, String> values, @Nullable String sequence) {
    boolean isMove() {
      return other != null;
    }

    boolean contradicts(Content row) {
      return values.keySet().stream()
          .map(
              column ->
                  List.of(
                      values.get(column), row.values.getOrDefault(column, InputRow.UNAVAILABLE)))
          .anyMatch(
              pair -> !pair.contains(InputRow.UNAVAILABLE) && !pair.get(0).equals(pair.get(1)));
    }

    boolean reverses(Content last) {
      return removes != last.removes
          && Objects.equals(other, last.other)
          && values.equals(last.values)
          && !values.containsValue(InputRow.UNAVAILABLE);
    }
  }

  private final Map<Place, Map<Half, Content>> places = new HashMap<>();
  private final Set<Half> copies = new HashSet<>();

  /** For a departure, and the deletes just before it, the arrival that it follows. */
  private final Map<Half, Half> arrivals = new HashMap<>();

  /** Takes the changes in their order. */
  void add(int change, InputRow row, Instant time) {
    boolean delete = row.operation() == Operation.DELETE;
    boolean moves = !delete && !row.oldKey().equals(row.key());
    String sequence = row.stamp().sequence();
    at(row.key(), time)
        .put(
            new Half(change, false),
            new Content(delete, moves ? row.oldKey() : null, row.values(), sequence));
    if (moves) {
      at(row.oldKey(), time)
          .put(new Half(change, true), new Content(true, row.key(), row.values(), sequence));
    }
  }

  /** Once all changes have been added. */
  void relate() {
    places.values().forEach(this::findCopies);
    places.values().forEach(this::findDeletesOfOlderRows);
    places.values().forEach(this::findArrivals);
  }

  boolean isCopy(Half half) {
    return copies.contains(half);
  }

  @Nullable Half arrivalBefore(Half departure) {
    return arrivals.get(departure);
  }

  private Map<Half, Content> at(Key key, Instant time) {
    return places.computeIfAbsent(new Place(key, time), unused -> new LinkedHashMap<>());
  }

  private void findCopies(Map<Half, Content> halves) {
    Set<Content> seen = new HashSet<>();
    List<Half> repeats = new ArrayList<>();
    Content lastMove = null;
    boolean resending = false;
    for (Map.Entry<Half, Content> half : halves.entrySet()) {
      Content content = half.getValue();
      boolean repeated = !seen.add(content);
      if (repeated) {
        repeats.add(half.getKey());
      }
      if (content.isMove()) {
        resending = (lastMove != null && content.reverses(lastMove)) ? resending : repeated;
        if (repeated && resending) {
          copies.addAll(repeats);
        }
        repeats.clear();
        lastMove = content;
      }
    }
  }

  /** Such a delete has other values than the row that has just arrived. */
  private void findDeletesOfOlderRows(Map<Half, Content> halves) {
    Map.Entry<Half, Content> arrival = null;
    for (Map.Entry<Half, Content> half : halves.entrySet()) {
      Content content = half.getValue();
      if (copies.contains(half.getKey())) {
        continue;
      }
      if (content.isMove() || !content.removes) {
        arrival = content.isMove() && !content.removes ? half : null;
      } else if (arrival != null && content.contradicts(arrival.getValue())) {
        arrivals.put(half.getKey(), arrival.getKey());
      }
    }
  }

  private void findArrivals(Map<Half, Content> halves) {
    Half arrival = null;
    List<Half> deletes = new ArrayList<>();
    for (Map.Entry<Half, Content> half : halves.entrySet()) {
      Content content = half.getValue();
      if (copies.contains(half.getKey())) {
        continue;
      }
      if (!content.removes) {
        arrival = content.isMove() ? half.getKey() : deletes.isEmpty() ? arrival : null;
        deletes.clear();
      } else if (arrival != null) {
        deletes.add(half.getKey());
        if (content.isMove()) {
          for (Half departure : deletes) {
            arrivals.put(departure, arrival);
          }
          arrival = null;
        }
      }
    }
  }
}
