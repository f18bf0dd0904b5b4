package dev.varve.internal.pipeline.source;

import dev.varve.internal.format.Naming;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.changelog.TableState;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A run's {@code --accept-load} or {@code --accept-source}. It answers the first batch of a table
 * that has a question, since no message has shown what later batches would ask.
 */
public final class AcceptedLoads {
  private static final long NO_BATCH = -1;

  private final List<String> patterns;
  private final Naming naming;

  /** The first input of the batch that was answered. That batch may be read more than once. */
  private final Map<TableName, Long> answered = new ConcurrentHashMap<>();

  public AcceptedLoads(List<String> patterns, Naming naming) {
    this.patterns = patterns;
    this.naming = naming;
  }

  /** Whether the table's next batch would get the answer. */
  public boolean isOpen(TableName table, TableState state) {
    long batch = state.nextId();
    return patterns.stream().anyMatch(pattern -> naming.matches(table, pattern))
        && answered.getOrDefault(naming.table(table), batch) == batch;
  }

  /** The same, and then no later batch gets it. */
  public boolean answer(TableName table, TableState state) {
    boolean open = isOpen(table, state);
    if (open) {
      answered.put(naming.table(table), state.nextId());
    }
    return open;
  }

  /** Gives the table no answer from now on. */
  public void withdraw(TableName table) {
    answered.put(naming.table(table), NO_BATCH);
  }
}
