package dev.varve.internal.command.query;

import static dev.varve.internal.base.sql.Sql.identifier;
import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.HistorySettings;
import dev.varve.internal.config.KeepHistory;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.OutputSettings;
import dev.varve.internal.exec.ByKey;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.StoredRows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.format.parquet.Scan;
import dev.varve.internal.pipeline.fold.Events;
import dev.varve.internal.pipeline.fold.Fold;
import dev.varve.internal.pipeline.fold.Keyless;
import dev.varve.internal.pipeline.fold.LinkedKeys;
import dev.varve.internal.pipeline.fold.Versions;
import dev.varve.internal.pipeline.merge.OutputTable;
import dev.varve.internal.pipeline.workspace.OutputTables;
import dev.varve.internal.state.changelog.Horizon;
import dev.varve.internal.state.changelog.OutputMarker;
import dev.varve.internal.state.changelog.TableLog;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Works out a mirror's rows as they were in the source at some past time.
 *
 * @param history null if it cannot stand in for a fold of the changelog
 */
record AsOf(TableLog log, Table changelog, @Nullable Table history) {
  private static final String VERSIONS = "versions";

  static AsOf load(Session session, Catalog catalog, TableName name) {
    OutputTables tables = OutputTables.load(catalog, name);
    TableLog log = tables.soundLog(session, catalog, name);
    Table history = tables.derived().get(Output.HISTORY);
    return new AsOf(
        log,
        requireNonNull(tables.changelog()),
        history != null && serves(history, log) ? history : null);
  }

  /** The table whose files are read. */
  Table source() {
    return history == null ? changelog : history;
  }

  /** Tells {@code workingFiles} of those that the query reads beside the source's. */
  Sql mirror(Session session, Instant time, Consumer<Path> workingFiles) {
    requireKept(time);
    OutputSettings mirror = log.settings().layout(Output.MIRROR);
    List<Field> fields = log.schema().fields();
    List<Sql> columns =
        IntStream.range(0, fields.size())
            .mapToObj(i -> Sql.of("%s AS %s", Schema.alias(i), identifier(fields.get(i).name())))
            .toList();
    return SqlTemplate.of(
            """
            SELECT ${columns}, make_timestamptz(valid_from) AS ${changedAt}, NULL::TIMESTAMPTZ AS ${appliedAt}
            FROM ${versions}\
            """)
        .with("columns", Sql.list(columns))
        .with("changedAt", identifier(mirror.name(AddedColumn.CHANGED_AT)))
        .with("appliedAt", identifier(mirror.name(AddedColumn.APPLIED_AT)))
        .with("versions", versionsAt(session, time, workingFiles))
        .sql();
  }

  /** By the setting too, so that the answer does not depend on when upkeep last ran. */
  private void requireKept(Instant time) {
    KeepHistory keep = log.settings().keepHistory();
    Horizon.Removal removal = log.state().removal();
    long horizon =
        Math.max(
            keep == null ? Long.MIN_VALUE : keep.horizonAt(Instant.now()),
            removal == null ? Long.MIN_VALUE : removal.before());
    if (Micros.of(time) < horizon) {
      throw VarveException.wrongSettings(
          "%s cannot be shown as of %s: by keep_history, its history begins at the horizon, %s. Ask"
              + " for a later time.",
          log.table(), Words.time(time), Words.time(Micros.toInstant(horizon).plusSeconds(1)));
    }
  }

  /** It must be up to date and as Varve left it. Ignored columns show later values in it. */
  private static boolean serves(Table history, TableLog log) {
    return log.settings().history().ignored().isEmpty()
        && history.foreignChange().isEmpty()
        && !history.hasUnseenCommits()
        && OutputMarker.of(history).isUpToDate(log, Output.HISTORY);
  }

  private Relation versionsAt(Session session, Instant time, Consumer<Path> workingFiles) {
    Sql valid =
        Sql.of(
            "valid_from <= %1$s AND (valid_to IS NULL OR valid_to > %1$s) AND NOT is_deleted",
            Sql.number(Micros.of(time)));
    if (history != null) {
      return OutputTable.read(
              new Scan(history.fields(), history.files()),
              log.schema().fields(),
              Output.HISTORY,
              log.settings(),
              rows -> rows)
          .where(valid);
    }
    Rows events = new Events(log).of(log.entries());
    boolean keyless = log.settings().key().isEmpty();
    TaskRunner runner = TaskRunner.of(session);
    // A query starts no cluster.
    boolean atOnce = !session.rowSizes().areWide() || runner.isCluster();
    if (keyless && (atOnce || Keyless.repeatsUntil(log).isEmpty())) {
      return Keyless.versions(session, log, events.relation(session)).where(valid);
    }
    if (atOnce) {
      Fold fold = Fold.of(session, log, session.keep("events", events.relation(session)), 0);
      return fold.largeValues().resolved(versions(log, fold).where(valid));
    }
    TableLog whole = log;
    ByKey input =
        new ByKey(
            log.identity(),
            List.of(events),
            LinkedKeys.all(session, log),
            TableLog.rows(log.entries()),
            log.changelog().rowBytes());
    Rows versions =
        requireNonNull(
            runner
                .byKey(
                    VERSIONS,
                    input,
                    (task, parts, outputs) -> {
                      if (keyless) {
                        outputs.add(
                            VERSIONS, Keyless.versions(task, whole, parts.get(0)).where(valid));
                        return true;
                      }
                      Relation kept = task.keep("events", parts.get(0));
                      Fold fold = Fold.of(task, whole, kept, 0);
                      fold.largeValues()
                          .resolveInPieces(
                              versions(whole, fold).where(valid),
                              piece -> outputs.add(VERSIONS, piece));
                      fold.release();
                      task.drop(kept);
                      return true;
                    })
                .outputs()
                .get(VERSIONS));
    if (versions instanceof StoredRows stored) {
      stored.paths().forEach(workingFiles);
    }
    return versions.relation(session);
  }

  private static Relation versions(TableLog log, Fold fold) {
    return new Versions(log, new HistorySettings(false, List.of(), null)).of(fold.states());
  }
}
