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
 * their columns' types later become. A row that can stand for no other has NULL.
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

  /** Adds the {@code contents} to rows as {@link TypedSlice#rows} gives them. */
  Rows ofNew(Rows rows) {
    List<Column> columns = state.schema().columns();
    List<Sql> values = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      Sql alias = Schema.alias(i);
      columns.get(i).currentSlot().ifPresent(slot -> values.addAll(exact(alias, slot)));
    }
    List<Sql> absent =
        events
            ? List.of(Sql.of("unavailable"), Sql.of("event.server"), Sql.of("event.patch"))
            : List.of(Sql.of("unavailable"));
    return rows.with(
        SelectList.of()
            .with(
                "contents",
                contents(absent, Sql.of("op"), values, Sql.of("old"), Sql.of("as_written"))));
  }

  /** Gives (input, row_no, contents). A value in an earlier type may be spelt otherwise. */
  Rows ofStored(Changelog changelog, RowSelection selection, boolean mayLackValues) {
    List<Sql> aliases = new ArrayList<>();
    List<Sql> values = new ArrayList<>();
    List<Sql> absent = new ArrayList<>(List.of(Sql.of("_server"), Sql.of("_patch")));
    if (mayLackValues) {
      absent.add(Sql.of("_unavailable"));
    }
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
        .select(
            SelectList.of()
                .with("input", Sql.of("_input"))
                .with("row_no", Sql.of("_row"))
                .with("contents", contents(absent, Sql.of("_op"), values, before, asWritten)));
  }

  /** SQL for the first half of the SHA-256 of some contents, in 16 bytes. */
  static Sql digest(Sql contents) {
    return Sql.of("left(sha256(%s), 32)::UUID", contents);
  }

  /** SQL that numbers the rows which have the same contents, if there can be such. */
  static Sql copy(boolean possible) {
    return possible
        ? Sql.of("row_number() OVER (PARTITION BY contents ORDER BY input, row_no)")
        : Sql.number(1);
  }

  /** A sort key spells values of any type without loss, and marks where each ends. */
  private Sql contents(List<Sql> absent, Sql op, List<Sql> values, Sql before, Sql asWritten) {
    List<Sql> all = new ArrayList<>(values);
    all.add(Sql.of("nullif(%s, %s)", op, literal(Operations.LOAD)));
    if (maps.contains(AddedColumn.BEFORE)) {
      all.add(before);
    }
    if (maps.contains(AddedColumn.AS_WRITTEN)) {
      all.add(RepeatedRows.withoutStamp(asWritten, timeField));
    }
    return Sql.of(
        "CASE WHEN %s THEN create_sort_key(%s) END",
        Sql.all(absent, value -> Sql.of("(%s) IS NULL", value)),
        Sql.list(all, value -> Sql.of("%s, 'ASC NULLS LAST'", value)));
  }

  /** A sort key takes a negative zero for a positive one. */
  private static List<Sql> exact(Sql value, Field slot) {
    Sql stored = Sql.of("CAST(%s AS %s)", value, slot.type());
    return slot.type() == Scalar.FLOAT || slot.type() == Scalar.DOUBLE
        ? List.of(stored, Sql.of("signbit(%s)", stored))
        : List.of(stored);
  }
}
