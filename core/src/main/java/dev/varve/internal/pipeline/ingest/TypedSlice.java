package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Widening;
import dev.varve.internal.base.schema.WrittenJson;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.state.ledger.InputStats;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A slice whose values have been assigned to the table's columns.
 *
 * @param targets for each value, the position of its column in the schema
 * @param nullsKeepValues whether the NULLs in its updates are unavailable values
 */
record TypedSlice(CheckedSlice checked, List<Integer> targets, boolean nullsKeepValues) {
  private static final int FEW_ENTRIES = 5;

  private static final Sql NO_EVENT =
      Sql.of(
          """
          NULL::STRUCT(topic VARCHAR, "partition" INTEGER, "offset" BIGINT, captured_at TIMESTAMPTZ,
            published_at TIMESTAMPTZ, server VARCHAR, snapshot BOOLEAN, patch VARCHAR)\
          """);

  private static final Sql NOT_LOGGED =
      Sql.of(
          "NULL::STRUCT(input BIGINT, row_no BIGINT, file VARCHAR, batch BIGINT, ingested_at"
              + " TIMESTAMPTZ)");

  static TypedSlice of(CheckedSlice checked, List<Integer> targets, TableSettings settings) {
    Slice slice = checked.slice();
    return new TypedSlice(
        checked,
        targets,
        settings.capture().nullKeepsValue()
            && !settings.key().isEmpty()
            && !slice.isLoad()
            && !slice.isImport());
  }

  /** The good rows, with the values that the changelog will hold. */
  Rows rows(
      Schema schema,
      TableSettings settings,
      boolean amongEvents,
      boolean amongReplayed,
      boolean allGood) {
    Map<Integer, List<Sql>> stored = new HashMap<>();
    Map<String, Sql> old = new LinkedHashMap<>();
    Map<String, Sql> spellings = new LinkedHashMap<>();
    SelectList written = SelectList.of();
    Map<String, Sql> unavailable = new LinkedHashMap<>();
    for (int i = 0; i < checked.values().size(); i++) {
      IncomingColumn value = checked.values().get(i);
      if (value.old()) {
        Column column = schema.column(value.name()).orElse(null);
        boolean typed = column != null && settings.isKey(value.name());
        old.put(
            column == null ? value.name() : column.name(),
            column != null && typed
                ? Conversion.toText(valueIn(column, value, schema), column.type())
                : value.sourceText());
        continue;
      }
      Column column = schema.columns().get(targets.get(i));
      stored
          .computeIfAbsent(targets.get(i), n -> new ArrayList<>())
          .add(valueIn(column, value, schema));
      if (value.canBeUnavailable()) {
        unavailable.put(
            column.name(),
            Sql.of(
                "CASE WHEN %s THEN %s END", value.isUnavailable(settings), literal(column.name())));
      }
      if (canLoseSpelling(value, column)) {
        Sql spelt = Conversion.toText(Schema.alias(targets.get(i)), column.type());
        Sql alias = Sql.of("w%s", Sql.number(i));
        spellings.put(column.name(), alias);
        written.with(alias, value.otherSpelling(column.type(), spelt));
      } else if (mayHaveWrittenJson(value)) {
        Sql alias = Sql.of("w%s", Sql.number(i));
        spellings.put(WrittenJson.key(column.name()), alias);
        written.with(
            alias,
            WrittenJson.toKeep(
                writtenJson(value, column), Schema.alias(targets.get(i)), column.type()));
      }
    }
    stampText()
        .ifPresent(
            text -> {
              spellings.put(text.getKey(), Sql.of("stamp_text"));
              written.with("stamp_text", text.getValue());
            });
    SelectList columns = SelectList.of();
    for (int n = 0; n < schema.columns().size(); n++) {
      List<Sql> sources =
          stored.getOrDefault(n, List.of(Conversion.nullOf(schema.columns().get(n).type())));
      columns.with(Schema.alias(n), firstOf(sources));
    }
    boolean events = checked.slice().isEvents();
    Rows typed =
        (allGood ? checked.slice().rows() : checked.goodRows())
            .with(columns.with("old_values", events ? Sql.of("event_old") : textMap(old)))
            .with(written);
    return ErasedAtSource.withMarks(FilteredRows.apply(checked.slice(), typed, schema, settings))
        .select(
            SelectList.ofAliases(schema.aliases())
                .and("input", "row_no", "op", "stamp", "seq")
                .and(ErasedAtSource.marks())
                .with("ends", checked.hasEnds() ? Sql.of("ends") : Sql.of("NULL::BIGINT"))
                .with("old", Sql.of("old_values"))
                .with(
                    "unavailable",
                    withNulls(
                        events ? Sql.of("event_unavailable") : textList(unavailable.values())))
                .with("as_written", textMap(spellings))
                .with("event", events ? Sql.of("event") : amongEvents ? NO_EVENT : Sql.NULL)
                .with(
                    "logged",
                    checked.slice().form() == Slice.Form.REPLAYED
                        ? Sql.of("logged")
                        : amongReplayed ? NOT_LOGGED : Sql.NULL));
  }

