package dev.varve.internal.pipeline.erase;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.Receipt;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.config.Output;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.erasures.ErasedRows;
import dev.varve.internal.state.ledger.ImportMark;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Rejects;
import dev.varve.internal.state.ledger.RowSet;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** Sums up the notes on what an erasure removes, and names the sources that still hold it. */
final class Receipts {
  private Receipts() {}

  /** Takes a table of {@link Erasures#NOTE}s. */
  static Receipt.Table of(
      Session session, Catalog catalog, TableLog log, Relation notes, ErasedRows erased) {
    Map<String, Long> counts = new HashMap<>();
    session.forEach(
        Sql.of(
            """
            SELECT kind, CASE WHEN kind IN ('mirror', 'history') THEN max("row")
                              ELSE count(DISTINCT [input, "row", "copy"]) END
            FROM %s GROUP BY kind\
            """,
            notes),
        row -> counts.put(row.getString(1), row.getLong(2)));
    long unread =
        session.count(
            Sql.of(
                "%s WHERE table_name = %s AND %s AND NOT %s",
                new Rejects(catalog).table().relation(),
                literal(log.table().toString()),
                erased.isUnreadReject(),
                erased.inReject()));
    return new Receipt.Table(
        log.table().toString(),
        counts.getOrDefault(Output.MIRROR.word(), 0L),
        counts.getOrDefault(Output.HISTORY.word(), 0L),
        counts.getOrDefault("row", 0L) + counts.getOrDefault("edit", 0L),
        counts.getOrDefault("reject", 0L),
        unread,
        sources(session, log, notes),
        messages(session, notes));
  }

  private static List<String> sources(Session session, TableLog log, Relation notes) {
    RowSet.Builder numbers = new RowSet.Builder();
    session.forEachOfMany(
        notes.where(Sql.of("kind IN ('row', 'edit')")).select("input", "row").query(),
        row -> numbers.add(row.getLong(1), row.getLong(2)));
    RowSet rows = numbers.build();
    SortedSet<Long> inputs = rows.inputs();
    Set<String> sources =
        new TreeSet<>(
            session.list(
                Sql.of("SELECT DISTINCT file FROM %s WHERE file IS NOT NULL", notes),
                row -> row.getString(1)));
    for (LedgerEntry entry : log.taken()) {
      if (!sources.contains(entry.origin().path())
          && (!inputs.subSet(entry.id(), entry.lastId() + 1).isEmpty()
              || !log.repeats().sets().of(entry).and(rows).isEmpty())) {
        sources.add(entry.origin().path());
      }
    }
    // Where the source is in reach, only the files that are still there need attention.
    String folder = log.state().source();
    if (folder != null && Files.isDirectory(Path.of(folder))) {
      sources.removeIf(
          path -> !path.startsWith(ImportMark.PREFIX) && Files.notExists(Path.of(folder, path)));
    }
    return List.copyOf(sources);
  }

  private static List<Receipt.Messages> messages(Session session, Relation notes) {
    return session.list(
        Sql.of(
            """
            SELECT message.topic, message.partition, to_json(list_sort(list(DISTINCT message['offset'])))
            FROM %s WHERE message.partition IS NOT NULL AND message['offset'] IS NOT NULL GROUP BY 1, 2 ORDER BY 1, 2\
            """,
            notes),
        row ->
            new Receipt.Messages(
                row.getString(1),
                row.getInt(2),
                List.of(Json.read(row.getString(3), Long[].class))));
  }
}
