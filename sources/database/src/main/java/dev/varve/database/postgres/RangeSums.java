package dev.varve.database.postgres;

import static dev.varve.internal.base.sql.Sql.identifier;
import static java.util.stream.Collectors.toSet;

import dev.varve.database.postgres.PgTable.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.PrivacySettings;
import dev.varve.internal.config.TableSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checksums over ranges of the key's first column, by PostgreSQL for its table and by DuckDB for
 * the mirror. Where the two spell an equal value differently, a range is merely read for nothing.
 */
final class RangeSums {
  private static final Logger LOG = LoggerFactory.getLogger(RangeSums.class);
  private static final long LEAST_ROWS = 1000;
  private static final long MOST_RANGES = 4096;

  /**
   * The ranges whose sums differ.
   *
   * @param mirror a relation of the mirror's rows in them
   * @param condition that the table's rows in them meet
   */
  record Differing(Sql mirror, Sql condition) {}

  /** One value, in each side's SQL. */
  private record Both(Sql source, Sql mirror) {}

  private final Session session;
  private final SharedSnapshot snapshot;
  private final PgTable table;
  private final TableSettings settings;
  private final Sql mirror;
  private final List<Field> held;

  /**
   * @param mirror a relation that has the aliases of {@code held}
   */
  RangeSums(
      Session session,
      SharedSnapshot snapshot,
      PgTable table,
      TableSettings settings,
      Sql mirror,
      List<Field> held) {
    this.session = session;
    this.snapshot = snapshot;
    this.table = table;
    this.settings = settings;
    this.mirror = mirror;
    this.held = held;
  }

  Differing differing() {
    PrivacySettings privacy = settings.privacy();
    if (privacy.where() != null || !privacy.compute().isEmpty() || !privacy.hash().isEmpty()) {
      // Only DuckDB can work these out, so all rows must be read.
      return new Differing(mirror, Sql.TRUE);
    }
    Both ranged = ranged();
    List<Both> texts = table.captured().stream().map(this::text).toList();
    UnaryOperator<Sql> framed = text -> Sql.of("coalesce(length(%1$s) || ':' || %1$s, '-')", text);
    Session.RowMapper<Map.Entry<Long, String>> sum =
        row -> Map.entry(row.getLong(1), row.getString(2));
    Set<Map.Entry<Long, String>> theirs =
        Set.copyOf(
            snapshot.list(
                Sql.of(
                    """
                    SELECT %s, count(*) || ' ' || sum(
                      ('x' || left(md5(convert_to(array_to_string(ARRAY[%s], ''), 'UTF8')), 15))::bit(60)::int8)
                    FROM %s GROUP BY 1\
                    """,
                    ranged.source(),
                    Sql.list(texts, text -> framed.apply(text.source())),
                    table.only()),
                sum));
    Set<Map.Entry<Long, String>> ours =
        Set.copyOf(
            session.list(
                Sql.of(
                    """
                    SELECT range_no, count(*) || ' ' || sum(('0x' || left(md5(concat(%s)), 15))::BIGINT)
                    FROM %s GROUP BY 1\
                    """,
                    Sql.list(texts, text -> framed.apply(text.mirror())), ranged.mirror()),
                sum));
    Set<Long> differing =
        Stream.concat(theirs.stream(), ours.stream())
            .filter(range -> !theirs.contains(range) || !ours.contains(range))
            .map(Map.Entry::getKey)
            .collect(toSet());
    LOG.debug("{}: {} of {} key ranges differ", table.name(), differing.size(), theirs.size());
    return new Differing(
        Sql.of("(FROM %s WHERE %s)", ranged.mirror(), Sql.in(Sql.of("range_no"), differing)),
        Sql.in(ranged.source(), differing));
  }

  /** The number of a row's range in the table, and the mirror with that number as range_no. */
  private Both ranged() {
    Optional<Column> first =
        table.captured().stream().filter(column -> settings.isKey(column.name())).findFirst();
    if (first.isEmpty() || position(first.get()) < 0) {
      return new Both(Sql.of("0::int"), Sql.of("(SELECT *, 0 AS range_no FROM %s)", mirror));
    }
    Column column = first.get();
    Type type = held.get(position(column)).type();
    boolean whole =
        (type == Scalar.INT || type == Scalar.LONG) && type.equals(column.pgType().element());
    Both key =
        whole
            ? new Both(
                Sql.of("%s::int8", identifier(column.name())), Schema.alias(position(column)))
            : new Both(
                Sql.of("coalesce(%s, '') COLLATE \"C\"", text(column).source()),
                Sql.of("coalesce(%s, '')", text(column).mirror()));
    Sql starts =
        session.keep(
            "starts",
            Sql.of(
                """
                SELECT start, row_number() OVER (ORDER BY start) AS number
                FROM (
                  SELECT DISTINCT start
                  FROM (SELECT %s AS start FROM %s QUALIFY row_number() OVER (ORDER BY start) %% %s = 0)
                  WHERE start IS NOT NULL)\
                """,
                key.mirror(),
                mirror,
                Sql.number(Math.max(LEAST_ROWS, session.count(mirror) / MOST_RANGES))));
    List<String> bounds =
        session.list(
            Sql.of("SELECT start FROM %s ORDER BY number", starts), row -> row.getString(1));
    return new Both(
        Sql.of(
            "coalesce(width_bucket(%s, ARRAY[%s]::%s[]), 0)",
            key.source(), Sql.list(bounds, Sql::literal), whole ? Sql.of("int8") : Sql.of("text")),
        Sql.of(
            "(SELECT rows.*, coalesce(number, 0) AS range_no FROM %s rows ASOF LEFT JOIN %s ON %s"
                + " >= start)",
            mirror, starts, key.mirror()));
  }

  private Both text(Column column) {
    PgType type = column.pgType();
    Sql value = type.selected(identifier(column.name()));
    Sql source =
        type.array()
            ? Sql.of("to_json(%s)::text", value)
            : switch (type.kind()) {
              case BOOLEAN -> Sql.of("%s::bool::text", value);
              case NUMERIC, MONEY -> Sql.of("trim_scale(%s::numeric)::text", value);
              case BYTES -> Sql.of("upper(encode(%s, 'hex'))", value);
              // A cast would trim a char(n), where the type's own output does not.
              default ->
                  Sql.of("CASE WHEN (%1$s) IS DISTINCT FROM NULL THEN concat(%1$s) END", value);
            };
    int position = position(column);
    if (position < 0) {
      return new Both(source, Sql.of("NULL::VARCHAR"));
    }
    Type stored = held.get(position).type();
    Sql text = Conversion.toText(Schema.alias(position), stored);
    boolean padded =
        stored instanceof Type.Decimal || stored == Scalar.FLOAT || stored == Scalar.DOUBLE;
    return new Both(
        source,
        padded ? Sql.of("regexp_replace(%s, '\\.0*$|(\\.\\d*[1-9])0+$', '\\1')", text) : text);
  }

  private int position(Column column) {
    return Names.indexOf(Field.names(held), settings.columns().renames().column(column.name()));
  }
}
