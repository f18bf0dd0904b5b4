package dev.varve.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunReport;
import dev.varve.TableReport;
import dev.varve.testing.Pipeline;
import dev.varve.testing.Row;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Lines that are parsed ahead, in small stretches, give what reading each character gives. */
@Tag("slow")
class PlainLinesTest {
  /** Later times are those of a run. */
  private final Instant start = Instant.now();

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1 | false | 700  | defaults: {key: id}
          2 | true  | 16   | defaults: {key: id}
          3 | true  | 3000 | defaults: {key: id, columns: {due: date, n: 'decimal(5,1)'}}
          4 | false | 100  | tables: {items: {path: raw/items, key: id}}
          5 | true  | 1000 | tables: {items: {path: raw/items, mode: append}}
          """)
  void bothWaysGiveTheSameLake(long seed, boolean damaged, int stretch, String settings)
      throws IOException {
    RandomEvents events = new RandomEvents(seed, damaged);
    List<String> files = List.of(events.file(300), events.file(100), events.fileOfOneTable(100));

    List<String> careful =
        outcome("careful", files, settings, "threads: 1, test_shortcuts: {off: [plain_json]}");
    List<String> plain =
        outcome(
            "plain",
            files,
            settings,
            "threads: 3, test_shortcuts: {stretch_bytes: " + stretch + "}");

    for (int i = 0; i < Math.min(plain.size(), careful.size()); i++) {
      assertThat(plain.get(i)).isEqualTo(careful.get(i));
    }
    assertThat(plain.size()).isGreaterThan(250).isEqualTo(careful.size());
    assertThat(plain.stream().anyMatch(line -> line.contains("not valid JSON"))).isEqualTo(damaged);
  }

  private List<String> outcome(String name, List<String> files, String settings, String tuning)
      throws IOException {
    Pipeline pipeline =
        Pipeline.in(folder.resolve(name)).settings(settings + "\ntuning: {" + tuning + "}");
    pipeline.write("items/a.jsonl", files.get(0));
    pipeline.write("items/c.jsonl", files.get(2));
    Path packed = pipeline.sourceFolder().resolve("items/b.json.gz");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(packed))) {
      out.write(files.get(1).getBytes(UTF_8));
    }
    for (Path file :
        List.of(packed, packed.resolveSibling("a.jsonl"), packed.resolveSibling("c.jsonl"))) {
      Files.setLastModifiedTime(file, FileTime.fromMillis(Debezium.day(20)));
    }
    RunReport report = pipeline.run();
    assertThat(report.problems()).isEmpty();
    List<String> lines = new ArrayList<>();
    for (TableReport table : report.tables()) {
      assertThat(table.problems()).isEmpty();
      lines.add(table.toString());
      lines.add(pipeline.lake().types(table.table() + "__changes").toString());
      lines.addAll(rows(pipeline, table.table() + "__changes"));
    }
    lines.addAll(rows(pipeline, "varve.rejects"));
    return lines;
  }

  private List<String> rows(Pipeline pipeline, String table) {
    return pipeline.lake().rows(table).stream().map(this::text).sorted().toList();
  }

  private String text(Row row) {
    Map<String, Object> values = new TreeMap<>(row.values());
    values.remove("attempt");
    values.values().removeIf(value -> value instanceof Instant time && time.isAfter(start));
    return values.toString();
  }
}
