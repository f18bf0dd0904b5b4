package dev.varve.internal.pipeline.workspace;

import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Output;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.Ledger;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The changelog, mirror and history of one source table, as they were when loaded.
 *
 * @param changelog null, as is {@code state}, before the first batch
 * @param derived those that exist, wanted or not
 */
public record OutputTables(
    @Nullable Table changelog, @Nullable ChangelogMarker state, Map<Output, Table> derived) {
  /** The changelog is loaded last, so that no other run can put a derived table ahead of it. */
  public static OutputTables load(Catalog catalog, TableName table) {
    Map<Output, Table> derived = new EnumMap<>(Output.class);
    for (Output output : List.of(Output.MIRROR, Output.HISTORY)) {
      catalog.load(output.of(table)).ifPresent(found -> derived.put(output, found));
    }
    Table changelog = catalog.load(Output.CHANGELOG.of(table)).orElse(null);
    return new OutputTables(
        changelog, changelog == null ? null : ChangelogMarker.of(changelog), derived);
  }

  public boolean hasUncheckedBounds() {
    return changelog != null
        && (changelog.hasUncheckedBounds()
            || derived.values().stream().anyMatch(Table::hasUncheckedBounds));
  }

  public long bytes() {
    return changelog == null ? 0 : changelog.bytes();
  }

  /** The changelog cannot be made again from anything, so a change to it needs a person. */
  public void requireSoundChangelog() {
    for (Table table : derived.values()) {
      if (changelog == null && table.marker().isPresent()) {
        throw VarveException.internal(
            "%s is there, but the changelog that it was made from is gone, and a new one would"
                + " replace its rows. Restore the changelog from a backup. To start the table anew,"
                + " run 'varve drop %s'.",
            table.name(), Output.HISTORY.sourceOf(table.name()).orElse(table.name()));
      }
    }
    if (changelog != null && changelog.foreignChange().isPresent()) {
      throw VarveException.internal(
          "%s is the record of all input, but %s. Put it back as Varve left it;"
              + " docs/how-to/engines.md says how.",
          changelog.name(), changelog.foreignChange().get());
    }
  }

  /** The log, which must exist, unless another engine has changed the changelog or the ledger. */
  public TableLog soundLog(Session session, Catalog catalog, TableName table) {
    requireSoundChangelog();
    new Ledger(catalog).table().requireUnchanged();
    return TableLog.read(session, catalog, table, requireNonNull(changelog));
  }

  public Optional<String> doubt() {
    return Optional.ofNullable(changelog)
        .filter(Table::hasUnseenCommits)
        .map(
            table ->
                "Another engine's commits to %s expired before Varve could check them. It has the right number of rows; 'varve verify' checks more."
                    .formatted(table.name()));
  }
}
