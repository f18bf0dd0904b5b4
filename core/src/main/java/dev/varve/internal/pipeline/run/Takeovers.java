package dev.varve.internal.pipeline.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.varve.RunOptions;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.From;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.Routes;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.replay.SharedProgress;
import dev.varve.internal.pipeline.replay.Takeover;
import dev.varve.internal.pipeline.replay.Takeover.Donor;
import dev.varve.internal.pipeline.source.BatchReader;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Feed;
import dev.varve.internal.pipeline.source.Inherited;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.workspace.OutputTables;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.HeldOrigins;
import dev.varve.internal.state.changelog.KnownOrigins;
import dev.varve.internal.state.changelog.KnownOrigins.Known;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.changelog.TakenInputs;
import dev.varve.internal.state.erasures.Erasures;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Has each table with {@code from} take over what other tables hold of its origins. That comes
 * before the source is read, since it decides where the reading goes on.
 */
final class Takeovers {
  private final Config config;
  private final Routes routes;
  private final Workspace workspace;
  private final Session session;
  private final Catalog catalog;
  private final HeldOrigins held;
  private final Map<TableName, ChangelogMarker> markers;
  private @Nullable Map<TableName, List<LedgerEntry>> entries;

  /** The tables to mark as taken over, with their heirs. */
  private final Map<TableName, TableName> heirs = new TreeMap<>();

  private final List<TableProgress> done = new ArrayList<>();
  private final Map<TableName, String> notes = new TreeMap<>();
  private boolean waits;

  Takeovers(Config config, Workspace workspace, Session session) {
    this.config = config;
    this.routes = config.routes();
    this.workspace = workspace;
    this.session = session;
    this.catalog = workspace.catalog();
    this.held = new HeldOrigins(session, catalog);
    this.markers =
        routes.tables().isEmpty() ? Map.of() : new TreeMap<>(TakenInputs.markers(catalog));
  }

  /** Returns the tables that have taken rows over, or have tried to. */
  List<TableProgress> run(Waves waves, RunOptions options) {
    for (TableName table : routes.tables()) {
      if (config.takes(table, options.tables())) {
        plan(
            table,
            options.acceptedSources().stream()
                .anyMatch(pattern -> config.naming().matches(table, pattern)));
      }
    }
    if (!done.isEmpty()) {
      waves.run(done);
    }
    done.stream()
        .filter(TableProgress::isStopped)
        .forEach(stopped -> heirs.values().removeIf(stopped.name()::equals));
    if (!heirs.isEmpty() && !workspace.isReadOnly()) {
      waves.run(
          heirs.entrySet().stream().map(old -> marking(old.getKey(), old.getValue())).toList());
    }
    return done;
  }

  /** Whether some old table cannot be taken over until its origin is known. */
  boolean waits() {
    return waits;
  }

  /**
   * Tells the user, among the remarks of the round's tables, what has not been taken over or found.
   */
  void remark(List<TableProgress> tables, boolean sourceHasMore) {
    for (TableName table : sourceHasMore ? Set.<TableName>of() : routes.tables()) {
      if (catalog.load(Output.CHANGELOG.of(config.naming().table(table))).isEmpty()
          && tables.stream()
              .noneMatch(
                  own ->
                      own.name().equals(config.naming().table(table))
                          && (own.isStopped() || own.report().rowsRead() > 0))) {
        notes.putIfAbsent(
            table,
            "No input has matched its 'from' yet. An origin is spelt database.schema.table, or"
                + " database.table if it has no schema.");
      }
    }
    notes.forEach(
        (heir, note) ->
            tables.stream()
                .filter(table -> table.name().equals(config.naming().table(heir)))
                .forEach(table -> table.remarks().note(note)));
  }

