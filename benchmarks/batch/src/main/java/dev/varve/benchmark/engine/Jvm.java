package dev.varve.benchmark.engine;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Command lines for the peers' processes. */
final class Jvm {
  private Jvm() {}

  /** The parallel collector has the best throughput for batch work. */
  static List<String> command(Path javaHome, String heap, Path scratch) throws IOException {
    return new ArrayList<>(
        List.of(
            javaHome.resolve("bin/java").toString(),
            "-Xmx" + heap,
            "-XX:+UseParallelGC",
            "-XX:+ExitOnOutOfMemoryError",
            "-Duser.timezone=UTC",
            "-Djava.io.tmpdir=" + Files.createDirectories(scratch)));
  }

  /** With the benchmark's own Java and class path. */
  static List<String> command(String heap, Path scratch) throws IOException {
    List<String> command = command(Path.of(System.getProperty("java.home")), heap, scratch);
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    return command;
  }
}
