package dev.varve.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Command;
import dev.varve.testing.EveryFormat;
import dev.varve.testing.Folders;
import dev.varve.testing.Format;
import dev.varve.testing.Pipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;

/** A query reads the lake's tables and nothing else, and writes nothing. */
@EveryFormat
class ConfinedQueryTest {
  @Parameter Format format;
  @TempDir Path folder;
  private Pipeline pipeline;

  @Test
  void refusesWhatReachesBeyondTheTables() throws IOException {
    load(folder);
    Path outside = folder.resolve("outside.csv");
    Folders.write(outside, "word\nprivate\n");
    Path data = mirrorFile();
    Map<Path, String> before = contents();

    for (String from :
        List.of(
            "read_text('%s')".formatted(outside),
            "read_csv('%s')".formatted(outside),
            "read_blob('%s/../outside.csv')".formatted(pipeline.lakeFolder()),
            "'%s'".formatted(outside),
            "glob('%s/*')".formatted(folder),
            "query('from read_' || 'text(''%s'')')".formatted(outside),
            "enable_logging(storage_path = '%s/log')".formatted(folder),
            "enable_logging(storage_path = '%s')".formatted(data),
            "enable_profiling(format = 'json', save_location = '%s/p.json')".formatted(folder),
            "json_execute_serialized_sql(json_serialize_sql('with c as (copy (select 1) to ''%s'' (use_tmp_file false)) select 1'))"
                .formatted(data))) {
      Command refused = query("select * from items, " + from);

      assertThat(refused.status()).as(from + refused.err()).isEqualTo(2);
      assertThat(refused.err()).as(from).contains("reads only the lake's tables");
      assertThat(refused.out()).isEmpty();
    }
    assertThat(contents()).isEqualTo(before);
  }

  @Test
  void functionForDeletionVectorsReadsNoOtherFile() {
    String mode =
        format.markingModes().contains("deletion_vectors") ? "deletion_vectors" : "copy_on_write";
    load(folder, ", rewrite_below: 0, write_mode: " + mode);
    Command names =
        query(
            "select function_name from duckdb_functions() where function_name like 'varve%' and"
                + " exists (from items)");
    assertThat(names.out().lines()).hasSize(format == Format.HUDI ? 1 : 2);

    for (String name : names.out().lines().skip(1).toList()) {
      Command refused =
          query("from items, %s('%s', 0, 16, 1)".formatted(name, pipeline.settingsFile()));

      assertThat(refused.status()).as(refused.err()).isEqualTo(2);
      assertThat(refused.err()).contains("reads only the lake's tables");
    }
  }

  @Test
  void readingCommandsChangeNothingAndLeaveLaterRunsFree() throws IOException {
    load(folder.resolve("it's [a] lake*"));
    Map<Path, String> before = contents();

    assertThat(query("select name from items where id = 1").out())
        .isEqualToNormalizingNewlines("name\nnut\n");
    assertThat(query("select name from items where id = 1", "--as-of", "2024-03-01").out())
        .contains("bolt");
    assertThat(query("select count(*) from items__changes", "--at-commit", "2999-01-01").out())
        .contains("21");
    for (List<String> words :
        List.of(
            List.of("status"),
            List.of("verify"),
            List.of("explain", "items", "id=1"),
            List.of("run", "--dry-run"))) {
      Command command =
          Command.varve(
              Stream.concat(words.stream(), Stream.of("--config", pipeline.settingsFile()))
                  .toArray());
      assertThat(command.status()).as(command.err()).isZero();
    }

    assertThat(contents()).isEqualTo(before);
    pipeline.write("items/c.csv", "Op,ts,id,name\nI,2024-03-03,99,pin\n").run();
    assertThat(pipeline.tables().lines("main.items", "name")).contains("pin");
  }

  private void load(Path place) {
    load(place, "");
  }

  private void load(Path place, String settings) {
    StringBuilder rows = new StringBuilder("Op,ts,id,name\n");
    for (int id = 1; id <= 20; id++) {
      rows.append("I,2024-03-01,").append(id).append(",bolt\n");
    }
    pipeline = Pipeline.in(place, format).settings("defaults: {key: id, time: ts" + settings + "}");
    pipeline.write("items/a.csv", rows.toString()).run();
    pipeline.write("items/b.csv", "Op,ts,id,name\nU,2024-03-02,1,nut\n").run();
  }

  private Command query(String sql, String... flags) {
    return Command.varve(
        Stream.concat(
                Stream.of("query", "--config", pipeline.settingsFile(), "--output", "csv", sql),
                Stream.of(flags))
            .toArray());
  }

  /** The newest, which is live. */
  private Path mirrorFile() throws IOException {
    try (Stream<Path> files = Files.walk(pipeline.lakeFolder().resolve("main/items"))) {
      return files
          .filter(file -> file.toString().endsWith(".parquet"))
          .max(Comparator.comparing(file -> file.toFile().lastModified()))
          .orElseThrow();
    }
  }

  private Map<Path, String> contents() throws IOException {
    Map<Path, String> contents = new TreeMap<>();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.toList()) {
        int hash = Files.isDirectory(file) ? 0 : Arrays.hashCode(Files.readAllBytes(file));
        contents.put(file, Files.getLastModifiedTime(file) + " " + hash);
      }
    }
    return contents;
  }
}
