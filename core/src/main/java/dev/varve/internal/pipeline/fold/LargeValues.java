package dev.varve.internal.pipeline.fold;

import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.KeyColumns;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.exec.Size;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The values that a fold leaves where they lie, so that it does not copy them for every version and
 * in every sort. In their columns its rows have a <i>reference</i>: 128 bits of the value's
 * SHA-256, or NULL for NULL. References are filled in and compared just as values are.
 *
 * <p>Most folds have no such column, and all methods then pass rows on as they are.
 */
public final class LargeValues {
  /** {@link #texts} go to the Java heap, which is smaller than DuckDB's memory. */
  private static final int MEMORY_PER_CHARACTER = 16;

  /** As many as a terminal shows. */
  private static final int LEAST_CHARACTERS = 200;

  private final Session session;
  private final KeyColumns key;
  private final Map<Sql, Type> columns;
  private final Relation events;
  private final List<Relation> holders;

  /**
   * @param events a table of {@linkplain #located located} events
   * @param holders rows with the values themselves, each numbered in the column "holder"
   */
  LargeValues(
      Session session,
      KeyColumns key,
      Map<Sql, Type> columns,
      Relation events,
      List<Relation> holders) {
    this.session = session;
    this.key = key;
    this.columns = columns;
    this.events = events;
    this.holders = holders;
  }

  /** For rows that no fold has made. */
  public static LargeValues none(Session session, Relation rows) {
    return new LargeValues(session, KeyColumns.of(List.of()), Map.of(), rows, List.of());
  }

  /** Some holders with references, each of which has its value's holder and size beside it. */
  static Relation located(Map<Sql, Type> columns, Relation holders) {
    SelectList places = SelectList.of();
    columns.forEach(
        (alias, type) ->
            places
                .with(holder(alias), Sql.of("holder"))
                .with(bytes(alias), ValueSizes.bytes(alias, type)));
    return referenced(columns, holders.with(places)).without("holder");
  }

  /** The columns of located events that together stand for one of the source's. */
  List<Sql> columnsOf(Sql alias) {
    return has(alias) ? List.of(alias, holder(alias), bytes(alias)) : List.of(alias);
  }

  public boolean isEmpty() {
    return columns.isEmpty();
  }

  /** Whether a column holds references. */
  public boolean has(Sql alias) {
    return columns.containsKey(alias);
  }

  /** Rows from elsewhere, in the form in which they can be compared with the fold's. */
  public Relation referenced(Relation rows) {
    return referenced(columns, rows);
  }

  /** Some of the fold's rows with their values, as a relation that can be read at any time. */
  public Relation resolved(Relation rows) {
    if (isEmpty()) {
      return rows;
    }
    List<Relation> table = new ArrayList<>();
    resolveInPieces(
        rows,
        piece -> {
          if (table.isEmpty()) {
            table.add(session.keep("resolved", piece));
          } else {
            session.insert(table.get(0), piece);
          }
        });
    return table.get(0);
  }

  /**
   * Hands on some of the fold's rows with their values, in one or more pieces that fit in memory.
   */
  public void resolveInPieces(Relation rows, Consumer<Relation> reader) {
    if (isEmpty()) {
      reader.accept(rows);
      return;
    }
    Sql cut = session.keep("pieces", cutIntoPieces(rows));
    Sql ranges = Sql.list(columns.keySet(), alias -> Sql.of("min(%1$s), max(%1$s)", holder(alias)));
    List<Size> sizes = new ArrayList<>();
    List<Relation> pieces =
        session.list(
            Sql.of(
                "SELECT piece, %s, count(*) AS n, sum(%s)::BIGINT AS bytes FROM %s GROUP BY piece"
                    + " ORDER BY piece",
                ranges, rowBytes(), cut),
            row -> {
              sizes.add(new Size(row.getLong("n"), row.getLong("bytes")));
              return piece(rows.columns(), cut, row);
            });
    // No file has told the session how wide these rows are.
    sizes.forEach(size -> session.rowSizes().add(size.rows(), size.bytes()));
    if (pieces.isEmpty()) {
      reader.accept(withValues(rows.columns(), cut, alias -> Sql.FALSE));
    }
    pieces.forEach(reader);
    session.drop(cut);
  }

  /** As {@link Conversion#toText} for a column's cell, which may be a reference. */
  public Sql toText(Sql alias, Sql cell, Type type) {
    return has(alias) ? Sql.of("%s::VARCHAR", cell) : Conversion.toText(cell, type);
  }

