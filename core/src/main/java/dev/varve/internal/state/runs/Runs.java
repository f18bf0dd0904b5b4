package dev.varve.internal.state.runs;

import static dev.varve.internal.base.sql.Sql.identifier;
import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.stream.Collectors.toMap;

import dev.varve.KeyCounts;
import dev.varve.TableRun;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.ledger.SystemTable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The table of runs. It only informs: no other table depends on it. */
public final class Runs {
  public static final TableName NAME = new TableName(TableName.VARVE, "runs");
  private static final Type TEXTS = new Type.ListOf(Scalar.STRING);
  private static final Type KEYS =
      new Type.Struct(
          Stream.of("inserted", "updated", "deleted", "imputed", "unchanged")
              .map(name -> new Field(name, Scalar.LONG))
              .toList());

  /** Named as {@link TableRun} is in JSON, except for the first. */
  private static final List<Field> FIELDS =
      List.of(
          new Field("table_name", Scalar.STRING),
          new Field("run", Scalar.STRING),
          new Field("finished_at", Scalar.TIMESTAMPTZ),
          new Field("run_seconds", Scalar.DOUBLE),
          new Field("cores", Scalar.INT),
          new Field("memory_bytes", Scalar.LONG),
          new Field("seconds", Scalar.DOUBLE),
          new Field("files", Scalar.LONG),
          new Field("rows_logged", Scalar.LONG),
          new Field("rows_rejected", Scalar.LONG),
          new Field("keys", KEYS),
          new Field("bytes_read", Scalar.LONG),
          new Field("bytes_written", Scalar.LONG),
          new Field("lag_seconds", Scalar.DOUBLE),
          new Field("stop_reason", Scalar.STRING),
          new Field("pending_files", Type.MapOf.OF_TEXT),
          new Field("held_loads", TEXTS),
          new Field("schema_changes", TEXTS),
          new Field("notes", TEXTS));

  private final SystemTable table;

  public Runs(Catalog catalog) {
    this.table = new SystemTable(catalog, NAME, FIELDS);
  }

  public SystemTable table() {
    return table;
  }

  /** Appends the rows that say something new, so that a run with nothing new commits nothing. */
  public void append(Session session, List<TableRun> rows) {
    Map<String, TableRun> before =
        rows.stream().allMatch(Runs::didWork) ? Map.of() : latest(session, table.relation());
    List<TableRun> news =
        rows.stream()
            .filter(row -> didWork(row) || !hasSameProblems(row, before.get(row.table())))
            .toList();
    if (news.isEmpty()) {
      return;
    }
    Sql lines =
        session.keep(
            "runs",
            Sql.of("table_name VARCHAR, line VARCHAR"),
            news,
            (out, row) -> out.append(row.table()).append(Json.write(row)));
    Sql columns =
        Sql.list(
            FIELDS.subList(1, FIELDS.size()),
            field ->
                Sql.of(
                    "from_json(line -> %s, %s) AS %s",
                    literal(field.name()),
                    literal(Json.write(field.type().sql().text())),
                    identifier(field.name())));
    table.append(session, Sql.of("SELECT table_name, %s FROM %s", columns, lines));
  }

  /**
   * Clears the texts that can quote a table's values, as the names of nested fields can.
   *
   * @param rebuilt whether a rebuild has just settled the stops that asked for one
   */
  public void forgetValues(Session session, TableName source, boolean rebuilt) {
    Sql quoting =
        Sql.of(
            "table_name = %s AND (len(notes) > 0 OR stop_reason IS NOT NULL OR"
                + " cardinality(pending_files) > 0 OR len(held_loads) > 0 OR"
                + " contains(schema_changes::VARCHAR, 'struct('))",
            literal(source.toString()));
    table.replace(
        session,
        quoting,
        SqlTemplate.of(
                """
                SELECT * REPLACE (
                  []::VARCHAR[] AS notes,
                  CASE WHEN NOT (${rebuilt} AND contains(stop_reason, 'varve rebuild')) AND stop_reason IS NOT NULL THEN ${cleared} END AS stop_reason,
                  MAP(map_keys(pending_files), list_transform(map_keys(pending_files), lambda path: ${cleared})) AS pending_files,
                  list_transform(held_loads, lambda reason: ${cleared}) AS held_loads,
                  list_transform(schema_changes, lambda change: regexp_replace(change, '(?s)struct[(].*', 'struct ...')) AS schema_changes)
                FROM ${runs} WHERE ${quoting}\
                """)
            .with("runs", table.relation())
            .with("quoting", quoting)
            .with("rebuilt", Sql.bool(rebuilt))
            .with("cleared", literal("The reason was cleared by an erasure or a purge."))
            .sql());
  }

  /** Each table's last row in a relation of runs. */
  public static Map<String, TableRun> latest(Session session, Relation runs) {
    Sql sql =
        SqlTemplate.of(
                """
                SELECT to_json(latest) FROM (
                  SELECT table_name AS "table",
                         * REPLACE (strftime(finished_at, '%Y-%m-%dT%H:%M:%S.%fZ') AS finished_at)
                  FROM ${runs}
                  SEMI JOIN (SELECT table_name, max(finished_at) AS finished_at FROM ${runs} GROUP BY ALL)
                    USING (table_name, finished_at)) latest\
                """)
            .with("runs", runs)
            .sql();
    return session.list(sql, row -> Json.read(row.getString(1), TableRun.class)).stream()
        .collect(toMap(TableRun::table, row -> row, (one, twin) -> one));
  }

  private static boolean didWork(TableRun row) {
    return row.files() > 0
        || row.bytesWritten() > 0
        || !row.keys().equals(KeyCounts.NONE)
        || !row.schemaChanges().isEmpty();
  }

  private static boolean hasSameProblems(TableRun row, @Nullable TableRun last) {
    if (last == null) {
      return row.stopReason() == null && row.pendingFiles().isEmpty() && row.heldLoads().isEmpty();
    }
    return Objects.equals(row.stopReason(), last.stopReason())
        && row.pendingFiles().equals(last.pendingFiles())
        && row.heldLoads().equals(last.heldLoads());
  }
}
