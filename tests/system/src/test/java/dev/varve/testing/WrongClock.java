package dev.varve.testing;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.varve.RunOptions;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.command.repair.RetryFeed;
import dev.varve.internal.config.Config;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.run.TableProgress;
import dev.varve.internal.pipeline.run.TableRequest;
import dev.varve.internal.pipeline.run.Waves;
import dev.varve.internal.pipeline.source.Feed;
import dev.varve.internal.pipeline.source.RoundDeadline;
import dev.varve.internal.pipeline.source.Source;
import dev.varve.internal.pipeline.source.files.FolderSource;
import dev.varve.internal.pipeline.workspace.Workspace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Works as on a day that is yet to come. Its runs leave the stamps that release 0.1.0 took. */
public final class WrongClock {
  private static final long YEAR_2100 = Micros.of(Instant.parse("2100-01-01T00:00:00Z"));

  private WrongClock() {}

  /** Takes the new files of main.items. */
  public static void run(Pipeline pipeline) {
    Config config = config(pipeline);
    try (Source source = new FolderSource(config, config.tuning(), RunOptions.defaults())) {
      apply(
          config,
          (session, catalog, table) ->
              requireNonNull(
                  source.find(session, catalog, RoundDeadline.once()).feeds().get(table)));
    }
  }

  /** Tries the rejects of main.items again. */
  public static void retry(Pipeline pipeline) {
    Config config = config(pipeline);
    apply(
        config,
        (session, catalog, table) -> new RetryFeed(catalog, table, config.table(table), null));
  }

  private interface Feeds {
    Feed of(Session session, Catalog catalog, TableName table);
  }

  private static void apply(Config config, Feeds feeds) {
    TableName table = TableName.parse("main.items");
    List<String> problems =
        Workspace.with(
            config,
            false,
            workspace -> {
              try (Session session = workspace.session();
                  Waves waves = new Waves(workspace, false)) {
                TableRequest request =
                    new TableRequest(
                        table,
                        feeds.of(session, workspace.catalog(), table),
                        state -> Optional.of(config.table(table)),
                        config.sourceFolder().toString(),
                        before -> false,
                        false,
                        YEAR_2100);
                TableProgress progress = new TableProgress(request, config.failures());
                waves.run(List.of(progress));
                return progress.report().problems();
              }
            });
    assertThat(problems).isEmpty();
  }

  static Config config(Pipeline pipeline) {
    Path file = pipeline.settingsFile();
    try {
      ObjectNode tree = (ObjectNode) new YAMLMapper().readTree(file.toFile());
      return Config.of(tree, Json.object(), Location.of(file).parent());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
