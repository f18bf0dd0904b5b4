package dev.varve.database.capture;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;

/** What each table needs, by the latest survey and by the rules that all databases share. */
final class CapturePlan {
  /** How often a watch copies a table that is replaced rather than followed. */
  private static final Duration REPLACE_EVERY = Duration.ofHours(1);

  private final Config config;
  private final Destinations destinations;
  private final Predicate<TableName> accepts;
  private final Map<TableName, SourceTable> tables = new TreeMap<>();
  private final Map<TableName, Instant> copiedAt = new HashMap<>();
  private final Set<TableName> gone = new TreeSet<>();

  /** {@code accepts} tells whether a table may take the place of another origin. */
  CapturePlan(Config config, Destinations destinations, Predicate<TableName> accepts) {
    this.config = config;
    this.destinations = destinations;
    this.accepts = accepts;
  }

  void update(
      List<SourceTable> survey,
      Map<TableName, Bookmark> bookmarks,
      Server server,
      Catalog catalog) {
    tables.clear();
    gone.clear();
    survey.forEach(
        table ->
            tables.put(table.name(), judged(atDestination(table, bookmarks, server), catalog)));
    bookmarks.forEach(
        (name, bookmark) -> {
          if (!tables.containsKey(name)
              && !config.excludes(name)
              && (destinations.rivalOf(name).isEmpty() || server.outlives(bookmark))) {
            gone.add(name);
            if (server.outlives(bookmark)) {
              tables.put(name, SourceTable.resuming(name, List.of(), bookmark.copied().shape()));
            }
          }
        });
  }

  SourceTable get(TableName name) {
    return requireNonNull(tables.get(name));
  }

  List<TableName> where(Predicate<SourceTable> test) {
    return tables.values().stream().filter(test).map(SourceTable::name).toList();
  }

  void copied(TableName name, Bookmark bookmark) {
    copiedAt.put(name, Instant.now());
    tables.put(
        name,
        new SourceTable(
            name, get(name).key(), bookmark.copied().shape(), !isReplaced(name), null, null));
  }

  /** For the tables that cannot be taken, and those that have left the database. */
  Map<TableName, Notice> notices() {
    Map<TableName, Notice> notices = new TreeMap<>();
    gone.forEach(
        name -> notices.put(name, Notice.note("It is no longer in the database. Its rows stay.")));
    tables.forEach(
        (name, table) -> {
          if (table.problem() != null) {
            notices.put(name, Notice.stop(table.problem()));
          }
        });
    return notices;
  }

  TargetTable target(SourceTable table, Catalog catalog) {
    return TargetTable.of(table, destinations.columns(table.name(), catalog), config);
  }

  /** A table goes on only from its own bookmark, and only in a place that is its own. */
  private SourceTable atDestination(
      SourceTable table, Map<TableName, Bookmark> bookmarks, Server server) {
    TableName name = table.name();
    Optional<String> unmatched = destinations.unmatched(name);
    if (unmatched.isPresent()) {
      return SourceTable.refused(name, unmatched.get());
    }
    Bookmark own = bookmarks.get(name);
    Bookmark there = destinations.bookmarkAt(name).orElse(null);
    // A server that still has the table's very log is the same one, under any address.
    Optional<TableOrigin> rival =
        destinations.rivalOf(name).filter(any -> there == null || !server.outlives(there));
    if (rival.isPresent() && !accepts.test(name)) {
      return SourceTable.refused(name, destinations.question(name, rival.get()));
    }
    if (table.problem() != null || (rival.isEmpty() && Objects.equals(own, there))) {
      return table;
    }
    bookmarks.compute(name, (same, old) -> there);
    return SourceTable.afresh(
        name, table.key(), table.shape(), there == null ? SourceTable.NEW : SourceTable.MOVED);
  }

  private SourceTable judged(SourceTable table, Catalog catalog) {
    TableName name = table.name();
    TableSettings settings = config.table(name);
    if (table.problem() != null) {
      return table;
    }
    if (isReplaced(name)) {
      boolean due =
          copiedAt.getOrDefault(name, Instant.MIN).isBefore(Instant.now().minus(REPLACE_EVERY));
      return new SourceTable(
          name, List.of(), table.shape(), false, due ? "its mode is replace" : null, null);
    }
    if (table.copyReason() == null
        || settings.mode() != TableSettings.Mode.MERGE
        || !settings.key().isEmpty()) {
      return table;
    }
    if (table.key().isEmpty()) {
      return SourceTable.refused(
          name,
          "It has no primary key. Give it one, name its columns in 'key', declare 'mode: append' or"
              + " 'mode: replace', or exclude it.");
    }
    List<String> held = target(table, catalog).settings().key();
    Renames renames = settings.columns().renames();
    return folded(held, renames).equals(folded(table.key(), renames))
        ? table
        : SourceTable.refused(
            name,
            "Its key has changed from %s to %s. Follow that with 'varve rebuild %s --key %s'."
                .formatted(held, table.key(), name, String.join(",", table.key())));
  }

  private boolean isReplaced(TableName name) {
    return config.table(name).mode() == TableSettings.Mode.REPLACE;
  }

  private static Set<String> folded(List<String> key, Renames renames) {
    return key.stream().map(renames::column).map(Names::fold).collect(toSet());
  }
}
