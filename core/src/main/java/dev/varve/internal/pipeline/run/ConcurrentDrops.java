package dev.varve.internal.pipeline.run;

import static java.util.stream.Collectors.toSet;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.drop.Dropper;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.drops.Drops;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/**
 * Keeps a round out of the way of {@code drop}. A table that is being dropped, or has been since
 * the round began, leaves the round.
 */
final class ConcurrentDrops {
  private final Workspace workspace;

  /** The requests that had been finished when the round began. */
  private Set<String> earlier = Set.of();

  ConcurrentDrops(Workspace workspace) {
    this.workspace = workspace;
  }

  void beginRound(Collection<TableProgress> tables) {
    List<Drops.Request> requests = tables.isEmpty() ? List.of() : workspace.drops();
    earlier =
        requests.stream().filter(Drops.Request::finished).map(Drops.Request::id).collect(toSet());
    among(tables, requests).forEach(TableProgress::dropped);
  }

  /** Returns the tables that stay in the round, and so may be written to. */
  List<TableProgress> beforeWriting(Collection<TableProgress> tables) {
    among(tables).forEach(TableProgress::dropped);
    return tables.stream().filter(table -> !table.isDropped()).toList();
  }

  /**
   * A drop that has begun since {@link #beforeWriting} may have missed what was written, so the
   * writer drops the table too.
   */
  void afterWriting(Collection<TableProgress> tables) {
    for (TableProgress table : among(tables)) {
      table.dropped();
      try (Session session = workspace.session()) {
        new Dropper(session, workspace, table.name()).carryOut(List.of());
      }
    }
  }

  /** Whether a table's failure comes of its being dropped. */
  boolean explainsFailureOf(TableProgress table) {
    try {
      return !among(List.of(table)).isEmpty();
    } catch (RuntimeException e) {
      // The failure that is being explained says more than this one.
      return false;
    }
  }

  private List<TableProgress> among(Collection<TableProgress> tables) {
    return tables.isEmpty() ? List.of() : among(tables, workspace.drops());
  }

  private List<TableProgress> among(
      Collection<TableProgress> tables, List<Drops.Request> requests) {
    Set<TableName> dropped =
        requests.stream()
            .filter(request -> !earlier.contains(request.id()))
            .map(Drops.Request::table)
            .collect(toSet());
    return tables.stream().filter(table -> dropped.contains(table.name())).toList();
  }
}
