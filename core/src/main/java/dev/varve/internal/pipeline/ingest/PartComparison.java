package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.identifier;

import dev.varve.internal.base.sql.KeyColumns;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.state.changelog.RowSelection;
import dev.varve.internal.state.ledger.RowSet;
import java.util.List;

/**
 * One part of a reload, compared in full with stored rows that fit in memory.
 *
 * @param offered the stored rows that it was compared with
 * @param repeated those of them that it has too
 * @param others its rows that repeat none of them
 * @param lacking the stored rows that it lacks, as (input, row_no, contents) with the {@linkplain
 *     RowContents#digest digest} of their contents, and their key
 * @param table holds the last two
 */
record PartComparison(
    RowSet offered, RowSet repeated, Relation others, Relation lacking, Relation table) {
  private static final SqlTemplate DIFFERENCE =
      SqlTemplate.load(PartComparison.class, "difference.sql");

  /**
   * @param rows with their {@linkplain RowContents contents}, as are the stored ones
   * @param offered the stored rows' numbers
   * @param copies whether some rows may be there twice
   */
  static PartComparison of(
      Session session,
      RowContents contents,
      Relation rows,
      Relation stored,
      RowSet offered,
      boolean copies) {
    List<String> columns = rows.without("contents").columns();
    KeyColumns key = contents.key();
    List<String> keyParts = Sql.names(key.aliases());
    Relation table =
        session.keep(
            "difference",
            Relation.ofQuery(
                DIFFERENCE
                    .with(
                        "columns",
                        Sql.list(
                            columns,
                            name ->
                                keyParts.contains(name)
                                    ? Sql.of(
                                        "coalesce(new.%1$s, old.%1$s) AS %1$s", identifier(name))
                                    : Sql.of("new.%s", identifier(name))))
                    .with("sameCopy", copies ? Sql.of("new.copy = old.copy") : Sql.TRUE)
                    .with("sameKey", key.equal("new", "old"))
                    .with("new", rows)
                    .with("old", stored)
                    .with("copy", RowContents.copy(copies, key))
                    .with("digest", contents.digest(Sql.of("old."))),
                SelectList.of(columns).and("old_input", "old_row", "old_digest").names()));
    Relation lacking =
        table
            .where(Sql.of("old_input IS NOT NULL"))
            .select(
                key.selected()
                    .with("input", Sql.of("old_input"))
                    .with("row_no", Sql.of("old_row"))
                    .with("contents", Sql.of("old_digest")));
    return new PartComparison(
        offered,
        offered.minus(setOf(session, lacking)),
        table.where(Sql.of("old_input IS NULL")).select(SelectList.of(columns)),
        lacking,
        table);
  }

  /** Takes (input, row_no). */
  static RowSet setOf(Session session, Relation rows) {
    Sql row = Sql.of("row_no");
    RowSet.Builder set = new RowSet.Builder();
    session.forEach(
        Sql.of(
            "SELECT input, %s, bit_or(%s)::BIT::BIGINT FROM %s GROUP BY 1, 2 ORDER BY 1, 2",
            RowSelection.word(row), RowSelection.bit(row), rows),
        word -> set.accept(word.getLong(1), word.getLong(2), word.getLong(3)));
    return set.build();
  }
}
