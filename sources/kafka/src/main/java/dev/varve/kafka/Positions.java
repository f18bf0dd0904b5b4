package dev.varve.kafka;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.TakenInputs;
import dev.varve.internal.state.drops.Drops;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.OffsetRange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * How far each table has come in each partition, by the ledger. A partition may hold several
 * tables' messages, and a crash may leave one of them behind the others.
 */
final class Positions {
  /** A partition of one incarnation of a topic. */
  record Partition(String topicId, int number) {}

  /** How far a partition has been read, and the leader epoch of the last message before that. */
  record Reach(long offset, @Nullable Integer leaderEpoch) {}

  private record TablePartition(Partition partition, TableName table) {}

  private record Span(long first, long last) {}

  private final Map<TablePartition, Long> taken = new HashMap<>();

  /** Ranges in which a table has messages left to take, as another table's ledger says. */
  private final Map<TablePartition, List<OffsetRange>> untaken = new HashMap<>();

  /** Where this reader has seen messages that their table has yet to take. */
  private final Map<TablePartition, Span> seen = new HashMap<>();

  /** How far a table had come when it was dropped. */
  private final Map<TablePartition, Long> droppedAt = new HashMap<>();

  private final Map<String, Set<TableName>> tablesByTopic = new HashMap<>();
  private final Map<String, Set<String>> idsByTopic = new HashMap<>();
  private final Map<Partition, Long> furthest = new HashMap<>();
  private final Map<Partition, Reach> reaches = new HashMap<>();

  /** For each partition, by its topic's own id, the latest id in the ledger. */
  private final Map<Partition, String> latestIds = new HashMap<>();

  /** How far an heir has seen a table's own messages, which it did not take. */
  private final Map<TablePartition, Long> leftByHeirs = new HashMap<>();

  /** For a table, those whose {@code from} may get the messages that went to it before. */
  private Function<TableName, List<TableName>> heirs = table -> List.of();

  static Positions read(
      Session session, Catalog catalog, Function<TableName, List<TableName>> heirs) {
    Positions positions = new Positions();
    Map<TableName, List<TableName>> known = new HashMap<>();
    positions.heirs = table -> known.computeIfAbsent(table, heirs);
    Map<TableName, ChangelogMarker> markers = TakenInputs.markers(catalog);
    TakenInputs.entries(session, catalog, markers)
        .forEach(
            (table, entries) ->
                entries.forEach(entry -> positions.add(table, entry.origin().offsets())));
    new Drops(catalog)
        .read(session)
        .forEach(drop -> positions.addDropped(drop.table(), drop.offsets()));
    markers.forEach(
        (table, marker) -> {
          if (marker.origins().heir() != null) {
            positions.tablesByTopic.values().forEach(tables -> tables.remove(table));
          }
        });
    positions.forgetInherited();
    return positions;
  }

  /** The offset after the last that some entries took from a partition; 0 if they took none. */
  static long takenBy(List<LedgerEntry> entries, Partition partition) {
    return entries.stream()
        .flatMap(entry -> entry.origin().offsets().stream())
        .filter(range -> partition.equals(of(range)))
        .mapToLong(OffsetRange::to)
        .max()
        .orElse(0);
  }

  static Partition of(OffsetRange range) {
    return new Partition(TopicIds.of(range.topic(), range.topicId()), range.partition());
  }

  void add(TableName table, List<OffsetRange> ranges) {
    for (OffsetRange range : ranges) {
      TablePartition key = new TablePartition(of(range), table);
      taken.merge(key, range.to(), Math::max);
      seen.computeIfPresent(key, (same, span) -> span.last() < range.to() ? null : span);
      furthest.merge(of(range), range.to(), Math::max);
      tablesByTopic.computeIfAbsent(range.topic(), topic -> new TreeSet<>()).add(table);
      noteRead(of(range), new Reach(range.to(), range.leaderEpoch()));
      String id = of(range).topicId();
      String topicsOwn = TopicIds.withoutNumber(id);
      idsByTopic.computeIfAbsent(range.topic(), topic -> new HashSet<>()).add(topicsOwn);
      latestIds.merge(new Partition(topicsOwn, range.partition()), id, TopicIds::later);
      for (String name : range.sharedWith()) {
        TableName other = TableName.parse(name);
        addUntaken(other, range);
        if (heirs.apply(other).contains(table)) {
          leftByHeirs.merge(new TablePartition(of(range), other), range.to(), Math::max);
        }
      }
    }
    forgetTaken();
  }

  /** Messages that were left for a table are settled once its heir has read them and left none. */
  private void forgetInherited() {
    untaken.forEach(
        (key, open) -> {
          if (leftByHeirs.getOrDefault(key, 0L) <= taken(key.table(), key.partition())) {
            heirs
                .apply(key.table())
                .forEach(
                    heir -> open.removeIf(range -> range.to() <= taken(heir, key.partition())));
          }
        });
    forgetTaken();
  }

