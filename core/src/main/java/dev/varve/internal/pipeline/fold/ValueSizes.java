package dev.varve.internal.pipeline.fold;

import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.state.changelog.TableLog;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds the columns whose values are too large for the fold to copy: see {@link LargeValues}. */
final class ValueSizes {
  /** Below this average, a reference would spare too little to be worth its hash. */
  private static final long LEAST_LARGE_BYTES = 256;

  /** Partitions are cut by estimates, so a sound one may be somewhat over its size. */
  private static final double TOLERANCE = 1.5;

  private ValueSizes() {}

  /**
   * Empty if the events fit in a task even when each has all its values.
   *
   * @param patched the bytes that partial updates add to each column
   */
  static Map<Sql, Type> largeColumns(
      Session session, TableLog log, Relation events, Filling filling, Map<Sql, Long> patched) {
    Map<Sql, Type> columns = columnsOfAnySize(log);
    if (columns.isEmpty()) {
      return columns;
    }
    List<Sql> fillable = filling.fillable();
    Sql averages =
        Sql.list(
            columns.entrySet(),
            column -> {
              Sql alias = column.getKey();
              Sql bytes = bytes(alias, column.getValue());
              Sql filled =
                  fillable.contains(alias)
                      ? Sql.of(
                          "max(%s) * count_if(%s)",
                          bytes, filling.isMissing(Sql.of("missing"), alias))
                      : Sql.number(0);
              return Sql.of(
                  "((sum(%s) + %s + %s) // greatest(1, count(*)))::BIGINT",
                  bytes, filled, Sql.number(patched.getOrDefault(alias, 0L)));
            });
    Map<Sql, Type> large = new LinkedHashMap<>();
    session.forEach(
        Sql.of("SELECT count(*), %s FROM %s", averages, events),
        row -> {
          long rowBytes = 1;
          int position = 1;
          for (Map.Entry<Sql, Type> column : columns.entrySet()) {
            long average = row.getLong(++position);
            rowBytes += average;
            if (average >= LEAST_LARGE_BYTES) {
              large.put(column.getKey(), column.getValue());
            }
          }
          if (row.getLong(1) <= TOLERANCE * TaskRunner.of(session).rowsPerTask(rowBytes)) {
            large.clear();
          }
        });
    return large;
  }

  /** About how much memory a value takes; 0 for NULL. */
  static Sql bytes(Sql value, Type type) {
    return type == Type.Scalar.STRING
        ? Sql.of("coalesce(strlen(%s), 0)", value)
        : Sql.of("coalesce(octet_length(%s), 0)", encoded(value, type));
  }

  /** Text or bytes that are the same for two values just if those are not distinct. */
  static Sql encoded(Sql value, Type type) {
    return type.isNested()
        ? Sql.of(
            "CASE WHEN %1$s IS NOT NULL THEN create_sort_key(CAST(%1$s AS %2$s), 'ASC NULLS LAST')"
                + " END",
            value, type)
        : value;
  }

  /** The fold reads the key and the row's own time, so those always stay as they are. */
  private static Map<Sql, Type> columnsOfAnySize(TableLog log) {
    Schema schema = log.schema();
    String rowTime = log.settings().rowTime();
    int ownTime = rowTime == null ? -1 : schema.indexOf(rowTime);
    List<Sql> key = log.key().aliases();
    Map<Sql, Type> columns = new LinkedHashMap<>();
    for (int i = 0; i < schema.columns().size(); i++) {
      Type type = schema.columns().get(i).type();
      if ((type.isNested() || type == Type.Scalar.STRING || type == Type.Scalar.BINARY)
          && i != ownTime
          && !key.contains(Schema.alias(i))) {
        columns.put(Schema.alias(i), type);
      }
    }
    return columns;
  }
}