  /** Says, by today's settings, whether a row's NULLs are unavailable besides the values listed. */
  private Sql withNulls(Sql listed) {
    Sql nulls = literal(InputStats.ALL_NULLS);
    Sql marked =
        checked.slice().form() == Slice.Form.REPLAYED
            ? Sql.of("nullif(list_filter(%s, lambda name: name <> %s), [])", listed, nulls)
            : listed;
    return nullsKeepValues
        ? Sql.of(
            "CASE WHEN op = 'update' THEN list_append(%1$s, %2$s) ELSE %1$s END", marked, nulls)
        : marked;
  }

  /** The time field's name and what is kept of it, unless it is a column of the table too. */
  private Optional<Map.Entry<String, Sql>> stampText() {
    Integer time = checked.roles().time();
    Sql text = checked.stamps().text();
    return time == null || text == null || checked.roles().data().contains(time)
        ? Optional.empty()
        : Optional.of(Map.entry(checked.slice().fields().get(time).name(), text));
  }

  /**
   * Which of {@code old}, {@code unavailable} and {@code as_written} can have a value, as the
   * changelog's columns.
   */
  Set<AddedColumn> maps(Schema schema) {
    Set<AddedColumn> maps = EnumSet.noneOf(AddedColumn.class);
    for (int i = 0; i < checked.values().size(); i++) {
      IncomingColumn value = checked.values().get(i);
      if (value.old()) {
        maps.add(AddedColumn.BEFORE);
      } else if (canLoseSpelling(value, schema.columns().get(targets.get(i)))
          || mayHaveWrittenJson(value)) {
        maps.add(AddedColumn.AS_WRITTEN);
      }
      if (!value.old() && value.canBeUnavailable()) {
        maps.add(AddedColumn.UNAVAILABLE);
      }
    }
    if (checked.slice().isEvents()) {
      maps.add(AddedColumn.UNAVAILABLE);
      maps.add(AddedColumn.BEFORE);
      checked.slice().lacking().stream()
          .filter(map -> map != AddedColumn.AS_WRITTEN)
          .forEach(maps::remove);
    }
    if (nullsKeepValues) {
      maps.add(AddedColumn.UNAVAILABLE);
    }
    stampText().ifPresent(text -> maps.add(AddedColumn.AS_WRITTEN));
    return maps;
  }

  /** The column of the {@link #rows} for one of the {@link #maps}. */
  static Sql valueOf(AddedColumn map) {
    return switch (map) {
      case BEFORE -> Sql.of("old");
      case UNAVAILABLE -> Sql.of("unavailable");
      case AS_WRITTEN -> Sql.of("as_written");
      default -> throw new IllegalArgumentException(map.toString());
    };
  }

