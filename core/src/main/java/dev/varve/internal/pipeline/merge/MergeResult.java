package dev.varve.internal.pipeline.merge;

import dev.varve.KeyCounts;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What catching up will do.
 *
 * @param impacts by period, for each load that is guarded
 */
public record MergeResult(
    @SuppressWarnings("serial") // A task returns none.
        List<PlannedCommit> commits,
    KeyCounts keys,
    Map<Integer, Impact> impacts)
    implements Serializable {
  public static final MergeResult NONE = new MergeResult(List.of(), KeyCounts.NONE, Map.of());

  /** How many keys were live before a load, and how many of those it lacks. */
  public record Impact(long live, long deleted) implements Serializable {
    Impact plus(Impact other) {
      return new Impact(live + other.live, deleted + other.deleted);
    }
  }

  static MergeResult of(KeyCounts keys) {
    return new MergeResult(List.of(), keys, Map.of());
  }

  /** With the counts of other keys. */
  MergeResult plus(MergeResult other) {
    Map<Integer, Impact> all = new TreeMap<>(impacts);
    other.impacts.forEach((period, impact) -> all.merge(period, impact, Impact::plus));
    return new MergeResult(commits, keys.plus(other.keys), all);
  }

  /** All commits, with this outcome's counts. */
  MergeResult and(List<PlannedCommit> more) {
    return new MergeResult(Stream.concat(commits.stream(), more.stream()).toList(), keys, impacts);
  }
}
