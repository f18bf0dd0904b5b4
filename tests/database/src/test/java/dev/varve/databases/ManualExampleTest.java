package dev.varve.databases;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.localdatabases.LocalPostgres;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Runs the commands of the manual's example in a shell, as they are written. */
class ManualExampleTest extends PostgresTest {
  private static final Pattern EXAMPLE =
      Pattern.compile("```sh\n(.*?)```\n\n```\n(.*?)```", Pattern.DOTALL);

  @Test
  void givesTheOutputThatTheManualShows() throws Exception {
    Matcher manual = EXAMPLE.matcher(Files.readString(Path.of("../../docs/how-to/database.md")));
    assertThat(manual.find()).isTrue();
    Path launcher =
        Files.writeString(
            folder.resolve("varve"),
            Job.program().stream().collect(joining("' '", "#!/bin/sh\nexec '", "' \"$@\"\n")));
    assertThat(launcher.toFile().setExecutable(true)).isTrue();
    ProcessBuilder shell =
        new ProcessBuilder(
                "bash",
                "-ec",
                manual.group(1).replace("localhost:5432", "127.0.0.1:" + server.port()))
            .directory(folder.toFile())
            .redirectError(folder.resolve("errors").toFile());
    shell.environment().put("PGHOST", "127.0.0.1");
    shell.environment().put("PGPORT", String.valueOf(server.port()));
    shell.environment().put("PGUSER", LocalPostgres.USER);
    shell.environment().put("PGPASSWORD", LocalPostgres.PASSWORD);

    Process process = shell.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);

    assertThat(process.waitFor()).as(Files.readString(folder.resolve("errors"))).isZero();
    assertThat(output).isEqualToNormalizingNewlines(manual.group(2));
  }
}
