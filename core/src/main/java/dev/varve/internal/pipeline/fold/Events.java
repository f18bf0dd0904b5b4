package dev.varve.internal.pipeline.fold;

import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Sequences;
import dev.varve.internal.base.schema.Siblings;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.RowShape;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.format.Bounds;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.state.changelog.BareDeletes;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.RepeatedRows;
import dev.varve.internal.state.changelog.RowSelection;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.erasures.ErasedKeys;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Changelog rows as the {@linkplain EventRow events} that the {@link Fold} takes. */
public final class Events implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final SqlTemplate EVENTS = SqlTemplate.load(Events.class, "events.sql");

  private static final Sql OP =
      Sql.of("CASE _op WHEN 'delete' THEN 'D' WHEN 'tombstone' THEN 'X' ELSE 'U' END");
  private static final Set<AddedColumn> UNUSED =
      EnumSet.of(
          AddedColumn.SOURCE_FILE,
          AddedColumn.BATCH,
          AddedColumn.INGESTED_AT,
          AddedColumn.AS_WRITTEN,
          AddedColumn.TOPIC,
          AddedColumn.PUBLISHED_AT);

  private static final Sql BEFORE = AddedColumn.BEFORE.alias();
  private static final Sql NO_LINK = Sql.of("NULL::VARCHAR");

  private final TableLog log;
  private final Key key;
  private final int restated;

  /** A row that a run of loads repeats is one event: see {@link LoadSpans}. */
  public Events(TableLog log) {
    this(log, 0);
  }

  /** With an event for every row of the load of some period, even if it only repeats one. */
  public Events(TableLog log, int restated) {
    this.restated = restated;
    this.log = log;
    this.key = log.key();
  }

  /** The events of some inputs. Narrow them by key, and little is computed for the others. */
  public Rows of(List<LedgerEntry> inputs) {
    return of(inputs, List.of());
  }

  /** As {@link #of(List)}, but those of keys outside some bounds may be left out. */
  public Rows of(List<LedgerEntry> inputs, List<Bounds> bounds) {
    boolean repeats = LoadSpans.exist(log);
    Map<Boolean, List<LedgerEntry>> spanned =
        inputs.stream()
            .collect(
                Collectors.partitioningBy(
                    entry ->
                        repeats
                            && entry.load() != null
                            && log.timeline().loadOf(entry.id()).isPresent()));
    List<LedgerEntry> parts = requireNonNull(spanned.get(true));
    List<LedgerEntry> others = requireNonNull(spanned.get(false));
    List<Rows> all = new ArrayList<>();
    if (parts.isEmpty() || !others.isEmpty()) {
      all.add(stored(others, inputs, bounds));
    }
    if (!parts.isEmpty()) {
      all.add(selected(new LoadSpans(log).of(parts, restated), inputs, bounds));
    }
    return withKeptKeys(Rows.union(all), inputs);
  }

  /** The events of some loads' rows. The parts for which they stand must be among the inputs. */
  Rows selected(RowSelection selection, List<LedgerEntry> inputs, List<Bounds> bounds) {
    RepeatedRows repeated = RepeatedRows.of(log, selection, inputs);
    InputIds holders = selection.inputs();
    return Rows.of(
        log.changelog().filesOf(holders, bounds),
        (session, files, narrow) -> {
          Relation rows =
              log.changelog()
                  .unfiltered()
                  .rows(files, holders, bounds, log.schema().aliases(), used(List.of()));
          return placed(
              repeated.in(session, narrow.apply(rows)).with(SelectList.of().with("link", NO_LINK)),
              Placement.of(session, log, inputs),
              OP,
              Sql.FALSE);
        });
  }

  /** The events of the rows that are stored with some inputs, which rank among some others. */
  Rows stored(List<LedgerEntry> inputs, List<LedgerEntry> among, List<Bounds> bounds) {
    List<DataFile> all = new ArrayList<>(log.changelog().filesOf(InputIds.of(inputs), bounds));
    if (!bounds.isEmpty()) {
      // No statistics tell which old keys a file names.
      Set<String> found = all.stream().map(DataFile::location).collect(toSet());
      log.changelog().filesOf(InputIds.of(moving(inputs))).stream()
          .filter(file -> !found.contains(file.location()))
          .forEach(all::add);
    }
    return Rows.of(
        all,
        (session, files, narrow) ->
            logged(Placement.of(session, log, among), inputs, bounds, files, narrow));
  }

  /** Adds an event for each key that a load has in a rejected row. */
  Rows withKeptKeys(Rows logged, List<LedgerEntry> inputs) {
    return ofKeptKeys(inputs).map(kept -> Rows.union(List.of(logged, kept))).orElse(logged);
  }

  Optional<Rows> ofKeptKeys(List<LedgerEntry> inputs) {
    List<LedgerEntry> rejecting =
        inputs.stream()
            .filter(
                entry ->
                    log.timeline().loadOf(entry.id()).isPresent()
                        && entry.contents().rejected() > entry.contents().rejectedWithoutKey())
            .toList();
    if (rejecting.isEmpty() || key.aliases().isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        log.rejectedKeys()
            .apply(rejecting)
            .making(
                (session, rejects) ->
                    placed(
                        keptKeys(rejects),
                        Placement.of(session, log, inputs),
                        Sql.of("'K'"),
                        Sql.FALSE)));
  }

  private Relation logged(
      Placement placement,
      List<LedgerEntry> inputs,
      List<Bounds> bounds,
      List<DataFile> files,
      UnaryOperator<Relation> narrow) {
    Relation all =
        log.changelog()
            .rows(files, InputIds.of(inputs), bounds, log.schema().aliases(), used(inputs));
    Relation rows =
        log.has(InputStats.Trait.TRUNCATES) ? all.where(Sql.of("_op <> 'truncate'")) : all;
    List<LedgerEntry> moving = moving(inputs);
    List<Relation> parts = new ArrayList<>();
    parts.add(
        placed(
            withNullsNamed(SplitKeyChanges.paired(log, inputs, narrow.apply(rows)), inputs)
                .with(SelectList.of().with("link", moving.isEmpty() ? NO_LINK : ownLink())),
            placement,
            OP,
            moving.isEmpty()
                ? Sql.FALSE
                : Sql.of("(%s OR %s)", changesKey(), ErasedKeys.isLinkedIn(BEFORE))));
    if (!moving.isEmpty()) {
      parts.add(placed(narrow.apply(oldKeys(files, moving)), placement, Sql.of("'D'"), Sql.TRUE));
    }
    return Relation.union(parts);
  }

  /**
   * Only now can a row's empty columns be named: a message leaves them out, and the table may have
   * learnt of them since. A column is not empty if a sibling has its value.
   */
  private Relation withNullsNamed(Relation rows, List<LedgerEntry> inputs) {
    Relation compressed = withNamesFor(InputStats.ALL_OMITTED, this::isOmitted, rows, inputs);
    return withNamesFor(InputStats.ALL_NULLS, this::isEmpty, compressed, inputs);
  }

  private Relation withNamesFor(
      String mark, Function<Column, Sql> lacksValue, Relation rows, List<LedgerEntry> inputs) {
    if (inputs.stream().noneMatch(entry -> entry.contents().unavailable().contains(mark))) {
      return rows;
    }
    List<Sql> names = new ArrayList<>();
    log.schema().columns().stream()
        .filter(column -> !log.settings().isKey(column.name()))
        .collect(
            groupingBy(column -> Siblings.baseOf(column.name()), TreeMap::new, Collectors.toList()))
        .values()
        .forEach(
            family -> {
              Sql empty = Sql.all(family, lacksValue);
              family.forEach(
                  member ->
                      names.add(Sql.of("CASE WHEN %s THEN %s END", empty, literal(member.name()))));
            });
    return rows.replacing(
        "_unavailable",
        Sql.of(
            """
            CASE WHEN list_contains(_unavailable, %s) THEN nullif(list_filter([%s]::VARCHAR[], lambda name: name IS NOT NULL), [])
                 ELSE _unavailable END\
            """,
            literal(mark), Sql.list(names)));
  }

  private Sql isOmitted(Column column) {
    return Sql.of(
        "%s IS NULL AND NOT list_has_any(_unavailable, [%s])",
        Schema.alias(log.schema().indexOf(column.name())),
        Sql.list(column.allNames(), name -> literal(InputStats.SET_TO_NULL + Names.fold(name))));
  }

  /**
   * Oracle has no empty string, and a writer may put quotes around a field that it leaves empty.
   */
  private Sql isEmpty(Column column) {
    Sql value = Schema.alias(log.schema().indexOf(column.name()));
    return column.type() == Scalar.STRING
        ? Sql.of("coalesce(%s, '') = ''", value)
        : Sql.of("%s IS NULL", value);
  }

  /** The inputs in which a row may change its key. */
  private List<LedgerEntry> moving(List<LedgerEntry> inputs) {
    return key.aliases().isEmpty()
        ? List.of()
        : inputs.stream()
            .filter(
                entry ->
                    entry.holdsChanges() && entry.contents().has(InputStats.Trait.BEFORE_IMAGES))
            .toList();
  }

  private List<AddedColumn> used(List<LedgerEntry> inputs) {
    boolean oldValues =
        log.state().erasures()
            || inputs.stream()
                .anyMatch(entry -> entry.contents().has(InputStats.Trait.BEFORE_IMAGES));
    return Changelog.ADDED.stream()
        .filter(column -> !UNUSED.contains(column) && (oldValues || column != AddedColumn.BEFORE))
        .toList();
  }

  /** A table of the truncates, as events with the op T. Of the schema they have only the shard. */
  public Relation truncates(Session session) {
    List<LedgerEntry> inputs = log.truncating();
    Relation rows = log.changelog().rows(InputIds.of(inputs)).where(Sql.of("_op = 'truncate'"));
    return session.keep(
        "truncates",
        placed(
                rows.with(SelectList.of().with("link", NO_LINK)),
                Placement.of(session, log, log.entries()),
                Sql.of("'T'"),
                Sql.FALSE)
            .without(
                Sql.names(
                    log.schema().aliases().stream()
                        .filter(alias -> !log.shard().equals(Optional.of(alias)))
                        .toList())));
  }

  /** Seeds: events that stand for each key's past, made from the row that a table holds of it. */
  public Relation seeds(Relation rows, int period) {
    return ShardPeriods.narrowed(
        log,
        EventRow.shape(log.schema())
            .select(
                rows.require(List.of("live", "t")),
                SelectList.of()
                    .with("op", Sql.of("CASE WHEN live THEN 'U' ELSE 'D' END"))
                    .with("period", Sql.number(period))
                    .with("tier", Sql.number(-1))
                    .with("stamp", Sql.of("t"))));
  }

  /**
   * What events.sql needs of a changelog row. The defaults are those of a row that says nothing.
   */
  private RowShape loggedRow() {
    SelectList columns = SelectList.of();
    List<Column> own = log.schema().columns();
    for (int i = 0; i < own.size(); i++) {
      columns.with(Schema.alias(i), Conversion.nullOf(own.get(i).type()));
    }
    columns
        .with("_changed_at", Sql.of("make_timestamptz(0)"))
        .with("_row", Sql.of("0::BIGINT"))
        .with("_snapshot", Sql.FALSE)
        .with("link", NO_LINK)
        .and("_input");
    Stream.of(
            AddedColumn.SEQUENCE,
            AddedColumn.UNAVAILABLE,
            AddedColumn.OFFSET,
            AddedColumn.SERVER,
            AddedColumn.TOPIC_PARTITION,
            AddedColumn.PATCH,
            AddedColumn.CAPTURED_AT,
            AddedColumn.OP)
        .forEach(column -> columns.with(column.alias(), Conversion.nullOf(column.type())));
    return new RowShape("changelog rows", columns);
  }

  private Relation placed(Relation rows, Placement placement, Sql op, Sql changesKey) {
    return ShardPeriods.narrowed(
        log,
        placement.settled(
            log,
            EventRow.shape(log.schema())
                .of(
                    EVENTS
                        .with("columns", Sql.list(log.schema().aliases()))
                        .with("op", op)
                        .with("seq", Sequences.sortable(Sql.of("_sequence")))
                        .with("server", server())
                        .with(
                            "time",
                            KeptDates.time(
                                log, Sql.of("coalesce(load_time, epoch_us(_changed_at))")))
                        .with("changesKey", changesKey)
                        .with(
                            "erased",
                            log.state().erasures() && rows.columns().contains(BEFORE.name())
                                ? BareDeletes.wasRow()
                                : Sql.FALSE)
                        .with(
                            "lastPeriod",
                            rows.columns().contains("last_period")
                                ? Sql.of("last_period")
                                : Sql.of("NULL::INTEGER"))
                        .with("placed", placement.joinedTo(loggedRow().check(rows))))));
  }

  /** Imported rows have no position. As from a server of their own, they go by their time. */
  private Sql server() {
    Sql own =
        log.settings().capture().sequence().isEmpty() ? Sql.of("_server") : Sql.of("NULL::VARCHAR");
    return log.hasImports()
        ? Sql.of(
            "CASE WHEN name_rank = %s THEN 'import:' ELSE %s END",
            Sql.number(Placement.IMPORT_RANK), own)
        : own;
  }

  private Sql changesKey() {
    return Sql.of("((_op <> 'delete' OR %s) AND %s)", BareDeletes.isOne(), key.differsFrom(BEFORE));
  }

  /** The link of a row's own key. A key change stays one after its other key has been erased. */
  private Sql ownLink() {
    return Sql.of(
        "CASE WHEN %s OR %s THEN %s END",
        changesKey(), ErasedKeys.isLinkedIn(BEFORE), link(key.before(BEFORE)));
  }

  private Sql link(List<Sql> otherKey) {
    List<Sql> said = new ArrayList<>(otherKey);
    said.addAll(log.values());
    said.add(AddedColumn.UNAVAILABLE.alias());
    return KeyChanges.digest(said);
  }

  /** For each row that changes its key, one with just the old key, at the same place and time. */
  private Relation oldKeys(List<DataFile> files, List<LedgerEntry> inputs) {
    Function<List<Sql>, Relation> rows =
        columns ->
            SplitKeyChanges.paired(
                log,
                inputs,
                log.changelog().rows(files, InputIds.of(inputs), List.of(), columns, used(inputs)));
    Relation whole = rows.apply(log.schema().aliases());
    // Where no key changes, this join spares the reading of the values. The rows of one message
    // share their number, so it may let others through.
    Relation changing =
        Relation.ofQuery(
            Sql.of(
                "FROM %s SEMI JOIN (SELECT _input, _row FROM %s) USING (_input, _row)",
                whole, rows.apply(key.aliases()).where(changesKey())),
            whole.columns());
    return loggedRow()
        .select(
            withNullsNamed(changing.where(changesKey()), inputs),
            keyOf(key.before(BEFORE)::get)
                .with("link", link(key.aliases()))
                .and(
                    "_changed_at",
                    "_sequence",
                    "_row",
                    "_unavailable",
                    "_offset",
                    "_server",
                    "_captured_at",
                    "_topic_partition"));
  }

  /** For each reject of a load, a row with just its key. */
  private Relation keptKeys(Relation rejects) {
    Sql byLowerCaseName =
        Sql.of(
            "map_from_entries(list_transform(map_entries(key), lambda e: (lower(e.key),"
                + " e.value)))");
    return loggedRow()
        .select(
            rejects.select(SelectList.of("input").with("key", byLowerCaseName)),
            keyOf(this::rejectedPart).with("_input", Sql.of("input")));
  }

  private Sql rejectedPart(int part) {
    Column column = key.columns().get(part);
    Sql texts = Sql.list(column.allNames(), name -> Sql.of("key[lower(%s)]", literal(name)));
    return Conversion.fromText(Sql.of("coalesce(%s)", texts), column.type());
  }

  /** The key's columns, given the value of each part. */
  private SelectList keyOf(IntFunction<Sql> value) {
    SelectList columns = SelectList.of();
    for (int part = 0; part < key.aliases().size(); part++) {
      columns.with(key.aliases().get(part), value.apply(part));
    }
    return columns;
  }
}
