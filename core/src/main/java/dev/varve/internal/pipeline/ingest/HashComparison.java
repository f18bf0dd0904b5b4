package dev.varve.internal.pipeline.ingest;

import dev.varve.internal.base.sql.KeyColumns;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.state.changelog.RowSelection;
import dev.varve.internal.state.ledger.RowSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Rows of any number, paired with stored rows by the {@linkplain RowContents#digest digests} of
 * their contents. Only those and the rows' numbers ever spill to disk or are shuffled.
 *
 * @param paired the new rows that repeat a stored one
 * @param repeated by input, the stored rows that its rows repeat
 */
record HashComparison(RowSet paired, Map<Long, RowSet> repeated) {
  private static final SqlTemplate MATCH = SqlTemplate.load(HashComparison.class, "match.sql");
  private static final KeyColumns BY_CONTENTS = KeyColumns.of(List.of(Sql.of("contents")));

  /** Takes {@linkplain RowContents#hashed hashed} rows, and whether some may be there twice. */
  static HashComparison of(Session session, Rows rows, Rows stored, boolean copies) {
    Relation words =
        TaskRunner.of(session)
            .keepByKey(
                "repeats",
                BY_CONTENTS,
                List.of(rows, stored),
                both -> words(both.get(0), both.get(1), copies))
            .relation(session);
    RowSet.Builder own = new RowSet.Builder();
    Map<Long, RowSet.Builder> holders = new TreeMap<>();
    session.forEachOfMany(
        Sql.of("SELECT input, holder, word, bits FROM %s ORDER BY ALL", words),
        row -> {
          long input = row.getLong(1);
          long holder = row.getLong(2);
          (holder == input ? own : holders.computeIfAbsent(input, part -> new RowSet.Builder()))
              .accept(holder, row.getLong(3), row.getLong(4));
        });
    Map<Long, RowSet> repeated = new TreeMap<>();
    holders.forEach((part, set) -> repeated.put(part, set.build()));
    return new HashComparison(own.build(), repeated);
  }

  /** Whether no row of either side is in two pairs. */
  boolean isOneToOne() {
    return RowSet.union(repeated.values()).size() == paired.size()
        && repeated.entrySet().stream()
            .allMatch(part -> part.getValue().size() == paired.sizeOf(part.getKey()));
  }

  private static Relation words(Relation rows, Relation stored, boolean copies) {
    Sql own = Sql.of("new.row_no");
    Sql old = Sql.of("old.row_no");
    return Relation.ofQuery(
        MATCH
            .with("new", rows)
            .with("old", stored)
            .with("copy", RowContents.copy(copies, KeyColumns.of(List.of())))
            .with("newWord", RowSelection.word(own))
            .with("newBit", RowSelection.bit(own))
            .with("oldWord", RowSelection.word(old))
            .with("oldBit", RowSelection.bit(old)),
        "input",
        "holder",
        "word",
        "bits");
  }
}
