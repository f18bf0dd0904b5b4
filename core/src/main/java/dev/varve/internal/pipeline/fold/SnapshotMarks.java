package dev.varve.internal.pipeline.fold;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.base.schema.Sequences;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.OffsetRange;
import dev.varve.internal.state.ledger.SnapshotPart;
import dev.varve.internal.state.ledger.StreamPlace;
import dev.varve.internal.state.loads.Load;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where the snapshots that are full loads start in their streams, and which inputs' changes cannot
 * be placed among them by time alone.
 */
public final class SnapshotMarks {
  private static final SqlTemplate PERIODS =
      SqlTemplate.load(SnapshotMarks.class, "snapshot_periods.sql");

  /** Stands for the partition of a file's rows. */
  private static final int NO_PARTITION = -1;

  /** The places of a start that is before, or after, every row of an input. */
  private static final long BEFORE_ALL = -1;

  private static final long AFTER_ALL = Long.MAX_VALUE;

  private record Partition(String topic, String topicId, int number) {
    Partition(OffsetRange range) {
      this(range.topic(), range.topicId(), range.partition());
    }
  }

  private record Row(long pathRank, Load snapshot, int partition, @Nullable Long place) {}

  /**
   * @param files by stream, the part with which it starts there
   * @param offsets the same for Kafka
   */
  private record Mark(
      Load snapshot, Map<String, LedgerEntry> files, Map<Partition, Long> offsets) {}

  private final List<Mark> marks = new ArrayList<>();
  private final Map<Long, StreamPlace> places = new HashMap<>();

  /** Of some loads, only the snapshots count. */
  public SnapshotMarks(List<Load> loads) {
    for (Load load : loads) {
      if (load.isSnapshot()) {
        places.putAll(StreamPlace.of(load.parts()));
        marks.add(markOf(load));
      }
    }
  }

  private Mark markOf(Load load) {
    Mark mark = new Mark(load, new HashMap<>(), new HashMap<>());
    for (LedgerEntry part : load.parts()) {
      StreamPlace place = places.get(part.id());
      SnapshotPart.Start start = startOf(part);
      if (place != null) {
        mark.files()
            .merge(
                place.stream(),
                part,
                (known, other) ->
                    known.id() == load.head().id()
                            || place.compareTo(requireNonNull(places.get(known.id()))) >= 0
                        ? known
                        : other);
      } else if (start != null) {
        part.origin().offsets().stream()
            .filter(
                range ->
                    range.topic().equals(start.topic()) && range.partition() == start.partition())
            .forEach(range -> mark.offsets().merge(new Partition(range), start.place(), Math::min));
      }
    }
    return mark;
  }

  /** The inputs that may have a change on the other side of a snapshot than its time says. */
  public List<LedgerEntry> inDoubt(List<LedgerEntry> inputs) {
    Map<Long, StreamPlace> own = marks.isEmpty() ? Map.of() : StreamPlace.of(inputs);
    return inputs.stream()
        .filter(input -> !rowsOf(input, own.get(input.id()), 0).isEmpty())
        .toList();
  }

  /**
   * The table of marks that {@link #settled} takes; null if no input is in doubt.
   *
   * @param changes inputs by their {@code path_rank}
   * @param own the places of those that are files
   */
  @Nullable Sql table(Session session, Map<Long, LedgerEntry> changes, Map<Long, StreamPlace> own) {
    List<Row> rows = new ArrayList<>();
    changes.forEach((rank, input) -> rows.addAll(rowsOf(input, own.get(input.id()), rank)));
    if (rows.isEmpty()) {
      return null;
    }
    Sql starts =
        session.keep(
            "snapshot_starts",
            Sql.of(
                "path_rank BIGINT, shard VARCHAR, period INTEGER, stamp BIGINT, sequence VARCHAR,"
                    + " server VARCHAR, part INTEGER, captured BIGINT, place BIGINT"),
            rows,
            (out, row) -> {
              SnapshotPart head = requireNonNull(row.snapshot().head().snapshot());
              out.append(row.pathRank())
                  .append(requireNonNullElse(row.snapshot().shard(), ""))
                  .append(row.snapshot().period())
                  .append(row.snapshot().time());
              out.append(head.position()).append(head.server()).append(row.partition());
              for (Long value :
                  new @Nullable Long[] {
                    head.start() == null ? null : head.start().captured(), row.place()
                  }) {
                if (value == null) {
                  out.appendNull();
                } else {
                  out.append(value.longValue());
                }
              }
            });
    return session.keep(
        "snapshot_marks",
        Sql.of(
            """
            SELECT path_rank AS mark_rank, shard AS mark_shard,
                   max(stamp) AS last_stamp, max(last_line) AS last_line,
                   list({'period': period, 'stamp': stamp, 'seq': %s, 'server': server,
                                    'captured': captured, 'parts': parts, 'places': places}) AS marks
            FROM (SELECT path_rank, shard, period, stamp, nullif(sequence, '') AS sequence, server, captured,
                         list(part ORDER BY part, place) AS parts, list(place ORDER BY part, place) AS places,
                         max(CASE WHEN part = %s AND place IS NOT NULL THEN place ELSE %s END) AS last_line
                  FROM %s GROUP BY ALL)
            GROUP BY path_rank, shard\
            """,
            Sequences.sortable(Sql.of("sequence")),
            Sql.number(NO_PARTITION),
            Sql.number(AFTER_ALL),
            starts));
  }

