package dev.varve.model;

import dev.varve.model.KeyChanges.Half;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which key changes a load has already seen. It is told each change in the order of the replay. */
final class LoadedMoves {
  /** What last happened to a key. */
  private record Step(Half half, InputRow row, Instant time) {}

  /**
   * A key change to a key of the load. Without a prior step, it follows the load's row directly.
   */
  private record Arrival(
      Step own, @Nullable Step prior, Instant loadEnd, Map<String, String> loaded) {}

  private final Map<Key, Map<String, String>> rows = new HashMap<>();
  private final Map<Key, Step> last = new HashMap<>();
  private final Map<Integer, Arrival> arrivals = new HashMap<>();
  private Instant loadEnd = Instant.MIN;

  void begin(Load load, Duration overlap) {
    rows.clear();
    last.clear();
    load.acceptedRows().forEach(row -> rows.put(row.key(), row.values()));
    loadEnd =
        load.parts().stream()
            .flatMap(part -> part.acceptedRows().stream().map(part::timeOf))
            .max(Instant::compareTo)
            .orElseThrow()
            .plus(overlap);
  }

  void add(Key key, Half half, InputRow row, Instant time) {
    Step step = new Step(half, row, time);
    Step prior = last.put(key, step);
    if (!half.oldKey() && row.inherits() && rows.containsKey(key)) {
      arrivals.put(half.change(), new Arrival(step, prior, loadEnd, rows.get(key)));
    }
  }

  /** For a departure that takes effect ahead of the arrival before it. */
  void addAhead(Half arrival, Half half, InputRow row, Instant time) {
    arrivals.computeIfPresent(
        arrival.change(),
        (change, was) -> new Arrival(was.own, new Step(half, row, time), was.loadEnd, was.loaded));
  }

  /** The values that the load has under a key change's new key. */
  Optional<Map<String, String>> row(int change) {
    return Optional.ofNullable(arrivals.get(change)).map(Arrival::loaded);
  }

  boolean hasSeen(int change) {
    Set<Integer> visited = new HashSet<>();
    Arrival arrival = arrivals.get(change);
    while (arrival != null && visited.add(arrival.own.half.change())) {
      Step own = arrival.own;
      Step prior = arrival.prior;
      boolean inTime = !own.time.isAfter(arrival.loadEnd);
      if (prior == null) {
        return inTime;
      }
      boolean alike =
          prior.half.oldKey()
              ? inTime
              : prior.row.oldKey().equals(own.row.oldKey())
                  && prior.row.values().equals(own.row.values());
      arrival = alike ? arrivals.get(prior.half.change()) : null;
    }
    return false;
  }
}
