package dev.varve.internal.pipeline.ingest;

import dev.varve.VarveException;
import dev.varve.internal.base.sql.KeyColumns;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.KeySet;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.state.changelog.Changelog;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.ReceivedRows;
import dev.varve.internal.state.changelog.RepeatedRows;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Repeats;
import dev.varve.internal.state.loads.BadLoads;
import dev.varve.internal.state.loads.Load;
import dev.varve.internal.state.loads.LoadDating;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The checks that a full load's own rows must pass before it is written to the changelog. */
final class LoadChecks {
  private static final long LONGEST_LOAD = Micros.of(LoadDating.LONGEST);

  private LoadChecks() {}

  /** Checks the loads that gained a part, and returns the parts of those that hold a key twice. */
  static Set<Long> check(Session session, TableLog log) {
    OldStampCheck.run(session, log);
    List<String> problems = new ArrayList<>();
    Set<Long> withDuplicates = new HashSet<>();
    for (Load load : log.timeline().loads()) {
      if (load.hasPartIn(log.batch()) && !load.isSnapshot()) {
        int known = problems.size();
        load.segments().values().stream()
            .flatMap(parts -> checkSpan(parts, log.settings()).stream())
            .findFirst()
            .ifPresent(problems::add);
        if (!log.settings().key().isEmpty() && hasDuplicates(session, log, load, problems)) {
          withDuplicates.addAll(LedgerEntry.ids(load.parts()));
        }
        if (problems.size() > known) {
          int last = problems.size() - 1;
          problems.set(last, problems.get(last) + BadLoads.advice(log.table(), load, log.batch()));
        }
      }
    }
    if (!problems.isEmpty()) {
      throw VarveException.failed("%s", String.join(" ", problems));
    }
    return withDuplicates;
  }

  private static Optional<String> checkSpan(List<LedgerEntry> segment, TableSettings settings) {
    LongSummaryStatistics times =
        segment.stream()
            .filter(part -> part.contents().logged() > 0 && part.contents().dated())
            .flatMapToLong(
                part -> LongStream.of(part.contents().earliest(), part.contents().latest()))
            .summaryStatistics();
    if (times.getCount() == 0
        || times.getMax() - times.getMin() <= LONGEST_LOAD
        || settings.capture().time() == null) {
      return Optional.empty();
    }
    return Optional.of(
        "In the load %s, '%s' runs from %s to %s, so it is not the capture's stamp. If it dates each row, name it in row_time instead of time."
            .formatted(
                segment.get(0).origin().path(),
                settings.capture().time(),
                Micros.toInstant(times.getMin()),
                Micros.toInstant(times.getMax())));
  }

  private static boolean hasDuplicates(
      Session session, TableLog log, Load load, List<String> problems) {
    TaskRunner runner = TaskRunner.of(session);
    Key key = log.key();
    // Sorting hashes takes a fraction of the memory and time of grouping keys, and misses no
    // duplicate.
    KeyColumns byHash = KeyColumns.of(List.of(Sql.of("h")));
    SelectList hash = SelectList.of().with("h", Sql.of("hash(%s)", key));
    Rows suspects =
        runner.keepByKey(
            "suspects",
            byHash,
            List.of(keysToCheck(session, log, load).select(hash)),
            hashes ->
                Relation.ofQuery(
                    Sql.of("SELECT h FROM %s QUALIFY h = lag(h) OVER (ORDER BY h)", hashes.get(0)),
                    "h"));
    if (runner.count(suspects) == 0) {
      return false;
    }
    if (!log.settings().loads().keepLatestDuplicate()) {
      SelectList segment = SelectList.of().with("segment", SharedSegmentKeys.segmentOf(load));
      Rows rows =
          ReceivedRows.of(log)
              .scan(
                  load.parts(),
                  log.schema().aliases(),
                  List.of(AddedColumn.SOURCE_FILE, AddedColumn.ROW, AddedColumn.INPUT))
              .making((task, some) -> some.with(hash).with(segment));
      List<String> clashes =
          clashes(session, log, new KeySet(runner, byHash, suspects).prefilter(rows));
      if (!clashes.isEmpty()) {
        problems.add(
            "A load has different rows under one key, such as %s. The key is probably wrong: correct it, or set 'duplicates: latest'.%s"
                .formatted(
                    String.join(", ", clashes),
                    mayHaveStrayPart(log, load)
                        ? " Or the new part is left over from another load, whose first part no run"
                            + " saw."
                        : ""));
      }
    }
    return true;
  }

  /** Whether the load gains a part only now that a later one has begun. */
  private static boolean mayHaveStrayPart(TableLog log, Load load) {
    return load.head().batch() < log.batch() && load.period() < log.timeline().loads().size();
  }

