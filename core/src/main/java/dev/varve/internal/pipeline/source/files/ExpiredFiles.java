package dev.varve.internal.pipeline.source.files;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Config;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.Origin;
import java.time.ZoneId;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Tells whether a source clears its files away by age, as a bucket's lifecycle rule does. */
final class ExpiredFiles {
  private final Map<SourceFile, TableName> listed;
  private final Config config;
  private final Ledger ledger;

  /** Both are found when first needed, which is only if a table has lost all its files. */
  private @Nullable Long oldestListed;

  private @Nullable Boolean someTableLostOldest;

  ExpiredFiles(Map<SourceFile, TableName> listed, Config config, Ledger ledger) {
    this.listed = listed;
    this.config = config;
    this.ledger = ledger;
  }

  /** Whether no file from before some time is left, and other tables have lost their oldest too. */
  synchronized boolean reachTo(long time, Session session) {
    if (oldestListed == null) {
      Map<TableName, ZoneId> zones = new HashMap<>();
      oldestListed =
          listed.entrySet().stream()
              .mapToLong(
                  each ->
                      timeOf(
                          each.getKey(),
                          zones.computeIfAbsent(
                              each.getValue(), table -> config.table(table).capture().zone())))
              .min()
              .orElse(Long.MIN_VALUE);
    }
    if (oldestListed < time) {
      return false;
    }
    if (someTableLostOldest == null) {
      someTableLostOldest = someTableLostOldest(ledger.origins(session, false));
    }
    return someTableLostOldest;
  }

  private static long timeOf(SourceFile file, ZoneId zone) {
    return requireNonNullElse(NameTime.inName(file.name(), zone), file.stamp().modified());
  }

  private boolean someTableLostOldest(List<Origin> taken) {
    NavigableMap<String, Origin> byPath = new TreeMap<>();
    taken.forEach(origin -> byPath.put(origin.path(), origin));
    return listed.keySet().stream().collect(groupingBy(SourceFile::tableFolder)).entrySet().stream()
        .filter(table -> !table.getKey().isEmpty())
        .anyMatch(
            table ->
                hasLostOldest(
                    table.getValue(),
                    byPath.subMap(table.getKey(), table.getKey() + Character.MAX_VALUE).values()));
  }

  /** A reload or a truncate removes files too, but leaves none that is older than itself. */
  private static boolean hasLostOldest(List<SourceFile> files, Collection<Origin> taken) {
    Set<String> names = files.stream().map(SourceFile::name).collect(toSet());
    return files.stream().allMatch(file -> file.loadName(List.of()).isEmpty())
        && taken.stream().noneMatch(Origin::isStatement)
        && taken.stream().anyMatch(origin -> names.contains(origin.fileName()))
        && taken.stream().anyMatch(origin -> !names.contains(origin.fileName()));
  }
}
