package dev.varve.internal.state.drops;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.StaleRead;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.ledger.OffsetRange;
import dev.varve.internal.state.ledger.SystemTable;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.UUID;

/**
 * The table of drops. A request is written before anything is removed, so that it can be resumed,
 * and no run gives the table input until the request has been finished.
 */
public final class Drops {
  public static final TableName NAME = new TableName(TableName.VARVE, "drops");

  private static final List<Field> FIELDS =
      List.of(
          new Field("table_name", Scalar.STRING),
          new Field("request", Scalar.STRING),
          new Field("kind", Scalar.STRING),
          new Field("offsets", Scalar.STRING),
          new Field("recorded_at", Scalar.TIMESTAMPTZ));

  private final SystemTable table;

  /**
   * One try at dropping a table.
   *
   * @param offsets what the table had taken from Kafka, which is to be read again
   */
  public record Request(
      TableName table, String id, Instant begunAt, boolean finished, List<OffsetRange> offsets) {}

  public Drops(Catalog catalog) {
    this.table = new SystemTable(catalog, NAME, FIELDS);
  }

  /** Most lakes have never had a drop. */
  public boolean exists() {
    return table.exists();
  }

  /** Every request, oldest first. */
  public List<Request> read(Session session) {
    return !exists()
        ? List.of()
        : StaleRead.retrying(
            () ->
                session.list(
                    SqlTemplate.of(
                            """
                            SELECT table_name, request, epoch_ms(min(recorded_at)) AS begun_at,
                                   bool_or(kind = 'done'), any_value(offsets)
                            FROM ${drops} GROUP BY ALL ORDER BY begun_at, request\
                            """)
                        .with("drops", table.relation()),
                    row ->
                        new Request(
                            TableName.parse(row.getString(1)),
                            row.getString(2),
                            Instant.ofEpochMilli(row.getLong(3)),
                            row.getBoolean(4),
                            List.of(StoredJson.read(row.getString(5), OffsetRange[].class)))));
  }

  /** Returns the new request's id. */
  public String begin(Session session, TableName source, List<OffsetRange> offsets) {
    String request = UUID.randomUUID().toString();
    append(session, source, List.of(request), "begun", literal(StoredJson.write(offsets)));
    return request;
  }

  public void finish(Session session, TableName source, Collection<String> requests) {
    append(session, source, requests, "done", Sql.NULL);
  }

  private void append(
      Session session, TableName source, Collection<String> requests, String kind, Sql offsets) {
    table.append(
        session,
        SqlTemplate.of(
                """
                SELECT ${table} AS table_name, unnest([${requests}]) AS request, ${kind} AS kind,
                       ${offsets} AS offsets, now() AS recorded_at\
                """)
            .with("table", literal(source.toString()))
            .with("requests", Sql.list(requests, Sql::literal))
            .with("kind", literal(kind))
            .with("offsets", offsets)
            .sql());
  }
}
