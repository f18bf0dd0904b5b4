package dev.varve.engines;

import static dev.varve.engines.Rows.assertSameRows;
import static dev.varve.engines.Rows.row;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Iceberg skips files by their bounds and partitions, so wrong ones show only under a filter. */
final class Filters {
  private record Filter(Column condition, Predicate<Object> accepts) {}

  private Filters() {}

  /** Filters a mirror for NULL, for each of a column's values, and for all below the middle one. */
  static void assertFiltersAgree(Spark spark, SourceTable source, String column) {
    int index = source.columns().indexOf(column);
    Dataset<Row> mirror = spark.table(source.name());
    List<Dataset<Row>> scans = new ArrayList<>();
    List<List<Object>> expected = new ArrayList<>();
    for (Filter filter :
        filters(col(column), source.mirror().stream().map(row -> row.get(index)).toList())) {
      String label = filter.condition.toString();
      scans.add(mirror.where(filter.condition).select(lit(label), col("id")));
      source.mirror().stream()
          .filter(row -> filter.accepts.test(row.get(index)))
          .forEach(row -> expected.add(row(label, row.get(0))));
    }
    // One query costs far less than many, and each branch still pushes its own filter down.
    Dataset<Row> all = scans.stream().reduce(Dataset::union).orElseThrow();
    assertSameRows("filters on " + source.name(), Spark.rows(all), expected);
  }

  private static List<Filter> filters(Column column, List<Object> values) {
    List<Object> sorted =
        values.stream().filter(Objects::nonNull).distinct().sorted(Filters::compare).toList();
    Object middle = sorted.get(sorted.size() / 2);
    List<Filter> filters = new ArrayList<>();
    filters.add(new Filter(column.isNull(), Objects::isNull));
    filters.add(
        new Filter(
            column.lt(literal(middle)), value -> value != null && compare(value, middle) < 0));
    sorted.forEach(value -> filters.add(new Filter(column.equalTo(literal(value)), value::equals)));
    return filters;
  }

  private static Column literal(Object value) {
    return lit(value instanceof Binary binary ? binary.bytes() : value);
  }

  @SuppressWarnings("unchecked") // The values of one column have one comparable class.
  private static int compare(Object left, Object right) {
    if (left instanceof String text) {
      return Arrays.compare(text.codePoints().toArray(), ((String) right).codePoints().toArray());
    }
    return ((Comparable<Object>) left).compareTo(right);
  }
}