  private void plan(TableName table, boolean acceptsSource) {
    TableName name = config.naming().table(table);
    TableSettings settings = config.table(table);
    try {
      requireNothingPassedOver(table, settings);

      List<Donor> donors = donors(table, settings.from(), acceptsSource);
      if (!workspace.isReadOnly()) {
        handOnErasures(table, settings.from(), donors);
      }
      if (!donors.isEmpty()) {
        donors.forEach(donor -> heirs.put(donor.table(), name));
        done.add(
            progress(
                name,
                new Takeover(
                    catalog, config.naming(), table, settings, donors, sharedProgress(table)),
                settings));
      }
    } catch (VarveException e) {
      TableProgress stopped = progress(name, Feed.empty(), settings);
      stopped.stop(e);
      done.add(stopped);
    }
  }

  private List<Donor> donors(TableName table, From from, boolean acceptsSource) {
    TableName name = config.naming().table(table);
    KnownOrigins own =
        markers.containsKey(name) ? requireNonNull(markers.get(name)).origins() : KnownOrigins.NONE;
    List<Donor> donors = new ArrayList<>();
    markers.forEach(
        (old, marker) -> {
          if (own.takenOver().contains(marker.attempt().log())) {
            if (marker.origins().heir() == null) {
              heirs.put(old, name);
            }
          } else if (!old.equals(name) && !marker.schema().columns().isEmpty()) {
            donor(table, from, own, old, marker).ifPresent(donors::add);
          }
        });
    // One that has itself been taken over lives on in its heir.
    Set<String> within =
        donors.stream().flatMap(donor -> donor.origins().takenOver().stream()).collect(toSet());
    donors.removeIf(
        donor -> within.contains(requireNonNull(markers.get(donor.table())).attempt().log()));
    requireDistinct(own, donors);
    if (!acceptsSource) {
      requireNotRepointed(name, from, own, donors);
    }
    return donors;
  }

  private Optional<Donor> donor(
      TableName heir, From from, KnownOrigins own, TableName old, ChangelogMarker marker) {
    KnownOrigins origins = marker.origins();
    if (origins.origins().isEmpty() && from.mayMatch(old)) {
      origins = held.of(logOf(old));
      if (origins.origins().isEmpty()) {
        waits = true;
        notes.put(
            heir,
            "It may take over the rows of %s, which does not record their database, once a new event of their connector shows that."
                .formatted(old));
      }
    }
    KnownOrigins found = origins;
    Map<String, Optional<TableOrigin>> matched = new TreeMap<>();
    found
        .shards()
        .forEach(
            shard ->
                matched.put(
                    shard,
                    found.current(shard).stream()
                        .map(Known::origin)
                        .filter(origin -> routes.askingFor(origin).equals(Optional.of(heir)))
                        .findFirst()));
    if (matched.values().stream().allMatch(Optional::isEmpty)) {
      return Optional.empty();
    }
    if (matched.values().stream().anyMatch(Optional::isEmpty)) {
      throw VarveException.failed(
          "Its 'from' matches only some shards of %s, and a table cannot be split. Match them all,"
              + " or drop %s first, so that the source is read again.",
          old, old);
    }
    String shard =
        found.haveShards()
            ? ""
            : own.shardOf(matched.values().iterator().next().orElseThrow(), from);
    long bytes = OutputTables.load(catalog, old).bytes();
    return Optional.of(
        new Donor(old, shard.isEmpty() ? found : found.inShard(shard), shard, bytes));
  }

  /** Only the user knows whether the source's table was renamed, or is another one. */
  private static void requireNotRepointed(
      TableName name, From from, KnownOrigins own, List<Donor> donors) {
    for (Donor donor : donors) {
      for (String shard : donor.origins().shards()) {
        TableOrigin next = donor.origins().current(shard).get(0).origin();
        for (Known known : own.current(shard)) {
          if (from.separates(known.origin(), next, shard)) {
            throw VarveException.failed("%s", known.origin().conflictWith(next, name, shard));
          }
        }
      }
    }
  }

