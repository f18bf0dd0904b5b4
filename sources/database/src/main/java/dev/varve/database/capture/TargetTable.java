package dev.varve.database.capture;

import dev.varve.internal.config.Config;
import dev.varve.internal.config.SourceColumns;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.state.changelog.TableState;

/**
 * A table of the lake that rows are being read for.
 *
 * @param known without its ledger entries
 * @param settings with the key, wherever that came from
 */
public record TargetTable(SourceTable table, TableState known, TableSettings settings) {
  public static TargetTable of(SourceTable table, TableState known, Config config) {
    return new TargetTable(
        table,
        known,
        config.table(table.name()).withoutFrom().orKey(known.messageKey()).orKey(table.key()));
  }

  public SourceColumns columns() {
    return new SourceColumns(settings, known.schema().renames().plus(settings.columns().renames()));
  }
}
