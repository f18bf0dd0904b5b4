package dev.varve.internal.state.changelog;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.RepeatedSets;
import dev.varve.internal.state.ledger.RowSet;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a table's ledger knows of repeated rows. Only the session that plans the work can ask. */
public final class RepeatIndex implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Tasks are given the {@link RowSelection}s that they need. */
  static final RepeatIndex IN_TASKS = new RepeatIndex(null, true);

  private final transient @Nullable RepeatedSets sets;
  private final boolean onCluster;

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

  public RowSelection selection(InputIds whole, RowSet leftOut, List<RowSelection.Span> spans) {
    return new RowSelection(whole, leftOut, spans, onCluster);
  }
}
