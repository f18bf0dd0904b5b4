package dev.varve.internal.pipeline.merge;

import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.RowShape;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.OutputSettings;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TableWriter;
import dev.varve.internal.format.Bounds;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.Edit;
import dev.varve.internal.format.FileShape;
import dev.varve.internal.format.Layout;
import dev.varve.internal.format.NewFile;
import dev.varve.internal.format.PartitionField;
import dev.varve.internal.format.StoredField;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.Write;
import dev.varve.internal.format.parquet.Scan;
import dev.varve.internal.state.changelog.OutputMarker;
import dev.varve.internal.state.changelog.TableLog;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A mirror or a history table, and the commit being planned for it. */
public final class OutputTable {
  private final TableLog log;
  private final Output output;
  private final @Nullable Table base;
  private final Write write;
  private final long reached;

  /** Plans to carry on from the batch that the table has reached; 0 is to make it anew. */
  OutputTable(Catalog catalog, TableLog log, Output output, @Nullable Table base, long reached) {
    this.log = log;
    this.output = output;
    this.base = base;
    this.reached = reached;
    this.write = catalog.begin(output.of(log.table()), base, layout(log, output));
  }

  /** A table's {@linkplain StoredRow rows}. */
  public static Relation read(
      Scan scan,
      List<Field> columns,
      Output output,
      TableSettings settings,
      UnaryOperator<Relation> narrow) {
    IntStream.range(0, columns.size()).forEach(i -> scan.column(Schema.alias(i), columns.get(i)));
    Stream.of(
            AddedColumn.CHANGED_AT,
            AddedColumn.VALID_FROM,
            AddedColumn.VALID_TO,
            AddedColumn.ENDED_BY,
            AddedColumn.IS_DELETED)
        .forEach(
            column ->
                scan.column(
                    column.alias(),
                    settings.added(output).contains(column)
                        ? settings.layout(output).field(column)
                        : new Field("", column.type())));
    Sql bookkeeping =
        output == Output.MIRROR
            ? Sql.of("true AS live, true AS open, epoch_us(_changed_at) AS t")
            : Sql.of(
"""
epoch_us(_valid_from) AS valid_from,
CASE WHEN _ended_by IS NOT NULL THEN epoch_us(_valid_to) END AS valid_to,
_ended_by AS ended_by, coalesce(_is_deleted, false) AS is_deleted,
_ended_by IS NULL AND _is_deleted IS NOT TRUE AS live, _ended_by IS NULL AS open,
coalesce(valid_to, valid_from) AS t\
""");
    List<Sql> aliases = IntStream.range(0, columns.size()).mapToObj(Schema::alias).toList();
    return StoredRow.shape(aliases, output)
        .of(
            Sql.of(
                "SELECT %s, %s, file_no, pos FROM %s",
                Sql.list(aliases), bookkeeping, scan.relation(narrow)));
  }

  Output output() {
    return output;
  }

  long reached() {
    return reached;
  }

  @Nullable Table base() {
    return base;
  }

  /** Whether the table has rows, and no other engine has changed them. */
  boolean hasOwnOldRows() {
    return base != null && base.foreignChange().isEmpty() && !base.files().isEmpty();
  }

  /** The files whose rows the commit builds on. */
  List<DataFile> files(List<Bounds> bounds) {
    return base == null || reached == 0 ? List.of() : base.files(bounds);
  }

  /** As {@link #read}. The bounds are those that found the files. */
  Rows rows(List<DataFile> files, List<Bounds> bounds) {
    return rows(write.fields(), log.schema().fields(), files, bounds);
  }

  /** The rows of a table that is about to be rewritten, in today's types. They are only counted. */
  Rows oldRows() {
    Table table = requireNonNull(base);
    List<Field> old = OutputMarker.of(table).columns();
    Schema schema = log.schema();
    List<Integer> positions = old.stream().map(field -> schema.indexOf(field.name())).toList();
    List<Sql> columns = new ArrayList<>();
    for (Column column : schema.columns()) {
      List<Sql> sources = new ArrayList<>(List.of(Conversion.nullOf(column.type())));
      for (int i = 0; i < old.size(); i++) {
        if (positions.get(i) == columns.size()) {
          sources.add(
              schema
                  .conversion()
                  .convert(
                      column.name(),
                      Sql.of("old.%s", Schema.alias(i)),
                      old.get(i).type(),
                      column.type()));
        }
      }
      columns.add(Sql.of("coalesce(%s) AS %s", Sql.list(sources), Schema.alias(columns.size())));
    }
    RowShape shape = StoredRow.shape(schema.aliases(), output);
    return rows(table.fields(), old, table.files(), List.of())
        .making(
            (session, rows) ->
                shape.of(
                    Sql.of(
                        "SELECT %s, COLUMNS(lambda name: NOT regexp_full_match(name, 'c\\d+')) FROM"
                            + " %s old",
                        Sql.list(columns), rows)));
  }

  private Rows rows(
      List<StoredField> stored, List<Field> columns, List<DataFile> files, List<Bounds> bounds) {
    Output kind = output;
    TableSettings settings = log.settings();
    return Rows.numbered(
        files,
        (session, some, narrow) ->
            read(new Scan(stored, some).within(bounds).toJoin(), columns, kind, settings, narrow));
  }

