package dev.varve.internal.pipeline.upkeep;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.OutputSettings;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.config.UpkeepSettings;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.Layout;
import dev.varve.internal.format.Storage;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.ledger.Ledger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A table that upkeep works on, with the settings that apply to it.
 *
 * @param order the columns by which compaction clusters its rows
 * @param isLog whether it is a record, rather than derived from one
 */
record UpkeepTarget(
    Table table, Storage storage, UpkeepSettings settings, List<String> order, boolean isLog) {

  /** The tables of a source table, by the settings in its changelog unless it has newer ones. */
  static List<UpkeepTarget> ofSource(Catalog catalog, Config config, TableName source) {
    Table changelog =
        catalog.load(Output.CHANGELOG.of(source)).filter(ChangelogMarker::isChangelog).orElse(null);
    if (changelog == null) {
      return List.of();
    }
    ChangelogMarker state = ChangelogMarker.of(changelog);
    TableSettings recorded = state.tableSettings();
    TableSettings given = config.table(source);
    UpkeepSettings upkeep = (given.tree().has("upkeep") ? given : recorded).upkeep();
    List<UpkeepTarget> targets = new ArrayList<>();
    for (Output output : Output.values()) {
      boolean isLog = output == Output.CHANGELOG;
      Storage storage = recorded.layout(output).storage();
      List<String> order = order(output, state, recorded);
      (isLog ? Optional.of(changelog) : catalog.load(output.of(source)))
          .filter(Table::isOwn)
          .ifPresent(table -> targets.add(new UpkeepTarget(table, storage, upkeep, order, isLog)));
    }
    return targets;
  }

  /** The ledger, the rejects or another table of the lake's own. */
  static List<UpkeepTarget> ofShared(Catalog catalog, Config config, TableName name) {
    UpkeepSettings upkeep = config.table(name).upkeep();
    return catalog.load(name).filter(Table::isOwn).stream()
        .map(
            table ->
                new UpkeepTarget(table, Layout.PLAIN, upkeep, List.of("table_name", "input"), true))
        .toList();
  }

  /** Whether it matters if another engine changes the table's rows. */
  static boolean isGuarded(Table table) {
    return table.marker().isPresent() || table.name().equals(Ledger.NAME);
  }

  private static List<String> order(Output output, ChangelogMarker state, TableSettings settings) {
    if (output == Output.CHANGELOG) {
      return List.of(state.field(AddedColumn.INPUT).name(), state.field(AddedColumn.ROW).name());
    }
    List<String> order = new ArrayList<>();
    settings.key().stream()
        .flatMap(part -> state.schema().column(part).stream())
        .map(Column::name)
        .forEach(order::add);
    OutputSettings layout = settings.layout(output);
    order.add(
        layout.name(output == Output.HISTORY ? AddedColumn.VALID_FROM : AddedColumn.CHANGED_AT));
    return order;
  }
}
