package dev.varve.internal.pipeline.replay;

import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.ingest.FilteredRows;
import dev.varve.internal.pipeline.source.Quotations;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.erasures.ErasedKeys;
import dev.varve.internal.state.ledger.InputPart;
import dev.varve.internal.state.ledger.Rejects;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The retracted rows and rejects that a replay carries over, once privacy settings have acted on
 * them. A row on which the settings fail becomes a reject without text, as a new one does.
 */
final class ProtectedRetractions {
  private static final List<String> REJECT =
      List.of("file", "row", "reason", "raw", "layout", "message", "key", "input");

  private final Session session;
  private final TableSettings settings;
  private final Renames renames;
  private final Sql superseded;
  private final List<Rows> rows = new ArrayList<>();
  private final List<Rows> rejects = new ArrayList<>();

  ProtectedRetractions(Session session, TableLog log, TableSettings settings) {
    this.session = session;
    this.settings = settings;
    this.superseded =
        InputPart.contain(
            log.retractions().superseded(),
            new InputPart.Place(
                Sql.of("logged.input"),
                Sql.of("logged.row_no"),
                Sql.of("event.topic"),
                Sql.of("event.partition"),
                Sql.of("event['offset']")));
    this.renames = log.schema().renames().plus(settings.columns().renames());
  }

  /** As {@link Replayed#retractedRows}. */
  @Nullable Rows rows() {
    return rows.isEmpty() ? null : Rows.union(rows);
  }

  /** As {@link Replayed#retractedRejects}. */
  @Nullable Rows rejects() {
    return rejects.isEmpty() ? null : Rows.union(rejects);
  }

  /** Superseded rows go, since they never count again and may be cut in the middle of a value. */
  void addRows(Slice slice) {
    Rows kept =
        slice
            .rows()
            .where(
                Sql.of("NOT %s AND NOT %s", FilteredRows.areLeftOut(slice, settings), superseded));
    if (slice.protection() == null) {
      rows.add(kept.select(asText(slice)));
      return;
    }
    rows.add(kept.where(Sql.of("withheld IS NULL")).select(asText(slice)));
    rejects.add(
        kept.where(Sql.of("withheld IS NOT NULL"))
            .select(
                SelectList.of()
                    .with("file", Sql.of("coalesce(logged.file, '')"))
                    .with("row", Sql.of("logged.row_no"))
                    .with("reason", Sql.of("withheld"))
                    .with("raw", Sql.of("NULL::VARCHAR"))
                    .with("layout", slice.rejectLayout())
                    .with(
                        "message",
                        Sql.of(
                            "CASE WHEN event.topic IS NOT NULL THEN CAST(event AS %s) END",
                            Rejects.MESSAGE))
                    .with("key", Conversion.nullOf(Type.MapOf.OF_TEXT))
                    .with("input", Sql.of("logged.input"))));
  }

  /**
   * @param stored as the table of rejects has them
   * @param slices what became of those that could be decoded. The others lose their text
   */
  void addRejects(Relation stored, List<Slice> slices, boolean altersKey) {
    List<Sql> decoded = new ArrayList<>();
    decoded.add(
        Sql.of(
            "SELECT 0::BIGINT AS input, []::BIGINT[] AS place, '' AS new_raw, '' AS new_layout, %s"
                + " AS new_key, false AS left_out WHERE false",
            Conversion.nullOf(Type.MapOf.OF_TEXT)));
    for (Slice slice : slices) {
      List<Integer> key = keyOf(slice);
      SelectList columns =
          SelectList.of("input")
              .with(
                  "place",
                  slice.isEvents()
                      ? Sql.of(
                          "CASE WHEN event.topic IS NULL THEN [row_no] ELSE [event.partition,"
                              + " event['offset']] END")
                      : Sql.of("[row_no]"))
              .with("new_raw", slice.raw())
              .with("new_layout", slice.rejectLayout())
              .with(
                  "new_key",
                  Sql.of(
                      "MAP([%s]::VARCHAR[], [%s]::VARCHAR[])",
                      Sql.list(key, i -> literal(slice.fields().get(i).name())),
                      Sql.list(key, i -> text(slice, i))))
              .with("left_out", FilteredRows.areLeftOut(slice, settings));
      decoded.add(
          TaskRunner.of(session)
              .gather("retracted", slice.rows(), (task, some) -> some.select(columns))
              .query());
    }
    Sql query =
        SqlTemplate.of(
                """
                SELECT file, "row", ${reason} AS reason, new_raw AS raw, coalesce(new_layout, layout) AS layout, message,
                       CASE WHEN key IS NOT NULL THEN ${key} END AS key, input
                FROM (SELECT *, CASE WHEN message.topic IS NULL THEN ["row"] ELSE [message.partition, message['offset']] END AS place
                      FROM ${stored})
                LEFT JOIN (SELECT DISTINCT ON (input, place) * FROM ${decoded}) USING (input, place)
                WHERE left_out IS NOT TRUE\
                """)
            .with("reason", Quotations.removedFrom(Sql.of("reason")))
            .with("key", altersKey ? Sql.of("new_key") : Sql.of("key"))
            .with("stored", stored)
            .with("decoded", Sql.unionAll(decoded))
            .sql();
    rejects.add(Rows.in(session.keep("retracted", Relation.ofQuery(query, REJECT))));
  }