  /** Plans the commit that adds rows, and removes those at some positions of the files. */
  PlannedCommit edit(
      Session session, Optional<Rows> newRows, List<DataFile> files, Optional<Rows> removed) {
    FileShape shape = write.shape();
    // A merge's few rows would be one row group, and so leave the other cores idle.
    FileShape ofNewRows =
        reached == 0
            ? shape
            : shape.withRowGroupPerCore(session, TableLog.storedRows(log.after(reached)));
    List<NewFile> added =
        newRows
            .map(rows -> new TableWriter(session, ofNewRows).rows(rows, columns()))
            .orElse(List.of());
    if (reached == 0) {
      return replaceAll(added);
    }
    return commit(
        removed.isEmpty()
            ? Edit.adding(added)
            : new TableWriter(session, shape).edit(added, files, removed.get()));
  }

  /**
   * Plans the commit of a table that is made anew from the column chunks of some changelog files,
   * whose rows all date from one time. Empty if the table's files must be laid out otherwise.
   */
  Optional<PlannedCommit> splice(Session session, List<DataFile> files, long time) {
    Map<String, StoredField> sources = new LinkedHashMap<>();
    for (Column column : log.schema().columns()) {
      column.slots().forEach(slot -> sources.put(column.name(), log.changelog().stored(slot)));
    }
    Rows.Step asRows = output == Output.HISTORY ? RowChanges.asVersions(log) : (task, rows) -> rows;
    SelectList blank =
        log.schema().nullsBut(List.of()).with("t", Sql.of("%s::BIGINT", number(time)));
    return new TableWriter(session, write.shape())
        .copyColumnChunks(
            files, sources, (task, rows) -> asRows.apply(task, rows.select(blank)), columns())
        .map(this::replaceAll);
  }

  /** For a table that has all the rows: the commit of its new columns or layout, if it has any. */
  Optional<PlannedCommit> restate() {
    boolean stale =
        write.changesLayout() || base == null || !OutputMarker.of(base).isUpToDate(log, output);
    return stale ? Optional.of(commit(Edit.adding(List.of()))) : Optional.empty();
  }

  private Map<String, Sql> columns() {
    Map<String, Sql> columns = new LinkedHashMap<>();
    Field.names(log.schema().fields())
        .forEach(name -> columns.put(name, Schema.alias(columns.size())));
    log.settings()
        .added(output)
        .forEach(column -> columns.put(log.settings().layout(output).name(column), value(column)));
    return columns;
  }

  private PlannedCommit replaceAll(List<NewFile> added) {
    return new PlannedCommit(
        write, new Edit(added, base == null ? List.of() : base.files(), Map.of()), marker(), true);
  }

  private PlannedCommit commit(Edit edit) {
    return new PlannedCommit(write, edit, marker(), false);
  }

  private String marker() {
    return StoredJson.write(OutputMarker.reached(log, output));
  }

  private Sql value(AddedColumn column) {
    Instant openEnd = log.settings().history().openEnd();
    return switch (column) {
      case CHANGED_AT -> Sql.of("make_timestamptz(t)");
      case VALID_FROM -> Sql.of("make_timestamptz(valid_from)");
      case VALID_TO ->
          Sql.of(
              "make_timestamptz(coalesce(valid_to, %s))",
              openEnd == null ? Sql.NULL : number(Micros.of(openEnd)));
      case IS_CURRENT -> Sql.of("ended_by IS NULL AND NOT is_deleted");
      case ENDED_BY -> Sql.of("ended_by");
      case IS_DELETED -> Sql.of("is_deleted");
      case APPLIED_AT -> Sql.of("make_timestamptz(%s)", number(Micros.now()));
      default -> throw new IllegalArgumentException(column + " is the changelog's");
    };
  }

  private static Layout layout(TableLog log, Output output) {
    OutputSettings settings = log.settings().layout(output);
    Schema schema = log.schema();
    List<Field> fields = new ArrayList<>(schema.fields());
    for (AddedColumn column : log.settings().added(output)) {
      if (Names.contains(Field.names(fields), settings.name(column))) {
        throw VarveException.failed(
            "The %s would have two columns called '%s'. Give Varve's another name, as in 'names:"
                + " {%s: other_name}'.",
            output.word(), settings.name(column), column.standardName());
      }
      fields.add(settings.field(column));
    }
    List<PartitionField> partitioning = new ArrayList<>();
    for (PartitionField part : settings.partitioning()) {
      int index = Names.indexOf(Field.names(fields), part.column());
      Field field = fields.get(index >= 0 ? index : schema.require(part.column(), "partition_by"));
      if (field.type() != Type.Scalar.UNKNOWN) {
        partitioning.add(part.on(field.name()));
      }
    }
    List<String> key = log.key().columns().stream().map(Column::name).toList();
    List<String> rowKey = new ArrayList<>(key);
    if (output == Output.HISTORY && !rowKey.isEmpty()) {
      rowKey.add(settings.name(AddedColumn.VALID_FROM));
    }
    return new Layout(fields, partitioning, key, settings.properties(), settings.storage(), rowKey);
  }
}
