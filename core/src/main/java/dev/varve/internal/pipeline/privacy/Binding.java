package dev.varve.internal.pipeline.privacy;

import static dev.varve.internal.base.sql.Sql.identifier;

import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.schema.TypeParser;
import dev.varve.internal.base.sql.RowExpression;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlFailure;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * An expression with a type for each column that it reads.
 *
 * @param ways in the order of the columns
 * @param result the type of its value
 */
record Binding(List<Way> ways, Type result) {
  /** Real expressions need a handful. */
  private static final int MOST_TRIES = 200;

  /** One way to read a column. A NULL that could be of any type has the type unknown. */
  record Way(Sql value, Type type) {}

  /** Finds the types under which DuckDB accepts one expression, and remembers its answers. */
  static final class Finder {
    private final Session session;
    private final RowExpression expression;
    private final Map<List<Type>, Optional<Type>> results = new HashMap<>();
    private String refusal = "";

    Finder(Session session, RowExpression expression) {
      this.session = session;
      this.expression = expression;
    }

    /**
     * Takes each column's ways, the likeliest first, and departs from those as little as it can.
     */
    Optional<Binding> find(List<List<Way>> columns) {
      Function<List<Integer>, List<Way>> chosen =
          choice ->
              IntStream.range(0, columns.size())
                  .mapToObj(i -> columns.get(i).get(choice.get(i)))
                  .toList();
      // Of two that depart as far, the one with less text compares numbers as numbers.
      Queue<List<Integer>> open =
          new PriorityQueue<>(
              Comparator.<List<Integer>>comparingInt(
                      choice -> choice.stream().mapToInt(i -> i).sum())
                  .thenComparingLong(
                      choice ->
                          chosen.apply(choice).stream()
                              .filter(way -> way.type() == Scalar.STRING)
                              .count())
                  .thenComparing(List::toString));
      open.add(Collections.nCopies(columns.size(), 0));
      Set<List<Integer>> seen = new HashSet<>(open);
      for (int tries = 0; tries < MOST_TRIES && !open.isEmpty(); tries++) {
        List<Integer> choice = open.remove();
        List<Way> ways = chosen.apply(choice);
        Optional<Type> result =
            results.computeIfAbsent(ways.stream().map(Way::type).toList(), this::resultOver);
        if (result.isPresent()) {
          return Optional.of(new Binding(ways, result.get()));
        }
        for (int i = 0; i < columns.size(); i++) {
          List<Integer> next = new ArrayList<>(choice);
          next.set(i, choice.get(i) + 1);
          if (next.get(i) < columns.get(i).size() && seen.add(next)) {
            open.add(next);
          }
        }
      }
      return Optional.empty();
    }

    /** Why DuckDB refused the first types that it did refuse. It names no value. */
    String refusal() {
      return refusal;
    }

    private Optional<Type> resultOver(List<Type> types) {
      SelectList columns = SelectList.of();
      List<Sql> values = new ArrayList<>();
      for (int i = 0; i < types.size(); i++) {
        String name = expression.reads().get(i);
        columns.with(name, Conversion.nullOf(types.get(i)));
        values.add(types.get(i) == Scalar.UNKNOWN ? Sql.NULL : identifier(name));
      }
      Sql from = types.isEmpty() ? Sql.EMPTY : Sql.of("FROM (SELECT %s)", columns);
      try {
        return Optional.of(
            lakeType(
                session
                    .list(
                        Sql.of("DESCRIBE SELECT %s %s", expression.over(values), from),
                        row -> row.getString(2))
                    .get(0)));
      } catch (SqlFailure e) {
        refusal = refusal.isEmpty() ? e.getMessage() : refusal;
        return Optional.empty();
      }
    }

    private static Type lakeType(String duckDbs) {
      try {
        return TypeParser.ofDuckDb(duckDbs.replace("HUGEINT", "DECIMAL(38,0)"), false);
      } catch (IllegalArgumentException noneSuch) {
        return Scalar.STRING;
      }
    }
  }
}