  /** The changelog's own columns. A row outside the filter deletes the key that it had. */
  private SelectList asText(Slice slice) {
    Sql outside = slice.isFiltered() ? Sql.of("outside") : Sql.FALSE;
    List<Integer> key = keyOf(slice);
    IntFunction<Sql> former =
        i ->
            Sql.of(
                "coalesce(event_old[%s], %s)",
                literal(renames.column(slice.fields().get(i).name())), text(slice, i));
    List<Sql> entries = new ArrayList<>();
    for (int i = 0; i < slice.fields().size(); i++) {
      entries.add(
          Sql.of(
              "{'key': %s, 'value': %s}",
              literal(slice.fields().get(i).name()),
              key.contains(i)
                  ? Sql.of(
                      "CASE WHEN %s THEN %s ELSE %s END", outside, former.apply(i), text(slice, i))
                  : text(slice, i)));
    }
    Sql moves =
        Sql.any(key, i -> Sql.of("%s IS DISTINCT FROM %s", former.apply(i), text(slice, i)));
    Map<AddedColumn, Sql> values = new EnumMap<>(AddedColumn.class);
    values.put(
        AddedColumn.OP,
        Sql.of(
            "CASE WHEN %s THEN 'delete' WHEN %s AND event_op = 'insert' THEN 'load' ELSE event_op"
                + " END",
            outside, Sql.bool(slice.isLoad())));
    values.put(AddedColumn.CHANGED_AT, Sql.of("make_timestamptz(logged_time)"));
    values.put(AddedColumn.SEQUENCE, Sql.of("event_seq"));
    values.put(AddedColumn.SOURCE_FILE, Sql.of("logged.file"));
    values.put(AddedColumn.ROW, Sql.of("logged.row_no"));
    values.put(AddedColumn.INPUT, Sql.of("logged.input"));
    values.put(AddedColumn.BATCH, Sql.of("logged.batch"));
    values.put(AddedColumn.INGESTED_AT, Sql.of("logged.ingested_at"));
    values.put(AddedColumn.UNAVAILABLE, Sql.of("event_unavailable"));
    values.put(
        AddedColumn.BEFORE,
        Sql.of(
            "CASE WHEN NOT %s THEN event_old WHEN %s OR %s THEN %s END",
            outside, moves, ErasedKeys.isLinkedIn(Sql.of("event_old")), ErasedKeys.LINKED_IMAGE));
    values.put(
        AddedColumn.AS_WRITTEN,
        Sql.of(
            "map_from_entries(list_filter(list_concat([%s]::STRUCT(key VARCHAR, value VARCHAR)[],"
                + " map_entries(event_written)), lambda e: e.value IS NOT NULL))",
            Sql.list(entries)));
    values.put(AddedColumn.TOPIC, Sql.of("event.topic"));
    values.put(AddedColumn.TOPIC_PARTITION, Sql.of("event.partition"));
    values.put(AddedColumn.OFFSET, Sql.of("event['offset']"));
    values.put(AddedColumn.CAPTURED_AT, Sql.of("event.captured_at"));
    values.put(AddedColumn.PUBLISHED_AT, Sql.of("event.published_at"));
    values.put(AddedColumn.SERVER, Sql.of("event.server"));
    values.put(AddedColumn.SNAPSHOT, Sql.of("event.snapshot"));
    values.put(AddedColumn.PATCH, Sql.of("event.patch"));
    SelectList columns = SelectList.of();
    Changelog.ADDED.forEach(
        column -> columns.with(column.standardName(), requireNonNull(values.get(column))));
    return columns;
  }

  private List<Integer> keyOf(Slice slice) {
    return IntStream.range(0, slice.fields().size())
        .filter(i -> settings.isKey(slice.fields().get(i).name()))
        .boxed()
        .toList();
  }

  private static Sql text(Slice slice, int field) {
    return Conversion.toText(Slice.alias(field), slice.fields().get(field).type());
  }
}
