package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.fill;
import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.stream.Collectors.joining;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Widening;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A slice whose values have their columns.
 *
 * @param targets for each value, the position of its column in the schema
 */
record TypedSlice(CheckedSlice checked, List<IncomingColumn> values, List<Integer> targets) {
  private static final String NO_EVENT =
      "NULL::STRUCT(topic VARCHAR, \"partition\" INTEGER, \"offset\" BIGINT, captured_at"
          + " TIMESTAMPTZ, published_at TIMESTAMPTZ, server VARCHAR, snapshot BOOLEAN, patch"
          + " VARCHAR)";

  /**
   * The good rows as the changelog will hold them: the schema's aliases, and {@code input}, {@code
   * row_no}, {@code op}, {@code stamp}, {@code seq}, {@code old}, {@code unavailable}, {@code
   * as_written} and {@code event}.
   */
  Rows rows(Schema schema, TableSettings settings, boolean amongEvents, boolean allGood) {
    Map<Integer, List<String>> stored = new HashMap<>();
    Map<String, String> old = new LinkedHashMap<>();
    Map<String, String> spellings = new LinkedHashMap<>();
    StringBuilder written = new StringBuilder();
    Map<String, String> unavailable = new LinkedHashMap<>();
    for (int i = 0; i < values.size(); i++) {
      IncomingColumn value = values.get(i);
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
            "CASE WHEN %s THEN %s END"
                .formatted(value.isUnavailable(settings), literal(column.name())));
      }
      if (canLoseSpelling(value, column)) {
        String spelt = Conversion.toText(Schema.alias(targets.get(i)), column.type());
        spellings.put(column.name(), "w" + i);
        written.append("nullif(%s, %s) AS w%d, ".formatted(value.sourceText(), spelt, i));
      }
    }
    String columns =
        IntStream.range(0, schema.columns().size())
            .mapToObj(
                n ->
                    firstOf(
                            stored.getOrDefault(
                                n, List.of(Conversion.nullOf(schema.columns().get(n).type()))))
                        + " AS "
                        + Schema.alias(n)
                        + ", ")
            .collect(joining());
    boolean events = checked.slice().isEvents();
    return (allGood ? checked.slice().rows() : checked.goodRows())
        .select(columns + "*")
        .select(written + "*")
        .select(
            fill(
                "${aliases} input, row_no, op, stamp, seq, ${old} AS old, ${unavailable} AS"
                    + " unavailable, ${spellings} AS as_written, ${event} AS event",
                "aliases",
                schema.aliases().stream().map(alias -> alias + ", ").collect(joining()),
                "old",
                events ? "event_old" : textMap(old),
                "event",
                events ? "event" : amongEvents ? NO_EVENT : "NULL",
                "unavailable",
                events ? "event_unavailable" : textList(unavailable.values()),
                "spellings",
                textMap(spellings)));
  }

  /** Which of {@code old} and {@code as_written} can have a value, as the changelog's columns. */
  Set<AddedColumn> maps(Schema schema) {
    Set<AddedColumn> maps = EnumSet.noneOf(AddedColumn.class);
    for (int i = 0; i < values.size(); i++) {
      IncomingColumn value = values.get(i);
      if (value.old()) {
        maps.add(AddedColumn.BEFORE);
      } else if (canLoseSpelling(value, schema.columns().get(targets.get(i)))) {
        maps.add(AddedColumn.AS_WRITTEN);
      }
    }
    if (checked.slice().isEvents()) {
      maps.add(AddedColumn.BEFORE);
    }
    return maps;
  }

  private static String valueIn(Column column, IncomingColumn value, Schema schema) {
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

  private static String firstOf(Collection<String> values) {
    return values.size() == 1
        ? values.iterator().next()
        : "coalesce(" + String.join(", ", values) + ")";
  }

  /** The texts that are not NULL; NULL if none is, which is the usual and cheap case. */
  private static String textList(Collection<String> texts) {
    return texts.isEmpty()
        ? "NULL::VARCHAR[]"
        : "CASE WHEN %s IS NOT NULL THEN list_filter([%s], lambda text: text IS NOT NULL) END"
            .formatted(firstOf(texts), String.join(", ", texts));
  }

  private static String textMap(Map<String, String> texts) {
    if (texts.isEmpty()) {
      return Conversion.nullOf(Type.MapOf.OF_TEXT);
    }
    return "CASE WHEN %s IS NOT NULL THEN map_from_entries(list_filter([%s], lambda e: e.v IS NOT NULL)) END"
        .formatted(
            firstOf(texts.values()),
            Sql.list(
                texts.entrySet(),
                e -> "{k: %s, v: %s}".formatted(literal(e.getKey()), e.getValue())));
  }
}
