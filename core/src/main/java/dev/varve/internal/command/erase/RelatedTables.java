package dev.varve.internal.command.erase;

import dev.varve.Erasure.OtherTable;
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
import org.jspecify.annotations.Nullable;

/** Finds the tables that share rows with one through a takeover, and spells its keys for them. */
final class RelatedTables {
  private RelatedTables() {}

  static List<OtherTable> of(
      Catalog catalog, TableName name, List<Map<String, @Nullable String>> keys) {
    Map<TableName, ChangelogMarker> markers = TakenInputs.markers(catalog);
    ChangelogMarker own = markers.get(name);
    if (own == null) {
      return List.of();
    }
    List<OtherTable> related = new ArrayList<>();
    markers.forEach(
        (other, marker) -> {
          List<Map<String, @Nullable String>> there = List.of();
          if (hasTakenOver(own, marker)) {
            there = shardOf(other, marker, own).map(shard -> outOf(shard, keys)).orElse(keys);
          } else if (hasTakenOver(marker, own)) {
            there = shardOf(name, own, marker).map(shard -> into(shard, keys)).orElse(keys);
          }
          if (!there.isEmpty()) {
            related.add(new OtherTable(other.toString(), there));
          }
        });
    return related;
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

  /** The keys of other shards belong to other rows. */
  private static List<Map<String, @Nullable String>> outOf(
      String shard, List<Map<String, @Nullable String>> keys) {
    List<Map<String, @Nullable String>> own = new ArrayList<>();
    for (Map<String, @Nullable String> key : keys) {
      Map<String, @Nullable String> rest = new LinkedHashMap<>(key);
      if (rest.entrySet()
          .removeIf(
              part -> Names.same(part.getKey(), From.SHARD) && shard.equals(part.getValue()))) {
        own.add(rest);
      }
    }
    return own;
  }

  private static List<Map<String, @Nullable String>> into(
      String shard, List<Map<String, @Nullable String>> keys) {
    List<Map<String, @Nullable String>> whole = new ArrayList<>();
    for (Map<String, @Nullable String> key : keys) {
      Map<String, @Nullable String> parts = new LinkedHashMap<>();
      parts.put(From.SHARD, shard);
      parts.putAll(key);
      whole.add(parts);
    }
    return whole;
  }
}
