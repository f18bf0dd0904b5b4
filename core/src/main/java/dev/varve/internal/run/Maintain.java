package dev.varve.internal.run;

import dev.varve.MaintainOptions;
import dev.varve.MaintainReport;
import dev.varve.internal.config.Config;
import dev.varve.internal.lake.TableName;
import dev.varve.internal.upkeep.Upkeep;
import dev.varve.internal.workspace.TableChoice;
import dev.varve.internal.workspace.Workspace;
import java.util.List;

/** Upkeep of a lake on request. */
public final class Maintain {
  private Maintain() {}

  public static MaintainReport execute(Config config, MaintainOptions options) {
    return Workspace.withExisting(
        config,
        options.dryRun(),
        (workspace, session) -> {
          Upkeep upkeep = workspace.upkeep();
          List<TableName> chosen =
              TableChoice.matching(upkeep.tables(), options.tables()).stream()
                  .filter(table -> !options.tables().isEmpty() || !config.excludes(table))
                  .toList();
          return upkeep.maintain(chosen, options.dryRun());
        });
  }
}
