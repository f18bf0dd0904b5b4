package dev.varve.database;

import dev.varve.RunOptions;
import dev.varve.database.capture.DatabaseSettings;
import dev.varve.database.capture.DatabaseSource;
import dev.varve.database.capture.Server;
import dev.varve.database.mongo.MongoServer;
import dev.varve.database.mysql.MySqlServer;
import dev.varve.database.postgres.PostgresServer;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.Routes;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.pipeline.source.Source;

/** Opens {@code source.database}. */
public final class DatabaseKind implements Source.Kind {
  @Override
  public String name() {
    return "database";
  }

  @Override
  public Source open(Config config, Tuning tuning, RunOptions options) {
    DatabaseSettings settings = DatabaseSettings.of(config.source(), config.hasPrivacy());
    Routes routes = config.routes();
    Config own = config.routed(table -> routes.tableOf(settings.originOf(table)));
    Server.Opener opener =
        switch (settings.product()) {
          case POSTGRESQL -> bookmarks -> new PostgresServer(settings, own, bookmarks);
          case MYSQL -> bookmarks -> new MySqlServer(settings, own);
          case MONGODB -> bookmarks -> new MongoServer(settings, own);
        };
    return new DatabaseSource(settings, opener, config, own, options);
  }
}
