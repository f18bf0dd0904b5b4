package dev.varve.internal.pipeline.fold;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputOrder;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.StreamPlace;
import dev.varve.internal.state.loads.Load;
import dev.varve.internal.state.loads.LoadTimeline;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Where on the timeline each input's rows lie, and how inputs rank when all else is equal. */
final class Placement {
  private record Row(
      long input,
      LoadTimeline.Span span,
      @Nullable Load load,
      long nameRank,
      long pathRank,
      @Nullable InStream inStream) {}

  /** The number of an input's stream, and its rank among the inputs of that stream. */
  private record InStream(int stream, int rank) {}

  /** Partitions and offsets order the messages of all these inputs. */
  private static final InStream KAFKA = new InStream(0, 0);

  /** The {@code name_rank} of all imports. At one instant the source has the last word. */
  static final long IMPORT_RANK = -1;

  /** Neighbouring inputs share a bucket, so that a join by equality finds the range of each. */
  private static final long BUCKET_INPUTS = 1024;

  /**
   * Has (input, from_time, to_time, period, load_time, name_rank, path_rank, stream, stream_rank),
   * by an entry's id.
   */
  private final Sql entries;

  /** Has (first_input, last_input) of the entries that sum up several; null if none does. */
  private final @Nullable Sql summaries;

  /** See {@link SnapshotMarks#table}. */
  private final @Nullable Sql marks;

  private Placement(Sql entries, @Nullable Sql summaries, @Nullable Sql marks) {
    this.marks = marks;
    this.entries = entries;
    this.summaries = summaries;
  }

  static Placement of(Session session, TableLog log, List<LedgerEntry> inputs) {
    return session.once(inputs, () -> make(session, log, inputs));
  }

  private static Placement make(Session session, TableLog log, List<LedgerEntry> inputs) {
    List<InputOrder.Placed> ranked = InputOrder.sorted(inputs);
    // Truncates are placed among all inputs, and their ranks are compared with these.
    Map<Long, StreamPlace> places =
        log.state().events()
            ? StreamPlace.of(log.has(InputStats.Trait.TRUNCATES) ? log.entries() : inputs)
            : Map.of();
    Map<Long, LedgerEntry> changes = new HashMap<>();
    for (int i = 0; i < ranked.size() && log.state().events(); i++) {
      LedgerEntry entry = ranked.get(i).entry();
      if (entry.holdsChanges() && log.timeline().loadOf(entry.id()).isEmpty()) {
        changes.put((long) i, entry);
      }
    }
    return new Placement(
        table(session, log, ranked, places),
        summaries(session, inputs),
        new SnapshotMarks(log.timeline().loads()).table(session, changes, places));
  }

  /** Events that have been placed by their times, with those near a snapshot on its right side. */
  Relation settled(TableLog log, Relation events) {
    return marks == null ? events : SnapshotMarks.settled(log, events, marks);
  }

  private static Map<StreamPlace, InStream> numbered(Collection<StreamPlace> places) {
    Map<String, Integer> streams = new HashMap<>();
    Map<StreamPlace, InStream> numbered = new HashMap<>();
    for (StreamPlace place : new TreeSet<>(places)) {
      streams.putIfAbsent(place.stream(), streams.size() + 1);
      numbered.put(
          place, new InStream(requireNonNull(streams.get(place.stream())), numbered.size()));
    }
    return numbered;
  }

  /** What follows FROM: changelog rows, each with every placement of its input. */
  Sql joinedTo(Relation rows) {
    if (summaries == null) {
      return Sql.of("%s JOIN %s ON _input = input", rows, entries);
    }
    return SqlTemplate.of(
            """
            ${rows}
            LEFT JOIN (SELECT *, unnest(generate_series(first_input // ${size}, last_input // ${size})) AS bucket
                       FROM ${summaries})
              ON _input // ${size} = bucket AND _input >= first_input AND _input <= last_input
            JOIN ${entries} ON coalesce(first_input, _input) = input\
            """)
        .with("rows", rows)
        .with("size", BUCKET_INPUTS)
        .with("summaries", summaries)
        .with("entries", entries)
        .sql();
  }

  private static @Nullable Sql summaries(Session session, List<LedgerEntry> inputs) {
    List<LedgerEntry> several = inputs.stream().filter(one -> one.lastId() > one.id()).toList();
    return several.isEmpty()
        ? null
        : session.keep(
            "summaries",
            Sql.of("first_input BIGINT, last_input BIGINT"),
            several,
            (out, entry) -> out.append(entry.id()).append(entry.lastId()));
  }

  private static Sql table(
      Session session,
      TableLog log,
      List<InputOrder.Placed> ranked,
      Map<Long, StreamPlace> places) {
    Map<StreamPlace, InStream> streams = numbered(places.values());
    List<Row> rows = new ArrayList<>();
    Map<InputOrder.Place, Long> nameRanks = new HashMap<>();
    for (int i = 0; i < ranked.size(); i++) {
      LedgerEntry entry = ranked.get(i).entry();
      long pathRank = i;
      long nameRank =
          entry.origin().isImport()
              ? IMPORT_RANK
              : nameRanks.computeIfAbsent(ranked.get(i).place(), place -> pathRank);
      InStream inStream = entry.origin().fromKafka() ? KAFKA : streams.get(places.get(entry.id()));
      Load load = log.timeline().loadOf(entry.id()).orElse(null);
      if (load != null) {
        rows.add(
            new Row(
                entry.id(),
                new LoadTimeline.Span(Long.MIN_VALUE, Long.MAX_VALUE, load.period()),
                load,
                nameRank,
                pathRank,
                inStream));
      } else if (entry.load() == null) {
        for (LoadTimeline.Span span :
            log.timeline().spans(entry.contents(), log.settings().loads().overlap())) {
          rows.add(new Row(entry.id(), span, null, nameRank, pathRank, inStream));
        }
      }
    }
    return session.keep(
        "placement",
        Sql.of(
            "input BIGINT, from_time BIGINT, to_time BIGINT, period INTEGER, name_rank BIGINT,"
                + " path_rank BIGINT, load_time BIGINT, stream INTEGER, stream_rank INTEGER"),
        rows,
        (out, row) -> {
          out.append(row.input())
              .append(row.span().from())
              .append(row.span().to())
              .append(row.span().period());
          out.append(row.nameRank()).append(row.pathRank());
          if (row.load() == null) {
            out.appendNull();
          } else {
            out.append(row.load().time());
          }
          if (row.inStream() == null) {
            out.appendNull().append(0);
          } else {
            out.append(row.inStream().stream()).append(row.inStream().rank());
          }
        });
  }
}
