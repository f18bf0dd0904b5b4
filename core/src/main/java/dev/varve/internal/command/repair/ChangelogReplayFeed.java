package dev.varve.internal.command.repair;

import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.RowShape;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.CaptureSettings;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.BatchReader;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Feed;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.InputProblem;
import dev.varve.internal.pipeline.source.RawLayout;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.UnreadableInput;
import dev.varve.internal.state.changelog.ChangeOrder;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadPart;
import dev.varve.internal.state.ledger.Rejects;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's whole changelog as input, to be logged again under another time or sequence column. The
 * columns that ordered it before become data, as they would be in a new lake.
 */
public final class ChangelogReplayFeed implements Feed {
  private record Value(Field field, Sql sql, @Nullable Type readAs) {}

  private final Catalog catalog;
  private final TableName name;
  private final TableSettings settings;

  public ChangelogReplayFeed(Catalog catalog, TableName name, TableSettings settings) {
    this.catalog = catalog;
    this.name = name;
    this.settings = settings;
  }

  @Override
  public long bytes() {
    return 0;
  }

  @Override
  public BatchReader nextBatch(Session session, TableState table, Remarks remarks) {
    return new BatchReader() {
      @Override
      public Delivery read() {
        return replay(session, table, remarks);
      }

      @Override
      public void setAside(InputProblem problem) {
        throw problem instanceof UnreadableInput unreadable
            ? VarveException.failed("Cannot order the rows of %s.", unreadable.summary())
            : problem;
      }
    };
  }

  /** Delivers nothing if the changelog is already in the order that the settings ask for. */
  private Delivery replay(Session session, TableState table, Remarks remarks) {
    TableLog log =
        TableLog.read(
            session, catalog, name, catalog.load(Output.CHANGELOG.of(name)).orElseThrow());
    if (!ChangeOrder.differs(log.settings(), settings)) {
      return Delivery.NOTHING;
    }
    List<Value> values = values(log);
    List<String> names = values.stream().map(value -> value.field().name()).toList();
    Stream.concat(
            Stream.ofNullable(settings.capture().time()), settings.capture().sequence().stream())
        .filter(column -> !Names.contains(names, log.schema().renames().column(column)))
        .forEach(
            column -> {
              throw VarveException.failed(
                  "The changelog has no column '%s' to order its rows by.%s",
                  column, Names.suggestion(column, names));
            });
    Map<Long, Input> inputs = new LinkedHashMap<>();
    log.entries().forEach(entry -> inputs.put(entry.id(), again(entry, log)));
    Sql entries =
        session.keep(
            "entries",
            Sql.of("input BIGINT, last_input BIGINT, own_time BIGINT"),
            log.entries(),
            (row, entry) ->
                row.append(entry.id()).append(entry.lastId()).append(entry.contents().time()));
    Rows owners =
        Rows.in(
            Relation.ofTable(
                session.keep(
                    "owners",
                    Sql.of(
                        """
                        SELECT unnest(generate_series(input, last_input)) AS _input, input, own_time,
                               last_input > input AS renumber
                        FROM %s\
                        """,
                        entries)),
                List.of("_input", "input", "own_time", "renumber")));
    TaskRunner runner = TaskRunner.of(session);
    Map<Long, Long> counts = new HashMap<>();
    session.forEach(
        Sql.of(
            "FROM %s",
            runner.gather(
                "counting",
                log.changelog()
                    .scan(InputIds.of(log.entries()), List.of(), List.of(AddedColumn.INPUT)),
                (task, rows) ->
                    Relation.ofQuery(
                        Sql.of(
                            "SELECT input, count(*) AS n FROM %s JOIN %s USING (_input) GROUP BY"
                                + " input",
                            rows, owners.relation(task)),
                        "input",
                        "n"))),
        row -> counts.merge(row.getLong(1), row.getLong(2), Long::sum));
    List<Slice> slices =
        log.entries().stream().collect(groupingBy(entry -> entry.load() != null)).values().stream()
            .map(alike -> slice(log, alike, owners, values, inputs))
            .flatMap(slice -> runner.pieces(slice.rows()).stream().map(slice::with))
            .toList();
    Sql rejects =
        session.keep(
            "rejects", Sql.of("FROM %s", new Rejects(catalog).standing(name, log.entries())));
    DecodedRows rows =
        DecodedRows.rows(slices, List.of(), counts)
            .plus(new RejectDecoder(session, settings, table).decode(rejects, inputs, remarks));
    return new Delivery(List.copyOf(inputs.values()), rows, List.of(), false, false, true);
  }

  /**
   * An entry as an input again. It keeps its id, and the time that its name or its arrival gave it.
   */
  private static Input again(LedgerEntry entry, TableLog log) {
    Long original = entry.retryOf();
    LedgerEntry retried =
        original == null
            ? null
            : log.entries().stream()
                .filter(other -> other.id() == original)
                .findFirst()
                .orElse(null);
    return new Input(
        entry.id(),
        entry.origin(),
        entry.contents().time(),
        entry.load() == null ? null : entry.part().role(),
        entry.snapshot(),
        retried);
  }