  /** Events, with each change in the period that {@code after_snapshot.sql} gives it. */
  static Relation settled(TableLog log, Relation events, Sql marks) {
    Sql sent =
        Sql.of(
            "sign(change.place::HUGEINT - mark.places[list_position(mark.parts,"
                + " coalesce(change.part, %s))])",
            Sql.number(NO_PARTITION));
    return Relation.ofQuery(
        PERIODS
            .with("events", events)
            .with("marks", marks)
            .with("shard", log.shard().orElse(Sql.literal("")))
            .with("after", SnapshotOrder.isAfter(Sql.of("change"), Sql.of("mark"), sent)),
        events.columns());
  }

  private List<Row> rowsOf(LedgerEntry input, @Nullable StreamPlace place, long pathRank) {
    InputStats changes = input.contents();
    List<Row> rows = new ArrayList<>();
    for (Mark mark : marks) {
      long time = mark.snapshot().time();
      if (changes.earliest() > time + Load.GREATEST_SKEW || input.origin().isImport()) {
        continue;
      }
      Map<Integer, Long> starts =
          place == null ? startsInTopics(mark, input) : startInFiles(mark, place);
      boolean follows =
          !starts.isEmpty()
              && starts.size() >= input.origin().offsets().size()
              && starts.values().stream().allMatch(start -> start == BEFORE_ALL);
      boolean mayFollow = starts.values().stream().anyMatch(start -> start != AFTER_ALL);
      if (follows && changes.earliest() >= time) {
        continue;
      }
      if (mayFollow || changes.latest() >= time - Load.GREATEST_SKEW) {
        starts.forEach(
            (partition, start) -> rows.add(new Row(pathRank, mark.snapshot(), partition, start)));
        if (starts.isEmpty()) {
          rows.add(new Row(pathRank, mark.snapshot(), NO_PARTITION, null));
        }
      }
    }
    return rows;
  }

  private Map<Integer, Long> startInFiles(Mark mark, StreamPlace place) {
    LedgerEntry part = mark.files().get(place.stream());
    if (part == null) {
      return Map.of();
    }
    int side = place.compareTo(requireNonNull(places.get(part.id())));
    if (side != 0) {
      return Map.of(NO_PARTITION, side > 0 ? BEFORE_ALL : AFTER_ALL);
    }
    SnapshotPart.Start start = startOf(part);
    return start == null ? Map.of() : Map.of(NO_PARTITION, start.place());
  }

  private static Map<Integer, Long> startsInTopics(Mark mark, LedgerEntry input) {
    Map<Integer, Long> starts = new HashMap<>();
    for (OffsetRange range : input.origin().offsets()) {
      Long start = mark.offsets().get(new Partition(range));
      if (start != null) {
        starts.merge(
            range.partition(),
            start < range.from() ? BEFORE_ALL : start >= range.to() ? AFTER_ALL : start,
            (one, other) -> start);
      }
    }
    return starts;
  }

  private static SnapshotPart.@Nullable Start startOf(LedgerEntry part) {
    return part.snapshot() == null ? null : part.snapshot().start();
  }
}
