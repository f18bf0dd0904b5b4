package dev.varve.internal.exec;

import static dev.varve.internal.base.sql.Sql.number;

import dev.varve.internal.base.sql.KeyColumns;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Sql;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Some keys, against which other rows are matched. While they are few, they are broadcast to every
 * task. Otherwise both sides are shuffled, so that nothing large is read by more than one task.
 *
 * @param rows {@linkplain TaskRunner#keep kept} ones
 */
public record KeySet(TaskRunner runner, KeyColumns key, Rows rows) {
  /** Beyond this, a Bloom filter lets most rows through. */
  private static final int MOST_KEYS_PER_WORD = 32;

  private static final int WORDS_PER_BROADCAST_KEY = 4;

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
            List.of(Rows.union(all.stream().map(rows -> rows.select(key.selected())).toList())),
            keys ->
                Relation.ofQuery(
                    Sql.of("SELECT DISTINCT * FROM %s", keys.get(0)), keys.get(0).columns()));
    return runner.count(distinct) == 0
        ? Optional.empty()
        : Optional.of(new KeySet(runner, key, distinct));
  }

  /** Whether the keys are few enough for every task to get a copy. */
  public boolean isBroadcast() {
    return rows.size().rows() <= runner.broadcastLimit();
  }

  public Rows among(Rows others) {
    KeyColumns by = key;
    return isBroadcast()
        ? prefilter(others)
        : join(prefilter(others), both -> by.among(both.get(0), both.get(1)));
  }

  public Rows notAmong(Rows others) {
    KeyColumns by = key;
    Rows keys = rows;
    return isBroadcast()
        ? others.narrowed((session, all) -> by.notAmong(all, keys.relation(session)))
        : join(others, both -> by.notAmong(both.get(0), both.get(1)));
  }

  /** Takes a query of the other rows and then these, which treats each of the others by itself. */
  public Rows join(Rows others, TaskRunner.Query query) {
    Rows keys = rows;
    return isBroadcast()
        ? others.map((session, all) -> query.over(List.of(all, keys.relation(session))))
        : runner.keepByKey("matching", key, List.of(others, rows), query);
  }

  /** The rows that have one of the keys, and perhaps more. No row is moved. */
  public Rows prefilter(Rows others) {
    KeyColumns by = key;
    Rows keys = rows;
    if (isBroadcast()) {
      return others.narrowed((session, all) -> by.among(all, keys.relation(session)));
    }
    long count = rows.size().rows();
    long words = Math.min(count, WORDS_PER_BROADCAST_KEY * runner.broadcastLimit());
    boolean spares = count <= MOST_KEYS_PER_WORD * words && count * 2 < others.size().rows();
    return spares ? bloomFiltered(others, words) : others;
  }

  /** Probes a Bloom filter of the keys: a table of words, in which each key sets three bits. */
  private Rows bloomFiltered(Rows others, long words) {
    Sql hash = Sql.of("hash(%s)", key.sql());
    Sql word = Sql.of("(%s %% %s)", hash, number(words));
    Sql bits =
        Sql.of(
            "(%s)",
            Sql.join(
                " | ",
                Stream.of(40, 48, 56)
                    .map(shift -> Sql.of("(1::UBIGINT << (%s >> %s) %% 63)", hash, number(shift)))
                    .toList()));
    Rows filter =
        runner.keepByKey(
            "bloom_filter",
            KeyColumns.of(List.of(Sql.of("varve_word"))),
            List.of(rows.select(SelectList.of().with("varve_word", word).with("varve_bits", bits))),
            marks ->
                marks
                    .get(0)
                    .groupedBy(
                        List.of("varve_word"),
                        SelectList.of().with("varve_bits", Sql.of("bit_or(varve_bits)"))));
    return others.narrowed(
        (session, all) ->
            Relation.ofQuery(
                Sql.of(
                    "SELECT a.* FROM %1$s a JOIN %2$s b ON %3$s = varve_word WHERE (varve_bits &"
                        + " %4$s) = %4$s",
                    all, filter.relation(session), word, bits),
                all.columns()));
  }
}
