package dev.varve.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.varve.cli.Main;
import dev.varve.testing.Folders;
import dev.varve.testing.Pipeline;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** {@code varve run} in a process of its own. */
public final class ChildRun implements AutoCloseable {
  private final Process process;

  private ChildRun(
      Pipeline pipeline,
      Class<?> main,
      List<String> arguments,
      Map<String, String> environment,
      String... options)
      throws IOException {
    // A killed process leaves its temporary files behind, so they go where the test tidies up.
    Path temporary = pipeline.settingsFile().resolveSibling("tmp");
    Folders.create(temporary);
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"));
    command.addAll(List.of("-Djava.io.tmpdir=" + temporary, "-cp", classPathWithoutHadoop()));
    command.addAll(List.of(options));
    command.addAll(List.of(main.getName(), "run", "-c", pipeline.settingsFile().toString()));
    command.addAll(arguments);
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().putAll(environment);
    process = builder.start();
  }

  public static ChildRun start(Pipeline pipeline, String... arguments) throws IOException {
    return new ChildRun(pipeline, Main.class, List.of(arguments), Map.of());
  }

  /** Logs as much as {@code VARVE_LOG} can ask for. */
  public static ChildRun tracing(Pipeline pipeline, Map<String, String> environment)
      throws IOException {
    return new ChildRun(
        pipeline,
        Main.class,
        List.of(),
        environment,
        "-Dorg.slf4j.simpleLogger.log.dev.varve=trace");
  }

  static ChildRun withFileSizeLimit(Pipeline pipeline, int bytes) throws IOException {
    return new ChildRun(
        pipeline, FullDiskMain.class, List.of(), Map.of(), "-D" + FullDiskMain.LIMIT + "=" + bytes);
  }

  public record Exit(int status, String output) {}

  public Exit await() throws IOException, InterruptedException {
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new Exit(process.waitFor(), output);
  }

  /** Sends SIGTERM, and waits for the end. */
  public Exit terminate() throws IOException, InterruptedException {
    // Process.destroy would close the output too.
    process.toHandle().destroy();
    return await();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** Sends SIGKILL, and returns the exit status. */
  public int kill() {
    return process.destroyForcibly().onExit().join().exitValue();
  }

  @Override
  public void close() {
    kill();
  }

  /** Only the tests' reader needs Hadoop. The product must not come to rely on it unnoticed. */
  private static String classPathWithoutHadoop() {
    return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
        .filter(entry -> !entry.contains("hadoop-client-"))
        .collect(joining(File.pathSeparator));
  }
}
