package dev.varve.internal.erasures;

import static dev.varve.internal.sql.Sql.literal;

import dev.varve.internal.lake.Catalog;
import dev.varve.internal.lake.TableName;
import dev.varve.internal.ledger.SharedTable;
import dev.varve.internal.log.Log;
import dev.varve.internal.schema.Field;
import dev.varve.internal.schema.Schema;
import dev.varve.internal.schema.Type.Scalar;
import dev.varve.internal.sql.Session;
import dev.varve.internal.sql.Sql;
import dev.varve.internal.util.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * The table of erasures. A request is written before any row is removed, so that it can be resumed.
 * Each row is of one {@code kind}: a key's salted hash, a changelog row that goes, or the end.
 */
public final class Erasures {
  public static final TableName NAME = new TableName(TableName.VARVE, "erasures");

  private static final List<Field> FIELDS =
      List.of(
          new Field("table_name", Scalar.STRING),
          new Field("request", Scalar.STRING),
          new Field("kind", Scalar.STRING),
          new Field("key_columns", Scalar.STRING),
          new Field("salt", Scalar.STRING),
          new Field("hash", Scalar.STRING),
          new Field("input", Scalar.LONG),
          new Field("batch", Scalar.LONG),
          new Field("row", Scalar.LONG),
          new Field("recorded_at", Scalar.TIMESTAMPTZ));

  private final SharedTable table;
  private final Session session;

  public Erasures(Session session, Catalog catalog) {
    this.table = new SharedTable(catalog, NAME, FIELDS);
    this.session = session;
  }

  /** Takes a query of the keys' texts, with a column {@code k<n>} for each part. */
  public void request(TableName source, List<String> keyColumns, String keys) {
    String salt =
        session
            .list(
                "SELECT salt FROM %s AND kind = 'key' LIMIT 1".formatted(of(source)),
                row -> row.getString(1))
            .stream()
            .findFirst()
            .orElseGet(() -> UUID.randomUUID().toString());
    List<String> parts = IntStream.range(0, keyColumns.size()).mapToObj(i -> "k" + i).toList();
    append(
        source,
        "SELECT DISTINCT %s AS request, 'key' AS kind, %s AS key_columns, %s AS salt, %s AS hash FROM (%s)"
            .formatted(
                literal(UUID.randomUUID().toString()),
                literal(Json.write(keyColumns)),
                literal(salt),
                ErasedKeys.hash(salt, parts),
                keys));
  }

  /** Takes a query of (input, batch, row) for the changelog rows that are about to go. */
  public void noteRows(TableName source, String request, String rows) {
    append(
        source,
        "SELECT %s AS request, 'row' AS kind, * FROM (%s)".formatted(literal(request), rows));
  }

  public void finish(TableName source, List<String> requests) {
    append(
        source,
        "SELECT unnest([%s]) AS request, 'done' AS kind"
            .formatted(Sql.list(requests, Sql::literal)));
  }

  /** The requests that have not been carried out to the end, by table. */
  public Map<TableName, List<String>> unfinished() {
    Map<TableName, List<String>> open = new TreeMap<>();
    if (table.exists()) {
      session.forEach(
          "SELECT table_name, request FROM %s GROUP BY ALL HAVING count_if(kind = 'done') = 0 ORDER BY ALL"
              .formatted(table.relation()),
          row ->
              open.computeIfAbsent(TableName.parse(row.getString(1)), name -> new ArrayList<>())
                  .add(row.getString(2)));
    }
    return open;
  }

  /** The erased keys of a table. */
  public ErasedKeys keys(TableName source) {
    String hashes =
        session.keep(
            "erased",
            "SELECT key_columns, salt, hash FROM %s AND kind = 'key'".formatted(of(source)));
    return new ErasedKeys(
        hashes,
        session.list(
            "SELECT DISTINCT key_columns, salt FROM " + hashes,
            row ->
                new ErasedKeys.Recipe(
                    List.of(Json.read(row.getString(1), String[].class)), row.getString(2))));
  }

  /** How many changelog rows each input has lost; to some requests, or to all for none. */
  public Map<Long, Long> rowsByInput(Log log, List<String> requests) {
    Map<Long, Long> counts = new TreeMap<>();
    if (!log.state().erasures()) {
      return counts;
    }
    // An input that has been logged again since was counted without the rows.
    long firstBatch =
        log.entries().stream()
            .mapToLong(entry -> entry.batch() - (entry.lastId() - entry.id()))
            .min()
            .orElse(0);
    session.forEach(
        "SELECT input, count(DISTINCT \"row\") FROM %s AND kind = 'row' AND batch >= %d AND %s GROUP BY input"
            .formatted(
                of(log.table()),
                firstBatch,
                requests.isEmpty()
                    ? "true"
                    : "request IN (" + Sql.list(requests, Sql::literal) + ")"),
        row -> counts.put(row.getLong(1), row.getLong(2)));
    return counts;
  }

  /** Whether the key in a relation with the schema's aliases has been erased. */
  public boolean covers(TableName source, Schema schema, String keyRelation) {
    return session.count(keyRelation + " WHERE " + keys(source).inRow(schema)) > 0;
  }

  private String of(TableName source) {
    return table.relation() + " WHERE table_name = " + literal(source.toString());
  }

  private void append(TableName source, String query) {
    table.append(
        session,
        "SELECT * REPLACE (%s AS table_name, now() AS recorded_at) FROM (FROM %s WHERE false UNION ALL BY NAME %s)"
            .formatted(literal(source.toString()), table.relation(), query));
  }
}
