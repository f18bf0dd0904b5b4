package dev.varve.internal.run;

import dev.varve.VarveException;
import dev.varve.internal.config.Config;
import dev.varve.internal.source.LiveSource;
import dev.varve.internal.sql.Session;
import dev.varve.internal.workspace.Workspace;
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
