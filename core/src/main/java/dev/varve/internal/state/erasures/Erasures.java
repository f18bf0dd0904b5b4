package dev.varve.internal.state.erasures;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.TextValues;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.From;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.SystemTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;

/**
 * The table of erasures. A request is written before any row is removed, so that it can be resumed.
 * Each row is of one {@code kind}: a key's salted hash, a changelog row that goes, the point from
 * which only old object versions are left, or the end.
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
          new Field("recorded_at", Scalar.TIMESTAMPTZ),
          new Field("key_kinds", Scalar.STRING));

  private final SystemTable table;
  private final Session session;

  public Erasures(Session session, Catalog catalog) {
    this.table = new SystemTable(catalog, NAME, FIELDS);
    this.session = session;
  }

  /**
   * Records keys under each spelling that the changelog has for them, which it shows if their
   * column becomes text.
   *
   * @param keys a table with the key's aliases
   */
  public void request(TableLog log, Sql keys) {
    append(
        log.table(),
        Sql.of(
            "SELECT %s AS request, 'key' AS kind, * FROM (%s)",
            literal(UUID.randomUUID().toString()), hashes(log, keys, recipe(log))));
  }

  /** What {@link #request} would make of some keys. Nothing is recorded. */
  public ErasedKeys ifRequested(TableLog log, Sql keys) {
    Recipe recipe = recipe(log);
    return new ErasedKeys(
        session.keep(
            "erased",
            Relation.ofQuery(
                hashes(log, keys, recipe), "key_columns", "key_kinds", "salt", "hash")),
        List.of(recipe));
  }

  private Recipe recipe(TableLog log) {
    TableName source = log.table();
    String salt =
        session
            .list(
                Sql.of("SELECT salt FROM %s AND kind = 'key' LIMIT 1", of(source)),
                row -> row.getString(1))
            .stream()
            .findFirst()
            .orElseGet(() -> UUID.randomUUID().toString());
    return Recipe.of(log.schema(), log.settings().key(), salt);
  }

  private static Sql hashes(TableLog log, Sql keys, Recipe recipe) {
    Schema schema = log.schema();
    Recipe.Texts typed = ErasedKeys.ofRow(schema);
    // A local spelling is left out where it would plainly be another value: 1.000 for a thousand.
    Recipe.Texts asWritten =
        (column, family) -> {
          Sql written = Changelog.entry(AddedColumn.AS_WRITTEN.alias(), column);
          Sql plainly = TextValues.parse(written, column.type(), log.settings().capture().times());
          return Sql.of(
              "coalesce(CASE WHEN coalesce(%1$s = %2$s, true) THEN %3$s END, %2$s)",
              Conversion.toText(plainly, column.type()), typed.of(column, family), written);
        };
    Relation logged =
        log.changelog()
            .without(List.of())
            .rows(InputIds.of(log.taken()), log.key().aliases(), List.of(AddedColumn.AS_WRITTEN));
    return SqlTemplate.of(
            """
            SELECT ${recipe}, hash
            FROM (SELECT ${typedHash} AS hash FROM ${keys} UNION SELECT ${writtenHash} FROM ${logged})\
            """)
        .with("recipe", recipe.stored())
        .with("typedHash", recipe.hash(schema, typed))
        .with("keys", keys)
        .with("writtenHash", recipe.hash(schema, asWritten))
        .with("logged", log.key().among(logged, keys))
        .sql();
  }

  /**
   * Takes a query of (input, batch, row) for the changelog rows that are about to go, with the
   * batch that the changelog has reached.
   */
  public void noteRows(TableName source, String request, Sql rows) {
    append(
        source, Sql.of("SELECT %s AS request, 'row' AS kind, * FROM (%s)", literal(request), rows));
  }

  /** Notes that nothing is left of some requests but old object versions. */
  public void notePurged(TableName source, List<String> requests) {
    mark(source, requests, "purged");
  }

  /** When that was noted, if it was for all of them. */
  public Optional<Instant> purgedAt(TableName source, List<String> requests) {
    return latest(
        Sql.of(
            "%s AND kind = 'purged' HAVING list_has_all(list(request), [%s])",
            of(source), Sql.list(requests, Sql::literal)));
  }

  public void finish(TableName source, List<String> requests) {
    mark(source, requests, "done");
  }

  public Optional<Instant> lastFinished(TableName source) {
    return latest(Sql.of("%s AND kind = 'done' HAVING count(*) > 0", of(source)));
  }

  /** The requests that have not been carried out to the end, by table. */
  public Map<TableName, List<String>> unfinished() {
    Map<TableName, List<String>> open = new TreeMap<>();
    if (table.exists()) {
      session.forEach(
          Sql.of(
              "SELECT table_name, request FROM %s GROUP BY ALL HAVING count_if(kind IN ('done',"
                  + " 'purge')) = 0 ORDER BY ALL",
              table.relation()),
          row ->
              open.computeIfAbsent(TableName.parse(row.getString(1)), name -> new ArrayList<>())
                  .add(row.getString(2)));
    }
    return open;
  }

  /** Records a purge that is no erasure's, and is due once the table has reached a batch. */
  public void requestPurge(TableName source, long batch) {
    append(
        source,
        Sql.of(
            "SELECT %s AS request, 'purge' AS kind, %s::BIGINT AS batch",
            literal(UUID.randomUUID().toString()), Sql.number(batch)));
  }

  /** Those that have not been carried out to the end, by table, each with its batch. */
  public Map<TableName, Map<String, Long>> unfinishedPurges() {
    Map<TableName, Map<String, Long>> open = new TreeMap<>();
    if (table.exists()) {
      session.forEach(
          Sql.of(
              "SELECT table_name, request, max(batch) FROM %s WHERE kind IN ('purge', 'done')"
                  + " GROUP BY ALL HAVING count_if(kind = 'done') = 0",
              table.relation()),
          row ->
              open.computeIfAbsent(TableName.parse(row.getString(1)), name -> new TreeMap<>())
                  .put(row.getString(2), row.getLong(3)));
    }
    return open;
  }

  /** Whether a table has erased keys. They outlast a drop. */
  public boolean hasKeys(TableName source) {
    return table.exists() && session.count(Sql.of("%s AND kind = 'key'", of(source))) > 0;
  }

  /** The changelog's rows are gone, and with them whatever an unfinished request had left. */
  public void tableDropped(TableName source) {
    table.replace(
        session, Sql.of("table_name = %s AND kind = 'row'", literal(source.toString())), null);
    List<String> open = new ArrayList<>(unfinished().getOrDefault(source, List.of()));
    open.addAll(unfinishedPurges().getOrDefault(source, Map.of()).keySet());
    if (!open.isEmpty()) {
      finish(source, open);
    }
  }

  /**
   * Keeps one table's erased keys erased in another, or in itself once it has shards. Doing it
   * twice does no harm.
   *
   * @param shard the one that the table's rows become; empty if they keep their key
   */
  public void handOn(TableName source, TableName heir, String shard) {
    if (!hasKeys(source)) {
      return;
    }
    Sql columns =
        shard.isEmpty()
            ? Sql.of("key_columns")
            : Sql.of(
                """
                CASE WHEN contains(key_columns, %s) THEN key_columns
                     ELSE to_json(list_append(key_columns::JSON::VARCHAR[], %s))::VARCHAR END\
                """,
                literal('"' + From.SHARD), literal(Recipe.onlyIn(shard)));
    Sql handed =
        session.keep(
            "handed",
            Sql.of(
                "SELECT * REPLACE (%s AS table_name, %s AS key_columns) FROM %s AND kind IN ('key',"
                    + " 'done')",
                literal(heir.toString()), columns, of(source)));
    Sql unknown = Sql.of("%s WHERE request NOT IN (SELECT request FROM %s)", handed, of(heir));
    if (source.equals(heir)) {
      table.replace(
          session,
          Sql.of("table_name = %s AND kind IN ('key', 'done')", literal(heir.toString())),
          Sql.of("FROM %s", handed));
    } else if (session.count(unknown) > 0) {
      table.append(session, Sql.of("FROM %s", unknown));
    }
  }

  /** The tables that have erased keys, also those that have been dropped. */
  public List<TableName> tablesWithKeys() {
    return table.exists()
        ? session.list(
            Sql.of(
                "SELECT DISTINCT table_name FROM %s WHERE kind = 'key' ORDER BY 1",
                table.relation()),
            row -> TableName.parse(row.getString(1)))
        : List.of();
  }

  /** The erased keys of a table. */
  public ErasedKeys keys(TableName source) {
    Relation hashes =
        session.keep(
            "erased",
            Relation.ofQuery(
                Sql.of(
                    "SELECT key_columns, coalesce(key_kinds, '[]') AS key_kinds, salt, hash FROM %s"
                        + " AND kind = 'key'",
                    of(source)),
                "key_columns",
                "key_kinds",
                "salt",
                "hash"));
    return new ErasedKeys(
        hashes,
        session.list(
            Sql.of("SELECT DISTINCT key_columns, key_kinds, salt FROM %s", hashes),
            row ->
                new Recipe(
                    List.of(Json.read(row.getString(1), String[].class)),
                    List.of(Json.read(row.getString(2), String[].class)),
                    row.getString(3))));
  }

  /** How many changelog rows each input has lost. */
  public Map<Long, Long> rowsByInput(TableLog log) {
    Map<Long, Long> counts = new TreeMap<>();
    if (log.state().erasures()) {
      session.forEach(
          lostRows(log, List.of()).countedBy("input").query(),
          row -> counts.put(row.getLong(1), row.getLong(2)));
    }
    return counts;
  }

  /** (input, row) of the changelog rows that were lost to some requests, or to all for none. */
  public Relation lostRows(TableLog log, List<String> requests) {
    // An input that has been logged again since was counted without the rows.
    long firstBatch =
        log.state().replayedIn() > 0
            ? log.state().replayedIn()
            : log.taken().stream()
                .mapToLong(entry -> entry.batch() - (entry.lastId() - entry.id()))
                .min()
                .orElse(0);
    return Relation.ofQuery(
        SqlTemplate.of(
                """
                SELECT DISTINCT input, "row"
                FROM ${ofTable} AND kind = 'row' AND batch >= ${firstBatch} AND ${ofRequests}\
                """)
            .with("ofTable", of(log.table()))
            .with("firstBatch", firstBatch)
            .with(
                "ofRequests",
                requests.isEmpty()
                    ? Sql.TRUE
                    : Sql.of("request IN (%s)", Sql.list(requests, Sql::literal))),
        "input",
        "row");
  }

  /** Whether the key in a relation with the schema's aliases has been erased. */
  public boolean covers(TableName source, Schema schema, Relation keyRelation) {
    return session.count(Sql.of("%s WHERE %s", keyRelation, keys(source).inRow(schema))) > 0;
  }

  private void mark(TableName source, List<String> requests, String kind) {
    append(
        source,
        Sql.of(
            "SELECT unnest([%s]) AS request, %s AS kind",
            Sql.list(requests, Sql::literal), literal(kind)));
  }

  private Optional<Instant> latest(Sql rows) {
    return session
        .list(
            Sql.of("SELECT epoch_ms(max(recorded_at)) FROM %s", rows),
            row -> Instant.ofEpochMilli(row.getLong(1)))
        .stream()
        .findFirst();
  }

  private Sql of(TableName source) {
    return Sql.of("%s WHERE table_name = %s", table.relation(), literal(source.toString()));
  }

  private void append(TableName source, Sql query) {
    table.append(
        session,
        Sql.of(
            "SELECT * REPLACE (%s AS table_name, now() AS recorded_at) FROM (FROM %s WHERE false"
                + " UNION ALL BY NAME %s)",
            literal(source.toString()), table.relation(), query));
  }
}
