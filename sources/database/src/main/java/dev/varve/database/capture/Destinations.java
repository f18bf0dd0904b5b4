package dev.varve.database.capture;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.From;
import dev.varve.internal.config.Routes;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.HeldOrigins;
import dev.varve.internal.state.changelog.KnownOrigins;
import dev.varve.internal.state.changelog.KnownOrigins.Known;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.changelog.TakenInputs;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Where in the lake each of a database's tables goes, and what that place holds so far. */
final class Destinations {
  /** A table of the lake, or one shard of it. */
  private record Place(TableName table, String shard) {}

  private record Held(TableOrigin origin, @Nullable Bookmark bookmark) {}

  private final DatabaseSettings database;
  private final Config config;
  private final Routes routes;
  private final Map<TableName, ChangelogMarker> markers;
  private final Map<Place, Held> held = new LinkedHashMap<>();

  Destinations(DatabaseSettings database, Config config, Session session, Catalog catalog) {
    this.database = database;
    this.config = config;
    this.routes = config.routes();
    this.markers = TakenInputs.markers(catalog);
    TakenInputs.entries(session, catalog, markers).forEach(this::note);
  }

  TableName tableOf(TableName source) {
    return routes.tableOf(database.originOf(source));
  }

  /**
   * The bookmarks of this database's tables. Those of tables that it once fed keep its log, too.
   */
  Map<TableName, Bookmark> bookmarks() {
    Map<TableName, Bookmark> bookmarks = new TreeMap<>();
    held.forEach(
        (place, own) -> {
          TableName source = own.origin().tableName();
          boolean fed = place.equals(placeOf(source));
          if (own.bookmark() != null
              && own.origin().database().equals(database.database())
              && (fed || !bookmarks.containsKey(source))) {
            bookmarks.put(source, own.bookmark());
          }
        });
    return bookmarks;
  }

  /** The bookmark at a table's destination, whichever database left it there. */
  Optional<Bookmark> bookmarkAt(TableName source) {
    return Optional.ofNullable(held.get(placeOf(source))).map(Held::bookmark);
  }

  /** What is known of a table's destination, without its entries. */
  TableState columns(TableName source, Catalog catalog) {
    Place place = placeOf(source);
    return TakenInputs.columns(catalog, place.table()).asShard(place.shard());
  }

  /** The other origin whose rows a table's destination holds, if there is one. */
  Optional<TableOrigin> rivalOf(TableName source) {
    return Optional.ofNullable(held.get(placeOf(source)))
        .map(Held::origin)
        .filter(origin -> !database.isHomeOf(origin));
  }

  /** Why a table may not go to the table of its own name, if that has a {@code from} for others. */
  Optional<String> unmatched(TableName source) {
    TableOrigin origin = database.originOf(source);
    From from = routes.from(tableOf(source));
    return from.isSet() && !from.matches(origin)
        ? Optional.of(From.unmatched(origin))
        : Optional.empty();
  }

  String question(TableName source, TableOrigin rival) {
    Place place = placeOf(source);
    return rival.conflictWith(database.originOf(source), place.table(), place.shard());
  }

  /** Empty if the table's destination has no shards. */
  String shardOf(TableName source) {
    return placeOf(source).shard();
  }

  /** Notes a batch that has been committed. */
  void took(TableName source, Bookmark bookmark) {
    held.put(placeOf(source), new Held(database.originOf(source), bookmark));
  }

  private Place placeOf(TableName source) {
    TableName table = tableOf(source);
    TableName name = config.naming().table(table);
    ChangelogMarker marker = markers.get(name);
    KnownOrigins origins = marker == null ? KnownOrigins.NONE : marker.origins();
    return new Place(name, origins.shardOf(database.originOf(source), routes.from(table)));
  }

  private void note(TableName table, List<LedgerEntry> entries) {
    KnownOrigins origins = requireNonNull(markers.get(table)).origins();
    if (origins.origins().isEmpty()) {
      HeldOrigins.inDatabase(table, entries)
          .ifPresent(
              origin ->
                  held.put(
                      new Place(table, ""), new Held(origin, Bookmark.of(entries).orElse(null))));
    }
    for (String shard : origins.shards()) {
      List<Known> current = origins.current(shard);
      Optional<Bookmark> bookmark =
          Bookmark.of(shard.isEmpty() ? entries : LedgerEntry.ofShard(shard, entries));
      held.put(
          new Place(table, shard),
          new Held(current.get(current.size() - 1).origin(), bookmark.orElse(null)));
    }
  }
}
