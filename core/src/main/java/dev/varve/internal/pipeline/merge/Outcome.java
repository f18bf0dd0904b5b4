package dev.varve.internal.pipeline.merge;

import dev.varve.KeyCounts;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What catching up will do.
 *
 * @param impacts by period, for each load that is about to impute deletes for the first time
 */
public record Outcome(List<Commit> commits, KeyCounts keys, Map<Integer, Impact> impacts) {
  public static final Outcome NONE = new Outcome(List.of(), KeyCounts.NONE, Map.of());

  /** How many keys were live before a load, and how many of those it lacks. */
  public record Impact(long live, long deleted) {
    Impact plus(Impact other) {
      return new Impact(live + other.live, deleted + other.deleted);
    }
  }

  static Outcome of(KeyCounts keys) {
    return new Outcome(List.of(), keys, Map.of());
  }

  /** With the counts of other keys. */
  Outcome plus(Outcome other) {
    Map<Integer, Impact> all = new TreeMap<>(impacts);
    other.impacts.forEach((period, impact) -> all.merge(period, impact, Impact::plus));
    return new Outcome(commits, keys.plus(other.keys), all);
  }

  /** All commits, with this outcome's counts. */
  Outcome and(List<Commit> more) {
    return new Outcome(Stream.concat(commits.stream(), more.stream()).toList(), keys, impacts);
  }
}
