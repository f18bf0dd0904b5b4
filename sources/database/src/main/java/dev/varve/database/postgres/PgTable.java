package dev.varve.database.postgres;

import static dev.varve.internal.base.sql.Sql.identifier;

import dev.varve.database.capture.Jdbc;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.config.SourceColumns;
import dev.varve.internal.format.TableName;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the catalog says of a table.
 *
 * @param version changes when the table is renamed or moved
 * @param key the columns of its replica identity's index, else of its primary key
 * @param readable whether all of it may be read, and not just some columns
 * @param leftOut the columns that the lake does not need, which are not among the others
 * @param leaves its partitions; itself, if it has none
 * @param publications by name, the id of its membership in each
 */
record PgTable(
    long oid,
    String schema,
    String table,
    String version,
    boolean partitioned,
    String owner,
    boolean owned,
    boolean visible,
    boolean readable,
    boolean filtered,
    boolean hasPrimaryKey,
    List<String> key,
    List<Column> columns,
    List<Column> leftOut,
    List<Leaf> leaves,
    Map<String, Long> publications) {
  private static final String QUERY =
      """
      WITH RECURSIVE
      roots AS (
        SELECT c.*, nspname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        WHERE relkind IN ('r', 'p') AND NOT relispartition AND relpersistence <> 't' AND c.oid >= 16384
          AND nspname <> 'information_schema'
          AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')),
      tree(root, rel, attached) AS (
        SELECT oid, oid, NULL::xid FROM roots
        UNION ALL
        SELECT root, inhrelid, i.xmin FROM tree JOIN pg_inherits i ON inhparent = rel
        JOIN pg_class ON oid = inhrelid AND relispartition),
      bases(type, base, modifier) AS (
        SELECT oid, typbasetype, typtypmod FROM pg_type WHERE typtype = 'd'
        UNION ALL
        SELECT type, typbasetype, greatest(modifier, typtypmod) FROM bases JOIN pg_type ON oid = base AND typtype = 'd'),
      domains AS (SELECT bases.* FROM bases JOIN pg_type ON oid = base AND typtype <> 'd'),
      keys AS (
        SELECT indrelid AS rel, bool_and(indisprimary) AS is_primary,
               bool_and(indisreplident OR relreplident = 'd') AS is_identity, json_agg(attname ORDER BY place) AS names
        FROM pg_index JOIN pg_class c ON c.oid = indrelid AND c.oid >= 16384
        CROSS JOIN unnest(indkey::int2[]) WITH ORDINALITY k(number, place)
        JOIN pg_attribute ON attrelid = indrelid AND attnum = number
        WHERE indisvalid AND indimmediate AND place <= indnkeyatts
          AND CASE relreplident WHEN 'i' THEN indisreplident ELSE indisprimary END
        GROUP BY indrelid),
      leaves AS (
        SELECT root, json_agg(json_build_object(
                 'oid', l.oid::int8, 'name', l.oid::regclass::text, 'storage', relfilenode::int8,
                 'schema', (SELECT nspname FROM pg_namespace n WHERE n.oid = l.relnamespace), 'table', l.relname,
                 'logged', relkind = 'r' AND relpersistence = 'p', 'whole_rows', relreplident = 'f',
                 'identity', coalesce(CASE WHEN is_identity THEN names END, '[]'),
                 'made_in', CASE WHEN t.xmin = attached AND has_table_privilege(l.oid, 'SELECT') THEN attached::text END)) AS list
        FROM tree JOIN pg_class l ON l.oid = tree.rel AND relkind <> 'p' JOIN pg_type t ON t.oid = reltype
        LEFT JOIN keys ON keys.rel = l.oid GROUP BY root),
      filled AS (SELECT DISTINCT root, attname FROM tree JOIN pg_attribute ON attrelid = rel AND atthasmissing),
      columns AS (
        SELECT attrelid AS rel, json_agg(json_build_object(
                 'number', attnum, 'name', attname, 'version', a.xmin::text, 'type', t.oid::int8,
                 'modifier', greatest(atttypmod, modifier), 'array', t.typcategory = 'A' AND t.typname LIKE '\\_%',
                 'readable', has_column_privilege(attrelid, attnum, 'SELECT'),
          'generated', attgenerated <> '', 'filled', filled.root IS NOT NULL,
                 'labels', coalesce((SELECT json_object_agg(e.oid, enumlabel) FROM pg_enum e WHERE enumtypid IN (t.oid, t.typelem)), '{}'))
                 ORDER BY attnum) AS list
        FROM roots JOIN pg_attribute a ON attrelid = roots.oid AND attnum > 0 AND NOT attisdropped
        LEFT JOIN domains ON type = atttypid JOIN pg_type t ON t.oid = coalesce(base, atttypid)
        LEFT JOIN (SELECT root, attname AS name FROM filled) filled ON root = attrelid AND name = attname
        GROUP BY attrelid)
      SELECT json_build_object(
        'oid', r.oid::int8, 'schema', nspname, 'table', relname, 'version', t.xmin::text, 'partitioned', relkind = 'p',
        'owner', relowner::regrole::text, 'owned', pg_has_role(relowner, 'USAGE'),
        'readable', has_table_privilege(r.oid, 'SELECT'), 'visible', has_schema_privilege(relnamespace, 'USAGE'),
        'filtered', row_security_active(r.oid), 'has_primary_key', coalesce(is_primary, false), 'key', coalesce(names, '[]'),
        'columns', coalesce(columns.list, '[]'), 'left_out', '[]'::json, 'leaves', coalesce(leaves.list, '[]'),
        'publications', coalesce((SELECT json_object_agg(pubname, m.oid::int8) FROM pg_publication_rel m
                                  JOIN pg_publication p ON p.oid = prpubid WHERE prrelid = r.oid), '{}'))
      FROM roots r JOIN pg_type t ON t.oid = reltype LEFT JOIN keys ON keys.rel = r.oid
      LEFT JOIN columns ON columns.rel = r.oid LEFT JOIN leaves ON root = r.oid
      ORDER BY nspname, relname\
      """;

  /**
   * @param version changes whenever the column is altered
   * @param type with domains resolved
   * @param filled whether rows from before the column have a value in it that is not stored
   * @param labels of its enum, by id
   */
  record Column(
      int number,
      String name,
      String version,
      long type,
      int modifier,
      boolean array,
      boolean readable,
      boolean generated,
      boolean filled,
      Map<Long, String> labels) {
    PgType pgType() {
      int digits = modifier - 4;
      return PgType.of(type, array, digits < 0 ? 0 : digits >> 16, digits & 0xffff);
    }
  }

  /**
   * A relation that holds rows.
   *
   * @param name as the server spells it, for messages
   * @param storage changes when it is truncated or rewritten
   * @param wholeRows whether its replica identity is FULL
   * @param identity the columns that the log has of an updated or deleted row otherwise
   * @param madeIn the transaction that both created and attached it, if one did
   */
  record Leaf(
      long oid,
      String name,
      String schema,
      String table,
      long storage,
      boolean logged,
      boolean wholeRows,
      List<String> identity,
      @Nullable String madeIn) {
    Sql sql() {
      return qualified(schema, table);
    }
  }

  /** All of the database's own tables. Takes no lock on them. */
  static List<PgTable> readAll(Jdbc jdbc) throws SQLException {
    return jdbc.list(Sql.of(QUERY), row -> Json.read(row.getString(1), PgTable.class));
  }

  TableName name() {
    return new TableName(schema, table);
  }

  Sql sql() {
    return qualified(schema, table);
  }

  /** Its own rows, without those of tables that inherit from it. */
  Sql only() {
    return partitioned ? sql() : Sql.of("ONLY %s", sql());
  }

  /** The table as far as the lake needs it. */
  PgTable narrowedTo(SourceColumns source) {
    Predicate<Column> unneeded = column -> source.isUnneeded(column.name());
    return new PgTable(
        oid,
        schema,
        table,
        version,
        partitioned,
        owner,
        owned,
        visible,
        readable,
        filtered,
        hasPrimaryKey,
        key,
        columns.stream().filter(unneeded.negate()).toList(),
        Stream.concat(leftOut.stream(), columns.stream().filter(unneeded)).toList(),
        leaves,
        publications);
  }

  /** The log does not carry generated columns. */
  List<Column> captured() {
    return columns.stream().filter(column -> !column.generated()).toList();
  }

  private static Sql qualified(String schema, String table) {
    return Sql.of("%s.%s", identifier(schema), identifier(table));
  }
}
