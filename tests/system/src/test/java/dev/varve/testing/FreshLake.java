package dev.varve.testing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.QueryOptions;
import dev.varve.Settings;
import dev.varve.Varve;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** Holds a corrected lake to one that never had the mistake. */
public final class FreshLake {
  /** The columns that tell when and how input arrived. */
  private static final Set<String> ARRIVAL =
      Set.of("_applied_at", "_input", "_batch", "_ingested_at", "_as_written");

  private FreshLake() {}

  /**
   * Runs a new lake over the pipeline's source and settings, less some files, and compares a table
   * of the two: its columns with their types, mirror, history, changelog and rejects.
   */
  public static void assertSame(Pipeline corrected, String table, String... without) {
    assertSame(corrected, List.of(table), without);
  }

  public static void assertSame(Pipeline corrected, List<String> tables, String... without) {
    try {
      Path folder = Files.createTempDirectory(corrected.lakeFolder().getParent(), "fresh");
      Pipeline fresh = Pipeline.in(folder, corrected.format());
      FileUtils.copyDirectory(corrected.sourceFolder().toFile(), fresh.sourceFolder().toFile());
      Files.copy(
          corrected.settingsFile(), fresh.settingsFile(), StandardCopyOption.REPLACE_EXISTING);
      Stream.of(without).forEach(fresh::remove);
      assertThat(Story.problems(fresh.run())).isEmpty();
      for (String table : tables) {
        assertThat(contents(corrected, table)).isEqualTo(contents(fresh, table));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Map<String, List<String>> contents(Pipeline pipeline, String table) {
    Map<String, List<String>> all = new TreeMap<>();
    for (String name : List.of(table, table + "__history", table + "__changes")) {
      List<String> types =
          query(pipeline, "select column_name, column_type from (describe " + name + ")");
      all.put(name + " types", types);
      // A mirror's time is that of the last change that was applied, whether or not it counts.
      String[] columns =
          types.stream()
              .map(type -> type.substring(0, type.indexOf(" | ")))
              .filter(
                  column ->
                      !ARRIVAL.contains(column)
                          && !(name.equals(table) && column.equals("_changed_at")))
              .toArray(String[]::new);
      all.put(
          name,
          name.endsWith("__changes")
              ? query(pipeline, "select \"" + String.join("\", \"", columns) + "\" from " + name)
              : pipeline.tables().lines(name, columns));
    }
    all.put("rejects", query(pipeline, "select file, row from varve.rejects"));
    return all;
  }

  private static List<String> query(Pipeline pipeline, String sql) {
    List<String> lines = new ArrayList<>();
    Varve.open(Settings.load(pipeline.settingsFile()))
        .query(
            sql,
            QueryOptions.now(),
            values -> lines.add(values.stream().map(String::valueOf).collect(joining(" | "))));
    return lines.stream().sorted().toList();
  }
}
