package dev.varve.internal.state.erasures;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.Rejects;
import dev.varve.internal.state.ledger.SystemTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;

/**
 * The table of erasures. A request is written before any row is removed, so that it can be resumed.
 * docs/concepts/lake.md lists the kinds of row.
 */
public final class Erasures {
  public static final TableName NAME = new TableName(TableName.VARVE, "erasures");

  /** The {@code table_name} of what is erased from every table, also from those to come. */
  static final String EVERY_TABLE = "*";

  /** The columns of the notes on what a request removes. */
  public static final List<String> NOTE =
      List.of("kind", "input", "row", "copy", "file", "message");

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
          new Field("key_kinds", Scalar.STRING),
          new Field("keyed_by", Scalar.STRING),
          new Field("copy", Scalar.LONG),
          new Field("file", Scalar.STRING),
          new Field("message", Rejects.MESSAGE));

  private final SystemTable table;
  private final Session session;

  public Erasures(Session session, Catalog catalog) {
    this.table = new SystemTable(catalog, NAME, FIELDS);
    this.session = session;
  }

  SystemTable table() {
    return table;
  }

  /**
   * Records a request in one commit.
   *
   * @param hashes as {@link ErasedHashes} makes them
   * @param holders the tables that may hold something of it
   * @param others those that only need to learn of it, for their later input
   */
  public void request(
      Relation hashes, Collection<TableName> holders, Collection<TableName> others) {
    Sql id = literal(UUID.randomUUID().toString());
    append(
        SqlTemplate.of(
                """
                SELECT ${id} AS request, * FROM (
                  SELECT DISTINCT table_name, 'key' AS kind, key_columns, key_kinds, salt, hash, keyed_by FROM ${hashes}
                  UNION ALL BY NAME SELECT unnest(${holders}) AS table_name, 'sweep' AS kind
                  UNION ALL BY NAME SELECT unnest(${others}) AS table_name, 'notice' AS kind
                  UNION ALL BY NAME SELECT DISTINCT table_name, 'done' AS kind FROM ${hashes}
                                    WHERE NOT list_contains(${holders} || ${others}, table_name))\
                """)
            .with("id", id)
            .with("hashes", hashes)
            .with("holders", names(holders))
            .with("others", names(others))
            .sql());
  }

  private static Sql names(Collection<TableName> tables) {
    return Sql.of("[%s]::VARCHAR[]", Sql.list(tables, name -> literal(name.toString())));
  }

  /** Records that new input has shown some of a table's old rows to be erased ones. */
  public void requestSweep(TableName source) {
    mark(source, List.of(UUID.randomUUID().toString()), "sweep");
  }

  /** Whether some requests only tell a table of columns that it lacked. */
  public boolean areNotices(TableName source, List<String> requests) {
    return session.count(Sql.of("%s AND kind <> 'notice' AND %s", of(source), isOneOf(requests)))
        == 0;
  }

  /** The columns by which some requests erase from every table. */
  public List<String> columnsOf(List<String> requests) {
    return session.list(
        Sql.of(
            "SELECT DISTINCT key_columns ->> 0 FROM %s WHERE table_name = %s AND kind = 'key' AND"
                + " %s",
            table.relation(), literal(EVERY_TABLE), isOneOf(requests)),
        row -> row.getString(1));
  }

  /**
   * Takes the {@link #NOTE}s of what is about to go, and the batch that the changelog has reached.
   */
  public void note(TableName source, String request, long batch, Relation notes) {
    if (session.count(notes) > 0) {
      append(
          source,
          Sql.of(
              "SELECT %s AS request, %s::BIGINT AS batch, * FROM %s",
              literal(request), Sql.number(batch), notes.require(NOTE)));
    }
  }

  /** Those of some requests. A step that was repeated has written its notes again. */
  public Relation notes(TableName source, List<String> requests) {
    return Relation.ofQuery(
        Sql.of(
            "SELECT DISTINCT %s FROM %s AND %s AND \"row\" IS NOT NULL",
            SelectList.of(NOTE), of(source), isOneOf(requests)),
        NOTE);
  }

  private static Sql isOneOf(List<String> requests) {
    return Sql.of("request IN (%s)", Sql.list(requests, Sql::literal));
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

  /** The tables with an unfinished request of {@link #requestSweep}, which has no hashes. */
  public Set<TableName> awaitingSweep() {
    return table.exists()
        ? Set.copyOf(
            session.list(
                Sql.of(
                    "SELECT any_value(table_name) FROM %s GROUP BY request HAVING count(*) = 1 AND"
                        + " bool_and(kind = 'sweep')",
                    table.relation()),
                row -> TableName.parse(row.getString(1))))
        : Set.of();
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

  /** Whether some erased keys or values hold for a table. They outlast a drop. */
  public boolean hasKeys(TableName source) {
    return table.exists() && session.count(hashesFor(source)) > 0;
  }

  /** The hashes of a table's erased keys. */
  public RecordedKeys keysOf(TableName source) {
    return new RecordedKeys(
        table,
        Sql.of("kind = 'key' AND table_name = %s", literal(source.toString())),
        Sql.of("keyed_by"));
  }

  Relation hashesFor(TableName source) {
    return table
        .relation()
        .where(
            Sql.of(
                "kind = 'key' AND table_name IN (%s, %s)",
                literal(source.toString()), literal(EVERY_TABLE)));
  }

  /** The changelog's rows are gone, and with them whatever an unfinished request had left. */
  public void tableDropped(TableName source) {
    table.replace(
        session,
        Sql.of("table_name = %s AND \"row\" IS NOT NULL", literal(source.toString())),
        null);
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
    Sql columns = Recipe.columnsInShard(shard);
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
                "SELECT DISTINCT table_name FROM %s WHERE kind = 'key' AND table_name <> %s ORDER"
                    + " BY 1",
                table.relation(), literal(EVERY_TABLE)),
            row -> TableName.parse(row.getString(1)))
        : List.of();
  }

  /** How many changelog rows each input has lost. */
  public Map<Long, Long> rowsByInput(TableLog log) {
    Map<Long, Long> counts = new TreeMap<>();
    if (!log.state().erasures()) {
      return counts;
    }
    // An input that has been logged again since was counted without the rows.
    long firstBatch =
        log.state().replayedIn() > 0
            ? log.state().replayedIn()
            : log.taken().stream()
                .mapToLong(entry -> entry.batch() - (entry.lastId() - entry.id()))
                .min()
                .orElse(0);
    session.forEach(
        Sql.of(
            """
            SELECT input, count(*)
            FROM (SELECT DISTINCT input, "row", "copy" FROM %s AND kind = 'row' AND batch >= %s) GROUP BY input\
            """,
            of(log.table()), Sql.number(firstBatch)),
        row -> counts.put(row.getLong(1), row.getLong(2)));
    return counts;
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
    append(Sql.of("SELECT %s AS table_name, * FROM (%s)", literal(source.toString()), query));
  }

  private void append(Sql query) {
    table.append(session, complete(query));
  }

  /** A query's rows with all of the table's columns. */
  Sql complete(Sql query) {
    return Sql.of(
        "SELECT * REPLACE (coalesce(recorded_at, now()) AS recorded_at) FROM (FROM %s WHERE false"
            + " UNION ALL BY NAME %s)",
        table.relation(), query);
  }
}
