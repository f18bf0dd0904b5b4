package dev.varve.internal.state.loads;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.SnapshotPart;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Finds the Debezium snapshots that have been read whole, from first row to last. */
final class DebeziumSnapshots {
  private DebeziumSnapshots() {}

  /** Each snapshot's inputs, the one with its first row first. */
  static List<List<LedgerEntry>> whole(List<LedgerEntry> entries) {
    Map<String, List<LedgerEntry>> byServer =
        entries.stream()
            .filter(entry -> entry.snapshot() != null && entry.contents().logged() > 0)
            .collect(groupingBy(entry -> part(entry).server(), TreeMap::new, Collectors.toList()));
    List<List<LedgerEntry>> snapshots = new ArrayList<>();
    for (List<LedgerEntry> parts : byServer.values()) {
      Set<Long> used = new HashSet<>();
      parts.stream()
          .filter(entry -> part(entry).last())
          .sorted(comparingLong(entry -> entry.contents().latest()))
          .forEach(
              last ->
                  endingWith(last, parts)
                      .filter(members -> Collections.disjoint(used, LedgerEntry.ids(members)))
                      .ifPresent(
                          members -> {
                            used.addAll(LedgerEntry.ids(members));
                            snapshots.add(members);
                          }));
    }
    return snapshots;
  }

  /** A snapshot that was broken off has a first row too, so the latest one counts. */
  private static Optional<List<LedgerEntry>> endingWith(LedgerEntry last, List<LedgerEntry> parts) {
    if (part(last).unmarked() && !part(last).first()) {
      return Optional.of(runUpTo(last, parts));
    }
    long end = last.contents().latest();
    return parts.stream()
        .filter(entry -> part(entry).first() && entry.contents().earliest() <= end)
        .max(
            comparingLong((LedgerEntry entry) -> entry.contents().earliest())
                .thenComparingLong(entry -> -entry.id()))
        .flatMap(first -> between(first, last, parts));
  }

  /** Where no row is marked as the first, a snapshot begins after the last break. */
  private static List<LedgerEntry> runUpTo(LedgerEntry last, List<LedgerEntry> parts) {
    List<LedgerEntry> members = new ArrayList<>(List.of(last));
    long start = last.contents().earliest();
    for (LedgerEntry entry :
        parts.stream().sorted(comparingLong(entry -> -entry.contents().latest())).toList()) {
      InputStats rows = entry.contents();
      if (entry.id() == last.id() || rows.earliest() > last.contents().latest()) {
        continue;
      }
      if (part(entry).last() || !part(entry).goesOnWith(part(last), start - rows.latest())) {
        break;
      }
      members.add(rows.earliest() <= start ? 0 : members.size(), entry);
      start = Math.min(start, rows.earliest());
    }
    return members;
  }

  /** Empty if there is a break between them: then they belong to two snapshots. */
  private static Optional<List<LedgerEntry>> between(
      LedgerEntry first, LedgerEntry last, List<LedgerEntry> parts) {
    List<LedgerEntry> members = new ArrayList<>(List.of(first));
    long reached = first.contents().latest();
    for (LedgerEntry entry :
        parts.stream().sorted(comparingLong(entry -> entry.contents().earliest())).toList()) {
      InputStats rows = entry.contents();
      if (entry.id() != first.id()
          && rows.latest() >= first.contents().earliest()
          && rows.earliest() <= last.contents().latest()) {
        if (!part(first).goesOnWith(part(entry), rows.earliest() - reached)) {
          return Optional.empty();
        }
        members.add(entry);
        reached = Math.max(reached, rows.latest());
      }
    }
    return Optional.of(members);
  }

  private static SnapshotPart part(LedgerEntry entry) {
    return requireNonNull(entry.snapshot());
  }
}
