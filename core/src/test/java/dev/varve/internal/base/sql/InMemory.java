package dev.varve.internal.base.sql;

import dev.varve.internal.base.util.Scratch;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A real DuckDB for the tests of one class. Register it as a static extension. */
public final class InMemory implements AfterAllCallback {
  private final Scratch scratch = Scratch.under(Path.of(System.getProperty("java.io.tmpdir")));
  private final DuckDb database =
      new DuckDb(256L << 20, 1, scratch.next(".spill"), 0, (inputs, plan) -> () -> {});
  private final Session session = database.session(scratch);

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
