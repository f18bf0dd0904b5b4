package dev.varve.internal.command.status;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.varve.StatusOptions;
import dev.varve.TableRun;
import dev.varve.TableStatus;
import dev.varve.TableStatus.FileHealth;
import dev.varve.TableStatus.SchemaChange;
import dev.varve.TableStatus.State;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.format.parquet.Scan;
import dev.varve.internal.pipeline.replay.OrderCheck;
import dev.varve.internal.pipeline.workspace.OutputLag;
import dev.varve.internal.pipeline.workspace.OutputTables;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.FutureChanges;
import dev.varve.internal.state.changelog.OutputMarker;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.Attempt;
import dev.varve.internal.state.ledger.CommittedEntries;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Rejects;
import dev.varve.internal.state.ledger.Retractions;
import dev.varve.internal.state.ledger.StampLimit;
import dev.varve.internal.state.runs.Freshness;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads the status of one source table. If the table is damaged, that becomes its state, and the
 * other tables are still reported.
 */
final class TableStatusReader {
  private static final long SMALL_FILE_BYTES = 8L << 20;

  /** What {@code varve.runs} says of the table. */
  record RunHistory(@Nullable TableRun last, List<SchemaChange> schemaChanges, double dollars) {}

  private final TableName name;
  private final List<FileHealth> files = new ArrayList<>();
  private final List<String> caveats = new ArrayList<>();
  private Map<Long, String> rejectingAttempts = Map.of();
  private Retractions retractions = Retractions.NONE;
  private final List<String> misdated = new ArrayList<>();
  private @Nullable Attempt committed;

  /** Null unless one of them follows an earlier revision of the order, and is yet to be checked. */
  private @Nullable OutputTables unchecked;

  private long appliedBatch;
  private @Nullable Long rows;
  private OptionalLong newestChange = OptionalLong.empty();
  private @Nullable String damage;
  private boolean hasColumns;
  private boolean namedByMessages;

  TableStatusReader(TableName name) {
    this.name = name;
  }

  TableName name() {
    return name;
  }

  Retractions retractions() {
    return retractions;
  }

  /** Whether only messages such as a drop or a rename have named it, and no row has ever come. */
  boolean isKnownOnlyByName() {
    return namedByMessages && !hasColumns;
  }

  void readTables(Workspace workspace) {
    try {
      OutputTables tables = OutputTables.load(workspace.catalog(), name);
      ChangelogMarker state = tables.state();
      if (state == null) {
        return;
      }
      committed = state.attempt();
      hasColumns = !state.schema().columns().isEmpty();
      if (tables.derived().values().stream()
          .anyMatch(table -> OutputMarker.of(table).followsEarlierOrder())) {
        unchecked = tables;
      }
      appliedBatch = committed.batch();
      files.add(health(requireNonNull(tables.changelog())));
      for (OutputLag outputLag : OutputLag.of(name, tables)) {
        appliedBatch = Math.min(appliedBatch, outputLag.batch());
        outputLag.caveat().ifPresent(caveats::add);
        Table table = outputLag.table();
        if (table != null) {
          FileHealth health = health(table);
          files.add(0, health);
          if (outputLag.output() == Output.MIRROR) {
            rows = health.rows();
          } else if (!state.tableSettings().derived().contains(Output.MIRROR)) {
            rows = openVersions(workspace, table, state.tableSettings());
          }
        }
      }
    } catch (RuntimeException e) {
      damage = VarveException.describe(e);
    }
  }

  void noteUnfinishedPurge() {
    caveats.add(
        "A purge is unfinished: old files still hold values that were removed. The next run"
            + " finishes it.");
  }

  void readLedger(Session session, Catalog catalog, List<LedgerEntry> ledgerRows) {
    try {
      CommittedEntries taken = CommittedEntries.of(ledgerRows, committed);
      retractions = taken.retractions();
      namedByMessages =
          taken.entries().stream()
              .map(LedgerEntry::origin)
              .anyMatch(origin -> origin.fromKafka() || !origin.tables().isEmpty());
      newestChange =
          Freshness.newestChange(
              withoutFutureChanges(session, catalog, retractions.counted(taken.entries())).stream()
                  .filter(entry -> entry.batch() <= appliedBatch)
                  .toList());
      rejectingAttempts =
          Rejects.holders(taken.entries()).stream()
              .collect(toMap(LedgerEntry::id, entry -> entry.attempt().id()));
    } catch (RuntimeException e) {
      damage = VarveException.describe(e);
    }
  }

