package dev.varve.internal.state.ledger;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;
import static java.util.stream.Collectors.toMap;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The system table that records each input that a source table has taken. An input's latest row is
 * the one that counts, and its {@code entry} column has all that a run needs to know.
 */
public final class Ledger {
  public static final TableName NAME = TableName.LEDGER;

  private static final List<Field> FIELDS =
      List.of(
          new Field("table_name", Scalar.STRING),
          new Field("input", Scalar.LONG),
          new Field("batch", Scalar.LONG),
          new Field("attempt", Scalar.STRING),
          new Field("file", Scalar.STRING),
          new Field("rows_logged", Scalar.LONG),
          new Field("rows_rejected", Scalar.LONG),
          new Field("recorded_at", Scalar.TIMESTAMPTZ),
          new Field("entry", Scalar.STRING),
          new Field("fields", Scalar.STRING),
          new Field("repeated", Scalar.BINARY));

  /** Parsing is most of a small run on a table of many files, so pages of rows share the cores. */
  private static final int PAGE_ROWS = 5000;

  private final SystemTable table;

  /**
   * An entry to record. One that is {@code seenAgain} adds no rows to the sums.
   *
   * @param fields null if an earlier row of the same attempt has them, or they are not known
   * @param repeated its set of {@linkplain Repeats repeated rows}; null if it has none, or an
   *     earlier row has it
   */
  public record Row(
      TableName table,
      LedgerEntry entry,
      boolean seenAgain,
      @Nullable InputFields fields,
      @Nullable ByteBuffer repeated) {
    public Row(
        TableName table, LedgerEntry entry, boolean seenAgain, @Nullable InputFields fields) {
      this(table, entry, seenAgain, fields, null);
    }
  }

  public Ledger(Catalog catalog) {
    this.table = new SystemTable(catalog, NAME, FIELDS);
  }

  public SystemTable table() {
    return table;
  }

  /** All rows of some tables, oldest first. Load their changelogs before calling this. */
  public Map<TableName, List<LedgerEntry>> read(Session session, Collection<TableName> tables) {
    Map<String, List<LedgerEntry>> rows = new HashMap<>();
    Map<Attempt, Attempt> attempts = new ConcurrentHashMap<>();
    List<Map.Entry<String, String>> page = new ArrayList<>();
    Runnable parse =
        () -> {
          List<LedgerEntry> entries =
              session
                  .cores()
                  .map(
                      page,
                      row -> StoredJson.read(row.getValue(), LedgerEntry.class).sharing(attempts));
          for (int i = 0; i < page.size(); i++) {
            rows.computeIfAbsent(page.get(i).getKey(), name -> new ArrayList<>())
                .add(entries.get(i));
          }
          page.clear();
        };
    session.forEach(
        Sql.of(
            "SELECT table_name, entry FROM %s WHERE table_name IN (%s) ORDER BY recorded_at",
            table.relation(), Sql.list(tables, name -> literal(name.toString()))),
        row -> {
          page.add(Map.entry(row.getString(1), row.getString(2)));
          if (page.size() == PAGE_ROWS) {
            parse.run();
          }
        });
    parse.run();
    return tables.stream()
        .collect(toMap(name -> name, name -> rows.getOrDefault(name.toString(), List.of())));
  }

  /**
   * The fields of some entries, by id. They have a column of their own, since few runs need them.
   * Entries of format 1 have none.
   */
  public Map<Long, InputFields> fields(
      Session session, TableName source, List<LedgerEntry> entries) {
    Map<String, InputFields> parsed = new HashMap<>();
    return stored(
        session,
        source,
        entries,
        Sql.of("fields"),
        row ->
            parsed.computeIfAbsent(
                row.getString(3), text -> StoredJson.read(text, InputFields.class)));
  }

  /** When an entry was first recorded, in microseconds. */
  public long recordedAt(Session session, TableName source, LedgerEntry entry) {
    return session.number(
        Sql.of(
            "SELECT epoch_us(min(recorded_at)) FROM %s WHERE table_name = %s AND input = %s AND"
                + " attempt = %s",
            table.relation(),
            literal(source.toString()),
            number(entry.id()),
            literal(entry.attempt().id())));
  }

  /** The stored sets of the rows that some entries repeat, by id. */
  public Map<Long, byte[]> repeated(Session session, TableName source, List<LedgerEntry> entries) {
    return stored(session, source, entries, Sql.of("repeated"), row -> row.getBytes(3));
  }

