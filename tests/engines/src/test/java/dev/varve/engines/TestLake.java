package dev.varve.engines;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** A source folder and a lake, with Varve as a child process. Tables have key id and time ts. */
final class TestLake {
  /** Far from UTC, by a fraction of an hour, and with daylight saving. */
  private static final String VARVE_TIME_ZONE = "Pacific/Chatham";

  private final Path folder;
  private final String format;
  private final Spark spark;
  private final Map<String, String> tableSettings = new TreeMap<>();

  TestLake(Path temp) throws IOException {
    this(temp, "iceberg", Spark::new);
  }

  TestLake(Path temp, String format, Function<Path, Spark> reader) throws IOException {
    this.format = format;
    // A delete file must spell a data file's path as the manifest does; a space invites escaping.
    this.folder = Files.createDirectories(temp.resolve("my data"));
    this.spark = reader.apply(folder.resolve("lake"));
  }

  Spark spark() {
    return spark;
  }

  Path sourceFile(String table, String name) throws IOException {
    return Files.createDirectories(folder.resolve("raw").resolve(table)).resolve(name);
  }

  /** Sets a table's partition_by, given as the inside of a YAML list, for the runs from now on. */
  void partitionBy(String table, String fields) {
    configure(table, "partition_by: [" + fields + "]");
  }

  /** Replaces a table's settings, given as the inside of a YAML map. */
  void configure(String table, String settings) {
    tableSettings.put(table, settings);
  }

  Path folder() {
    return folder.resolve("lake");
  }

  void run() throws IOException, InterruptedException {
    varve("run");
  }

  /** Runs a command that must succeed, and returns all that it printed. */
  String varve(String... arguments) throws IOException, InterruptedException {
    Files.writeString(folder.resolve("varve.yaml"), settings());
    Path log = folder.resolve("varve.log");
    ProcessBuilder builder = new ProcessBuilder(System.getProperty("varve.launcher"));
    builder.command().addAll(List.of(arguments));
    builder.directory(folder.toFile()).redirectErrorStream(true).redirectOutput(log.toFile());
    builder.environment().put("TZ", VARVE_TIME_ZONE);
    Process varve = builder.start();
    try {
      // Only against a hang: the launcher may have to build first.
      assertThat(varve.waitFor(10, TimeUnit.MINUTES)).as("Varve ended").isTrue();
      assertThat(varve.exitValue()).as("Exit status after:%n%s", Files.readString(log)).isZero();
      return Files.readString(log);
    } finally {
      varve.destroyForcibly();
    }
  }

  private String settings() {
    String tables =
        tableSettings.entrySet().stream()
            .map(table -> "main.%s: {%s}".formatted(table.getKey(), table.getValue()))
            .collect(joining(", "));
    return """
    source: {path: raw}
    lake: {path: lake, format: %s}
    defaults: {key: [id], time: ts, rewrite_below: 0}
    tables: {%s}
    """
        .formatted(format, tables);
  }
}
