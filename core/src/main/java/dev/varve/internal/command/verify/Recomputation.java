package dev.varve.internal.command.verify;

import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.Finding.Check;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.KeyColumns;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.command.verify.Comparison.References;
import dev.varve.internal.command.verify.Comparison.Side;
import dev.varve.internal.command.verify.Findings.Fault;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.Output;
import dev.varve.internal.exec.ByKey;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.Size;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.StoredField;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.parquet.Scan;
import dev.varve.internal.pipeline.fold.Events;
import dev.varve.internal.pipeline.fold.Fold;
import dev.varve.internal.pipeline.fold.Keyless;
import dev.varve.internal.pipeline.fold.LargeValues;
import dev.varve.internal.pipeline.fold.LinkedKeys;
import dev.varve.internal.pipeline.fold.Versions;
import dev.varve.internal.pipeline.workspace.OutputLag;
import dev.varve.internal.state.changelog.TableLog;
import java.io.Serializable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Folds every event of every key, a range of keys at a time, and compares the tables with that. */
final class Recomputation {
  private static final String LOG = "the changelog";
  private static final Sql VALID_FROM = AddedColumn.VALID_FROM.alias();

  private final Session session;
  private final TableLog log;
  private final Findings findings;
  private final boolean keyed;

  /** The source's columns, by alias. */
  private final Map<Sql, Field> columns = new LinkedHashMap<>();

  /** Those that history adds, less the time of writing, which no recomputation can give. */
  private final Map<Sql, Field> bookkeeping = new LinkedHashMap<>();

  /** What one range of keys showed. */
  private record PartitionResult(Findings findings, long liveRows) implements Serializable {}

  Recomputation(Session session, TableLog log, Findings findings) {
    this.session = session;
    this.log = log;
    this.findings = findings;
    this.keyed = !log.settings().key().isEmpty();
    log.schema().fields().forEach(field -> columns.put(Schema.alias(columns.size()), field));
    log.settings().added(Output.HISTORY).stream()
        .filter(column -> column != AddedColumn.APPLIED_AT)
        .forEach(
            column ->
                bookkeeping.put(
                    column.alias(), log.settings().layout(Output.HISTORY).field(column)));
  }

  /** Returns the number of live rows. */
  @CanIgnoreReturnValue
  long compare(List<OutputLag> tables, @Nullable ExportedTable export) {
    List<Rows> inputs = new ArrayList<>();
    Map<Output, String> names = new LinkedHashMap<>();
    for (OutputLag lag : tables) {
      inputs.add(
          rows(
              requireNonNull(lag.table()),
              lag.output() == Output.HISTORY ? historyColumns() : columns));
      names.put(lag.output(), lag.name().toString());
    }
    long rows = TableLog.storedRows(log.entries()) + Size.sum(inputs, Rows::size).rows();
    if (export != null) {
      inputs.add(export.relation());
      rows += export.rows();
    }
    inputs.add(new Events(log).of(log.entries()));
    TableLog whole = log;
    List<PartitionResult> ranges =
        TaskRunner.of(session)
            .byKey(
                "verifying",
                new ByKey(
                    KeyColumns.of(identity(export == null ? columns : export.columns())),
                    inputs,
                    LinkedKeys.all(session, log),
                    rows,
                    log.changelog().rowBytes()),
                (task, parts, outputs) ->
                    new Recomputation(task, whole, new Findings()).range(names, export, parts))
            .results();
    ranges.forEach(range -> findings.addAll(range.findings));
    return ranges.stream().mapToLong(PartitionResult::liveRows).sum();
  }

  private static Rows rows(Table table, Map<Sql, Field> columns) {
    List<StoredField> fields = table.fields();
    return Rows.of(
        table.files(),
        (task, files, narrow) -> {
          Scan scan = new Scan(fields, files);
          columns.forEach(scan::column);
          return scan.relation(narrow);
        });
  }

  /** Takes a relation for each table, then any export's, then the events. */
  private PartitionResult range(
      Map<Output, String> tables, @Nullable ExportedTable export, List<Relation> relations) {
    Relation events = session.keep("events", relations.get(relations.size() - 1));
    Fold fold = keyed ? Fold.of(session, log, events, 0) : null;
    LargeValues large = fold == null ? LargeValues.none(session, events) : fold.largeValues();
    // States; without a key, versions.
    Relation folded =
        session.keep(
            "folded", fold == null ? Keyless.versions(session, log, events) : fold.states());
    List<Relation> originals = relations.subList(0, tables.size());
    List<Relation> parts =
        originals.stream().map(rows -> session.keep("range", large.referenced(rows))).toList();
    Map<Output, Side> stored = new EnumMap<>(Output.class);
    tables.forEach((output, name) -> stored.put(output, new Side(name, parts.get(stored.size()))));
    long liveRows = session.count(live(folded));
    compareTables(
        folded,
        stored.get(Output.MIRROR),
        stored.get(Output.HISTORY),
        new References(large, originals));
    if (export != null) {
      Relation exported = session.keep("range", relations.get(tables.size()));
      Relation live = large.resolved(live(folded));
      compareExport(live, export, exported);
      session.drop(exported);
      if (!large.isEmpty()) {
        session.drop(live);
      }
    }
    if (fold != null) {
      fold.release();
    }
    session.drop(Stream.concat(Stream.of(events, folded), parts.stream()).toArray(Relation[]::new));
    return new PartitionResult(findings, liveRows);
  }

