package dev.varve.internal.state.erasures;

import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.TextValues;
import dev.varve.internal.base.sql.KeyedHash;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputIds;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Makes and reads the hashes of erased keys and values. Each is salted. Under {@code lake.hash_key}
 * it is then hashed with that key, so that nobody without the key can test a guess.
 */
public final class ErasedHashes {
  /**
   * Of a request's hashes. {@code n} numbers the key or value from 1, or is NULL for a spelling.
   */
  static final List<String> REQUESTED =
      List.of("table_name", "n", "key_columns", "key_kinds", "salt", "hash", "keyed_by");

  private final Session session;
  private final Erasures erasures;
  private final @Nullable KeyedHash key;

  public ErasedHashes(Session session, Catalog catalog) {
    this.session = session;
    this.erasures = new Erasures(session, catalog);
    this.key = KeyedHash.of(session).orElse(null);
    if (key != null) {
      key.register(session);
    }
  }

  /** All that has been erased from a table. It fails unless the settings have the key for that. */
  public ErasedRows of(TableName table, ChangelogMarker state) {
    return of(table, state.schema(), state.tableSettings(), state.origins().shards());
  }

  /** The same, for rows that have some columns. */
  public ErasedRows of(
      TableName table, Schema schema, TableSettings settings, List<String> shards) {
    Relation recorded = session.keep("erased", sealed(erasures.hashesFor(table)));
    Relation foreign = recorded.where(Sql.of("keyed_by IS DISTINCT FROM %s", fingerprint()));
    if (rows(foreign, schema, settings, shards).reachesColumns()) {
      throw VarveException.wrongSettings(
          "What was erased from %s is recorded under %s. Put that key back, or erased rows would"
              + " return.",
          table,
          key == null ? "lake.hash_key, which is not set" : "another lake.hash_key than today's");
    }
    return rows(recorded, schema, settings, shards);
  }

  /** What a request would erase from a table. Nothing is recorded. */
  public ErasedRows among(Relation requested, TableName table, ChangelogMarker state) {
    return rows(
        holdingFor(requested, table),
        state.schema(),
        state.tableSettings(),
        state.origins().shards());
  }

  /** The numbers of a request's keys or values that have been erased from a table before. */
  public Set<Long> known(Relation requested, TableName table) {
    return numbers(requested, table, sealed(erasures.hashesFor(table)).select("hash"));
  }

  /** The numbers of a request's keys or values that have one of some hashes in a table. */
  public Set<Long> numbers(Relation requested, TableName table, Relation hashes) {
    return Set.copyOf(
        session.list(
            Sql.of(
                "SELECT DISTINCT n FROM %s SEMI JOIN %s found USING (hash) WHERE n IS NOT NULL",
                holdingFor(requested, table), hashes),
            row -> row.getLong(1)));
  }

  /**
   * The hashes of some keys under each spelling that the changelog has for them, which it shows if
   * their column becomes text.
   *
   * @param keys a table with the key's aliases and {@code n}
   */
  public Relation ofKeys(TableLog log, Sql keys) {
    Schema schema = log.schema();
    Recipe recipe = Recipe.of(schema, log.settings(), salt(log.table()));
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
    return requested(
        recipe,
        SqlTemplate.of(
                """
                SELECT ${table} AS table_name, *
                FROM (SELECT n, ${typedHash} AS hash FROM ${keys} UNION SELECT NULL, ${writtenHash} FROM ${logged})\
                """)
            .with("table", literal(log.table().toString()))
            .with("typedHash", recipe.hash(schema, typed))
            .with("keys", keys)
            .with("writtenHash", recipe.hash(schema, asWritten))
            .with("logged", log.key().among(spelt(log, log.key().aliases()), keys))
            .sql());
  }

