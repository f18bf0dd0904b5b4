package dev.varve.databasebenchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.localdatabases.SqlDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The checkout's launcher, with settings that take pgbench_accounts alone. */
final class Checkout {
  private final String launcher = Path.of(System.getProperty("varve.checkout"), "varve").toString();
  private final Path folder;
  private final String password;

  Checkout(Path folder, SqlDatabase database) throws IOException, InterruptedException {
    this.folder = folder;
    this.password = database.password();
    Files.writeString(
        folder.resolve("varve.yaml"),
        """
        source: {database: {url: '%s', user: %s}}
        lake: {path: lake}
        exclude: [pgbench_branches, pgbench_tellers, pgbench_history]
        """
            .formatted(database.url(), database.user()));
    // The launcher builds on first use, which must not be timed.
    output(launcher, "--version");
  }

  Cost timedRun() throws IOException, InterruptedException {
    output("/usr/bin/time", "--format=%e %U %S %M", "--output=cost", launcher, "run");
    double[] figures =
        Stream.of(Files.readString(folder.resolve("cost")).strip().split(" ", -1))
            .mapToDouble(Double::parseDouble)
            .toArray();
    return new Cost(figures[0], figures[1] + figures[2], Math.round(figures[3] / 1024));
  }

  /** A figure for wrong tables would be worth nothing. */
  void require(String query, String expected) throws IOException, InterruptedException {
    String found = output(launcher, "query", "--output", "csv", query).lines().toList().get(1);
    if (!found.equals(expected)) {
      throw new IOException("'%s' gave %s, but should give %s.".formatted(query, found, expected));
    }
  }

  @CanIgnoreReturnValue
  private String output(String... command) throws IOException, InterruptedException {
    Path errors = folder.resolve("errors");
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(folder.toFile()).redirectError(errors.toFile());
    builder.environment().put("PGPASSWORD", password);
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException("Varve failed: " + Files.readString(errors));
    }
    return output;
  }
}