  /**
   * The text of the value that each of a column's references stands for, by the reference's. If
   * they would not all fit in memory, the long ones are cut, and end in three dots.
   *
   * @param others rows with values that the fold itself may lack
   */
  public Map<String, String> texts(
      Sql alias, Collection<String> references, List<Relation> others) {
    long room = session.databaseMemory() / MEMORY_PER_CHARACTER / columns.size();
    long longest = Math.max(LEAST_CHARACTERS, room / Math.max(1, references.size()));
    Type type = requireNonNull(columns.get(alias));
    Sql wanted =
        session.keep(
            "wanted", Sql.of("reference VARCHAR"), references, (out, one) -> out.append(one));
    Map<String, String> texts = new HashMap<>();
    List<Relation> sources = new ArrayList<>(holders);
    sources.addAll(others);
    for (Relation source : sources) {
      if (texts.size() < references.size()) {
        session.forEach(
            SqlTemplate.of(
                    """
                    SELECT reference, any_value(CASE WHEN length(text) > ${longest}
                                                     THEN left(text, ${longest}) || '...' ELSE text END)
                    FROM (SELECT reference, ${text} AS text
                          FROM (SELECT ${value}, ${reference}::VARCHAR AS reference FROM ${source})
                          SEMI JOIN ${wanted} USING (reference))
                    GROUP BY reference\
                    """)
                .with("text", Conversion.toText(alias, type))
                .with("longest", longest)
                .with("value", alias)
                .with("reference", reference(alias, type))
                .with("source", source)
                .with("wanted", wanted),
            row -> texts.put(row.getString(1), row.getString(2)));
      }
    }
    session.drop(wanted);
    return texts;
  }

  /**
   * Finds each reference's holder among its own key's events: equal values may still differ in the
   * sign of a zero. Rows are cut in the order of their holders, so that a piece reads few of those.
   */
  private Sql cutIntoPieces(Relation rows) {
    Sql located = rows.sql();
    for (Sql alias : columns.keySet()) {
      located =
          SqlTemplate.of(
                  """
                  (SELECT own.*, ${holder}, coalesce(held.bytes, 0) AS ${bytes} FROM ${rows} own
                   LEFT JOIN (SELECT ${key}, ${value}, min(${holder}) AS ${holder}, max(${bytes}) AS bytes
                              FROM ${events} GROUP BY ALL) held
                   ON ${sameKey} AND own.${value} = held.${value})\
                  """)
              .with("rows", located)
              .with("key", key)
              .with("value", alias)
              .with("holder", holder(alias))
              .with("bytes", bytes(alias))
              .with("events", events)
              .with("sameKey", key.equal("own", "held"))
              .sql();
    }
    return SqlTemplate.of(
            """
            SELECT *, (sum(${bytes}) OVER (ORDER BY ${holders} ROWS UNBOUNDED PRECEDING) // ${limit})::BIGINT AS piece
            FROM ${located} ORDER BY piece\
            """)
        .with("bytes", rowBytes())
        .with("holders", Sql.list(columns.keySet(), LargeValues::holder))
        .with("limit", session.rowSizes().vectorBytes())
        .with("located", located)
        .sql();
  }

  private Sql rowBytes() {
    return Sql.join(" + ", columns.keySet().stream().map(LargeValues::bytes).toList());
  }

  private Relation piece(List<String> names, Sql cut, ResultSet ranges) throws SQLException {
    Map<Sql, Sql> near = new HashMap<>();
    int position = 1;
    for (Sql alias : columns.keySet()) {
      near.put(
          alias,
          Sql.of(
              "holder BETWEEN %s AND %s",
              number(ranges.getLong(++position)), number(ranges.getLong(++position))));
    }
    return withValues(
        names,
        Sql.of("(FROM %s WHERE piece = %s)", cut, number(ranges.getLong(1))),
        alias -> requireNonNull(near.get(alias)));
  }

  /** {@code near} gives a condition that all the holders of a column's values meet. */
  private Relation withValues(List<String> names, Sql piece, Function<Sql, Sql> near) {
    Map<String, Sql> values = new HashMap<>();
    List<Sql> joins = new ArrayList<>();
    for (Sql alias : columns.keySet()) {
      Sql found = Sql.of("found_%s", alias);
      values.put(alias.name(), Sql.of("%s.%s", found, alias));
      SelectList held = SelectList.of("holder", alias.name());
      joins.add(
          SqlTemplate.of(
                  """
                  LEFT JOIN (FROM (FROM ${holders} WHERE ${near}) SEMI JOIN ${piece} ON holder = ${holder}) ${found}
                  ON ${found}.holder = ${holder}\
                  """)
              .with("holders", Relation.union(holders.stream().map(h -> h.select(held)).toList()))
              .with("near", near.apply(alias))
              .with("piece", piece)
              .with("holder", holder(alias))
              .with("found", found)
              .sql());
    }
    SelectList all = SelectList.of();
    names.forEach(
        name -> all.with(name, values.getOrDefault(name, Sql.of("own.%s", Sql.identifier(name)))));
    return Relation.ofQuery(
        Sql.of("SELECT %s FROM %s own %s", all, piece, Sql.join(" ", joins)), names);
  }

  private static Relation referenced(Map<Sql, Type> columns, Relation rows) {
    if (columns.isEmpty()) {
      return rows;
    }
    Sql references =
        Sql.list(
            columns.entrySet(),
            column ->
                Sql.of("%s AS %s", reference(column.getKey(), column.getValue()), column.getKey()));
    return Relation.ofQuery(
        Sql.of("SELECT * REPLACE (%s) FROM %s", references, rows), rows.columns());
  }

  private static Sql reference(Sql value, Type type) {
    return Sql.of("left(sha256(%s), 32)::UUID", ValueSizes.encoded(value, type));
  }

  private static Sql holder(Sql alias) {
    return Sql.of("%s_holder", alias);
  }

  private static Sql bytes(Sql alias) {
    return Sql.of("%s_bytes", alias);
  }
}
