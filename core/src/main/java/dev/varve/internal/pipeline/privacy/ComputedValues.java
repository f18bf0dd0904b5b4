package dev.varve.internal.pipeline.privacy;

import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.TextValues;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.RowExpression;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.erasures.ErasedHashes;
import dev.varve.internal.state.ledger.InputIds;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code compute} makes of the values that a user gives as the source has them. That is worked
 * out only where the result stands for nobody else, as a year of birth would.
 */
public final class ComputedValues {
  /** How a table's column follows from the source's column of that name. */
  public enum Kind {
    NOT_COMPUTED,
    /** Only its spelling changes. */
    NORMALISED,
    /** It is computed from itself in another way, but is the whole key, and so names one row. */
    WHOLE_KEY,
    OTHER
  }

  private static final Sql TEXT = Sql.of("text");

  private final Session session;
  private final Catalog catalog;
  private final TableLog log;

  public ComputedValues(Session session, Catalog catalog, TableLog log) {
    this.session = session;
    this.catalog = catalog;
    this.log = log;
  }

  public static Kind kindOf(String column, Schema schema, TableSettings settings) {
    RowExpression expression = expressionOf(column, schema, settings).orElse(null);
    if (expression == null) {
      return Kind.NOT_COMPUTED;
    }
    if (expression.reads().size() != 1
        || !schema.renames().isOf(expression.reads().get(0), column)) {
      return Kind.OTHER;
    }
    if (expression.onlyNormalises()) {
      return Kind.NORMALISED;
    }
    return settings.isKey(column) && Key.of(schema, settings.key()).columns().size() == 1
        ? Kind.WHOLE_KEY
        : Kind.OTHER;
  }

  public Kind kindOf(String column) {
    return kindOf(column, log.schema(), log.settings());
  }

  /** The same values by column, with the computed one in place of each that has one. */
  public List<Map<String, @Nullable String>> of(List<Map<String, @Nullable String>> given) {
    List<Map<String, @Nullable String>> computed = new ArrayList<>();
    given.forEach(one -> computed.add(new LinkedHashMap<>(one)));
    for (String column : given.stream().flatMap(one -> one.keySet().stream()).distinct().toList()) {
      Kind kind = kindOf(column);
      if (kind == Kind.NORMALISED || kind == Kind.WHOLE_KEY) {
        Map<Integer, String> results = results(column, given);
        if (kind == Kind.WHOLE_KEY) {
          // Under id + 1, the table's key 4 must not be taken for the source's, which has become 5.
          results.keySet().removeAll(knownAsKeys(column, given));
        }
        results.forEach((i, text) -> computed.get(i).put(column, text));
      }
    }
    return computed;
  }

  private static Optional<RowExpression> expressionOf(
      String column, Schema schema, TableSettings settings) {
    return settings.privacy().expressions().entrySet().stream()
        .filter(entry -> schema.renames().isOf(entry.getKey(), column))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  /**
   * By the place of each value that has a result. An empty one would match the rows without any.
   */
  private Map<Integer, String> results(String column, List<Map<String, @Nullable String>> given) {
    RowExpression expression = expressionOf(column, log.schema(), log.settings()).orElseThrow();
    List<Binding.Way> ways =
        Stream.concat(
                log.settings().columns().typeOf(column).stream(),
                Stream.of(Scalar.STRING, Scalar.LONG, Scalar.DATE))
            .map(type -> new Binding.Way(parsed(type), type))
            .toList();
    Map<Integer, String> results = new HashMap<>();
    Binding binding = new Binding.Finder(session, expression).find(List.of(ways)).orElse(null);
    if (binding == null) {
      return results;
    }
    Sql value =
        Sql.of(
            "try(CAST(%s AS %s))",
            expression.over(List.of(binding.ways().get(0).value())), binding.result().stored());
    // A cast rounds 7.4 to somebody else's number.
    Sql rounded =
        expression.onlyNormalises()
            ? Sql.of("(TRY_CAST(text AS DOUBLE) <> TRY_CAST(result AS DOUBLE)) IS TRUE")
            : Sql.FALSE;
    session.forEach(
        Sql.of(
            "FROM (SELECT n, %s AS result, text FROM %s WHERE text IS NOT NULL) WHERE result <> ''"
                + " AND NOT (%s)",
            Conversion.toText(value, binding.result()),
            PlainValues.texts(session, column, given),
            rounded),
        row -> results.put(row.getInt(1), row.getString(2)));
    return results;
  }

  /** The places of the values that the table has as keys, or has had until an erasure. */
  private List<Integer> knownAsKeys(String column, List<Map<String, @Nullable String>> given) {
    Key key = log.key();
    Relation keys =
        Relation.ofQuery(
                Sql.of(
                    "FROM %s UNION ALL FROM %s",
                    PlainValues.texts(session, column, given),
                    PlainValues.texts(session, column, PlainValues.stored(session, log, given))),
                "n",
                "text")
            .with(SelectList.of().with(key.aliases().get(0), parsed(key.columns().get(0).type())))
            .select(log.schema().nullsBut(key.aliases()).and("n"));
    Relation logged =
        log.changelog().unfiltered().rows(InputIds.of(log.taken()), key.aliases(), List.of());
    Sql erased = new ErasedHashes(session, catalog).of(log.table(), log.state()).inRow();
    return session.list(
        Relation.union(List.of(key.among(keys, logged).select("n"), keys.where(erased).select("n")))
            .query(),
        row -> row.getInt(1));
  }

  private Sql parsed(Type type) {
    return TextValues.parse(TEXT, type.stored(), log.settings().capture().times());
  }
}