  /** The rows of two origins would overwrite each other here, as they do anywhere. */
  private static void requireDistinct(KnownOrigins own, List<Donor> donors) {
    KnownOrigins all = own;
    for (Donor donor : donors) {
      for (String shard : donor.origins().shards()) {
        TableOrigin next = donor.origins().current(shard).get(0).origin();
        for (Known known : all.current(shard)) {
          if (known.origin().isApartFrom(next)) {
            throw VarveException.failed(
                "It cannot take over %s, whose rows from %s would overwrite those from %s. Name"
                    + " connectors in its 'from', or drop %s.",
                donor.table(), next, known.origin(), donor.table());
          }
        }
        all = all.plus(new Known(next, shard, 0, null));
      }
    }
  }

  /**
   * Keys stay erased, also those of a table that has been dropped and whose origin is forgotten.
   */
  private void handOnErasures(TableName table, From from, List<Donor> donors) {
    TableName name = config.naming().table(table);
    Erasures erasures = new Erasures(session, catalog);
    donors.forEach(donor -> erasures.handOn(donor.table(), name, donor.shard()));
    if (!markers.containsKey(name)) {
      for (TableName old : erasures.tablesWithKeys()) {
        if (!markers.containsKey(old) && !old.equals(name) && from.mayMatch(old)) {
          TableOrigin origin = TableOrigin.named(old);
          boolean known = !from.makesShards() || from.matches(origin);
          erasures.handOn(old, name, from.makesShards() && known ? from.shardOf(origin) : "");
          if (!known) {
            notes.put(
                table,
                "The keys that were erased from %s stay erased in all shards, since it has been dropped and its database is not known."
                    .formatted(old));
          }
        }
      }
    }
  }

  /**
   * A wider {@code from} cannot bring a table back to input that it has taken only its share of.
   */
  private void requireNothingPassedOver(TableName table, TableSettings settings) {
    TableName name = config.naming().table(table);
    ChangelogMarker marker = markers.get(name);
    if (marker == null || marker.tableSettings().from().equals(settings.from())) {
      return;
    }
    SharedProgress progress = sharedProgress(table);
    for (LedgerEntry entry : entries().getOrDefault(name, List.of())) {
      Optional<TableName> behind = progress.behindIn(entry.origin());
      if (behind.isPresent()) {
        throw VarveException.failed(
            "Its 'from' now reaches the messages for %s, which it has passed over in %s. Give the"
                + " table a new name, so that it is taken over and that input is read again.",
            behind.get(), entry.origin().path());
      }
    }
  }

  private SharedProgress sharedProgress(TableName table) {
    Map<TableName, Boolean> joining = new HashMap<>();
    return new SharedProgress(
        other -> entries().getOrDefault(config.naming().table(other), List.of()),
        other -> joining.computeIfAbsent(other, same -> routes.mayTakeFrom(other).contains(table)));
  }

  private synchronized Map<TableName, List<LedgerEntry>> entries() {
    if (entries == null) {
      entries = TakenInputs.entries(session, catalog, markers);
    }
    return entries;
  }

  private TableLog logOf(TableName table) {
    return OutputTables.load(catalog, table).soundLog(session, catalog, table);
  }

  /** The loads have all been accepted once, in the tables that they come from. */
  private TableProgress progress(TableName table, Feed feed, TableSettings settings) {
    String folder = config.sourceKind().equals("path") ? config.sourceFolder().toString() : null;
    return new TableProgress(
        new TableRequest(
            table,
            feed,
            state -> Optional.of(settings),
            folder,
            state -> true,
            false,
            Micros.now()),
        config.failures());
  }

  private TableProgress marking(TableName old, TableName heir) {
    ChangelogMarker marker = requireNonNull(markers.get(old));
    Delivery mark =
        Delivery.NOTHING.with(
            new Inherited(
                List.of(), false, marker.origins().withHeir(heir.toString()), null, List.of()));
    Feed feed =
        new Feed() {
          @Override
          public long bytes() {
            return 0;
          }

          @Override
          public BatchReader nextBatch(Session batch, TableState table, Remarks remarks) {
            return () -> mark;
          }
        };
    return progress(old, feed, marker.tableSettings());
  }
}
