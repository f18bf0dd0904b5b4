package dev.varve.internal.pipeline.ingest;

import static dev.varve.internal.base.sql.Sql.number;
import static java.util.stream.Collectors.toSet;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.pipeline.source.OldStamp;
import dev.varve.internal.state.changelog.ReceivedRows;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.loads.BadLoads;
import dev.varve.internal.state.loads.LoadTimeline;
import dev.varve.internal.state.loads.OldStamps;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Asks about a load whose stamp would put it before changes that it may already hold. */
final class OldStampCheck {
  private OldStampCheck() {}

  static void run(Session session, TableLog log) {
    boolean replay = log.state().replayedIn() == log.batch();
    List<OldStamps.Suspect> suspects =
        log.after(log.batch() - 1).stream()
            .map(entry -> entry.origin().shard())
            .distinct()
            .flatMap(
                shard ->
                    new OldStamps(LedgerEntry.ofShard(shard, log.entries()))
                        .in(log.batch(), LedgerEntry.ofShard(shard, log.taken())).stream())
            .filter(
                suspect -> !replay || arrivalBatch(session, log, suspect.first()) == log.batch())
            .toList();
    if (!suspects.isEmpty()) {
      List<String> paths =
          suspects.stream().map(suspect -> suspect.first().origin().path()).toList();
      Map<String, Long> overAt = new HashMap<>();
      for (OldStamps.Suspect suspect : suspects) {
        Optional.ofNullable(suspect.overAt())
            .ifPresent(time -> overAt.put(suspect.first().origin().path(), time));
      }
      throw new OldStamp(
          paths,
          overAt,
          question(session, log, suspects) + BadLoads.advice(log.table().toString(), paths));
    }
  }

  private static String question(Session session, TableLog log, List<OldStamps.Suspect> suspects) {
    LedgerEntry first = suspects.get(0).first();
    LedgerEntry earlier = suspects.get(0).earlier();
    Instant stamp = Micros.toInstant(first.part().time());
    return ("%s is stamped %s, but was written only at %s. If it is a new load that"
            + " bears the start time of DMS's task, run with --accept-load %s, which dates it"
            + " by when it was written and deletes all the keys that it lacks.%s %s")
        .formatted(
            first.origin().path(),
            stamp,
            Micros.toInstant(first.origin().modified()),
            log.table(),
            sizes(log, suspects),
            earlier == null
                ? "If the stamp is right, set 'load_time: %s' for one run.".formatted(stamp)
                : asCorrection(session, log, first, earlier));
  }

  /** The answer passes the guard too, so the question has to show a load that was broken off. */
  private static String sizes(TableLog log, List<OldStamps.Suspect> suspects) {
    long start =
        suspects.stream()
            .mapToLong(suspect -> suspect.first().origin().modified())
            .min()
            .orElseThrow();
    long rows =
        log.entries().stream()
            .filter(
                part ->
                    part.load() != null
                        && part.batch() == log.batch()
                        && part.origin().modified() >= start - LoadTimeline.PARALLEL_WINDOW)
            .mapToLong(part -> part.contents().logged() + part.contents().rejected())
            .sum();
    return LoadTimeline.of(
            log.entries().stream().filter(entry -> entry.batch() < log.batch()).toList())
        .latest()
        .map(
            before ->
                " It has %s so far, and the load before had %d."
                    .formatted(Words.count(rows, "row"), before.rows()))
        .orElse("");
  }

  /** A retraction takes a load's later parts along, but those that were not corrected must stay. */
  private static String asCorrection(
      Session session, TableLog log, LedgerEntry first, LedgerEntry earlier) {
    Set<String> rewritten =
        log.entries().stream()
            .filter(entry -> entry.id() > first.id())
            .map(entry -> entry.origin().path())
            .collect(toSet());
    List<String> kept =
        log.entries().stream()
            .filter(
                part ->
                    part.load() != null
                        && !part.beginsLoad()
                        && !part.unread()
                        && part.part().role().firstPart() == earlier.loadId())
            .map(part -> part.origin().path())
            .filter(path -> !rewritten.contains(path))
            .distinct()
            .toList();
    return "If it corrects the old load, run 'varve retract %s %s --batch %d'%s."
        .formatted(
            log.table(),
            earlier.origin().path(),
            arrivalBatch(session, log, earlier),
            kept.isEmpty()
                ? ""
                : " and then 'varve retract %s %s --undo'"
                    .formatted(log.table(), String.join(" ", kept)));
  }

  /** An entry that has been logged again has a later batch than its rows. */
  private static long arrivalBatch(Session session, TableLog log, LedgerEntry entry) {
    if (entry.batch() != log.state().replayedIn()) {
      return entry.batch();
    }
    Relation batches =
        TaskRunner.of(session)
            .gather(
                "finding",
                ReceivedRows.of(log).scan(List.of(entry), List.of(), List.of(AddedColumn.BATCH)),
                (task, some) -> some.countedBy("_batch"));
    return session.number(
        Sql.of("SELECT coalesce(max(_batch), %s) FROM %s", number(entry.batch()), batches));
  }
}
