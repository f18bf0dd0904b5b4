package dev.varve.internal.pipeline.replay;

import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.schema.WrittenJson;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.CaptureSettings;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.source.Operations;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.ReceivedRows;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.Headerless;
import dev.varve.internal.state.ledger.InputField;
import dev.varve.internal.state.ledger.InputField.Form;
import dev.varve.internal.state.ledger.InputFields;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadPart;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A changelog's rows as slices again, each with the fields that its inputs had. */
final class LoggedSlices {
  /** The batches of a summary are one input here, so their rows need numbers of their own. */
  static final long ROWS_IN_BATCH = 1_000_000_000;

  static final String OPERATION = "Op";

  private record Owner(long input, long lastInput, long time, boolean stamped, boolean formatted)
      implements Serializable {}

  /**
   * Inputs that can be read as one. Where they are {@code cut}, some of their rows do not count.
   * They have {@code names} if the settings now name their fields otherwise.
   */
  private record Group(
      InputFields fields,
      @Nullable Headerless names,
      boolean load,
      boolean cut,
      List<LedgerEntry> entries) {
    boolean wasLoad() {
      return entries.get(0).load() != null;
    }
  }

  private final Session session;
  private final TableLog log;
  private final TableSettings settings;
  private final OldInput old;
  private final LoggedValues values;
  private final ReceivedRows received;

  /** Takes the rows that a log shows. */
  LoggedSlices(Session session, TableLog log, TableSettings settings, OldInput old) {
    this(session, log, settings, old, ReceivedRows.of(log));
  }

  private LoggedSlices(
      Session session, TableLog log, TableSettings settings, OldInput old, ReceivedRows received) {
    this.received = received;
    this.session = session;
    this.log = log;
    this.settings = settings;
    this.old = old;
    this.values = new LoggedValues(log);
  }

  /** For a look at the values, to which a row that later loads repeat adds nothing. */
  LoggedSlices sparingRepeats() {
    return new LoggedSlices(session, log, settings, old, received.sparingRepeats());
  }

  /**
   * The slices of some entries.
   *
   * @param retyped the columns whose type the table's present one must not decide
   * @param wanted which fields to give, besides the key
   * @param some picks the rows to give, among those of each piece of a slice
   */
  List<Slice> of(
      List<LedgerEntry> entries,
      Predicate<String> retyped,
      Predicate<String> wanted,
      Rows.Step some) {
    List<Slice> slices = new ArrayList<>();
    for (Group group : groups(entries)) {
      Rows rows = rowsOf(group.entries()).map(some);
      List<InputField> given =
          present(
                  group,
                  group.fields().fields().stream()
                      .filter(field -> wanted.test(field.name()) || settings.isKey(field.name()))
                      .toList(),
                  rows,
                  retyped)
              .stream()
              .map(field -> asGiven(field, group, retyped.test(field.name())))
              .toList();
      Slice whole = slice(group, given, rows);
      TaskRunner.of(session).pieces(whole.rows()).forEach(piece -> slices.add(whole.with(piece)));
    }
    return slices;
  }

  /**
   * All rows without the source's columns, and with the text of each field in {@code _as_written}.
   */
  @Nullable Rows asText() {
    List<Rows> all = new ArrayList<>();
    for (Group group : groups(log.entries())) {
      List<Sql> entries = new ArrayList<>();
      group
          .fields()
          .fields()
          .forEach(
              field ->
                  entries.add(
                      Sql.of(
                          "{k: %s, v: %s}",
                          literal(group.fields().nameUnder(group.names(), field.name())),
                          textOf(field, group.fields()))));
      values
          .writtenJson(group.fields())
          .forEach(
              (name, json) ->
                  entries.add(Sql.of("{k: %s, v: %s}", literal(WrittenJson.key(name)), json)));
      SelectList columns = SelectList.of();
      for (AddedColumn column : Changelog.ADDED) {
        columns.with(
            column.standardName(),
            column == AddedColumn.AS_WRITTEN
                ? Sql.of(
                    "map_from_entries(list_filter([%s], lambda e: e.v IS NOT NULL))",
                    Sql.list(entries))
                : Sql.EMPTY);
      }
      all.add(rowsOf(group.entries()).select(columns));
    }
    return all.isEmpty() ? null : Rows.union(all);
  }

  /** How many rows each entry has, by id. */
  Map<Long, Long> counts() {
    TreeSet<Long> ids = new TreeSet<>(log.entries().stream().map(LedgerEntry::id).toList());
    Rows rows = received.scan(log.entries(), List.of(), List.of(AddedColumn.INPUT));
    Map<Long, Long> counts = new HashMap<>();
    session.forEach(
        TaskRunner.of(session)
            .gather("counting", rows, (task, some) -> some.countedBy("_input"))
            .query(),
        row -> counts.merge(requireNonNull(ids.floor(row.getLong(1))), row.getLong(2), Long::sum));
    return counts;
  }

