package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.pipeline.source.Operations;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.RepeatedRows;
import dev.varve.internal.state.changelog.RowSelection;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Spells all that the changelog would store of a load's row as one value, but for its stamp,
 * sequence and place. Two rows have the same contents only if one can stand for the other, whatever
 * their columns' types later become. Both sides come as (input, row_no, contents).
 *
 * @param maps those of {@link TypedSlice#maps} that new rows can have
 * @param events whether the new rows came as messages
 */
record RowContents(
    ChangelogMarker state, @Nullable String timeField, Set<AddedColumn> maps, boolean events) {
  private static final List<AddedColumn> READ =
      List.of(
          AddedColumn.INPUT,
          AddedColumn.ROW,
          AddedColumn.OP,
          AddedColumn.UNAVAILABLE,
          AddedColumn.BEFORE,
          AddedColumn.AS_WRITTEN,
          AddedColumn.SERVER,
          AddedColumn.PATCH);

  /** Takes rows as {@link TypedSlice#rows} gives them. One that leaves values out matches none. */
  Rows ofNew(Rows rows) {
    List<Column> columns = state.schema().columns();
    List<Sql> values = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      Sql alias = Schema.alias(i);
      columns.get(i).currentSlot().ifPresent(slot -> values.addAll(exact(alias, slot)));
    }
    return rows.where(
            Sql.of(
                "unavailable IS NULL AND %s",
                events ? Sql.of("event.server IS NULL AND event.patch IS NULL") : Sql.TRUE))
        .select(
            SelectList.of("input", "row_no")
                .with(
                    "contents",
                    contents(Sql.of("op"), values, Sql.of("old"), Sql.of("as_written"))));
  }

  /** A value that is stored in an earlier type may be spelt otherwise, so its row matches none. */
  Rows ofStored(Changelog changelog, RowSelection selection) {
    List<Sql> aliases = new ArrayList<>();
    List<Sql> values = new ArrayList<>();
    List<Sql> absent =
        new ArrayList<>(List.of(Sql.of("_unavailable"), Sql.of("_server"), Sql.of("_patch")));
    for (Column column : state.schema().columns()) {
      for (Field slot : column.slots()) {
        Sql alias = Schema.alias(aliases.size());
        aliases.add(alias);
        if (slot.equals(column.currentSlot().orElseThrow())) {
          values.addAll(exact(alias, slot));
        } else {
          absent.add(alias);
        }
      }
    }
    Sql before = AddedColumn.BEFORE.alias();
    Sql asWritten = AddedColumn.AS_WRITTEN.alias();
    if (!maps.contains(AddedColumn.BEFORE)) {
      absent.add(before);
    }
    if (!maps.contains(AddedColumn.AS_WRITTEN)) {
      absent.add(RepeatedRows.withoutStamp(asWritten, timeField));
    }
    return changelog
        .unfiltered()
        .bySlot()
        .scan(selection.inputs(), aliases, READ)
        .map(selection::pick)
        .where(Sql.all(absent, value -> Sql.of("(%s) IS NULL", value)))
        .select(
            SelectList.of()
                .with("input", Sql.of("_input"))
                .with("row_no", Sql.of("_row"))
                .with("contents", contents(Sql.of("_op"), values, before, asWritten)));
  }

  /** A sort key spells values of any type without loss, and marks where each ends. */
  private Sql contents(Sql op, List<Sql> values, Sql before, Sql asWritten) {
    List<Sql> all = new ArrayList<>(values);
    all.add(Sql.of("nullif(%s, %s)", op, literal(Operations.LOAD)));
    if (maps.contains(AddedColumn.BEFORE)) {
      all.add(before);
    }
    if (maps.contains(AddedColumn.AS_WRITTEN)) {
      all.add(RepeatedRows.withoutStamp(asWritten, timeField));
    }
    return Sql.of(
        "create_sort_key(%s)", Sql.list(all, value -> Sql.of("%s, 'ASC NULLS LAST'", value)));
  }

  /** A sort key takes a negative zero for a positive one. */
  private static List<Sql> exact(Sql value, Field slot) {
    Sql stored = Sql.of("CAST(%s AS %s)", value, slot.type());
    return slot.type() == Scalar.FLOAT || slot.type() == Scalar.DOUBLE
        ? List.of(stored, Sql.of("signbit(%s)", stored))
        : List.of(stored);
  }
}
