package dev.varve.database.postgres;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.database.postgres.PgTable.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.schema.Widening;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.RawLayout;
import dev.varve.internal.pipeline.source.Slice;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Rows in PostgreSQL's CSV, typed by DuckDB. No row becomes a Java object. The first field of each
 * says whether it is a row or a truncate.
 */
final class TextRows {
  static final String ROW = "r";
  static final String TRUNCATE = "t";

  /**
   * A column once all its values are known.
   *
   * @param readAs the real type of one that is given as text, so that its spelling is kept
   */
  private record Settled(Type type, Sql sql, @Nullable Type readAs) {}

  private final Session session;
  private final List<Column> columns;
  private final List<Integer> positions;
  private final Sql table;
  private long count;

  TextRows(Session session, List<Column> columns) {
    this.session = session;
    this.columns = columns;
    this.positions = IntStream.range(0, columns.size()).boxed().toList();
    Sql nothing = Sql.list(positions, i -> Sql.of("NULL::VARCHAR AS %s", Slice.alias(i)));
    this.table = session.keep("copy", stored(Sql.of("(SELECT '' AS op, %s WHERE false)", nothing)));
  }

  /** Takes the file's rows, and removes it. */
  void add(SharedSnapshot.Chunk chunk) {
    if (chunk.rows() > 0) {
      long longest = Math.max(1 << 20, 2L * chunk.longestRow());
      Sql csv =
          SqlTemplate.of(
                  """
                  read_csv(${file}, columns = {op: 'VARCHAR', ${columns}}, auto_detect = false, header = false,
                           delim = ',', quote = '"', escape = '"', new_line = '\\n', nullstr = '',
                           allow_quoted_nulls = false, parallel = false, max_line_size = ${longest},
                           buffer_size = ${buffer}, hive_partitioning = false)\
                  """)
              .with("file", Sql.files(List.of(chunk.file())))
              .with("columns", Sql.list(positions, i -> Sql.of("%s: 'VARCHAR'", Slice.alias(i))))
              .with("longest", longest)
              .with("buffer", Math.max(8 << 20, longest + 1))
              .sql();
      session.execute(Sql.of("INSERT INTO %s %s", table, stored(csv)));
      count += chunk.rows();
    }
    Scratch.remove(chunk.file());
  }

  DecodedRows decoded(Input input, Slice.Form form) {
    List<Settled> settled = positions.stream().map(this::settle).toList();
    Map<Integer, Type> readAs = new TreeMap<>();
    positions.forEach(
        i -> Optional.ofNullable(settled.get(i).readAs()).ifPresent(type -> readAs.put(i, type)));
    Relation relation =
        Slice.shape(positions.size(), true)
            .of(
                SqlTemplate.of(
                        """
                        SELECT ${input}::BIGINT AS input, rowid + 1 AS row_no, ${values},
                                CASE WHEN truncates THEN 'truncate' ELSE 'insert' END AS event_op,
                                NULL::BIGINT AS event_stamp, NULL::VARCHAR AS event_seq,
                                NULL::VARCHAR[] AS event_unavailable, NULL::MAP(VARCHAR, VARCHAR) AS event_old,
                                NULL::MAP(VARCHAR, VARCHAR) AS event_written,
                                NULL::STRUCT(topic VARCHAR, "partition" INTEGER, "offset" BIGINT,
                                             captured_at TIMESTAMPTZ, published_at TIMESTAMPTZ, server VARCHAR,
                                             "snapshot" BOOLEAN, patch VARCHAR) AS event
                         FROM ${table} copied\
                        """)
                    .with("input", input.id())
                    .with(
                        "values",
                        Sql.list(
                            positions,
                            i -> Sql.of("%s AS %s", settled.get(i).sql(), Slice.alias(i))))
                    .with("table", table));
    Sql raw =
        Sql.of(
            "json_object('op', 'r', 'before', NULL, 'after', json_object(%s))::VARCHAR",
            Sql.list(
                positions, i -> Sql.of("%s, %s", literal(columns.get(i).name()), Slice.alias(i))));
    List<Field> fields =
        positions.stream()
            .map(i -> new Field(columns.get(i).name(), settled.get(i).type()))
            .toList();
    return DecodedRows.rows(
        List.of(new Slice(relation, fields, form, readAs, raw, RawLayout.EVENT, List.of(input))),
        List.of(),
        Map.of(input.id(), count));
  }