  private Relation live(Relation folded) {
    return keyed
        ? folded.where(Sql.of("next_period IS NULL AND op = 'U'"))
        : folded.where(Sql.of("valid_to IS NULL"));
  }

  private void compareTables(
      Relation folded, @Nullable Side mirror, @Nullable Side history, References references) {
    if (mirror != null) {
      findDuplicates(Check.UNIQUE_KEYS, mirror);
      comparison(columns)
          .with(references)
          .run(Check.MIRROR, "row", new Side(LOG, live(folded)), mirror);
    }
    if (history != null) {
      findOverlaps(history);
      Sql versions =
          session.keep(
              "versions",
              asStored(keyed ? new Versions(log, log.settings().history()).of(folded) : folded));
      List<Sql> identity = new ArrayList<>(identity(historyColumns()));
      if (keyed) {
        identity.add(VALID_FROM);
      }
      new Comparison(session, findings, historyColumns(), identity, keyed)
          .with(references)
          .run(Check.HISTORY, "version", new Side(LOG, versions), history);
      session.drop(versions);
    }
    if (mirror != null && history != null) {
      Side open =
          new Side("the open versions", Sql.of("(FROM %s WHERE _is_current)", history.relation()));
      comparison(columns).with(references).run(Check.OPEN_VERSIONS, "row", open, mirror);
    }
  }

  private void compareExport(Relation live, ExportedTable export, Relation part) {
    Side exported = new Side(export.name(), part, true);
    findDuplicates(Check.AGAINST, exported);
    comparison(export.columns())
        .run(Check.AGAINST, "row", new Side(log.table().toString(), live), exported);
  }

  private Sql asStored(Relation versions) {
    Instant openEnd = log.settings().history().openEnd();
    return SqlTemplate.of(
            """
            SELECT ${columns},
                   make_timestamptz(valid_from) AS _valid_from,
                   make_timestamptz(coalesce(valid_to, ${openEnd})) AS _valid_to,
                   ended_by IS NULL AND NOT is_deleted AS _is_current, ended_by AS _ended_by, is_deleted AS _is_deleted
            FROM ${versions}\
            """)
        .with("columns", Sql.list(columns.keySet()))
        .with("openEnd", openEnd == null ? Sql.NULL : number(Micros.of(openEnd)))
        .with("versions", versions)
        .sql();
  }

  private void findDuplicates(Check check, Side side) {
    if (keyed) {
      findings.addRows(
          session,
          new Fault(check, side.name() + " has", "key", "in more than one row"),
          Sql.of(
              "SELECT %s AS subject FROM %s GROUP BY %s HAVING count(*) > 1",
              log.key().describe(), side.relation(), log.key()));
    }
  }

  private void findOverlaps(Side history) {
    if (keyed) {
      findings.addRows(
          session,
          new Fault(
              Check.INTERVALS,
              history.name() + " has",
              "key",
              "with versions that overlap or last no time"),
          SqlTemplate.of(
                  """
                  SELECT DISTINCT ${describe} AS subject FROM (
                    SELECT ${key} FROM ${history}
                    QUALIFY _valid_to <= _valid_from
                         OR lead(_valid_from) OVER (PARTITION BY ${key} ORDER BY _valid_from)
                            < coalesce(_valid_to, 'infinity'))\
                  """)
              .with("describe", log.key().describe())
              .with("key", log.key())
              .with("history", history.relation())
              .sql());
    }
  }

  private Comparison comparison(Map<Sql, Field> compared) {
    return new Comparison(session, findings, compared, identity(compared), keyed);
  }

  /** Without a key, a row is known only by all its values. */
  private List<Sql> identity(Map<Sql, Field> compared) {
    return keyed ? log.key().aliases() : List.copyOf(compared.keySet());
  }

  private Map<Sql, Field> historyColumns() {
    Map<Sql, Field> all = new LinkedHashMap<>(columns);
    all.putAll(bookkeeping);
    return all;
  }
}