  /**
   * The hashes of some values of a column, in all their forms.
   *
   * @param values a table of {@code n} and {@code text}
   * @param normalised the same values as some tables spell them
   * @param logs of the tables that have the column. If one hashes it, the lake must have its key
   * @param everyTable whether they also hold for tables that gain it, or are yet to come
   * @param shards for some tables, the only shard in which they hold
   */
  public Relation ofValues(
      String column,
      Sql values,
      Map<TableName, Sql> normalised,
      List<TableLog> logs,
      boolean everyTable,
      Map<TableName, String> shards) {
    Recipe recipe = Recipe.ofValues(column, salt(null));
    Sql text = Sql.of("text");
    Sql forms =
        session.keep(
            "forms", Sql.of("SELECT n, unnest(%s) AS form FROM %s", ValueForms.all(text), values));
    List<Sql> all = new ArrayList<>();
    List<String> scope =
        everyTable
            ? List.of(Erasures.EVERY_TABLE)
            : logs.stream().map(log -> log.table().toString()).toList();
    scope.forEach(
        table ->
            all.add(Sql.of("SELECT %s AS table_name, n, form FROM %s", literal(table), forms)));
    for (TableLog log : logs) {
      NamedField field = new NamedField(column, log.schema(), log.settings());
      Sql stored =
          field.isHashed() ? field.hashedForms(text, requireNonNull(key)) : field.spellings(text);
      Sql own =
          session.keep("spellings", Sql.of("SELECT n, unnest(%s) AS form FROM %s", stored, values));
      Sql respelt = normalised.get(log.table());
      if (respelt != null) {
        all.add(
            Sql.of(
                "SELECT %s, n, unnest(%s || %s) FROM %s",
                literal(log.table().toString()), ValueForms.all(text), stored, respelt));
      }
      all.add(
          SqlTemplate.of(
                  """
                  SELECT ${table}, n, form
                  FROM (FROM ${own} UNION ALL SELECT NULL, unnest(${written}) FROM ${logged}
                                              WHERE _as_written IS NOT NULL AND ${isWanted})
                  ANTI JOIN ${forms} known USING (form)\
                  """)
              .with("table", literal(log.table().toString()))
              .with("own", own)
              .with("written", field.inMap(AddedColumn.AS_WRITTEN.alias()))
              .with("logged", spelt(log, log.schema().aliases()))
              .with(
                  "isWanted",
                  Sql.any(
                      field.flatInRow(), form -> Sql.of("%s IN (SELECT form FROM %s)", form, own)))
              .with("forms", forms)
              .sql());
    }
    Relation hashes =
        requested(
            recipe,
            Sql.of(
                "SELECT DISTINCT table_name, n, %s AS hash FROM %s WHERE form IS NOT NULL",
                recipe.salted(Sql.of("form")), Sql.unionAll(all)));
    shards.forEach(
        (table, shard) ->
            session.execute(
                Sql.of(
                    "UPDATE %s SET key_columns = %s WHERE table_name = %s",
                    hashes,
                    literal(Json.write(List.of(column, Recipe.onlyIn(shard)))),
                    literal(table.toString()))));
    return hashes;
  }

  /**
   * Puts the hashes from before {@code lake.hash_key} was set under that key. The same commit asks
   * for a purge of the table of erasures, whose old files have them as they were.
   */
  public void seal() {
    if (key == null || !erasures.table().exists()) {
      return;
    }
    Sql isOpen = Sql.of("kind = 'key' AND keyed_by IS NULL");
    erasures
        .table()
        .replace(
            session,
            isOpen,
            erasures.complete(
                Sql.of(
                    "FROM %s UNION ALL BY NAME SELECT %s AS table_name, %s AS request, 'purge' AS"
                        + " kind, 0 AS batch",
                    sealed(erasures.table().relation().where(isOpen)),
                    literal(Erasures.NAME.toString()),
                    literal(UUID.randomUUID().toString()))));
  }

  /** Rows of the table of erasures, in which those without a key have today's. */
  Relation sealed(Relation rows) {
    Relation whole = rows.replacing("key_kinds", Sql.of("coalesce(key_kinds, '[]')"));
    return key == null
        ? whole
        : whole
            .replacing(
                "hash",
                Sql.of("CASE WHEN keyed_by IS NULL THEN %s ELSE hash END", key.of(Sql.of("hash"))))
            .replacing("keyed_by", Sql.of("coalesce(keyed_by, %s)", fingerprint()));
  }

  Sql fingerprint() {
    return Sql.of("%s::VARCHAR", literal(key == null ? null : key.fingerprint()));
  }

  private Relation requested(Recipe recipe, Sql salted) {
    return session.keep(
        "requested",
        sealed(
            Relation.ofQuery(
                Sql.of(
                    "SELECT table_name, n, %s, hash, NULL::VARCHAR AS keyed_by FROM (%s)",
                    recipe.stored(), salted),
                REQUESTED)));
  }

  private static Relation holdingFor(Relation requested, TableName table) {
    return requested.where(
        Sql.of("table_name IN (%s, %s)", literal(table.toString()), literal(Erasures.EVERY_TABLE)));
  }

  private ErasedRows rows(
      Relation hashes, Schema schema, TableSettings settings, List<String> shards) {
    Relation kept = session.keep("hashes", hashes.select(SelectList.of(Hashes.COLUMNS)));
    return new ErasedRows(
        new Hashes(kept, key), Recipe.allIn(session, kept), schema, settings, shards);
  }

  private static Relation spelt(TableLog log, List<Sql> aliases) {
    return log.changelog()
        .without(List.of())
        .rows(InputIds.of(log.taken()), aliases, List.of(AddedColumn.AS_WRITTEN));
  }

  /**
   * That of a table's keys, or for null that of all values. With one salt, a row is hashed once.
   */
  private String salt(@Nullable TableName table) {
    Sql ofValues = Sql.of("key_kinds = %s", literal(Json.write(Recipe.ofValues("", "").kinds())));
    Sql alike =
        table == null
            ? ofValues
            : Sql.of("table_name = %s AND (%s) IS NOT TRUE", literal(table.toString()), ofValues);
    return session
        .list(
            Sql.of(
                "SELECT salt FROM %s WHERE kind = 'key' AND %s ORDER BY recorded_at, salt LIMIT 1",
                erasures.table().relation(), alike),
            row -> row.getString(1))
        .stream()
        .findFirst()
        .orElseGet(() -> UUID.randomUUID().toString());
  }
}
