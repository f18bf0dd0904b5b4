package dev.varve.internal.pipeline.erase;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.Erasure;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.erasures.ErasedKeys;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Rejects;
import dev.varve.internal.state.ledger.RowSet;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.ToLongFunction;

/** Counts what an erasure removes, and names the sources that still hold it. */
public final class ErasureReport {
  private final Session session;
  private final Catalog catalog;
  private final TableName name;
  private final Set<String> rejectFiles = new TreeSet<>();
  private long rejectsRemoved;

  ErasureReport(Session session, Catalog catalog, TableName name) {
    this.session = session;
    this.catalog = catalog;
    this.name = name;
  }

  /** What erasing some keys would remove. Nothing is changed. */
  public static Erasure preview(
      Session session, Catalog catalog, TableLog log, ErasedKeys keys, long count) {
    Relation logged =
        log.changelog()
            .without(List.of())
            .rows(
                InputIds.of(log.taken()),
                log.key().aliases(),
                List.of(AddedColumn.INPUT, AddedColumn.ROW));
    Relation rows = logged.where(keys.inRow(log.schema())).select("_input", "_row");
    ErasureReport report = new ErasureReport(session, catalog, log.table());
    report.countRejects(
        report.isErasedReject(keys, log.state()),
        condition -> session.count(new Rejects(catalog).table().relation().where(condition)));
    return report.of(log, rows, count);
  }

  Sql isErasedReject(ErasedKeys keys, ChangelogMarker state) {
    return Sql.of(
        "table_name = %s AND %s",
        literal(name.toString()),
        keys.inReject(state.schema(), state.tableSettings(), state.origins().shards()));
  }

  /** Notes the files of the rejects that meet a condition, before a step that says how many go. */
  void countRejects(Sql erased, ToLongFunction<Sql> removal) {
    session.forEach(
        Sql.of(
            "SELECT DISTINCT file FROM %s WHERE %s",
            new Rejects(catalog).table().relation(), erased),
        row -> rejectFiles.add(row.getString(1)));
    rejectsRemoved += removal.applyAsLong(erased);
  }

  /** Takes the input and the number of each changelog row that is lost. */
  Erasure of(TableLog log, Relation lost, long keys) {
    RowSet.Builder numbers = new RowSet.Builder();
    session.forEachOfMany(lost.query(), row -> numbers.add(row.getLong(1), row.getLong(2)));
    RowSet rows = numbers.build();
    SortedSet<Long> inputs = rows.inputs();
    Set<String> sources = new TreeSet<>(rejectFiles);
    String folder = log.state().source();
    for (LedgerEntry entry : log.taken()) {
      if (!sources.contains(entry.origin().path())
          && (!inputs.subSet(entry.id(), entry.lastId() + 1).isEmpty()
              || !log.repeats().sets().of(entry).and(rows).isEmpty())) {
        sources.add(entry.origin().path());
      }
    }
    // Where the source is in reach, only the files that are still there need attention.
    if (folder != null && Files.isDirectory(Path.of(folder))) {
      sources.removeIf(path -> Files.notExists(Path.of(folder, path)));
    }
    long unread =
        session.count(
            Sql.of(
                "%s WHERE table_name = %s AND key IS NULL",
                new Rejects(catalog).table().relation(), literal(name.toString())));
    return new Erasure(
        name.toString(), keys, rows.size(), rejectsRemoved, List.copyOf(sources), unread);
  }
}