  private List<Group> groups(List<LedgerEntry> entries) {
    List<Group> groups = new ArrayList<>();
    Map<Long, Headerless> renamed = EarlierColumns.changed(log, settings, old.fields());
    for (LedgerEntry entry : entries) {
      InputFields own = old.fieldsOf(entry);
      if (own.fields().isEmpty() && entry.contents().logged() == 0) {
        continue;
      }
      boolean load = old.inputOf(entry).load() != null;
      boolean cut =
          own.sparse()
              && !log.retractions().isRetracted(entry)
              && log.retractions().standingIn(entry).stream()
                  .anyMatch(each -> !each.part().onlyRejects());
      int alike =
          IntStream.range(0, groups.size())
              .filter(
                  i ->
                      groups.get(i).load() == load
                          && groups.get(i).wasLoad() == (entry.load() != null)
                          && groups.get(i).cut() == cut
                          && Objects.equals(groups.get(i).names(), renamed.get(entry.id()))
                          && groups.get(i).fields().agreesWith(own))
              .findFirst()
              .orElse(groups.size());
      if (alike == groups.size()) {
        groups.add(new Group(own, renamed.get(entry.id()), load, cut, new ArrayList<>()));
      }
      Group group = groups.get(alike);
      group.entries().add(entry);
      groups.set(
          alike, new Group(group.fields().plus(own), group.names(), load, cut, group.entries()));
    }
    return groups;
  }

  /** Where the record may name fields that these rows never had, only their values can tell. */
  private List<InputField> present(
      Group group, List<InputField> recorded, Rows rows, Predicate<String> retyped) {
    List<InputField> doubtful =
        recorded.stream()
            .filter(
                field -> (group.cut() || group.fields().guessed()) && !settings.isKey(field.name()))
            .filter(
                field ->
                    retyped.test(field.name())
                        || (log.schema().indexOf(field.name()) < 0 && !isCapture(field.name())))
            .toList();
    if (doubtful.isEmpty()) {
      return recorded;
    }
    SelectList counts = SelectList.of();
    doubtful.forEach(
        field ->
            counts.with(
                Slice.alias(counts.names().size()),
                Sql.of("count(%s)", textOf(field, group.fields()))));
    Set<InputField> absent = new HashSet<>(doubtful);
    session.forEach(
        TaskRunner.of(session)
            .gather("counting", rows, (task, some) -> some.select(counts))
            .query(),
        row -> {
          for (int i = 0; i < doubtful.size(); i++) {
            if (row.getLong(i + 1) > 0) {
              absent.remove(doubtful.get(i));
            }
          }
        });
    return absent.size() == group.fields().fields().size()
        ? recorded
        : recorded.stream().filter(field -> !absent.contains(field)).toList();
  }

  /** The field in the form in which the slice gives it, which is never {@code MIXED}. */
  private InputField asGiven(InputField field, Group group, boolean retyped) {
    if (isCapture(field.name())) {
      return asCapture(field, group.fields());
    }
    if (field.form() != Form.MIXED && !(group.cut() && field.form() == Form.SPELT)) {
      return field;
    }
    Type now = log.schema().column(field.name()).map(Column::type).orElse(Scalar.UNKNOWN);
    return retyped || now == Scalar.UNKNOWN
        ? new InputField(field.name(), Scalar.STRING, Form.TEXT)
        : new InputField(field.name(), now, Form.SPELT);
  }

  /** A time or sequence comes back as text, unless it was a timestamp. */
  private InputField asCapture(InputField field, InputFields input) {
    String time = log.settings().capture().time();
    boolean timestamp =
        field.form() == Form.TYPED
            && time != null
            && Names.same(
                log.schema().renames().column(field.name()), log.schema().renames().column(time))
            && (field.type() == Scalar.TIMESTAMPTZ
                || input.stamps() != InputFields.Stamps.INSTANTS);
    return timestamp
        ? field
        : new InputField(
            field.name(),
            Scalar.STRING,
            field.type() == Scalar.STRING && field.form() == Form.TYPED ? Form.TYPED : Form.TEXT);
  }

  private boolean isCapture(String name) {
    CaptureSettings capture = log.settings().capture();
    Renames renames = log.schema().renames();
    return log.schema().indexOf(name) < 0
        && Stream.concat(Stream.ofNullable(capture.time()), capture.sequence().stream())
            .anyMatch(own -> Names.same(renames.column(own), renames.column(name)));
  }

