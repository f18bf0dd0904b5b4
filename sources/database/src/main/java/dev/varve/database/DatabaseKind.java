package dev.varve.database;

import dev.varve.RunOptions;
import dev.varve.database.capture.DatabaseSettings;
import dev.varve.database.capture.DatabaseSource;
import dev.varve.database.capture.Server;
import dev.varve.database.mongo.MongoServer;
import dev.varve.database.mysql.MySqlServer;
import dev.varve.database.postgres.PostgresServer;
import dev.varve.internal.config.Config;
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
    DatabaseSettings settings = DatabaseSettings.of(config.source());
    Server.Opener opener =
        switch (settings.product()) {
          case POSTGRESQL -> bookmarks -> new PostgresServer(settings, config, bookmarks);
          case MYSQL -> bookmarks -> new MySqlServer(settings, config);
          case MONGODB -> bookmarks -> new MongoServer(settings, config);
        };
    return new DatabaseSource(settings, opener, config, options);
  }
}
