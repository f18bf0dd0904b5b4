package dev.varve.database.postgres;

import static java.util.stream.Collectors.toSet;

import java.util.Set;
import java.util.stream.Stream;

/**
 * Which transactions a copy holds. The order of commits in the log is not quite the order in which
 * they become visible, so no point in the log can say that.
 *
 * @param until a point after all their commits
 * @param next the first transaction id that had not ended, nor any after it
 * @param open ids before that one which had not ended either
 */
record Visibility(String until, int next, Set<Integer> open) {
  /** Reads the point, a space, and PostgreSQL's text for the snapshot. */
  static Visibility parse(String text) {
    String[] parts = text.split("[ :]", -1);
    return new Visibility(
        parts[0],
        (int) Long.parseLong(parts[2]),
        Stream.of(parts[3].split(",", -1))
            .filter(id -> !id.isEmpty())
            .map(id -> (int) Long.parseLong(id))
            .collect(toSet()));
  }

  /**
   * The log has only the lower half of an id, which wraps around.
   *
   * @param after the end of the commit before the transaction's
   */
  boolean holds(long transaction, String after) {
    int id = (int) transaction;
    return after.compareTo(until) < 0 && id - next < 0 && !open.contains(id);
  }
}