  /** What the entries' own attempts put in a column, by id. It is the third of the mapper's row. */
  private <T> Map<Long, T> stored(
      Session session,
      TableName source,
      List<LedgerEntry> entries,
      Sql column,
      Session.RowMapper<T> mapper) {
    Map<Long, String> attempts =
        entries.stream().collect(toMap(LedgerEntry::id, entry -> entry.attempt().id()));
    Map<Long, T> found = new HashMap<>();
    session.forEachOfMany(
        Sql.of(
            "SELECT input, attempt, %1$s FROM %2$s WHERE table_name = %3$s AND %1$s IS NOT NULL AND"
                + " %4$s",
            column,
            table.relation(),
            literal(source.toString()),
            InputIds.of(entries).contains(Sql.of("input"))),
        row -> {
          if (row.getString(2).equals(attempts.get(row.getLong(1)))) {
            found.put(row.getLong(1), mapper.map(row));
          }
        });
    return found;
  }

  /** The tables that have, or have tried to make, a retraction. */
  public List<TableName> retracting(Session session) {
    return session.list(
        Sql.of("SELECT DISTINCT table_name FROM %s WHERE input = 0", table.relation()),
        row -> TableName.parse(row.getString(1)));
  }

  /** The files taken, or only those that several tables share, as some table last saw them. */
  public List<Origin> origins(Session session, boolean onlyShared) {
    return session.list(
        Sql.of(
            "SELECT DISTINCT json_extract(entry, '$.origin') FROM %s WHERE input > 0 AND %s",
            table.relation(),
            onlyShared ? Sql.of("json_array_length(entry, '$.origin.tables') > 0") : Sql.TRUE),
        row -> StoredJson.read(row.getString(1), Origin.class));
  }

  /** By path, the tables that have taken some version of a shared file. */
  public Map<String, Set<String>> takersOfSharedFiles(Session session) {
    Map<String, Set<String>> takers = new HashMap<>();
    session.forEach(
        Sql.of(
            "SELECT DISTINCT file, table_name FROM %s WHERE json_array_length(entry,"
                + " '$.origin.tables') > 0",
            table.relation()),
        row ->
            takers
                .computeIfAbsent(row.getString(1), path -> new HashSet<>())
                .add(row.getString(2)));
    return takers;
  }

  public void append(Session session, List<Row> rows) {
    table.append(session, staged(session, rows));
  }

  /** Puts one entry in the place of those that it sums up. */
  public void replace(Session session, TableName source, LedgerSummary summary) {
    Map<Long, InputFields> known = new TreeMap<>(fields(session, source, summary.summed()));
    InputFields fields =
        known.size() < summary.summed().size()
            ? null
            : known.values().stream().reduce(InputFields.NONE, InputFields::plus);
    table.replace(
        session,
        SystemTable.ofAttempts(summary.attempts()),
        staged(session, List.of(new Row(source, summary.entry(), false, fields))));
  }

  /**
   * Takes what they say of their inputs' values out of a table's rows from before a replay. Only
   * their attempts and times are still needed.
   */
  public void forgetContents(Session session, TableName source, long replayedIn) {
    Sql outdated =
        Sql.of(
            "table_name = %s AND batch < %s AND (fields IS NOT NULL OR (entry ->>"
                + " '$.contents.last_sequence') IS NOT NULL)",
            literal(source.toString()), number(replayedIn));
    table.replace(
        session,
        outdated,
        Sql.of(
            "SELECT * REPLACE (NULL::VARCHAR AS fields, json_merge_patch(entry, %s)::VARCHAR AS"
                + " entry) FROM %s WHERE %s",
            literal("{\"contents\": {\"last_sequence\": null, \"unavailable\": []}}"),
            table.relation(),
            outdated));
  }

  private static Sql staged(Session session, List<Row> rows) {
    Map<InputFields, String> written = new HashMap<>();
    Sql staged =
        session.keep(
            "ledger",
            Sql.of(
                "table_name VARCHAR, input BIGINT, batch BIGINT, attempt VARCHAR, file VARCHAR,"
                    + " rows_logged BIGINT, rows_rejected BIGINT, entry VARCHAR, fields VARCHAR,"
                    + " repeated BLOB"),
            rows,
            (out, row) -> {
              LedgerEntry entry = row.entry();
              InputStats counted = row.seenAgain() ? InputStats.NOTHING : entry.contents();
              out.append(row.table().toString()).append(entry.id()).append(entry.batch());
              out.append(entry.attempt().id()).append(entry.origin().path());
              out.append(counted.logged())
                  .append(counted.rejected())
                  .append(StoredJson.write(entry));
              out.append(
                  row.fields() == null
                      ? null
                      : written.computeIfAbsent(row.fields(), StoredJson::write));
              out.append(row.repeated() == null ? null : row.repeated().array());
            });
    return Sql.of(
        "SELECT *, make_timestamptz(%s) AS recorded_at FROM %s", number(Micros.now()), staged);
  }
}
