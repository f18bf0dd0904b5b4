package dev.varve.internal.pipeline.retention;

import static dev.varve.internal.base.sql.Sql.identifier;
import static dev.varve.internal.base.sql.Sql.number;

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
import dev.varve.internal.pipeline.fold.KeptDates;
import dev.varve.internal.pipeline.fold.SplitKeyChanges;
import dev.varve.internal.state.changelog.BareDeletes;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.erasures.ErasedKeys;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.loads.Load;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Writes the changelog's files again without the expired rows. A row that stays, and took values or
 * a date from one that goes, states them itself from now on.
 */
final class ChangelogEdit {
  private static final SqlTemplate VERDICTS = SqlTemplate.load(ChangelogEdit.class, "verdicts.sql");
  private static final Sql BEFORE = AddedColumn.BEFORE.alias();

  /**
   * The files, written but not committed.
   *
   * @param lost by input, how many rows fewer it has. Those that only hold a kept state have 0
   * @param removed how many rows go
   */
  record Staged(Edit edit, Map<Long, Long> lost, long removed) {}

  private final Session session;
  private final TableLog log;
  private final Changelog changelog;
  private final long horizon;
  private final Relation cuts;
  private final Relation fates;
  private final Relation wholeRows;

  /** Takes the keys and events of {@link Cuts}, less those of any keys that are to stay whole. */
  ChangelogEdit(
      Session session,
      TableLog log,
      long horizon,
      Relation cuts,
      Relation fates,
      Relation wholeRows) {
    this.session = session;
    this.log = log;
    this.changelog = log.changelog().unfiltered();
    this.horizon = horizon;
    this.cuts = cuts;
    this.fates = fates;
    this.wholeRows = wholeRows;
  }

  /**
   * Empty if no row changes.
   *
   * @param old the inputs that have rows from before the horizon
   * @param judged whether a row whose key has not been folded may go, as it has no event
   */
  Optional<Staged> stage(FileShape shape, List<LedgerEntry> old, Sql judged) {
    List<DataFile> files = changelog.filesOf(InputIds.of(old).plus(recentInputs()));
    if (files.isEmpty()) {
      return Optional.empty();
    }
    RowGroups.announce(session, files);
    Relation rows = SplitKeyChanges.paired(log, log.entries(), changelog.rowsOf(files));
    Sql verdicts = session.keep("verdicts", verdicts(rows, judged));
    Optional<Relation> copies = new RepeatedCopies(session, log).of(verdicts);
    if (session.count(verdicts) == 0) {
      return Optional.empty();
    }
    List<Relation> parts = new ArrayList<>(List.of(judgedBy(verdicts, rows)));
    copies.ifPresent(some -> parts.add(judgedCopies(some)));
    Relation restated = session.keep("restated", restated(Relation.union(parts)));
    Map<AddedColumn, Sql> added = new EnumMap<>(AddedColumn.class);
    log.state().added().forEach(column -> added.put(column, column.alias()));
    Edit without = new Rewriter(session, shape).without(files, verdicts);
    List<NewFile> written = new ArrayList<>(without.added());
    if (session.count(restated) > 0) {
      written.addAll(Changelog.write(session, shape, log.state(), added, Rows.in(restated)));
    }
    Map<Long, Long> lost = new TreeMap<>();
    session.forEach(
        Sql.of(
            """
            SELECT _input, sum(n)::BIGINT
            FROM (SELECT _input, 1 AS n FROM %s UNION ALL SELECT _input, -1 FROM %s) GROUP BY _input\
            """,
            verdicts, restated),
        row -> lost.put(row.getLong(1), row.getLong(2)));
    session.forEach(
        Sql.of("SELECT DISTINCT input FROM %s WHERE kept AND bereft AND is_old", fates),
        row -> lost.putIfAbsent(row.getLong(1), 0L));
    return Optional.of(
        new Staged(
            new Edit(written, without.removed(), Map.of()),
            lost,
            session.count(Sql.of("%s WHERE verdict = 'remove'", verdicts))));
  }

  /** A tombstone bears the broker's time, and a first version may begin after the horizon. */
  private List<Long> recentInputs() {
    return session.list(
        Sql.of(
            """
            SELECT DISTINCT input FROM %s fate JOIN %s cut ON %s
            WHERE loses AND (NOT kept OR (%s AND t = undated_at))\
            """,
            fates, cuts, same(Sql.of("fate"), Sql.of("cut")), hasRowTime()),
        row -> row.getLong(1));
  }

  private Sql verdicts(Relation rows, Sql judged) {
    Key key = log.key();
    List<Integer> parts = IntStream.range(0, key.aliases().size()).boxed().toList();
    Sql changesKey =
        Sql.of("(_op <> 'delete' OR %s) AND %s", BareDeletes.isOne(), key.differsFrom(BEFORE));
    return VERDICTS
        .with("rows", rows.with(oldKey().with("changes_key", changesKey).with("judged", judged)))
        .with("fates", fates)
        .with("cuts", cuts)
        .with("horizon", horizon)
        .with(
            "erased",
            log.entries().stream().anyMatch(entry -> entry.contents().hasGaps())
                ? BareDeletes.isOne()
                : Sql.FALSE)
        .with("wasLinked", ErasedKeys.isLinkedIn(BEFORE))
        .with("loadTimes", isLoadTime(Sql.of("fate.t")))
        .with("rowTime", hasRowTime())
        .with(
            "ownFate",
            Sql.of(
                "%s AND fate.upsert = (_op NOT IN ('delete', 'tombstone'))",
                same(Sql.of("logged"), Sql.of("fate"))))
        .with(
            "oldFate",
            Sql.of(
                "NOT old_fate.upsert AND %s",
                Sql.all(
                    parts,
                    i ->
                        Sql.of(
                            "%s IS NOT DISTINCT FROM old_fate.%s",
                            oldPart(i), key.aliases().get(i)))))
        .with("ownCut", same(Sql.of("logged"), Sql.of("cut")))
        .sql();
  }