  private List<Value> values(TableLog log) {
    List<Value> values = new ArrayList<>();
    for (Column column : log.schema().columns()) {
      Sql alias = Schema.alias(values.size());
      // Text keeps the spelling in which each value came, which a later type change needs.
      boolean asText = !column.type().isNested() && column.type() != Scalar.UNKNOWN;
      Sql text =
          Sql.of(
              "coalesce(%s, %s)",
              Changelog.entry(AddedColumn.AS_WRITTEN.alias(), column),
              Conversion.toText(alias, column.type()));
      values.add(
          asText
              ? new Value(new Field(column.name(), Scalar.STRING), text, column.type())
              : new Value(column.field(), alias, null));
    }
    CaptureSettings old = log.settings().capture();
    if (old.time() != null && log.schema().indexOf(old.time()) < 0) {
      Sql stamp =
          Sql.of("CASE WHEN epoch_us(_changed_at) <> own_time OR stamped THEN _changed_at END");
      boolean stays = Names.same(old.time(), requireNonNullElse(settings.capture().time(), ""));
      values.add(
          new Value(
              new Field(old.time(), stays ? Scalar.TIMESTAMPTZ : Scalar.TIMESTAMP),
              stays ? stamp : old.times().local(stamp),
              null));
    }
    for (int i = 0; i < old.sequence().size(); i++) {
      if (log.schema().indexOf(old.sequence().get(i)) < 0) {
        Sql part =
            old.sequence().size() == 1
                ? Sql.of("_sequence")
                : Sql.of("nullif(split_part(_sequence, ' ', %s), '')", Sql.number(i + 1L));
        values.add(new Value(new Field(old.sequence().get(i), Scalar.STRING), part, null));
      }
    }
    return values;
  }

  private Slice slice(
      TableLog log,
      List<LedgerEntry> entries,
      Rows owners,
      List<Value> values,
      Map<Long, Input> inputs) {
    CaptureSettings old = log.settings().capture();
    List<Integer> positions = IntStream.range(0, values.size()).boxed().toList();
    Sql template =
        SqlTemplate.of(
                """
                (SELECT input, CASE WHEN renumber THEN (_input - input) * 1000000000 + _row ELSE _row END AS row_no,
                   ${values}, _op AS event_op,
                        CASE WHEN _server IS NOT NULL THEN epoch_us(_changed_at) END AS event_stamp,
                          ${position} AS event_seq, _unavailable AS event_unavailable, _before AS event_old,
                        {'topic': _topic, 'partition': _topic_partition, 'offset': _offset, 'captured_at': _captured_at,
                         'published_at': _published_at, 'server': _server, 'snapshot': _snapshot,
                           'patch': _patch} AS event
                 FROM (SELECT *, ${stamped} AS stamped FROM varve_rows JOIN varve_owners USING (_input)))\
                """)
            .with(
                "values",
                Sql.list(positions, i -> Sql.of("%s AS %s", values.get(i).sql(), Slice.alias(i))))
            .with(
                "position",
                old.sequence().isEmpty() ? Sql.of("_sequence") : Sql.of("NULL::VARCHAR"))
            .with(
                "stamped",
                Sql.in(
                    Sql.of("input"),
                    LedgerEntry.ids(
                        entries.stream()
                            .filter(
                                entry ->
                                    entry.load() != null
                                        && entry.part().dating() == LoadPart.Dating.ROWS)
                            .toList())))
            .sql();
    RowShape shape = Slice.shape(values.size(), true);
    Rows relation =
        log.changelog()
            .scan(InputIds.of(entries), log.schema().aliases(), Changelog.ADDED)
            .making(
                (task, rows) ->
                    shape.of(
                        Sql.of(
                            "WITH varve_rows AS (%s), varve_owners AS (%s) FROM %s",
                            rows.query(), owners.relation(task).query(), template)));
    Map<Integer, Type> readAs = new HashMap<>();
    positions.forEach(
        i -> Optional.ofNullable(values.get(i).readAs()).ifPresent(type -> readAs.put(i, type)));
    List<Field> fields = values.stream().map(Value::field).toList();
    Sql raw =
        Sql.of(
            "json_object('Op', nullif(event_op, 'load'), %s)::VARCHAR",
            Sql.list(
                positions, i -> Sql.of("%s, %s", literal(fields.get(i).name()), Slice.alias(i))));
    RawLayout layout =
        RawLayout.json(Stream.concat(Stream.of("Op"), Field.names(fields).stream()).toList());
    return new Slice(
        relation,
        fields,
        Slice.Form.SPARSE_EVENTS,
        readAs,
        raw,
        layout,
        entries.stream().map(entry -> requireNonNull(inputs.get(entry.id()))).toList());
  }
}