  /** Tells what the next run will find. One that has stopped the table has said so already. */
  void readOrder(
      Workspace workspace, Session session, List<LedgerEntry> ledgerRows, @Nullable TableRun last) {
    OutputTables tables = unchecked;
    unchecked = null;
    if (tables == null || damage != null || (last != null && last.stopReason() != null)) {
      return;
    }
    try {
      ChangelogMarker state = requireNonNull(tables.state());
      CommittedEntries taken = CommittedEntries.of(ledgerRows, committed);
      TableState known = state.known(taken.entries(), taken.retractions());
      Catalog catalog = workspace.catalog();
      new OrderCheck(
              session,
              workspace::session,
              catalog,
              name,
              known,
              () -> TableLog.of(session, catalog, name, requireNonNull(tables.changelog()), known))
          .run(state.tableSettings(), tables.derived(), Set.of())
          .problem(name)
          .ifPresent(misdated::add);
    } catch (RuntimeException e) {
      damage = VarveException.describe(e);
    }
  }

  /** Also notes each input that has any. */
  private List<LedgerEntry> withoutFutureChanges(
      Session session, Catalog catalog, List<LedgerEntry> counted) {
    StampLimit limit = StampLimit.now();
    if (counted.stream().noneMatch(entry -> FutureChanges.isSuspect(entry, limit))) {
      return counted;
    }
    Table changelog = catalog.load(Output.CHANGELOG.of(name)).orElseThrow();
    Changelog rows =
        Changelog.of(changelog, ChangelogMarker.of(changelog)).without(retractions.ofRows());
    FutureChanges future = new FutureChanges(session, rows, counted, limit);
    future.found().forEach(found -> misdated.add(StatusWords.futureChanges(name, found)));
    return future.ignoringThem();
  }

  TableStatus status(
      Instant now, StatusOptions options, RunHistory past, List<Rejects.Count> rejects) {
    Double lag =
        newestChange.isEmpty()
            ? null
            : Freshness.lagSeconds(newestChange.getAsLong(), Micros.of(now));
    Optional<String> lateness = lateness(lag, options.maxLag());
    TableRun last = past.last();
    List<String> problems = new ArrayList<>(last == null ? List.of() : last.problems());
    Optional.ofNullable(damage).ifPresent(problems::add);
    problems.addAll(caveats);
    problems.addAll(misdated);
    lateness.ifPresent(problems::add);
    return new TableStatus(
        name.toString(),
        state(last, lateness.isPresent()),
        lateness.isPresent(),
        rows,
        newestChange.isEmpty() ? null : Micros.toInstant(newestChange.getAsLong()),
        lag,
        rejects.stream()
            .filter(count -> count.attempt().equals(rejectingAttempts.get(count.input())))
            .mapToLong(Rejects.Count::rows)
            .sum(),
        last,
        problems,
        past.schemaChanges(),
        files,
        past.dollars(),
        options.prices().storagePerMonth(files.stream().mapToLong(FileHealth::bytes).sum()));
  }

  private State state(@Nullable TableRun last, boolean late) {
    if (damage != null) {
      return State.DAMAGED;
    }
    if (last != null && last.stopReason() != null) {
      return last.heldLoads().contains(last.stopReason()) ? State.HELD : State.STOPPED;
    }
    if (last != null && !last.problems().isEmpty()) {
      return last.heldLoads().isEmpty() ? State.PENDING : State.HELD;
    }
    if (!caveats.isEmpty()) {
      return State.BEHIND;
    }
    if (!misdated.isEmpty()) {
      return State.MISDATED;
    }
    return late ? State.LATE : State.OK;
  }

  /** A monitor must not be told that all is well about a table whose lag nobody knows. */
  private static Optional<String> lateness(@Nullable Double lag, @Nullable Duration limit) {
    if (limit == null) {
      return Optional.empty();
    }
    if (lag == null) {
      return Optional.of("Its lag is unknown: it has applied no input that carries a time.");
    }
    double allowed = limit.toMillis() / 1e3;
    return lag <= allowed
        ? Optional.empty()
        : Optional.of(
            "Its newest change is %s old; the limit is %s."
                .formatted(Words.duration(lag), Words.duration(allowed)));
  }

  private static FileHealth health(Table table) {
    List<DataFile> data = table.files();
    long deleteFiles =
        data.stream().flatMap(file -> file.deadRowFiles().stream()).distinct().count();
    long dead = data.stream().mapToLong(DataFile::deadRows).sum();
    return new FileHealth(
        table.name().toString(),
        data.size(),
        data.stream().filter(file -> file.bytes() < SMALL_FILE_BYTES).count(),
        deleteFiles,
        table.bytes(),
        DataFile.rows(data) - dead,
        dead);
  }

  private static long openVersions(Workspace workspace, Table history, TableSettings settings) {
    Scan scan =
        new Scan(history.fields(), history.files())
            .column(
                Sql.of("is_current"),
                settings.layout(Output.HISTORY).field(AddedColumn.IS_CURRENT));
    try (Session session = workspace.session()) {
      return session.count(Sql.of("%s WHERE is_current", scan.relation()));
    }
  }
}
