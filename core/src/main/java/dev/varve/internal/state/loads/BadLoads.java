package dev.varve.internal.state.loads;

import static java.util.stream.Collectors.toSet;

import dev.varve.internal.format.TableName;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.List;
import java.util.Set;

/** How to get past a load that stops its table. */
public final class BadLoads {
  private BadLoads() {}

  /**
   * A sentence, with a space before it, on skipping what a batch adds to a load. Empty unless that
   * comes in files of its own.
   */
  public static String advice(TableName table, Load load, long batch) {
    List<LedgerEntry> added =
        load.parts().stream()
            .filter(
                part ->
                    part.batch() == batch
                        && part.load() != null
                        && part.retryOf() == null
                        && part.origin().isFile())
            .toList();
    // The first file of a series stands for the others.
    Set<String> begun =
        added.stream()
            .filter(LedgerEntry::beginsLoad)
            .map(part -> part.part().role().series())
            .collect(toSet());
    List<String> paths =
        added.stream()
            .filter(part -> part.beginsLoad() || !begun.contains(part.part().role().series()))
            .map(part -> part.origin().path())
            .toList();
    return paths.isEmpty() ? "" : advice(table.toString(), paths);
  }

  public static String advice(String table, List<String> paths) {
    return " To skip it, run 'varve retract %s %s'.".formatted(table, String.join(" ", paths));
  }
}