  private Sql textOf(InputField field, InputFields input) {
    InputField own = isCapture(field.name()) ? asCapture(field, input) : field;
    Type type = LoggedRow.heldAs(own);
    return Conversion.toText(values.of(own.name(), type, input), type);
  }

  private Slice slice(Group group, List<InputField> given, Rows rows) {
    SelectList columns =
        SelectList.of("input")
            .with("row_no", Sql.of("(_input - input) * %s + _row", number(ROWS_IN_BATCH)));
    Renames renames = log.schema().renames();
    List<InputField> renamed = new ArrayList<>();
    Optional<InputField> flag = operationOf(group);
    Sql operation = group.wasLoad() ? LoggedRow.asChange(Sql.of("_op")) : Sql.of("_op");
    if (flag.isPresent()) {
      Sql word = textOf(flag.get(), group.fields());
      operation = Sql.of("coalesce(%s, %s)", Operations.parse(word), word);
    }
    for (InputField field : given) {
      if (flag.filter(own -> own.name().equals(field.name())).isPresent()
          || EarlierColumns.becomesOldValue(field, group.fields(), group.names(), settings)) {
        continue;
      }
      columns.with(
          Slice.alias(renamed.size()),
          values.of(field.name(), LoggedRow.heldAs(field), group.fields()));
      renamed.add(
          new InputField(
              field.name(),
              renames.apply(renames.column(field.name()), field.type()),
              field.form()));
    }
    columns
        .with("event_op", operation)
        .with("event_stamp", values.eventStamp(group.fields()))
        .with("event_seq", values.eventSequence(group.fields()))
        .with("event_unavailable", Sql.of("_unavailable"))
        .with("event_old", Sql.of("_before"))
        .with("event_written", WrittenJson.map(values.writtenJson(group.fields())))
        .with("logged_time", Sql.of("epoch_us(_changed_at)"))
        .with(
            "event",
            Sql.of(
                """
                {'topic': _topic, 'partition': _topic_partition, 'offset': _offset, 'captured_at': _captured_at,
                 'published_at': _published_at, 'server': _server, 'snapshot': _snapshot, 'patch': _patch}\
                """))
        .with(
            "logged",
            Sql.of(
                "{'input': _input, 'row_no': _row, 'file': _source_file, 'batch': _batch,"
                    + " 'ingested_at': _ingested_at}"));
    return LoggedRow.slice(
        rows.making((task, some) -> some.select(columns)),
        group.fields().with(renamed).under(group.names()),
        group.entries().stream().map(old::inputOf).toList());
  }

  /** A file of changes that was taken for a load has its operations as a column. */
  private static Optional<InputField> operationOf(Group group) {
    return group.wasLoad() && !group.load() ? group.fields().field(OPERATION) : Optional.empty();
  }

  /** Whether a row that has its input's time had it as its own. */
  private boolean isStamped(LedgerEntry entry) {
    InputFields fields = old.fieldsOf(entry);
    return !(fields.guessed() || fields.sparse() || fields.unstamped())
        || (entry.load() != null && entry.part().dating() == LoadPart.Dating.ROWS);
  }

  /** The slots and added columns, and of each row's entry its id as {@code input}. */
  private Rows rowsOf(List<LedgerEntry> entries) {
    List<Owner> owners =
        entries.stream()
            .map(
                entry ->
                    new Owner(
                        entry.id(),
                        entry.lastId(),
                        entry.contents().time(),
                        isStamped(entry),
                        old.formatted().contains(entry.id())))
            .toList();
    List<Sql> slots =
        IntStream.range(0, log.schema().slots().size()).mapToObj(Schema::alias).toList();
    return received
        .bySlot()
        .scan(entries, slots, Changelog.ADDED)
        .map(
            (task, rows) ->
                Relation.ofQuery(
                    Sql.of(
                        """
                        FROM %s JOIN (SELECT unnest(generate_series(input, last_input)) AS _input, input, own_time, stamped,
                                             formatted
                                      FROM %s) USING (_input)\
                        """,
                        rows,
                        task.once(
                            owners,
                            () ->
                                task.keep(
                                    "owners",
                                    Sql.of(
                                        "input BIGINT, last_input BIGINT, own_time BIGINT, stamped"
                                            + " BOOLEAN, formatted BOOLEAN"),
                                    owners,
                                    (row, owner) ->
                                        row.append(owner.input)
                                            .append(owner.lastInput)
                                            .append(owner.time)
                                            .append(owner.stamped)
                                            .append(owner.formatted)))),
                    SelectList.of(rows.columns())
                        .and("input", "own_time", "stamped", "formatted")
                        .names()));
  }
}
