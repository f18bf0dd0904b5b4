package dev.varve.internal.state.changelog;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.RepeatedSets;
import dev.varve.internal.state.ledger.RowSet;
import dev.varve.internal.state.loads.Load;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a table's ledger knows of repeated rows. Only the session that plans the work can ask. */
public final class RepeatIndex implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Tasks are given the {@link RowSelection}s that they need. */
  static final RepeatIndex IN_TASKS = new RepeatIndex(null, true);

  private final transient @Nullable RepeatedSets sets;
  private final boolean onCluster;
  private final transient Map<List<List<Long>>, Rows> withdrawnKeys = new HashMap<>();

  private RepeatIndex(@Nullable RepeatedSets sets, boolean onCluster) {
    this.sets = sets;
    this.onCluster = onCluster;
  }

  /** For a table none of whose loads repeats a row. */
  public static RepeatIndex none() {
    return new RepeatIndex(new RepeatedSets(List.of(), parts -> Map.of()), false);
  }

  /** Reads the ledger only when a set is asked for. */
  public static RepeatIndex of(
      Session session, Catalog catalog, TableName table, List<LedgerEntry> taken) {
    return new RepeatIndex(
        new RepeatedSets(taken, parts -> new Ledger(catalog).repeated(session, table, parts)),
        TaskRunner.of(session).isCluster());
  }

  public RepeatedSets sets() {
    return requireNonNull(sets, "A task cannot look for repeated rows");
  }

  /**
   * The keys of the rows of one load that a later one does not repeat, if this session has just
   * compared the two. That spares a pass over all keys of the table.
   */
  public Optional<Rows> withdrawnKeys(Load load, Load previous) {
    return Optional.ofNullable(withdrawnKeys.get(idsOf(load, previous)));
  }

  public void setWithdrawnKeys(Load load, Load previous, Rows keys) {
    withdrawnKeys.put(idsOf(load, previous), keys);
  }

  private static List<List<Long>> idsOf(Load load, Load previous) {
    return List.of(LedgerEntry.ids(load.parts()), LedgerEntry.ids(previous.parts()));
  }

  public RowSelection selection(InputIds whole, RowSet leftOut, List<RowSelection.Span> spans) {
    return new RowSelection(whole, leftOut, spans, onCluster);
  }
}
