package dev.varve.internal.pipeline.replay;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.varve.internal.format.TableName;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.OffsetRange;
import dev.varve.internal.state.ledger.Origin;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds input that some tables have taken while another, with messages in the same file or
 * partition, has not. If one table now gets the messages of both, it must read that input again.
 */
public final class SharedProgress {
  private final Function<TableName, List<LedgerEntry>> entries;
  private final Predicate<TableName> joins;
  private final Map<TableName, Set<List<String>>> files = new HashMap<>();
  private final Map<TableName, Map<List<Object>, Long>> offsets = new HashMap<>();

  /**
   * Judges by the ledger.
   *
   * @param entries gives those of any table
   * @param joins whether the messages that went to some table may now go to the one in question
   */
  public SharedProgress(
      Function<TableName, List<LedgerEntry>> entries, Predicate<TableName> joins) {
    this.entries = entries;
    this.joins = joins;
  }

  /** A table that has yet to take its part of an input. */
  public Optional<TableName> behindIn(Origin origin) {
    return Stream.concat(
            Origin.namesTransactions(origin.fileName())
                ? Stream.empty()
                : claimed(origin.tables())
                    .filter(table -> !filesOf(table).contains(version(origin))),
            origin.offsets().stream()
                .flatMap(
                    range ->
                        claimed(range.sharedWith())
                            .filter(table -> reached(table, range) < range.to())))
        .findFirst();
  }

  /** For each partition in which a table is behind some inputs, the offset that it needs next. */
  Map<List<Object>, Long> firstNeeded(Stream<Origin> origins) {
    Map<List<Object>, Long> needed = new HashMap<>();
    origins
        .flatMap(origin -> origin.offsets().stream())
        .forEach(
            range ->
                claimed(range.sharedWith())
                    .map(table -> reached(table, range))
                    .filter(offset -> offset < range.to())
                    .forEach(
                        offset ->
                            needed.merge(
                                partition(range), Math.max(offset, range.from()), Math::min)));
    return needed;
  }

  static List<Object> partition(OffsetRange range) {
    return List.of(range.topic(), range.topicId(), range.partition());
  }

  private Stream<TableName> claimed(List<String> names) {
    return names.stream().map(TableName::parse).filter(joins);
  }

  private Set<List<String>> filesOf(TableName table) {
    return files.computeIfAbsent(
        table, same -> originsOf(table).map(SharedProgress::version).collect(toSet()));
  }

  private long reached(TableName table, OffsetRange range) {
    return offsets
        .computeIfAbsent(
            table,
            same ->
                originsOf(table)
                    .flatMap(origin -> origin.offsets().stream())
                    .collect(toMap(SharedProgress::partition, OffsetRange::to, Math::max)))
        .getOrDefault(partition(range), 0L);
  }

  private Stream<Origin> originsOf(TableName table) {
    return entries.apply(table).stream().map(LedgerEntry::origin);
  }

  private static List<String> version(Origin origin) {
    return List.of(origin.path(), origin.checksum());
  }
}
