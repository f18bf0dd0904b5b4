package dev.varve.internal.exec;

import static java.util.stream.Collectors.joining;

import dev.varve.internal.base.sql.KeyColumns;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Some keys, against which other rows are matched. While they are few, every task gets a copy.
 * Otherwise the rows are brought to them, so that nothing large is read by more than one task.
 *
 * @param rows {@linkplain TaskRunner#keep kept} ones
 */
public record KeySet(TaskRunner runner, KeyColumns key, Rows rows) {
  /** Beyond this, a sieve lets most rows through. */
  private static final int MOST_KEYS_PER_WORD = 32;

  private static final int WORDS_PER_SHARED_KEY = 4;

  /** The keys of some rows; empty if there are none. */
  public static Optional<KeySet> ofDistinct(
      TaskRunner runner, String name, KeyColumns key, List<Rows> all) {
    if (all.isEmpty()) {
      return Optional.empty();
    }
    Rows distinct =
        runner.keepByKey(
            name,
            key,
            List.of(Rows.union(all.stream().map(rows -> rows.select(key.list())).toList())),
            keys -> "SELECT DISTINCT * FROM " + keys.get(0));
    return runner.count(distinct) == 0
        ? Optional.empty()
        : Optional.of(new KeySet(runner, key, distinct));
  }

  /** Whether every task gets a copy. */
  public boolean isShared() {
    return rows.size().rows() <= runner.sharedKeys();
  }

  public Rows among(Rows others) {
    KeyColumns by = key;
    return isShared()
        ? roughly(others)
        : join(roughly(others), both -> "FROM " + by.among(both.get(0), both.get(1)));
  }

  public Rows notAmong(Rows others) {
    KeyColumns by = key;
    Rows keys = rows;
    return isShared()
        ? others.narrowed((session, all) -> by.notAmong(all, keys.sql(session)))
        : join(others, both -> "FROM " + by.notAmong(both.get(0), both.get(1)));
  }

  /** Takes a query of the other rows and then these, which treats each of the others by itself. */
  public Rows join(Rows others, TaskRunner.Query query) {
    Rows keys = rows;
    return isShared()
        ? others.map((session, all) -> "(" + query.over(List.of(all, keys.sql(session))) + ")")
        : runner.keepByKey("matching", key, List.of(others, rows), query);
  }

  /** The rows that have one of the keys, and perhaps more. No row is moved. */
  public Rows roughly(Rows others) {
    KeyColumns by = key;
    Rows keys = rows;
    if (isShared()) {
      return others.narrowed((session, all) -> by.among(all, keys.sql(session)));
    }
    long count = rows.size().rows();
    long words = Math.min(count, WORDS_PER_SHARED_KEY * runner.sharedKeys());
    boolean spares = count <= MOST_KEYS_PER_WORD * words && count * 2 < others.size().rows();
    return spares ? sieved(others, words) : others;
  }

  /** A Bloom filter, as a table of words in which each key sets three bits. */
  private Rows sieved(Rows others, long words) {
    String hash = "hash(" + key.list() + ")";
    String word = "(%s %% %d)".formatted(hash, words);
    String bits =
        Stream.of(40, 48, 56)
            .map(shift -> "(1::UBIGINT << (%s >> %d) %% 63)".formatted(hash, shift))
            .collect(joining(" | ", "(", ")"));
    Rows sieve =
        runner.keepByKey(
            "sieve",
            KeyColumns.of(List.of("varve_word")),
            List.of(rows.select(word + " AS varve_word, " + bits + " AS varve_bits")),
            marks ->
                "SELECT varve_word, bit_or(varve_bits) AS varve_bits FROM %s GROUP BY varve_word"
                    .formatted(marks.get(0)));
    return others.narrowed(
        (session, all) ->
            "(SELECT a.* FROM %1$s a JOIN %2$s b ON %3$s = varve_word WHERE (varve_bits & %4$s) = %4$s)"
                .formatted(all, sieve.sql(session), word, bits));
  }
}
