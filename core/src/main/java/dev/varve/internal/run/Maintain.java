package dev.varve.internal.run;

import dev.varve.MaintainOptions;
import dev.varve.MaintainReport;
import dev.varve.internal.config.Config;
import dev.varve.internal.workspace.Workspace;

/** Upkeep of a lake on request. */
public final class Maintain {
  private Maintain() {}

  public static MaintainReport execute(Config config, MaintainOptions options) {
    // Opening a lake to write would create it, wherever a mistyped --lake points.
    Workspace.read(config, (workspace, session) -> true);
    return Workspace.with(
        config, options.dryRun(), workspace -> workspace.upkeep().maintain(options));
  }
}