  private boolean mayHaveWrittenJson(IncomingColumn value) {
    return checked.slice().isEvents()
        && WrittenJson.isKeptFor(value.sourceType())
        && !checked.slice().lacking().contains(AddedColumn.AS_WRITTEN);
  }

  private static Sql writtenJson(IncomingColumn value, Column column) {
    return WrittenJson.entry(
        Sql.of("event_written"),
        Stream.concat(Stream.of(value.name()), column.allNames().stream()).distinct().toList());
  }

  private Sql valueIn(Column column, IncomingColumn value, Schema schema) {
    // Written JSON has bytes in hexadecimal, from which a retraction could not get them back.
    if (mayHaveWrittenJson(value)
        && Conversion.asJsonHoldsIt(value.type()).equals(value.type())
        && value.type().equals(value.sourceType())) {
      return schema
          .conversion()
          .convert(
              column.name(),
              value.value(),
              value.type(),
              column.type(),
              writtenJson(value, column));
    }
    return column.type() == Type.Scalar.STRING
        ? value.sourceText()
        : schema.conversion().convert(column.name(), value.value(), value.type(), column.type());
  }

  private static boolean canLoseSpelling(IncomingColumn value, Column column) {
    return column.type() != Type.Scalar.STRING
        && value.sourceType() != Type.Scalar.UNKNOWN
        && !value.sourceType().isNested()
        && !value.isSpeltAs(column.type())
        && !Widening.keepsSpelling(value.sourceType(), column.type());
  }

  private static Sql firstOf(Collection<Sql> values) {
    return values.size() == 1 ? values.iterator().next() : Sql.of("coalesce(%s)", Sql.list(values));
  }

  /** The texts that are not NULL; NULL if none is, which is the usual and cheap case. */
  private static Sql textList(Collection<Sql> texts) {
    return texts.isEmpty()
        ? Sql.of("NULL::VARCHAR[]")
        : Sql.of(
            "CASE WHEN %s IS NOT NULL THEN list_filter([%s], lambda text: text IS NOT NULL) END",
            firstOf(texts), Sql.list(texts));
  }

  private static Sql textMap(Map<String, Sql> texts) {
    if (texts.isEmpty()) {
      return Conversion.nullOf(Type.MapOf.OF_TEXT);
    }
    if (texts.size() <= FEW_ENTRIES) {
      return mapOfPresent(List.copyOf(texts.entrySet()), List.of());
    }
    return Sql.of(
        """
        CASE WHEN %s IS NOT NULL THEN map_from_entries(list_filter([%s], lambda e: e.v IS NOT NULL)) END\
        """,
        firstOf(texts.values()),
        Sql.list(
            texts.entrySet(), e -> Sql.of("{k: %s, v: %s}", literal(e.getKey()), e.getValue())));
  }

  /**
   * A branch for each subset of the entries. Its cast from a struct is twenty times as fast as
   * DuckDB's functions for maps, which check every row for repeated keys.
   */
  private static Sql mapOfPresent(
      List<Map.Entry<String, Sql>> open, List<Map.Entry<String, Sql>> present) {
    if (open.isEmpty()) {
      return present.isEmpty()
          ? Conversion.nullOf(Type.MapOf.OF_TEXT)
          : Sql.of(
              "CAST({%s} AS %s)",
              Sql.list(present, e -> Sql.of("%s: %s", literal(e.getKey()), e.getValue())),
              Type.MapOf.OF_TEXT);
    }
    List<Map.Entry<String, Sql>> rest = open.subList(1, open.size());
    return Sql.of(
        "CASE WHEN %s IS NULL THEN %s ELSE %s END",
        open.get(0).getValue(),
        mapOfPresent(rest, present),
        mapOfPresent(rest, Stream.concat(present.stream(), Stream.of(open.get(0))).toList()));
  }
}
