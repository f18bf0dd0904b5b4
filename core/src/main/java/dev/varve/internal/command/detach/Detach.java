package dev.varve.internal.command.detach;

import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Config;
import dev.varve.internal.pipeline.source.LiveSource;
import dev.varve.internal.pipeline.workspace.Workspace;
import java.util.List;

/** Removes what Varve has made in the source database. The lake stays, and need not exist. */
public final class Detach {
  private Detach() {}

  public static List<String> execute(Config config) {
    try (LiveSource database =
        LiveSource.of(config)
            .orElseThrow(
                () ->
                    VarveException.wrongSettings(
                        "There is no database to detach from. Pass the settings that name"
                            + " source.database with -c."))) {
      return Workspace.with(
          config,
          true,
          workspace -> {
            try (Session session = workspace.session()) {
              return database.detach(session, workspace.catalog());
            }
          });
    }
  }
}
