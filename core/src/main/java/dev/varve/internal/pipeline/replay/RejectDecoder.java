package dev.varve.internal.pipeline.replay;

import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.RawLayout;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.events.EventDecoder;
import dev.varve.internal.pipeline.source.events.EventSpool;
import dev.varve.internal.pipeline.source.events.Message;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import dev.varve.internal.pipeline.source.events.RowReader;
import dev.varve.internal.pipeline.source.files.csv.RawCsvDecoder;
import dev.varve.internal.pipeline.source.files.messages.JsonLines;
import dev.varve.internal.pipeline.source.files.messages.Messages;
import dev.varve.internal.state.changelog.TableState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Decodes rejects' raw text again, by today's settings. */
public final class RejectDecoder {
  private final Session session;
  private final TableSettings settings;
  private final TableState table;

  public RejectDecoder(Session session, TableSettings settings, TableState table) {
    this.session = session;
    this.settings = settings;
    this.table = table;
  }

  /**
   * @param rejects a relation of the rejects table's rows
   * @param inputs for the id of each input whose rejects are wanted, the input that takes them
   */
  public DecodedRows decode(Sql rejects, Map<Long, Input> inputs, Remarks remarks) {
    Sql wanted =
        session.keep(
            "wanted",
            Sql.of("FROM %s WHERE %s", rejects, Sql.in(Sql.of("input"), inputs.keySet())));
    EventSpool events = new EventSpool(session, new RowReader(settings), table, null);
    List<Input> eventInputs = new ArrayList<>();
    Map<RawLayout, Set<Long>> typedRows = new LinkedHashMap<>();
    Map<Long, Long> typedCounts = new HashMap<>();
    RawCsvDecoder csv = new RawCsvDecoder(session.scratch(), settings);
    session.forEachOfMany(
        Sql.of(
            """
            SELECT input, "row", raw, layout, message.topic, message.partition, message['offset'],
              epoch_us(message.published_at)
            FROM %s ORDER BY input, "row\"\
            """,
            wanted),
        row -> {
          Input input = requireNonNull(inputs.get(row.getLong(1)));
          String raw = requireNonNullElse(row.getString(3), "");
          RawLayout layout = StoredJson.read(row.getString(4), RawLayout.class);
          switch (layout.form()) {
            case DELIMITED -> csv.add(input, row.getLong(2), raw, layout);
            case EVENT -> {
              MessageLocation place =
                  row.getString(5) == null
                      ? MessageLocation.line(row.getLong(2))
                      : new MessageLocation(
                          row.getString(5), row.getInt(6), row.getLong(7), (Long) row.getObject(8));
              eventInputs.add(input);
              events.expect(input);
              addEvent(events, input.id(), place, raw);
            }
            case JSON -> {
              typedRows.computeIfAbsent(layout, l -> new TreeSet<>()).add(row.getLong(1));
              typedCounts.merge(input.id(), 1L, Long::sum);
            }
          }
        });
    DecodedRows text = csv.finish(session.rowSizes());
    List<Slice> slices = new ArrayList<>();
    typedRows.forEach(
        (layout, ids) ->
            ids.stream()
                .collect(groupingBy(id -> requireNonNull(inputs.get(id)).load() != null))
                .values()
                .forEach(alike -> slices.add(typed(wanted, layout, alike, inputs))));
    return text.plus(DecodedRows.rows(slices, List.of(), typedCounts))
        .plus(events.finish(session, eventInputs, 0, remarks));
  }

  private static void addEvent(EventSpool events, long input, MessageLocation place, String raw) {
    List<Message> messages = new ArrayList<>();
    List<String> problems = new ArrayList<>();
    JsonLines.parse(
        raw,
        new Messages() {
          @Override
          public void message(Message message) {
            messages.add(message);
          }

          @Override
          public void unreadable(long line, String reason, String text) {
            problems.add(reason);
          }
        });
    if (problems.isEmpty() && messages.size() == 1 && !EventDecoder.isPassedOver(messages.get(0))) {
      events.add(input, new Message(messages.get(0).key(), messages.get(0).value(), null, place));
    } else {
      events.reject(
          input, place, problems.isEmpty() ? "it is not one change event" : problems.get(0), raw);
    }
  }

  /**
   * A slice of rejects that came from typed input. Their raw text has lost the types, so the
   * table's are used.
   */
  private Slice typed(Sql rejects, RawLayout layout, List<Long> ids, Map<Long, Input> inputs) {
    List<Sql> values = new ArrayList<>();
    Map<Integer, Type> readAs = new HashMap<>();
    for (String name : layout.names()) {
      int index = values.size();
      table
          .schema()
          .column(name)
          .map(Column::type)
          .filter(type -> type != Type.Scalar.UNKNOWN)
          .ifPresent(type -> readAs.put(index, type));
      String pointer = "/" + name.replace("~", "~0").replace("/", "~1");
      values.add(
          Sql.of(
              "json_extract_string(TRY_CAST(raw AS JSON), %s) AS %s",
              literal(pointer), Slice.alias(index)));
    }
    Sql rows =
        SqlTemplate.of(
                """
                SELECT MAP([${old}], [${new}])[input]::BIGINT AS input, "row" AS row_no, ${values}, raw
                FROM (FROM ${rejects} WHERE ${wanted} AND layout = ${layout})\
                """)
            .with("old", Sql.list(ids, Sql::number))
            .with("new", Sql.list(ids, id -> Sql.number(requireNonNull(inputs.get(id)).id())))
            .with("values", Sql.list(values))
            .with("rejects", rejects)
            .with("wanted", Sql.in(Sql.of("input"), ids))
            .with("layout", literal(StoredJson.write(layout)))
            .sql();
    return new Slice(
        session.keep("typed", Slice.shape(values.size(), false).and("raw").of(rows)),
        layout.names().stream().map(name -> new Field(name, Type.Scalar.STRING)).toList(),
        Slice.Form.TEXT,
        readAs,
        Sql.of("raw"),
        layout,
        ids.stream().map(id -> requireNonNull(inputs.get(id))).toList());
  }
}
