package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.identifier;
import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.KeyColumns;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.pipeline.source.Operations;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.RepeatedRows;
import dev.varve.internal.state.changelog.RowSelection;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Spells all that the changelog would store of a load's row as one value, but for its stamp,
 * sequence and place. Two rows have the same contents only if one can stand for the other, whatever
 * their columns' types later become. A row that can stand for no other has NULL. The {@link #key}
 * stays in its own columns, so that a comparison also tells the keys of the rows that differ.
 *
 * @param maps those of {@link TypedSlice#maps} that new rows can have
 * @param events whether the new rows came as messages
 */
record RowContents(
    ChangelogMarker state,
    List<String> keyNames,
    @Nullable String timeField,
    Set<AddedColumn> maps,
    boolean events) {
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

  /** The table's key, unless its stored values must be converted. Then it has no columns. */
  KeyColumns key() {
    Key key = Key.of(state.schema(), keyNames);
    return key.columns().stream()
            .allMatch(column -> column.currentSlot().isPresent() && !column.needsConversion())
        ? key
        : KeyColumns.of(List.of());
  }

  /** Adds the {@code contents} to rows as {@link TypedSlice#rows} gives them. */
  Rows ofNew(Rows rows) {
    List<Column> columns = state.schema().columns();
    List<Sql> key = key().aliases();
    List<Sql> values = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      Sql alias = Schema.alias(i);
      columns
          .get(i)
          .currentSlot()
          .ifPresent(slot -> values.addAll(exact(alias, slot, key.contains(alias))));
    }
    List<Sql> absent =
        events
            ? List.of(Sql.of("unavailable"), Sql.of("event.server"), Sql.of("event.patch"))
            : List.of(Sql.of("unavailable"));
    Rows keyed = rows;
    for (String part : Sql.names(key)) {
      Sql stored =
          Sql.of(
              "CAST(%s AS %s)",
              identifier(part),
              columns.get(Sql.names(state.schema().aliases()).indexOf(part)).type());
      keyed = keyed.map((task, some) -> some.replacing(part, stored));
    }
    return keyed.with(
        SelectList.of()
            .with(
                "contents",
                contents(absent, Sql.of("op"), values, Sql.of("old"), Sql.of("as_written"))));
  }

  /**
   * Gives (input, row_no, contents) and the key. A value in an earlier type may be spelt otherwise.
   */
  Rows ofStored(Changelog changelog, RowSelection selection, boolean mayLackValues) {
    List<Sql> aliases = new ArrayList<>();
    List<Sql> values = new ArrayList<>();
    List<Sql> absent = new ArrayList<>(List.of(Sql.of("_server"), Sql.of("_patch")));
    if (mayLackValues) {
      absent.add(Sql.of("_unavailable"));
    }
    List<Sql> key = key().aliases();
    SelectList selected =
        SelectList.of().with("input", Sql.of("_input")).with("row_no", Sql.of("_row"));
    for (int i = 0; i < state.schema().columns().size(); i++) {
      Column column = state.schema().columns().get(i);
      boolean inKey = key.contains(Schema.alias(i));
      if (inKey) {
        selected.with(Schema.alias(i), Schema.alias(aliases.size()));
      }
      for (Field slot : column.slots()) {
        Sql alias = Schema.alias(aliases.size());
        aliases.add(alias);
        if (slot.equals(column.currentSlot().orElseThrow())) {
          values.addAll(exact(alias, slot, inKey));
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
            selected.with("contents", contents(absent, Sql.of("_op"), values, before, asWritten)));
  }

  /**
   * Of rows with their key and contents, (input, row_no, contents) with the digest in their place.
   */
  Rows hashed(Rows rows) {
    return rows.select(SelectList.of("input", "row_no").with("digest", digest(Sql.EMPTY)))
        .select(SelectList.of("input", "row_no").with("contents", Sql.of("digest")));
  }

  /**
   * SQL for the first half of the SHA-256 of a row's key and contents, in 16 bytes.
   *
   * @param qualifier what goes before the names of the row's columns
   */
  Sql digest(Sql qualifier) {
    List<Sql> key = key().aliases().stream().map(part -> Sql.of("%s%s", qualifier, part)).toList();
    return Sql.of(
        "left(sha256(%s%scontents), 32)::UUID",
        key.isEmpty() ? Sql.EMPTY : Sql.of("%s || ", sortKey(key)), qualifier);
  }

  /** SQL that numbers the rows which have the same key and contents, if there can be such. */
  static Sql copy(boolean possible, KeyColumns key) {
    return possible
        ? Sql.of(
            "row_number() OVER (PARTITION BY %s ORDER BY input, row_no)",
            key.selected().and("contents"))
        : Sql.number(1);
  }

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
        "CASE WHEN %s THEN %s END",
        Sql.all(absent, value -> Sql.of("(%s) IS NULL", value)), sortKey(all));
  }

  /** A sort key spells values of any type without loss, and marks where each ends. */
  private static Sql sortKey(List<Sql> values) {
    return Sql.of(
        "create_sort_key(%s)", Sql.list(values, value -> Sql.of("%s, 'ASC NULLS LAST'", value)));
  }

  /** A sort key takes a negative zero for a positive one, and so does a comparison of keys. */
  private static List<Sql> exact(Sql value, Field slot, boolean inKey) {
    Sql stored = Sql.of("CAST(%s AS %s)", value, slot.type());
    List<Sql> spelt = new ArrayList<>(inKey ? List.of() : List.of(stored));
    if (slot.type() == Scalar.FLOAT || slot.type() == Scalar.DOUBLE) {
      spelt.add(Sql.of("signbit(%s)", stored));
    }
    return spelt;
  }
}
