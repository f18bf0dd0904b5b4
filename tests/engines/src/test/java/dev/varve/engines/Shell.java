package dev.varve.engines;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Trino or Flink on one lake, in a process of its own: their class paths clash with Spark's, and
 * Trino needs a newer Java. The programs are in {@code tests/engines/shells}.
 */
final class Shell implements AutoCloseable {
  private final Process process;
  private final Path log;
  private ObjectInputStream answers;

  Shell(Engine engine, Path lake) throws IOException {
    String name = engine.name().toLowerCase(Locale.ROOT);
    boolean trino = engine == Engine.TRINO;
    Path classPath = Path.of(installed("VARVE_ENGINES"), name + ".class-path");
    String javaHome = trino ? installed("TRINO_JAVA_HOME") : System.getProperty("java.home");
    List<String> command = new ArrayList<>(List.of(javaHome + "/bin/java"));
    command.addAll(List.of("-Xmx2g", "-XX:+UseSerialGC", "-Duser.timezone=UTC"));
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256m"));
    command.add("-Djava.io.tmpdir=" + Files.createDirectories(lake.resolveSibling(name)));
    command.add(
        trino
            ? "--add-modules=jdk.incubator.vector"
            : "--add-opens=java.base/java.util=ALL-UNNAMED");
    command.addAll(List.of("-cp", "@" + classPath, "shells/" + name + "/Shell.java"));
    command.add(Manual.catalog(trino ? "Trino" : "Flink", lake));
    log = Path.of("target", name + ".log").toAbsolutePath();
    process = new ProcessBuilder(command).redirectError(log.toFile()).start();
  }

  /** Values are as {@link Spark#rows} gives them. */
  List<List<Object>> query(String sql) {
    try {
      process.getOutputStream().write((sql.replace('\n', ' ') + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
      if (answers == null) {
        answers = new ObjectInputStream(process.getInputStream());
      }
      Object answer = answers.readObject();
      assertThat(answer).as("The answer to %s (see %s)", sql, log).isInstanceOf(List.class);
      return ((List<?>) answer)
          .stream().map(row -> ((List<?>) row).stream().map(Shell::value).toList()).toList();
    } catch (IOException | ClassNotFoundException e) {
      throw new AssertionError("The engine has ended. See " + log, e);
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private static Object value(Object value) {
    if (value instanceof byte[] bytes) {
      return Binary.of(bytes);
    }
    return value instanceof ZonedDateTime time ? time.toInstant() : value;
  }

  private static String installed(String variable) {
    String value = System.getenv(variable);
    String reason = variable + " is not set. First run: eval \"$(.ci/install-engines)\"";
    if ("true".equals(System.getenv("CI"))) {
      assertThat(value).as(reason).isNotNull();
    }
    assumeTrue(value != null, reason);
    return value;
  }
}