  private Relation judgedBy(Sql verdicts, Relation rows) {
    SelectList columns =
        loggedColumns().and("verdict", "unlinks", "completes", "kept_from", "undated");
    return Relation.ofQuery(
        Sql.of(
            """
            SELECT %s FROM %s
            JOIN (SELECT * EXCLUDE (_input, _row) FROM %s WHERE verdict <> 'remove') USING (file_no, pos)\
            """,
            columns, rows, verdicts),
        columns.names());
  }

  /** A repeat has an event only beside a change, so its key's cut says if it opens a version. */
  private Relation judgedCopies(Relation copies) {
    List<String> names = loggedColumns().names();
    return Relation.ofQuery(
        SqlTemplate.of(
                """
                SELECT ${columns}, 'restate' AS verdict, false AS unlinks, false AS completes,
                       CASE WHEN fate.bereft AND NOT ${loadTime} THEN fate.t END AS kept_from,
                       (${rowTime} AND coalesce(fate.t, load_time) = cut.undated_at) IS TRUE AS undated
                FROM ${copies} logged
                LEFT JOIN ${fates} fate ON _input = fate.input AND _row = fate.row_no AND ${ownFate}
                LEFT JOIN ${cuts} cut ON ${ownCut}\
                """)
            .with("columns", Sql.list(names, name -> Sql.of("logged.%s", identifier(name))))
            .with("loadTime", isLoadTime(Sql.of("fate.t")))
            .with("rowTime", hasRowTime())
            .with("copies", copies)
            .with("fates", fates)
            .with("cuts", cuts)
            .with("ownFate", same(Sql.of("logged"), Sql.of("fate")))
            .with("ownCut", same(Sql.of("logged"), Sql.of("cut"))),
        SelectList.of(names)
            .and("verdict", "unlinks", "completes", "kept_from", "undated")
            .names());
  }

  private Relation restated(Relation rows) {
    Key key = log.key();
    Sql leaves = Sql.of("verdict = 'leave'");
    Sql isWhole = Sql.of("(completes AND whole.input IS NOT NULL)");
    SelectList columns = SelectList.of();
    for (Sql alias : log.schema().aliases()) {
      int part = key.aliases().indexOf(alias);
      columns.with(
          alias,
          Sql.of(
              "CASE WHEN %1$s THEN %2$s WHEN %3$s THEN whole.%4$s ELSE logged.%4$s END",
              leaves, part < 0 ? Sql.NULL : Sql.of("logged.%s", oldPart(part)), isWhole, alias));
    }
    Sql unavailable =
        KeptDates.marked(
            Sql.of(
                "CASE WHEN %s THEN %s ELSE logged._unavailable END",
                isWhole, KeptDates.among(Sql.of("logged._unavailable"))),
            Sql.of("kept_from"),
            Sql.of("undated"));
    Map<AddedColumn, Sql> changed =
        Map.of(
            // An insert with unavailable values would pass for half of a key change.
            AddedColumn.OP,
            Sql.of(
                """
                CASE WHEN %s THEN 'delete'
                     WHEN logged._op = 'insert' AND (undated OR kept_from IS NOT NULL) THEN 'update' ELSE logged._op END\
                """,
                leaves),
            AddedColumn.UNAVAILABLE,
            Sql.of("CASE WHEN NOT %s THEN %s END", leaves, unavailable),
            AddedColumn.BEFORE,
            Sql.of("CASE WHEN NOT (%s OR unlinks) THEN logged._before END", leaves),
            AddedColumn.AS_WRITTEN,
            Sql.of(
                "CASE WHEN NOT (%s OR (%s AND logged._patch IS NOT NULL)) THEN logged._as_written"
                    + " END",
                leaves, isWhole),
            AddedColumn.PATCH,
            Sql.of("CASE WHEN NOT (%s OR %s) THEN logged._patch END", leaves, isWhole));
    Changelog.ADDED.forEach(
        column ->
            columns.with(
                column.alias(), changed.getOrDefault(column, Sql.of("logged.%s", column.alias()))));
    return Relation.ofQuery(
        Sql.of(
            """
            SELECT %s FROM %s logged
            LEFT JOIN (SELECT DISTINCT ON (input, row_no, %s) * FROM %s) whole
              ON _input = whole.input AND _row = whole.row_no AND %s\
            """,
            columns,
            rows.with(oldKey()),
            log.identity(),
            wholeRows,
            same(Sql.of("logged"), Sql.of("whole"))),
        columns.names());
  }

  private SelectList loggedColumns() {
    return SelectList.ofAliases(log.schema().aliases())
        .and(Changelog.ADDED.stream().map(AddedColumn::standardName).toList());
  }

  private Sql isLoadTime(Sql time) {
    return Sql.of("(%s)", Sql.in(time, log.timeline().loads().stream().map(Load::time).toList()));
  }

  private Sql hasRowTime() {
    return Sql.bool(log.settings().rowTime() != null);
  }

  private Sql same(Sql one, Sql other) {
    return Cuts.sameIdentity(log, one, other);
  }

  private SelectList oldKey() {
    SelectList parts = SelectList.of();
    log.key().before(BEFORE).forEach(value -> parts.with(oldPart(parts.names().size()), value));
    return parts;
  }

  private static Sql oldPart(int part) {
    return Sql.of("o%s", number(part));
  }
}
