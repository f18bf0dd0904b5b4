package dev.varve.internal.pipeline.replay;

import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.RawLayout;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import dev.varve.internal.pipeline.source.events.dialects.EventDecoder;
import dev.varve.internal.pipeline.source.events.message.Message;
import dev.varve.internal.pipeline.source.events.rows.RowReader;
import dev.varve.internal.pipeline.source.events.spool.EventSpool;
import dev.varve.internal.pipeline.source.files.csv.RawCsvDecoder;
import dev.varve.internal.pipeline.source.files.messages.JsonLines;
import dev.varve.internal.pipeline.source.files.messages.Messages;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.InputField;
import dev.varve.internal.state.ledger.InputFields;
import dev.varve.internal.state.ledger.Rejects;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Decodes rejects' raw text again, by today's settings. */
public final class RejectDecoder {
  private final Session session;
  private final TableSettings settings;
  private final TableState table;
  private final Map<Long, InputFields> fields;

  public RejectDecoder(Session session, TableSettings settings, TableState table) {
    this(session, settings, table, Map.of());
  }

  /** Takes the fields of the rejects' inputs by id, as far as they are known. */
  RejectDecoder(
      Session session, TableSettings settings, TableState table, Map<Long, InputFields> fields) {
    this.fields = fields;
    this.session = session;
    this.settings = settings;
    this.table = table;
  }

  /**
   * Decodes the rejects of some inputs.
   *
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
    Map<String, Set<Long>> typedRows = new LinkedHashMap<>();
    Map<Long, Long> typedCounts = new HashMap<>();
    RawCsvDecoder csv = new RawCsvDecoder(session.scratch(), settings);
    session.forEachOfMany(
        Sql.of(
            """
            SELECT input, "row", raw, layout, message.topic, message.partition, message['offset'],
              epoch_us(message.published_at)
            FROM %s WHERE raw IS NOT NULL ORDER BY input, "row\"\
            """,
            wanted),
        row -> {
          Input input = requireNonNull(inputs.get(row.getLong(1)));
          String raw = row.getString(3);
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
            case JSON, LOGGED -> {
              typedRows.computeIfAbsent(row.getString(4), l -> new TreeSet<>()).add(row.getLong(1));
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
        .plus(events.finish(session, eventInputs, 0, remarks))
        .plus(withoutText(wanted, inputs));
  }

  /** Privacy settings have taken their text, so they stay rejects for the reason that they had. */
  private DecodedRows withoutText(Sql rejects, Map<Long, Input> inputs) {
    Map<Long, Long> ids = new LinkedHashMap<>();
    Map<Long, Long> counts = new HashMap<>();
    session.forEach(
        Sql.of("SELECT input, count(*) FROM %s WHERE raw IS NULL GROUP BY input", rejects),
        row -> {
          long taking = requireNonNull(inputs.get(row.getLong(1))).id();
          ids.put(row.getLong(1), taking);
          counts.put(taking, row.getLong(2));
        });
    Sql query =
        Sql.of(
            """
            SELECT MAP([%s], [%s])[input]::BIGINT AS input, "row" AS row_no, reason, raw, layout, message, key
            FROM %s WHERE raw IS NULL\
            """,
            Sql.list(ids.keySet(), Sql::number), Sql.list(ids.values(), Sql::number), rejects);
    return DecodedRows.rows(
        List.of(), ids.isEmpty() ? List.of() : List.of(Rows.in(Rejects.SHAPE.of(query))), counts);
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

  /** A slice of the rejects of some inputs whose raw text is JSON of one layout. */
  private Slice typed(Sql rejects, String stored, List<Long> ids, Map<Long, Input> inputs) {
    List<Input> taking = ids.stream().map(id -> requireNonNull(inputs.get(id))).toList();
    Relation rows =
        Relation.ofQuery(
            SqlTemplate.of(
                    """
                    SELECT MAP([${old}], [${new}])[input]::BIGINT AS input, "row" AS row_no, raw
                    FROM (FROM ${rejects} WHERE ${wanted} AND layout = ${layout} AND raw IS NOT NULL)\
                    """)
                .with("old", Sql.list(ids, Sql::number))
                .with("new", Sql.list(Input.ids(taking), Sql::number))
                .with("rejects", rejects)
                .with("wanted", Sql.in(Sql.of("input"), ids))
                .with("layout", literal(stored))
                .sql(),
            "input",
            "row_no",
            "raw");
    RawLayout layout = StoredJson.read(stored, RawLayout.class);
    Slice slice =
        layout.fields() == null
            ? ofJson(rows, layout, ids.get(0), taking)
            : LoggedRow.ofRejects(session, rows, layout.fields(), taking);
    return layout.isProtected() ? slice.protectedAs(layout) : slice;
  }

  private Slice ofJson(Relation rows, RawLayout layout, long input, List<Input> taking) {
    SelectList columns = SelectList.of("input", "row_no", "raw");
    Map<Integer, Type> readAs = new HashMap<>();
    for (int i = 0; i < layout.names().size(); i++) {
      int index = i;
      String name = layout.names().get(i);
      typeOf(name, input, !layout.delimiter().isEmpty()).ifPresent(type -> readAs.put(index, type));
      columns.with(Slice.alias(i), LoggedRow.member(Sql.of("TRY_CAST(raw AS JSON)"), name));
    }
    return new Slice(
        session.keep("typed", rows.select(columns)),
        layout.names().stream().map(name -> new Field(name, Type.Scalar.STRING)).toList(),
        Slice.Form.TEXT,
        readAs,
        Sql.of("raw"),
        layout,
        taking);
  }

  /**
   * The text of a typed input's row has lost the types, so its input's are used, or the table's.
   * Text from CSV has only those that privacy settings gave it.
   */
  private Optional<Type> typeOf(String name, long input, boolean fromCsv) {
    return Optional.ofNullable(fields.get(input))
        .filter(known -> !known.guessed())
        .flatMap(known -> known.field(name))
        .filter(
            field ->
                field.form() == InputField.Form.TYPED
                    || (fromCsv && field.form() == InputField.Form.SPELT))
        .map(InputField::type)
        .or(() -> table.schema().column(name).map(Column::type).filter(type -> !fromCsv))
        .filter(type -> type != Type.Scalar.UNKNOWN);
  }
}