  /** The keys of a load, less those that cannot be there twice. */
  private static Rows keysToCheck(Session session, TableLog log, Load load) {
    Key key = log.key();
    Rows stored =
        log.changelog()
            .scan(InputIds.of(load.parts()), key.aliases(), List.of())
            .select(key.selected());
    Optional<Rows> repeated =
        ReceivedRows.of(log)
            .repeated(load.parts(), key.aliases(), List.of())
            .map(rows -> rows.select(key.selected()));
    if (repeated.isEmpty()) {
      return stored;
    }
    Optional<Load> previous = previousWithDistinctKeys(log, load);
    if (previous.isEmpty()) {
      return Rows.union(List.of(stored, repeated.get()));
    }
    TaskRunner runner = TaskRunner.of(session);
    Rows own = runner.keep("stored_keys", stored);
    // A key that the load before had in a row which is gone is in none of the repeated rows.
    Rows added =
        log.repeats()
            .withdrawnKeys(load, previous.get())
            .filter(
                withdrawn -> runner.count(own) < load.parts().stream().mapToLong(Repeats::in).sum())
            .map(
                withdrawn ->
                    runner.keep("added_keys", new KeySet(runner, key, withdrawn).notAmong(own)))
            .orElse(own);
    return runner.count(added) == 0
        ? own
        : Rows.union(List.of(own, new KeySet(runner, key, added).prefilter(repeated.get())));
  }

  /** The load with which all of one was compared at once, if it is known to have no key twice. */
  private static Optional<Load> previousWithDistinctKeys(TableLog log, Load load) {
    return Reloads.previous(load, log.timeline(), log.settings())
        .filter(previous -> !previous.hasDuplicates() && !previous.hasPartIn(log.batch()))
        .filter(previous -> load.parts().stream().allMatch(part -> part.batch() == log.batch()));
  }

  /** Names a few keys under which one segment has different rows. A row may move between two. */
  private static List<String> clashes(Session session, TableLog log, Rows rows) {
    TaskRunner runner = TaskRunner.of(session);
    Key key = log.key();
    Sql columns = Sql.list(log.schema().aliases());
    Rows found =
        runner.keepByKey(
            "clashes",
            key,
            List.of(rows),
            some ->
                Relation.ofQuery(
                    SqlTemplate.of(
                            """
                            SELECT ${key}, ${described} || ' (' || string_agg(place, ' and '
                            ORDER BY place) FILTER (n <= 2) || ')' AS clash
                            FROM (SELECT ${columns}, segment, min(${place}) AS place,
                              row_number() OVER (PARTITION BY ${key}, segment ORDER BY place) AS n
                                  FROM ${rows} GROUP BY ${columns}, segment)
                            GROUP BY ${key}, segment HAVING count(*) > 1 ORDER BY ${key} LIMIT 5\
                            """)
                        .with("described", key.describe())
                        .with("place", RepeatedRows.PLACE_IN_FILE)
                        .with("columns", columns)
                        .with("key", key)
                        .with("rows", some.get(0)),
                    key.selected().and("clash").names()));
    return session.list(
        Sql.of("SELECT clash FROM %s ORDER BY %s LIMIT 5", found.relation(session), key),
        row -> row.getString(1));
  }

  /** The sets of inputs, new or logged, that have a key in common. */
  static List<Set<Long>> sharedKeys(
      Session session,
      TableSettings settings,
      ChangelogMarker state,
      Changelog old,
      @Nullable Rows newRows,
      Set<Long> inputs) {
    if (settings.key().isEmpty() || newRows == null) {
      return List.of();
    }
    Key key = Key.of(state.schema(), settings.key());
    Rows sets =
        TaskRunner.of(session)
            .keepByKey(
                "overlaps",
                key,
                List.of(
                    newRows
                        .where(Sql.in(Sql.of("input"), inputs))
                        .select(key.selected().and("input")),
                    old.scan(InputIds.listed(inputs), key.aliases(), List.of(AddedColumn.INPUT))
                        .select(key.selected().and("_input"))),
                both ->
                    Relation.ofQuery(
                        Sql.of(
                            """
                            SELECT DISTINCT list_sort(list(input))::VARCHAR AS inputs FROM (FROM %s UNION FROM %s)
                            GROUP BY %s HAVING count(*) > 1\
                            """,
                            both.get(0), both.get(1), key),
                        "inputs"));
    return session.list(
        Sql.of("SELECT DISTINCT inputs FROM %s", sets.relation(session)),
        row -> Set.of(Json.read(row.getString(1), Long[].class)));
  }
}
