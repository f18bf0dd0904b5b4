package dev.varve.internal.pipeline.ingest;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.erasures.ErasedKeys;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What becomes of the rows that {@code where} does not let through, which a slice marks as {@code
 * outside}. A change deletes its key, which may have been inside until then. The rows of a load, an
 * import or a table without a key are left out.
 */
public final class FilteredRows {
  private static final Sql OUTSIDE = Sql.of("outside");

  private FilteredRows() {}

  /** SQL for whether a row of a slice is left out. */
  public static Sql areLeftOut(Slice slice, TableSettings settings) {
    return slice.isFiltered() && !deletes(slice, settings) ? OUTSIDE : Sql.FALSE;
  }

  static Sql operation(Slice slice, Sql own, TableSettings settings) {
    return slice.isFiltered() && deletes(slice, settings)
        ? Sql.of("CASE WHEN outside AND (%1$s) IS NOT NULL THEN 'delete' ELSE %1$s END", own)
        : own;
  }

  /**
   * Takes rows that have the schema's aliases, and their before-image as {@code old_values}. A row
   * that leaves as it changes its key deletes the old key, and is still marked as a key change, or
   * the other rows of a swap would be lost.
   */
  static Rows apply(Slice slice, Rows rows, Schema schema, TableSettings settings) {
    if (!slice.isFiltered()) {
      return rows;
    }
    if (!deletes(slice, settings)) {
      return rows.where(Sql.of("NOT %s", OUTSIDE));
    }
    Sql old = Sql.of("old_values");
    Map<Sql, Sql> former = new LinkedHashMap<>();
    for (int i = 0; i < schema.columns().size(); i++) {
      Column column = schema.columns().get(i);
      if (settings.isKey(column.name())) {
        former.put(
            Schema.alias(i),
            Sql.of(
                "coalesce(%s, %s)",
                Conversion.fromText(Changelog.entry(old, column), column.type()), Schema.alias(i)));
      }
    }
    Sql moves =
        Sql.any(
            former.entrySet(),
            part -> Sql.of("%s IS DISTINCT FROM %s", part.getKey(), part.getValue()));
    List<Sql> replaced = new ArrayList<>();
    former.forEach(
        (alias, value) ->
            replaced.add(
                Sql.of("CASE WHEN outside THEN %1$s ELSE %2$s END AS %2$s", value, alias)));
    replaced.add(
        Sql.of(
            "CASE WHEN NOT outside THEN %1$s WHEN %2$s OR %3$s THEN %4$s END AS %1$s",
            old, moves, ErasedKeys.isLinkedIn(old), ErasedKeys.LINKED_IMAGE));
    Sql replacements = Sql.list(replaced);
    return rows.map(
        (task, some) ->
            Relation.ofQuery(
                Sql.of("SELECT * REPLACE (%s) FROM %s", replacements, some), some.columns()));
  }

  private static boolean deletes(Slice slice, TableSettings settings) {
    return !settings.key().isEmpty() && !slice.isLoad() && ImportedSlice.of(slice).isEmpty();
  }
}
