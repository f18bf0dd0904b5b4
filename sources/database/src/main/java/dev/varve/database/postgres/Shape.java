package dev.varve.database.postgres;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.database.capture.Jdbc;
import dev.varve.database.postgres.PgTable.Column;
import dev.varve.database.postgres.PgTable.Leaf;
import dev.varve.internal.base.sql.Sql;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What is recorded of a table, to notice the statements that alter its rows without a word in the
 * log.
 *
 * @param identity differs if the table's changes have not all been published under its name
 * @param columns by number, dropped ones too
 * @param versions of the columns, taken together
 * @param storage of each leaf
 */
record Shape(
    @JsonProperty("identity") String identity,
    @JsonProperty("columns") Map<Integer, Definition> columns,
    @JsonProperty("versions") int versions,
    @JsonProperty("storage") Map<Long, Long> storage,
    @JsonProperty("labels") Map<Long, String> labels) {
  /** That of a column which is left out, so that a copy brings its values once it is needed. */
  private static final long NO_TYPE = 0;

  record Definition(@JsonProperty("name") String name, @JsonProperty("type") long type) {}

  static Shape of(PgTable table, long membership, @Nullable Shape earlier) {
    Map<Integer, Definition> columns = new TreeMap<>(earlier == null ? Map.of() : earlier.columns);
    Map<Long, String> labels = new TreeMap<>();
    for (Column column : table.captured()) {
      columns.put(column.number(), new Definition(column.name(), column.type()));
      labels.putAll(column.labels());
    }
    table
        .leftOut()
        .forEach(column -> columns.put(column.number(), new Definition(column.name(), NO_TYPE)));
    return new Shape(
        "%s %s %s %s".formatted(table.oid(), table.version(), membership, table.key()),
        columns,
        table.columns().stream().map(Column::version).toList().hashCode(),
        new TreeMap<>(table.leaves().stream().collect(toMap(Leaf::oid, Leaf::storage))),
        labels);
  }

  /** Why the rows that had this shape may not be the table's rows any more. */
  Optional<String> outdatedBy(PgTable table, Shape now, Jdbc jdbc) throws SQLException {
    for (Column column : table.captured()) {
      Definition old = columns.get(column.number());
      boolean reused =
          columns.values().stream().anyMatch(other -> other.name().equals(column.name()));
      if (old != null && old.type() == NO_TYPE) {
        return Optional.of("the column '" + column.name() + "' is no longer left out");
      }
      if (old == null ? column.filled() || reused : !old.equals(now.columns.get(column.number()))) {
        return Optional.of("the column '" + column.name() + "' has changed in existing rows");
      }
    }
    if (labels.entrySet().stream()
        .anyMatch(
            old -> !now.labels.getOrDefault(old.getKey(), old.getValue()).equals(old.getValue()))) {
      return Optional.of("a value of an enum has been renamed");
    }
    boolean rewritten = !now.storage.entrySet().containsAll(storage.entrySet());
    if (!table.partitioned()) {
      return Optional.of("it has been altered and rewritten")
          .filter(reason -> rewritten && versions != now.versions);
    }
    if (rewritten) {
      return Optional.of("a partition has been truncated, rewritten or removed");
    }
    for (Leaf leaf : table.leaves()) {
      if (!storage.containsKey(leaf.oid()) && !beganEmpty(leaf, jdbc)) {
        return Optional.of("the partition " + leaf.name() + " may have been attached with rows");
      }
    }
    return Optional.empty();
  }

  private static boolean beganEmpty(Leaf leaf, Jdbc jdbc) throws SQLException {
    return leaf.madeIn() != null
        && jdbc.holds(
            Sql.of(
                "SELECT NOT EXISTS (SELECT FROM %s WHERE age(xmin) >= age(?::text::xid))",
                leaf.sql()),
            leaf.madeIn());
  }
}
