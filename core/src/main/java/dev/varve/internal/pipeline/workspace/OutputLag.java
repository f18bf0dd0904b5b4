package dev.varve.internal.pipeline.workspace;

import dev.varve.internal.config.Output;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.merge.CatchUp;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.OutputMarker;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How far a mirror or history has followed its changelog, seen without reading a row.
 *
 * @param table null if it does not exist
 * @param batch that it has reached
 * @param latest the changelog's batch
 */
public record OutputLag(
    Output output, TableName name, @Nullable Table table, long batch, long latest) {
  /** Of each output that the settings ask for. None while nothing can be derived. */
  public static List<OutputLag> of(TableName source, OutputTables tables) {
    ChangelogMarker state = tables.state();
    if (state == null || !CatchUp.isPossible(state.schema(), state.tableSettings())) {
      return List.of();
    }
    List<OutputLag> lags = new ArrayList<>();
    for (Output output : state.tableSettings().derived()) {
      Table table = tables.derived().get(output);
      long batch = table == null ? 0 : OutputMarker.of(table).batch();
      lags.add(new OutputLag(output, output.of(source), table, batch, state.attempt().batch()));
    }
    return lags;
  }

  public boolean isBehind() {
    return batch < latest;
  }

  /** Why the table may not show what the changelog holds. */
  public Optional<String> caveat() {
    if (table == null) {
      return Optional.of(name + " does not exist. 'varve run' makes it from the changelog.");
    }
    Optional<String> altered =
        table
            .foreignChange()
            .map(
                how ->
                    "%s: %s. 'varve run' writes it again from the changelog.".formatted(name, how));
    if (altered.isPresent() || !isBehind()) {
      return altered;
    }
    return Optional.of(
        "%s is behind: it holds batch %d of %d. 'varve run' catches it up."
            .formatted(name, batch, latest));
  }
}
