package dev.varve.database.capture;

import dev.varve.internal.config.Config;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.state.changelog.Known;
import dev.varve.internal.state.changelog.Taken;

/**
 * A table of the lake that rows are being read for.
 *
 * @param known without its ledger entries
 * @param settings with the key, wherever that came from
 */
public record Target(SourceTable table, Known known, TableSettings settings) {
  public static Target of(SourceTable table, Known known, Config config) {
    return new Target(
        table, known, config.table(table.name()).orKey(known.messageKey()).orKey(table.key()));
  }

  static Target of(SourceTable table, Catalog catalog, Config config) {
    return of(table, Taken.columns(catalog, table.name()), config);
  }
}
