package dev.varve.internal.pipeline.erase;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.Edit;
import dev.varve.internal.format.FileShape;
import dev.varve.internal.format.NewFile;
import dev.varve.internal.format.parquet.Rewriter;
import dev.varve.internal.format.parquet.RowGroups;
import dev.varve.internal.pipeline.fold.SplitKeyChanges;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.erasures.ErasedRows;
import dev.varve.internal.state.erasures.Erasures;
import dev.varve.internal.state.ledger.Rejects;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The rows of some changelog files that have something erased, and what is to stay of them. */
final class ChangelogScrub {
  private final Session session;
  private final TableLog log;
  private final List<DataFile> files;
  private final ErasedRows erased;
  private final Relation touched;
  private final Relation kept;

  /**
   * @param wanted the condition that a row is to be scrubbed, over a row as {@link ErasedRows}
   *     takes it
   * @param unneeded the condition that a changelog row goes in any case
   */
  ChangelogScrub(
      Session session,
      TableLog log,
      List<DataFile> files,
      ErasedRows erased,
      Optional<DependentUpdates> dependent,
      Sql wanted,
      Sql unneeded) {
    this.session = session;
    this.log = log;
    this.files = files;
    this.erased = erased;
    RowGroups.announce(session, files);
    Sql removed = dependent.map(DependentUpdates::isRemoved).orElse(Sql.FALSE);
    Sql bared = dependent.map(DependentUpdates::isLeftBare).orElse(Sql.FALSE);
    this.touched =
        session.keep(
            "touched",
            SplitKeyChanges.paired(log, log.entries(), log.changelog().unfiltered().rowsOf(files))
                .with(
                    SelectList.of()
                        .with("op", Sql.of("_op"))
                        .with("old", Sql.of("_before"))
                        .with("unavailable", Sql.of("_unavailable"))
                        .with("as_written", Sql.of("_as_written"))
                        .with("goes", Sql.of("%s OR %s", removed, unneeded))
                        .with("bared", bared))
                .without("_op", "_before", "_unavailable", "_as_written")
                .where(Sql.of("goes OR bared OR %s", wanted)));
    Relation rest = touched.where(Sql.of("NOT goes"));
    Relation completed =
        Relation.union(
            List.of(
                Heirs.completed(session, log, rest.where(erased.inOldKey())),
                rest.where(Sql.of("NOT %s", erased.inOldKey()))));
    this.kept =
        session.keep("kept", erased.scrub(completed, Sql.of("bared"), Sql.FALSE, Sql.FALSE));
  }

  /**
   * Of a whole changelog. Superseded rows go too, since a cut line can hold a person's data under
   * half of their key.
   *
   * @param applied the batch that mirror and history have reached. They need a superseded row until
   *     they have lost it
   */
  static ChangelogScrub ofAll(
      Session session, TableLog log, List<DataFile> files, ErasedRows erased, long applied) {
    return new ChangelogScrub(
        session,
        log,
        files,
        erased,
        DependentUpdates.all(session, log, erased),
        erased.touches(),
        SupersededRows.unneeded(session, log, applied));
  }

  /** The rows that go whole. */
  Relation lost() {
    return Relation.ofQuery(
        Sql.of("FROM %s ANTI JOIN %s kept USING (file_no, pos)", touched, kept), touched.columns());
  }

  /** The hashes of the keys and values that the rows have. */
  Relation hashes() {
    return touched.select(SelectList.of().with("hash", Sql.of("unnest(%s)", erased.hashesOfRow())));
  }

  /** {@link Erasures#NOTE}s on the rows that go, and on those that lose an erased value. */
  Relation notes() {
    // The rows of one message share their number. Counted from the last, those that go now differ
    // from those that went before, and are the same if this step is repeated.
    Relation sharing = log.state().events() ? log.changelog().unfiltered().rowsOf(files) : touched;
    return Relation.ofQuery(
        SqlTemplate.of(
                """
                SELECT kind, _input AS input, _row AS "row",
                       nullif(total - row_number() OVER (PARTITION BY _input, _row, kind), 0) AS "copy",
                       NULL::VARCHAR AS file,
                       CASE WHEN _topic IS NOT NULL THEN
                         CAST(row(_topic, _topic_partition, _offset, _published_at) AS ${message}) END AS message
                FROM (SELECT 'row' AS kind, * FROM ${lost}
                      UNION ALL
                      SELECT 'edit', * FROM ${touched} SEMI JOIN ${kept} kept USING (file_no, pos)
                      WHERE bared OR ${hasValue})
                JOIN (SELECT _input, _row, count(*) AS total
                      FROM ${sharing} SEMI JOIN ${touched} touched USING (_input, _row) GROUP BY ALL) USING (_input, _row)\
                """)
            .with("message", Rejects.MESSAGE)
            .with("lost", lost())
            .with("touched", touched)
            .with("kept", kept)
            .with("hasValue", erased.hasValue())
            .with("sharing", Sql.of("(SELECT _input, _row FROM %s)", sharing)),
        Erasures.NOTE);
  }

  /** Writes the files again that have such rows. */
  Edit edit(FileShape shape) {
    ChangelogMarker state = log.state();
    Map<AddedColumn, Sql> added = new EnumMap<>(AddedColumn.class);
    state.added().forEach(column -> added.put(column, column.alias()));
    added.put(AddedColumn.OP, Sql.of("op"));
    added.put(AddedColumn.BEFORE, Sql.of("old"));
    added.put(AddedColumn.UNAVAILABLE, Sql.of("unavailable"));
    added.put(AddedColumn.AS_WRITTEN, Sql.of("as_written"));
    added.replace(AddedColumn.PATCH, Sql.of("CASE WHEN op <> 'delete' THEN _patch END"));
    Edit edit = new Rewriter(session, shape).without(files, touched.sql());
    List<NewFile> rewritten = new ArrayList<>(edit.added());
    if (session.count(kept) > 0) {
      rewritten.addAll(Changelog.write(session, shape, state, added, Rows.in(kept)));
    }
    return new Edit(rewritten, edit.removed(), Map.of());
  }
}
