package dev.varve.internal.state.changelog;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.TableOrigin;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Origin;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells where tables' rows came from, also if they were taken before origins were recorded. */
public final class HeldOrigins {
  private final Session session;
  private final Catalog catalog;
  private @Nullable List<TableOrigin> inLake;

  public HeldOrigins(Session session, Catalog catalog) {
    this.session = session;
    this.catalog = catalog;
  }

  /** A table's origins; none if only later events can show them. */
  public KnownOrigins of(TableLog log) {
    KnownOrigins recorded = log.state().origins();
    return recorded.origins().isEmpty()
        ? recorded.with(
            inferred(log).map(origin -> new KnownOrigins.Known(origin, "", 1, null)).stream()
                .toList())
        : recorded;
  }

  /** The database from which a table's latest input was read directly, if it was. */
  public static Optional<TableOrigin> inDatabase(TableName table, List<LedgerEntry> entries) {
    return entries.stream()
        .map(LedgerEntry::origin)
        .filter(Origin::fromDatabase)
        .reduce((older, newer) -> newer)
        .map(origin -> TableOrigin.inDatabase(origin.path(), table));
  }

  /** Old events kept their connector's name, whose later events show its database. */
  private Optional<TableOrigin> inferred(TableLog log) {
    TableName table = log.table();
    Optional<TableOrigin> database = inDatabase(table, log.taken());
    if (database.isPresent()) {
      return database;
    }
    Set<String> connectors = log.connectors(session);
    if (connectors.isEmpty()) {
      return Optional.of(TableOrigin.named(table));
    }
    List<TableOrigin> fitting =
        inLake().stream()
            .filter(origin -> connectors.contains(origin.connector()))
            .map(
                origin ->
                    origin.schema().isEmpty()
                        ? new TableOrigin(origin.connector(), table.namespace(), "", table.name())
                        : new TableOrigin(
                            origin.connector(), origin.database(), table.namespace(), table.name()))
            .distinct()
            .toList();
    return connectors.size() == 1 && fitting.size() == 1
        ? Optional.of(fitting.get(0))
        : Optional.empty();
  }

  private List<TableOrigin> inLake() {
    if (inLake == null) {
      inLake =
          TakenInputs.markers(catalog).values().stream()
              .flatMap(marker -> marker.origins().origins().stream())
              .map(KnownOrigins.Known::origin)
              .toList();
    }
    return inLake;
  }
}
