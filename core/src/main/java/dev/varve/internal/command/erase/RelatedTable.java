package dev.varve.internal.command.erase;

import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.From;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.KnownOrigins;
import dev.varve.internal.state.changelog.TakenInputs;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A table that shares rows with another through a takeover.
 *
 * @param shard the one that the old table's rows have become; null if they have kept their key
 * @param isHeir whether it is the one that has taken over
 */
record RelatedTable(TableName name, @Nullable String shard, boolean isHeir) {
  static List<RelatedTable> of(Catalog catalog, TableName name) {
    Map<TableName, ChangelogMarker> markers = TakenInputs.markers(catalog);
    ChangelogMarker own = markers.get(name);
    if (own == null) {
      return List.of();
    }
    List<RelatedTable> related = new ArrayList<>();
    markers.forEach(
        (other, marker) -> {
          if (hasTakenOver(own, marker)) {
            related.add(new RelatedTable(other, shardOf(other, marker, own).orElse(null), false));
          } else if (hasTakenOver(marker, own)) {
            related.add(new RelatedTable(other, shardOf(name, own, marker).orElse(null), true));
          }
        });
    return related;
  }

  /** The other table's keys as this one spells them, by their numbers. */
  Map<Long, Map<String, @Nullable String>> spell(Map<Long, Map<String, @Nullable String>> keys) {
    if (shard == null) {
      return keys;
    }
    Map<Long, Map<String, @Nullable String>> own = new TreeMap<>();
    keys.forEach(
        (number, key) -> {
          Map<String, @Nullable String> parts = new LinkedHashMap<>(key);
          if (isHeir) {
            parts.put(From.SHARD, shard);
          }
          // The keys of other shards belong to other rows.
          if (isHeir
              || parts
                  .entrySet()
                  .removeIf(
                      part ->
                          Names.same(part.getKey(), From.SHARD) && shard.equals(part.getValue()))) {
            own.put(number, parts);
          }
        });
    return own;
  }

  private static boolean hasTakenOver(ChangelogMarker heir, ChangelogMarker old) {
    return heir.origins().takenOver().contains(old.attempt().log());
  }

  /** The shard that an old table's rows have become. Empty if they have kept their key. */
  private static Optional<String> shardOf(
      TableName name, ChangelogMarker old, ChangelogMarker heir) {
    if (old.origins().haveShards() || !heir.origins().haveShards()) {
      return Optional.empty();
    }
    // A table of format 1 has recorded no origin.
    List<TableOrigin> held =
        old.origins().origins().stream().map(KnownOrigins.Known::origin).toList();
    return heir.origins().origins().stream()
        .filter(
            known ->
                held.isEmpty()
                    ? known.origin().tableName().equals(name)
                    : held.contains(known.origin()))
        .map(KnownOrigins.Known::shard)
        .findFirst();
  }
}
