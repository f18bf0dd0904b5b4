package dev.varve.benchmark.engine;

import dev.varve.benchmark.data.Scripts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** DuckDB only reading the needed columns and writing the result: no format, commit or check. */
record FloorDialect(Path scratch) implements Dialect {
  @Override
  public List<String> command(Path lake) throws IOException {
    List<String> command = Jvm.command("256m", scratch);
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
    return Scripts.statements(step.script("floor", step.job().isLoad() ? "load" : "merge"), values);
  }
}
