package dev.varve.internal.base.sql;

import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.config.Config;
import dev.varve.internal.exec.TaskRunners;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A real DuckDB for the tests of one class. Register it as a static extension. */
public final class InMemory implements AfterAllCallback {
  private static final long MEMORY = 256L << 20;

  private final Scratch scratch = Scratch.under(Path.of(System.getProperty("java.io.tmpdir")));
  private final DuckDb database =
      new DuckDb(MEMORY, 1, scratch.next(".spill"), 0, (inputs, plan) -> () -> {});
  private final Config defaults =
      Config.of(Json.object(), Json.object(), Location.of(scratch.folder()));
  private final Session session =
      TaskRunners.localSession(database, scratch, defaults.tuning(), MEMORY);

  public Session session() {
    return session;
  }

  @Override
  public void afterAll(ExtensionContext context) {
    try (scratch;
        database) {
      session.close();
    }
  }
}
