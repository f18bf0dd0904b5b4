package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.base.schema.TimeText;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.ledger.ImportMark;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;

/**
 * Turns the ends of one import's versions into deletes, where no other version of the key follows
 * at once. A delete has the negative of its version's row number, which puts it ahead of every
 * imported version of the same instant.
 */
final class VersionEnds {
  private static final SqlTemplate SUCCESSORS =
      SqlTemplate.load(VersionEnds.class, "successors.sql");
  private static final SqlTemplate FINDINGS = SqlTemplate.load(VersionEnds.class, "findings.sql");
  private static final long SECOND = Micros.of(Duration.ofSeconds(1));
  private static final long DAY = Micros.of(Duration.ofDays(1));

  /** SQL over {@link #successors}: whether an end leaves its key without a version. */
  private static final Sql IS_DELETE =
      Sql.of(
          "(op <> 'delete' AND lasts AND coalesce(next_start < successor, ends <> %s))",
          number(ImportedSlice.OPEN));

  private final TaskRunner runner;
  private final Key key;
  private final ImportMark mark;
  private final Rows versions;

  /** Takes the import's good rows, as {@link TypedSlice#rows} gives them. */
  VersionEnds(Session session, Key key, ImportMark mark, Rows versions) {
    this.runner = TaskRunner.of(session);
    this.key = key;
    this.mark = mark;
    this.versions = versions;
  }

  /** SQL for the time at which a version would begin that followed {@code ends} at once. */
  static Sql nextStart(ImportMark mark) {
    long gap = requireNonNullElse(mark.endGap(), 0L);
    TimeText times = new TimeText(ZoneId.of(mark.zone()), null);
    // A day can have 23 or 25 hours.
    Sql later =
        gap == DAY
            ? times.micros(
                Sql.of("%s + INTERVAL 1 DAY", times.local(Sql.of("make_timestamptz(ends)"))),
                Scalar.TIMESTAMP)
            : Sql.of("ends + %s", number(gap));
    return Sql.of("(CASE WHEN ends = %s THEN ends ELSE %s END)", number(ImportedSlice.OPEN), later);
  }

  /** The versions as changes. One that lasted no time leaves only its end. */
  Rows starts() {
    Sql momentary = Sql.of("%s <= stamp", nextStart(mark));
    return versions.map(
        (task, rows) ->
            Relation.ofQuery(
                Sql.of(
                    """
                    SELECT * REPLACE (CASE WHEN %1$s THEN 'delete' ELSE op END AS op,
                                      CASE WHEN %1$s THEN -row_no ELSE row_no END AS row_no)
                    FROM %2$s\
                    """,
                    momentary, rows),
                rows.columns()));
  }

  /** The deletes, each with the last values of its key. */
  Rows deletes() {
    Key by = key;
    ImportMark how = mark;
    // A tool that ends a version a moment before the next still gives a delete its own time.
    Sql time =
        requireNonNullElse(mark.endGap(), 0L) < SECOND
            ? Sql.of("CASE WHEN ends > stamp THEN ends ELSE next_start END")
            : Sql.of("next_start");
    return runner.keepByKey(
        "ends",
        key,
        List.of(versions),
        all ->
            Relation.ofQuery(
                Sql.of(
                    """
                    SELECT version.* REPLACE ('delete' AS op, deleted_at AS stamp, -version.row_no AS row_no)
                    FROM %s version
                    JOIN (SELECT input, row_no, %s AS deleted_at FROM (%s) WHERE %s) USING (input, row_no)\
                    """,
                    all.get(0), time, successors(all.get(0), by, how), IS_DELETE),
                all.get(0).columns()));
  }

  /** As findings.sql gives them, but perhaps with several rows for each kind. */
  Relation findings(Session session) {
    Key by = key;
    ImportMark how = mark;
    return runner
        .keepByKey(
            "findings",
            key,
            List.of(versions.select(key.selected().and("input", "row_no", "op", "stamp", "ends"))),
            all ->
                Relation.ofQuery(
                    FINDINGS
                        .with("successors", successors(all.get(0), by, how))
                        .with("open", ImportedSlice.OPEN)
                        .sql(),
                    "kind",
                    "short_gap",
                    "n",
                    "example"))
        .relation(session);
  }

  private static Sql successors(Relation versions, Key key, ImportMark mark) {
    return SUCCESSORS
        .with("versions", versions)
        .with("key", key)
        .with("nextStart", nextStart(mark))
        .sql();
  }
}