  /** What a dropped table had taken is untaken again, and the other tables have still passed it. */
  private void addDropped(TableName table, List<OffsetRange> ranges) {
    for (OffsetRange range : ranges) {
      addUntaken(table, range);
      range.sharedWith().forEach(other -> addUntaken(TableName.parse(other), range));
      furthest.computeIfPresent(of(range), (same, offset) -> Math.max(offset, range.to()));
      droppedAt.merge(new TablePartition(of(range), table), range.to(), Math::max);
    }
    forgetTaken();
  }

  private void addUntaken(TableName table, OffsetRange range) {
    untaken
        .computeIfAbsent(new TablePartition(of(range), table), key -> new ArrayList<>())
        .add(range);
  }

  private void forgetTaken() {
    untaken.forEach(
        (key, open) -> open.removeIf(range -> range.to() <= taken(key.table(), key.partition())));
    untaken.values().removeIf(List::isEmpty);
  }

  void noteRead(Partition partition, Reach reach) {
    reaches.merge(partition, reach, (old, next) -> next.offset() > old.offset() ? next : old);
  }

  Optional<Reach> reach(Partition partition) {
    return Optional.ofNullable(reaches.get(partition));
  }

  /** A partition of the topic that has this id at the broker, as the ledger names it. */
  Partition latest(String topicId, int number) {
    return new Partition(latestIds.getOrDefault(new Partition(topicId, number), topicId), number);
  }

  /** Notes a message that its table has not taken. */
  void noteUntaken(TableName table, Partition partition, long offset) {
    seen.merge(
        new TablePartition(partition, table),
        new Span(offset, offset),
        (old, next) -> new Span(old.first(), offset));
  }

  /**
   * What a table's ledger must record for a round; empty if it says so already. The range reaches
   * back to all that other tables have left untaken, also in earlier rounds: once it is recorded,
   * nothing else would bring a reading back there.
   */
  Optional<OffsetRange> covered(
      TableName table, String topic, Partition partition, long from, long to) {
    Long own = taken.get(new TablePartition(partition, table));
    if (own != null && own >= to) {
      return Optional.empty();
    }
    long floor = own == null ? 0 : own;
    long start = from;
    Set<String> others = new TreeSet<>();
    for (Map.Entry<TablePartition, Span> other : seen.entrySet()) {
      TablePartition key = other.getKey();
      if (key.partition().equals(partition)
          && !key.table().equals(table)
          && other.getValue().last() >= floor) {
        others.add(key.table().toString());
        start = Math.min(start, other.getValue().first());
      }
    }
    return Optional.of(
        new OffsetRange(
            topic,
            partition.topicId(),
            partition.number(),
            Math.max(floor, start),
            to,
            List.copyOf(others),
            // The epoch of a later message serves as well: a log that has it has all before it.
            reach(partition)
                .filter(reach -> reach.offset() >= to)
                .map(Reach::leaderEpoch)
                .orElse(null)));
  }

  long taken(TableName table, Partition partition) {
    return taken.getOrDefault(new TablePartition(partition, table), 0L);
  }

  /** The first offset that one of the wanted tables still needs; empty if nothing was ever read. */
  Optional<Long> resume(Partition partition, long beginning, Predicate<TableName> wanted) {
    Stream<Long> behind =
        untaken.entrySet().stream()
            .filter(
                entry ->
                    entry.getKey().partition().equals(partition)
                        && (wanted.test(entry.getKey().table())
                            || heirs.apply(entry.getKey().table()).stream().anyMatch(wanted)))
            .flatMap(
                entry ->
                    entry.getValue().stream()
                        .flatMap(range -> firstNeeded(entry.getKey(), range, beginning).stream()));
    return Stream.concat(Stream.ofNullable(furthest.get(partition)), behind).min(Long::compare);
  }

  /**
   * A table that starts anew has no gap: it begins with what Kafka still has, as any new one does.
   */
  private Optional<Long> firstNeeded(TablePartition key, OffsetRange range, long beginning) {
    if (!taken.containsKey(key) && range.from() < droppedAt.getOrDefault(key, 0L)) {
      return Optional.of(Math.max(range.from(), beginning)).filter(offset -> offset < range.to());
    }
    return Optional.of(Math.max(range.from(), taken(key.table(), key.partition())));
  }

  Set<TableName> tablesOf(String topic) {
    return tablesByTopic.getOrDefault(topic, Set.of());
  }

  /** Whether some partition of this very topic has been read. */
  boolean hasRead(String topic, String topicId) {
    return idsByTopic.getOrDefault(topic, Set.of()).contains(TopicIds.withoutNumber(topicId));
  }

  /** Whether the topic that was read under this name is not the one that has it now. */
  boolean isRecreated(TopicPartition partition, String topicId) {
    return idsByTopic.containsKey(partition.topic()) && !hasRead(partition.topic(), topicId);
  }
}
