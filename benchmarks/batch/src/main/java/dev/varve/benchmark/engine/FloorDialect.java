package dev.varve.benchmark.engine;

import static java.util.stream.Collectors.joining;

import dev.varve.benchmark.data.DuckDb;
import dev.varve.benchmark.data.Input;
import dev.varve.benchmark.data.Scripts;
import dev.varve.benchmark.measure.Processes;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** DuckDB only reading the needed columns and writing the result: no format, commit or check. */
record FloorDialect(Path scratch) implements Dialect {
  private static final String DRIVER = "duckdb_jdbc";

  @Override
  public List<String> command(Path lake) throws IOException {
    // The launcher's build has DuckDB's library unpacked, which would otherwise count in a cold
    // run.
    Path build = Processes.CHECKOUT.resolve(".build/current");
    List<String> command = Jvm.command(Path.of(System.getProperty("java.home")), "256m", scratch);
    try (Stream<Path> jars = Files.list(build.resolve("lib"))) {
      Stream<String> own =
          Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
              .filter(jar -> !jar.contains(DRIVER));
      String classPath =
          Stream.concat(jars.map(Path::toString).filter(jar -> jar.contains(DRIVER)), own)
              .collect(joining(File.pathSeparator));
      command.addAll(List.of("-Djava.library.path=" + build.resolve("native"), "-cp", classPath));
    }
    command.add(DuckDbShell.class.getName());
    return command;
  }

  @Override
  public List<String> preparation(Step step) throws IOException {
    Files.createDirectories(step.table());
    // With its cache of files, it would not read what the others must.
    return List.of(
        "SET preserve_insertion_order = false", "SET enable_external_file_cache = false");
  }

  @Override
  public List<String> work(Step step) throws IOException {
    Map<String, String> values = step.values(step.table().toString());
    values.put("options", "COMPRESSION zstd, COMPRESSION_LEVEL 1");
    if (step.kindOfInput() == Input.DEBEZIUM) {
      return Scripts.statements(step.script("floor", "events"), values);
    }
    values.put("load", load(step));
    return Scripts.statements(step.script("floor", step.job().isLoad() ? "load" : "merge"), values);
  }

  private static String load(Step step) throws IOException {
    Input input = step.kindOfInput();
    String files = DuckDb.quote(step.input() + "/*." + input.extension());
    if (!input.isCsv()) {
      return files;
    }
    String types =
        step.columns().stream()
            .map(column -> column.name() + ": " + DuckDb.quote(column.type()))
            .collect(joining(", "));
    return "read_csv(%s, auto_detect = false, header = %s, columns = {ts: 'TIMESTAMP', %s})"
        .formatted(files, input.hasHeader(), types);
  }
}
