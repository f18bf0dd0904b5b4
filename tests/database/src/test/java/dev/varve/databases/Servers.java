package dev.varve.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.varve.localdatabases.LocalPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** Tests without their server are skipped, and say so. Under CI they fail. */
final class Servers {
  private static LocalPostgres postgres;

  private Servers() {}

  static Path require(Optional<Path> installed, String server, Class<?> tests) {
    String reason =
        "%s is skipped: %s is not installed. Run: eval \"$(.ci/install-databases)\""
            .formatted(tests.getSimpleName(), server);
    if ("true".equals(System.getenv("CI"))) {
      assertThat(installed).as(reason).isPresent();
    }
    if (installed.isEmpty()) {
      System.err.println(reason);
    }
    assumeTrue(installed.isPresent(), reason);
    return installed.get();
  }

  /** One server for all tests, each of which has a database of its own. */
  static synchronized LocalPostgres postgres(Class<?> tests) throws IOException {
    Path programs = require(LocalPostgres.installed(), "PostgreSQL", tests);
    if (postgres == null) {
      postgres =
          new LocalPostgres(
              programs, "fsync = off", "max_replication_slots = 60", "timezone = 'Asia/Kolkata'");
      Runtime.getRuntime().addShutdownHook(new Thread(postgres::close));
    }
    return postgres;
  }
}
