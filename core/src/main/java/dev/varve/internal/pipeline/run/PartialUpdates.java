package dev.varve.internal.pipeline.run;

import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.CaptureSettings;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.parquet.RowGroups;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Notices updates that carry only the columns which changed, as Oracle's do without supplemental
 * logging of all columns. No single row can show that, since any update may set a column to NULL.
 * So it looks at the columns that every sampled insert and loaded row has a value in.
 */
final class PartialUpdates {
  /** With fewer updates nothing is said. */
  private static final int LEAST_UPDATES = 10;

  /** So many updates must empty a column, and so many give it a value. */
  private static final int REPEATS = 2;

  private static final int SAMPLE_ROWS = 10_000;
  private static final int SAMPLE_FILES = 20;

  /** A table is looked at whenever its changes have doubled, until it has so many. */
  private static final int SETTLED_CHANGES = 100_000;

  /** Rows that are NULL in the same columns. */
  private record Shape(BitSet nulls, long rows) {}

  private final Session session;
  private final TableLog log;

  private PartialUpdates(Session session, TableLog log) {
    this.session = session;
    this.log = log;
  }

  /** Stops a table whose updates are plainly partial, unless its settings say how to read them. */
  static void check(Session session, TableLog log, Remarks remarks) {
    if (log.settings().tree().has("unavailable_value")
        || log.settings().key().isEmpty()
        || log.schema().columns().isEmpty()
        || log.values().size() < 2) {
      return;
    }
    long changes = TableLog.rows(changes(log.entries()));
    long before = TableLog.rows(changes(log.upTo(log.batch() - 1)));
    if (changes >= LEAST_UPDATES
        && before < SETTLED_CHANGES
        && (before < LEAST_UPDATES || Long.highestOneBit(changes) > before)) {
      new PartialUpdates(session, log).judge(remarks);
    }
  }

  private static List<LedgerEntry> changes(List<LedgerEntry> entries) {
    return entries.stream()
        .filter(
            entry ->
                entry.holdsChanges()
                    && !entry.origin().isImport()
                    && !entry.origin().fromDatabase())
        .toList();
  }

  private void judge(Remarks remarks) {
    List<Shape> updates =
        shapes(
            changes(log.entries()),
            Sql.of(
                "_op = 'update' AND _unavailable IS NULL AND _patch IS NULL AND coalesce(_server,"
                    + " 'dms') = 'dms'"));
    long count = rows(updates, nulls -> true);
    if (count < LEAST_UPDATES || rows(updates, BitSet::isEmpty) > 0) {
      return;
    }
    List<Shape> whole = shapes(log.entries(), Sql.of("_op IN ('load', 'insert')"));
    List<Integer> required =
        IntStream.range(0, log.values().size())
            .filter(i -> rows(whole, nulls -> nulls.get(i)) == 0)
            .boxed()
            .toList();
    Function<BitSet, Long> lacking = nulls -> required.stream().filter(nulls::get).count();
    if (whole.isEmpty() || rows(updates, nulls -> lacking.apply(nulls) == 0) > 0) {
      return;
    }
    String question =
        ("All %s that were looked at leave out columns that no insert or loaded row does, such as"
             + " '%s'. If an empty field means that the value is unchanged, as with Oracle without"
             + " supplemental logging of all columns, set unavailable_value: \"\". If those updates"
             + " do set NULL, set unavailable_value: %s.")
            .formatted(
                Words.count(count, "update"),
                nameOf(
                    required.stream()
                        .filter(updates.get(0).nulls()::get)
                        .findFirst()
                        .orElseThrow()),
                CaptureSettings.DEFAULT_MARKER);
    if (required.stream()
        .anyMatch(
            one ->
                required.stream()
                    .anyMatch(
                        other ->
                            onlyFirst(updates, one, other) && onlyFirst(updates, other, one)))) {
      throw VarveException.failed("%s", question);
    }
    // A job that wipes personal data looks just like one column's partial updates.
    if (rows(updates, nulls -> lacking.apply(nulls) < Math.max(2, required.size() - 2)) == 0) {
      remarks.note(question);
    }
  }

  /** Whether updates repeatedly have one column and lack the other. */
  private static boolean onlyFirst(List<Shape> updates, int one, int other) {
    return rows(updates, nulls -> !nulls.get(one) && nulls.get(other)) >= REPEATS;
  }

  private static long rows(List<Shape> shapes, Predicate<BitSet> wanted) {
    return shapes.stream().filter(shape -> wanted.test(shape.nulls())).mapToLong(Shape::rows).sum();
  }

  private String nameOf(int value) {
    return log.schema()
        .columns()
        .get(log.schema().aliases().indexOf(log.values().get(value)))
        .name();
  }

  /** The shapes among the first rows of some inputs, the commonest first. */
  private List<Shape> shapes(List<LedgerEntry> inputs, Sql wanted) {
    InputIds ids = InputIds.of(inputs);
    List<DataFile> files =
        log.changelog().filesOf(ids, List.of()).stream().limit(SAMPLE_FILES).toList();
    RowGroups.announce(session, files);
    return session.list(
        SqlTemplate.of(
                """
                SELECT concat(${nulls}) AS nulls, count(*) FROM (FROM ${rows} LIMIT ${sample}) WHERE ${wanted}
                GROUP BY nulls ORDER BY count(*) DESC, nulls\
                """)
            .with("nulls", Sql.list(log.values(), value -> Sql.of("(%s IS NULL)::INTEGER", value)))
            .with(
                "rows",
                log.changelog()
                    .rows(
                        files,
                        ids,
                        List.of(),
                        log.values(),
                        List.of(
                            AddedColumn.INPUT,
                            AddedColumn.OP,
                            AddedColumn.UNAVAILABLE,
                            AddedColumn.PATCH,
                            AddedColumn.SERVER)))
            .with("sample", SAMPLE_ROWS)
            .with("wanted", wanted)
            .sql(),
        row -> {
          String marks = row.getString(1);
          BitSet nulls = new BitSet();
          IntStream.range(0, marks.length())
              .filter(i -> marks.charAt(i) == '1')
              .forEach(nulls::set);
          return new Shape(nulls, row.getLong(2));
        });
  }
}
