package dev.varve.internal.state.changelog;

import static dev.varve.internal.base.sql.Sql.identifier;
import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;
import static java.util.stream.Collectors.toSet;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.WrittenJson;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.OutputSettings;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TableWriter;
import dev.varve.internal.format.Bounds;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.Edit;
import dev.varve.internal.format.FileShape;
import dev.varve.internal.format.Layout;
import dev.varve.internal.format.NewFile;
import dev.varve.internal.format.StoredField;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.parquet.Scan;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.InputPart;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a changelog, giving each source column its present name and type. */
public final class Changelog implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The columns besides the source's. Those from the topic on are only for events. */
  public static final List<AddedColumn> ADDED =
      List.of(
          AddedColumn.OP,
          AddedColumn.CHANGED_AT,
          AddedColumn.SEQUENCE,
          AddedColumn.SOURCE_FILE,
          AddedColumn.ROW,
          AddedColumn.INPUT,
          AddedColumn.BATCH,
          AddedColumn.INGESTED_AT,
          AddedColumn.UNAVAILABLE,
          AddedColumn.BEFORE,
          AddedColumn.AS_WRITTEN,
          AddedColumn.TOPIC,
          AddedColumn.TOPIC_PARTITION,
          AddedColumn.OFFSET,
          AddedColumn.CAPTURED_AT,
          AddedColumn.PUBLISHED_AT,
          AddedColumn.SERVER,
          AddedColumn.SNAPSHOT,
          AddedColumn.PATCH);

  /** Where a row came from, by the standard names. */
  public static final InputPart.Place PLACE =
      new InputPart.Place(
          AddedColumn.INPUT.alias(),
          AddedColumn.ROW.alias(),
          AddedColumn.TOPIC.alias(),
          AddedColumn.TOPIC_PARTITION.alias(),
          AddedColumn.OFFSET.alias());

  private final ChangelogMarker state;
  private final List<StoredField> fields;
  private final Filter filter;

  @SuppressWarnings("serial") // Tasks get the copy from forTasks, whose finder is Listed.
  private final Finder finder;

  /**
   * Which rows are shown.
   *
   * @param only null for all that are not left out
   */
  private record Filter(List<InputPart> leftOut, @Nullable List<InputPart> only)
      implements Serializable {
    static final Filter NONE = new Filter(List.of(), null);
  }

  /** Finds the files that may hold rows within the bounds of some inputs, or all for none. */
  private interface Finder {
    List<DataFile> files(List<Bounds> bounds);
  }

  /** What a task knows. */
  private record Listed(List<Bounds> known, List<DataFile> found) implements Finder, Serializable {
    @Override
    public List<DataFile> files(List<Bounds> bounds) {
      if (known.isEmpty() || !bounds.equals(known)) {
        throw new IllegalStateException("A task cannot look for the changelog's files");
      }
      return found;
    }
  }

  /** The committed rows, if there are any. */
  public Changelog(ChangelogMarker state, List<StoredField> fields, @Nullable Table committed) {
    this(
        state,
        fields,
        Filter.NONE,
        (Finder) bounds -> committed == null ? List.of() : committed.files(bounds));
  }

  private Changelog(ChangelogMarker state, List<StoredField> fields, Filter filter, Finder finder) {
    this.filter = filter;
    this.state = state;
    this.fields = fields;
    this.finder = finder;
  }

  public static Changelog of(Table table, ChangelogMarker state) {
    return new Changelog(state, table.fields(), table);
  }

  /** With the rows of a batch that is about to be committed. No older row has one of its inputs. */
  public Changelog with(List<NewFile> staged, long firstInput) {
    return new Changelog(
        state,
        fields,
        filter,
        (Finder)
            bounds -> {
              boolean allNew = !bounds.isEmpty() && (Long) bounds.get(0).lower() >= firstInput;
              return Stream.concat(
                      allNew ? Stream.empty() : finder.files(bounds).stream(),
                      staged.stream().map(NewFile::staged))
                  .toList();
            });
  }

  /** As it will be once an edit of its files has been committed, with a marker. */
  Changelog edited(ChangelogMarker next, Edit edit) {
    Set<String> removed = edit.removed().stream().map(DataFile::location).collect(toSet());
    return new Changelog(
        next,
        fields,
        filter,
        (Finder)
            bounds ->
                Stream.concat(
                        finder.files(bounds).stream()
                            .filter(file -> !removed.contains(file.location())),
                        edit.added().stream().map(NewFile::staged))
                    .toList());
  }

  /** One that leaves out these parts, instead of any others. */
  public Changelog without(List<InputPart> parts) {
    return new Changelog(state, fields, new Filter(parts, filter.only()), finder);
  }

  /** One that shows all rows. A retracted row may still hold the values of one that counts. */
  public Changelog unfiltered() {
    return new Changelog(state, fields, Filter.NONE, finder);
  }

  Changelog only(List<InputPart> parts) {
    return new Changelog(state, fields, new Filter(filter.leftOut(), parts), finder);
  }

  /** One whose columns are the {@linkplain Schema#slots slots}, each in the type that it stores. */
  public Changelog bySlot() {
    List<Column> slots =
        state.schema().slots().stream()
            .map(slot -> new Column(slot.name(), slot.type(), List.of(slot), List.of()))
            .toList();
    return new Changelog(state.with(new Schema(slots, Renames.NONE)), fields, filter, finder);
  }

  public static Layout layout(ChangelogMarker state, TableSettings settings) {
    Schema schema = state.schema();
    List<Field> all = new ArrayList<>(schema.slots());
    state.added().forEach(column -> all.add(state.field(column)));
    Function<String, Stream<String>> stored =
        name ->
            ADDED.stream().anyMatch(column -> Names.same(state.field(column).name(), name))
                    && schema.indexOf(name) < 0
                ? Stream.of(name)
                : schema
                    .columns()
                    .get(schema.require(name, "partition_by"))
                    .currentSlot()
                    .map(Field::name)
                    .stream();
    OutputSettings output = settings.layout(Output.CHANGELOG);
    List<String> lookups =
        new ArrayList<>(
            List.of(
                state.field(AddedColumn.INPUT).name(), state.field(AddedColumn.CHANGED_AT).name()));
    settings.key().stream()
        .flatMap(key -> schema.column(key).flatMap(Column::currentSlot).stream())
        .forEach(slot -> lookups.add(slot.name()));
    return new Layout(
        all,
        schema.columns().isEmpty()
            ? List.of()
            : output.partitioning().stream()
                .flatMap(part -> stored.apply(part.column()).map(part::on))
                .toList(),
        lookups,
        output.properties(),
        output.storage());
  }

  /** The rows of some inputs: the schema's aliases, and added columns by their standard names. */
  public Relation rows(InputIds inputs) {
    return rows(inputs, state.schema().aliases(), ADDED);
  }

  /**
   * As {@link #rows}, with only some columns. DuckDB takes long to plan even those that go unused.
   */
  public Relation rows(InputIds inputs, List<Sql> aliases, List<AddedColumn> added) {
    return rows(filesOf(inputs), inputs, List.of(), aliases, added);
  }

  /**
   * As {@link #rows}, as far as they lie in some of {@link #filesOf their files}.
   *
   * @param bounds on the schema's columns, outside which rows may be left out
   */
  public Relation rows(
      List<DataFile> files,
      InputIds inputs,
      List<Bounds> bounds,
      List<Sql> aliases,
      List<AddedColumn> added) {
    return relation(
        new Scan(fields, files).within(storedBounds(inputs, bounds)),
        aliases,
        added,
        inputs.contains(AddedColumn.INPUT.alias()));
  }

  /** As {@link #rows}, for a task runner. */
  public Rows scan(InputIds inputs, List<Sql> aliases, List<AddedColumn> added) {
    Changelog reader = forTasks(InputIds.NONE);
    return Rows.of(
        filesOf(inputs),
        (session, files, narrow) ->
            narrow.apply(reader.rows(files, inputs, List.of(), aliases, added)));
  }

  public StoredField stored(Field slot) {
    return StoredField.find(fields, slot.name()).orElseThrow();
  }

  public List<DataFile> filesOf(InputIds inputs) {
    return filesOf(inputs, List.of());
  }

  /** Those that may hold rows within some bounds on the schema's columns. */
  public List<DataFile> filesOf(InputIds inputs, List<Bounds> bounds) {
    return inputs.isEmpty() ? List.of() : finder.files(storedBounds(inputs, bounds));
  }

  /** Whether a row has {@link InputStats.Trait#UNPAIRED_INSERTS that trait}. */
  public static Sql isUnpairedInsert() {
    return Sql.of(
        "(_op = 'insert' AND _unavailable IS NOT NULL AND _before IS NULL AND _sequence IS NOT"
            + " NULL)");
  }

  /** One that can travel, and knows the files of just these inputs. */
  Changelog forTasks(InputIds inputs) {
    return new Changelog(state, fields, filter, new Listed(range(inputs), filesOf(inputs)));
  }

  /** As {@link #rows}, for some files. Each row also has its {@code file_no} and {@code pos}. */
  public Relation rowsOf(List<DataFile> files) {
    return relation(new Scan(fields, files), state.schema().aliases(), ADDED, Sql.TRUE);
  }

  /** Writes rows that have the schema's aliases, given SQL for each added column. */
  public static List<NewFile> write(
      Session session,
      FileShape shape,
      ChangelogMarker state,
      Map<AddedColumn, Sql> added,
      Rows rows) {
    Map<String, Sql> columns = new LinkedHashMap<>();
    for (int i = 0; i < state.schema().columns().size(); i++) {
      Sql alias = Schema.alias(i);
      state
          .schema()
          .columns()
          .get(i)
          .currentSlot()
          .ifPresent(slot -> columns.put(slot.name(), alias));
    }
    added.forEach((column, value) -> columns.put(state.field(column).name(), value));
    return new TableWriter(session, shape.withoutEmpty(columns.keySet())).rows(rows, columns);
  }

  /** A query that shows the changelog to users, with each column's slots put together. */
  public Sql forUsers() {
    List<Sql> columns = new ArrayList<>();
    List<String> added = state.added().stream().map(column -> state.field(column).name()).toList();
    for (int i = 0; i < state.schema().columns().size(); i++) {
      String name = state.schema().columns().get(i).name();
      columns.add(
          Sql.of(
              "%s AS %s",
              Schema.alias(i), identifier(Names.contains(added, name) ? name + "_2" : name)));
    }
    state
        .added()
        .forEach(
            column ->
                columns.add(
                    Sql.of("%s AS %s", column.alias(), identifier(state.field(column).name()))));
    Relation rows = rowsOf(finder.files(List.of()));
    List<String> key = state.erasures() ? state.tableSettings().key() : List.of();
    return Sql.of(
        "SELECT %s FROM %s",
        Sql.list(columns),
        key.isEmpty() || state.schema().columns().isEmpty()
            ? rows
            : BareDeletes.withoutIdle(rows, Key.of(state.schema(), key)));
  }

  /** About how much memory a row takes. */
  public long rowBytes() {
    List<DataFile> files = finder.files(List.of());
    long stored =
        files.stream().mapToLong(DataFile::bytes).sum() / Math.max(1, DataFile.rows(files));
    return 100 + 16L * state.schema().columns().size() + 3 * stored;
  }

  /** SQL for a column's entry in a map by name, whichever name it had when the row was logged. */
  public static Sql entry(Sql map, Column column) {
    return Sql.of(
        "coalesce(%s)", Sql.list(column.allNames(), name -> Sql.of("%s[%s]", map, literal(name))));
  }

  /** The inputs' come first. A column whose values are converted has no statistics to go by. */
  private List<Bounds> storedBounds(InputIds inputs, List<Bounds> bounds) {
    List<Bounds> stored = new ArrayList<>(range(inputs));
    for (Bounds wanted : bounds) {
      state
          .schema()
          .column(wanted.column())
          .filter(column -> !column.needsConversion())
          .flatMap(Column::currentSlot)
          .ifPresent(slot -> stored.add(new Bounds(slot.name(), wanted.lower(), wanted.upper())));
    }
    return stored;
  }

  private List<Bounds> range(InputIds inputs) {
    return inputs.isEmpty()
        ? List.of()
        : List.of(new Bounds(state.field(AddedColumn.INPUT).name(), inputs.first(), inputs.last()));
  }

  private Relation relation(Scan scan, List<Sql> aliases, List<AddedColumn> added, Sql condition) {
    SelectList columns = SelectList.of();
    Set<Sql> wanted = Set.copyOf(aliases);
    for (int i = 0; i < state.schema().columns().size(); i++) {
      Sql alias = Schema.alias(i);
      if (wanted.contains(alias)) {
        columns.with(alias, value(state.schema().columns().get(i), alias, scan));
      }
    }
    scan.column(AddedColumn.INPUT.alias(), state.field(AddedColumn.INPUT));
    for (AddedColumn column : added) {
      scan.column(column.alias(), state.field(column));
      columns.and(column.standardName());
    }
    columns.and("file_no", "pos");
    Sql shown = shown(scan, condition);
    return Relation.ofQuery(
        Sql.of("SELECT %s FROM %s WHERE %s", columns, scan.relation(), shown), columns.names());
  }

  private Sql shown(Scan scan, Sql condition) {
    if (filter.equals(Filter.NONE)) {
      return condition;
    }
    Stream.of(AddedColumn.ROW, AddedColumn.TOPIC, AddedColumn.TOPIC_PARTITION, AddedColumn.OFFSET)
        .forEach(column -> scan.column(column.alias(), state.field(column)));
    return Sql.of(
        "(%s) AND NOT %s AND %s",
        condition,
        InputPart.contain(filter.leftOut(), PLACE),
        filter.only() == null ? Sql.TRUE : InputPart.contain(filter.only(), PLACE));
  }

  /** A column that has become text shows each value as it was written, not as its type spelt it. */
  private Sql value(Column column, Sql alias, Scan scan) {
    List<Sql> values = new ArrayList<>();
    Sql asWritten = AddedColumn.AS_WRITTEN.alias();
    boolean becameText =
        column.type() == Type.Scalar.STRING
            && column.slots().stream().anyMatch(slot -> slot.type() != Type.Scalar.STRING);
    if (becameText
        || column.slots().stream()
            .anyMatch(slot -> WrittenJson.isNeeded(slot.type(), column.type()))) {
      scan.column(asWritten, state.field(AddedColumn.AS_WRITTEN));
    }
    if (becameText) {
      values.add(entry(asWritten, column));
    }
    int first = values.size();
    Function<Field, Sql> stored =
        slot -> Sql.of("%s_%s", alias, number(first + (long) column.slots().indexOf(slot)));
    Sql written = WrittenJson.of(column, asWritten, stored);
    for (Field slot : column.slots()) {
      scan.column(stored.apply(slot), slot);
      values.add(
          state
              .schema()
              .conversion()
              .convert(column.name(), stored.apply(slot), slot.type(), column.type(), written));
    }
    if (values.size() <= 1) {
      return values.isEmpty() ? Conversion.nullOf(column.type()) : values.get(0);
    }
    return Sql.of("coalesce(%s)", Sql.list(values));
  }
}