  /** A column that may hold misfits stays text until all its values have been seen. */
  private Sql stored(Sql texts) {
    return Sql.of(
        "SELECT op = %s AS truncates, %s FROM %s texts",
        literal(TRUNCATE),
        Sql.list(
            positions,
            i -> {
              PgType type = columns.get(i).pgType();
              Sql text = Sql.of("texts.%s", Slice.alias(i));
              Sql value = type.misfits().isPresent() ? text : parse(text, type, type.element());
              return Sql.of("%s AS %s", value, Slice.alias(i));
            }),
        texts);
  }

  private Settled settle(int position) {
    PgType type = columns.get(position).pgType();
    Sql text = Sql.of("copied.%s", Slice.alias(position));
    if (type.misfits().isEmpty()) {
      return new Settled(type.element(), text, null);
    }
    Sql misfit = Sql.of("regexp_matches(%s, %s)", text, literal(type.misfits().get()));
    boolean hasMisfits = session.count(Sql.of("%s copied WHERE %s", table, misfit)) > 0;
    Type element = type.element() == Scalar.UNKNOWN ? byDigits(type, text) : type.element();
    if (!type.array()) {
      if (hasMisfits || element == Scalar.STRING) {
        return new Settled(Scalar.STRING, text, null);
      }
      return type.precision() > 0 || element == Scalar.UNKNOWN
          ? new Settled(element, parse(text, type, element), null)
          : new Settled(Scalar.STRING, text, element);
    }
    Type listType = new Type.ListOf(element);
    Sql list =
        Sql.of(
            "list_transform(%s, lambda item: %s)",
            elements(text), parse(Sql.of("item"), type, element));
    return hasMisfits
        ? new Settled(
            Scalar.STRING,
            Sql.of(
                "CASE WHEN %s THEN %s ELSE %s END",
                misfit, text, Conversion.toText(list, listType)),
            null)
        : new Settled(listType, list, null);
  }

  private Type byDigits(PgType type, Sql text) {
    return session
        .list(
            Sql.of(
                """
                SELECT count(number), max(length(ltrim(split_part(number, '.', 1), '-0'))),
                       max(length(split_part(number, '.', 2)))
                FROM (SELECT %s AS number FROM %s copied)\
                """,
                type.array() ? Sql.of("unnest(%s)", elements(text)) : text, table),
            row ->
                row.getLong(1) == 0
                    ? Scalar.UNKNOWN
                    : Widening.forDigits(row.getInt(2), row.getInt(3)))
        .get(0);
  }

  private static Sql elements(Sql array) {
    return SqlTemplate.of(
            """
            list_transform(regexp_extract_all(${array}, '(?s)"(?:[^"\\\\]|\\\\.)*"|[^,{}]+'), lambda piece:
              CASE WHEN piece[1] = '"' THEN regexp_replace(piece[2:-2], '(?s)\\\\(.)', '\\1', 'g')
                   WHEN piece <> 'NULL' THEN piece END)\
            """)
        .with("array", array)
        .sql();
  }

  private static Sql parse(Sql text, PgType type, Type as) {
    return switch (type.kind()) {
      case BYTES -> Sql.of("unhex(substr(%s, 3))", text);
      case MONEY -> Sql.of("CAST(translate(%s, '$,', '') AS %s)", text, as);
      case DATE, TIMESTAMP, TIMESTAMPTZ ->
          SqlTemplate.of(
                  """
                  CAST(CASE WHEN ${text} = 'infinity' THEN '9999-12-31 23:59:59.999999'
                            WHEN ${text} = '-infinity' THEN '0001-01-01 00:00:00'
                            WHEN suffix(${text}, ' BC') THEN ${text}[:10] || ' (BC)' || ${text}[11:-4]
                            ELSE ${text} END AS ${type})\
                  """)
              .with("text", text)
              .with("type", as)
              .sql();
      default -> Sql.of("CAST(%s AS %s)", text, as);
    };
  }
}
