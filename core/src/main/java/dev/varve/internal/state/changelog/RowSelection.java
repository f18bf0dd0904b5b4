package dev.varve.internal.state.changelog;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.RowSet;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Picks rows by their input and their number, as {@link RowSet}s name them. DuckDB gets the sets as
 * a table with one row for each 64 numbers.
 *
 * @param whole the inputs of which all rows are picked, but for those that are left out
 * @param spans more rows to pick. A row comes once for each span that has it, and a span that no
 *     other part repeats takes the place of the row's own input
 * @param inTasks whether tasks will each see only a few of the inputs
 */
public record RowSelection(InputIds whole, RowSet leftOut, List<Span> spans, boolean inTasks)
    implements Serializable {
  /**
   * Rows that are picked together.
   *
   * @param repeatedBy the part for which they stand; null if they stand for themselves
   * @param lastPeriod that of the last load which has them, if that is of interest
   */
  public record Span(RowSet rows, @Nullable Long repeatedBy, @Nullable Integer lastPeriod)
      implements Serializable {
    public static Span of(RowSet rows) {
      return new Span(rows, null, null);
    }
  }

  private record Word(long input, long word, long bits, @Nullable Span span) {}

  /** SQL for the word that has a row. */
  public static Sql word(Sql row) {
    return Sql.of("(%s >> 6)", row);
  }

  /** SQL for a row's bit in its word. */
  public static Sql bit(Sql row) {
    return Sql.of("(1::UBIGINT << (%s & 63)::UBIGINT)", row);
  }

  /** All inputs that have a row to pick. */
  public InputIds inputs() {
    Set<Long> more = new HashSet<>();
    spans.forEach(span -> more.addAll(span.rows().inputs()));
    return whole.plus(more);
  }

  /**
   * The changelog rows that it picks, each with its {@code repeated_by} and {@code last_period}.
   */
  public Relation pick(Session session, Relation rows) {
    return pick(session, rows, Changelog.PLACE.input(), Changelog.PLACE.row());
  }

  /** As {@link #pick(Session, Relation)}, given SQL for a row's input and number. */
  public Relation pick(Session session, Relation rows, Sql input, Sql row) {
    if (leftOut.isEmpty() && spans.stream().allMatch(span -> span.rows().isEmpty())) {
      return rows.where(whole.contains(input))
          .with(
              SelectList.of()
                  .with("repeated_by", Sql.of("NULL::BIGINT"))
                  .with("last_period", Sql.of("NULL::INTEGER")));
    }
    Sql words =
        inTasks
            ? words(session, present(session, rows, input)::contains)
            : session.once(this, () -> words(session, any -> true));
    return Relation.ofQuery(
        SqlTemplate.of(
                """
                SELECT picked.*, repeated_by, last_period
                FROM ${rows} picked LEFT JOIN ${words} ON ${input} = word_input AND ${word} = word
                WHERE CASE WHEN bits IS NULL THEN ${isWhole} ELSE (bits & ${bit}) <> 0 END\
                """)
            .with("rows", rows)
            .with("words", words)
            .with("input", input)
            .with("word", word(row))
            .with("bit", bit(row))
            .with("isWhole", whole.contains(input)),
        SelectList.of(rows.columns()).and("repeated_by", "last_period").names());
  }

  /** Drops its table from a session, in which it cannot be used again. */
  public void release(Session session) {
    Sql words = session.once(this, () -> Sql.EMPTY);
    if (!words.isEmpty()) {
      session.drop(words);
    }
  }

  private static Set<Long> present(Session session, Relation rows, Sql input) {
    return Set.copyOf(
        session.list(Sql.of("SELECT DISTINCT %s FROM %s", input, rows), row -> row.getLong(1)));
  }

  /** A word of a whole input gets one more row, for the numbers that nothing else speaks for. */
  private Sql words(Session session, LongPredicate inputs) {
    Iterable<Word> all =
        () ->
            Stream.concat(
                    spans.stream().flatMap(span -> words(span.rows().of(inputs), span)),
                    words(leftOut.of(inputs), null))
                .iterator();
    Sql listed =
        session.keep(
            "listed",
            Sql.of(
                "word_input BIGINT, word BIGINT, bits UBIGINT, repeated_by BIGINT, last_period"
                    + " INTEGER, left_out BOOLEAN"),
            all,
            (out, word) -> {
              Span span = word.span();
              out.append(word.input()).append(word.word()).append(word.bits());
              out.append(span == null ? null : span.repeatedBy());
              out.append(span == null ? null : span.lastPeriod()).append(span == null);
            });
    Sql words =
        session.keep(
            "words",
            Sql.of(
                """
                SELECT * EXCLUDE (left_out) FROM %1$s WHERE NOT left_out
                UNION ALL
                SELECT word_input, word, ~bit_or(CASE WHEN repeated_by IS NULL THEN bits ELSE 0 END), NULL, NULL
                FROM %1$s WHERE %2$s GROUP BY word_input, word\
                """,
                listed, whole.contains(Sql.of("word_input"))));
    session.drop(listed);
    return words;
  }

  private static Stream<Word> words(RowSet rows, @Nullable Span span) {
    Stream.Builder<Word> words = Stream.builder();
    rows.forEachWord((input, word, bits) -> words.add(new Word(input, word, bits, span)));
    return words.build();
  }
}
