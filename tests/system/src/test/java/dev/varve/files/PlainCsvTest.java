package dev.varve.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Format;
import dev.varve.testing.Pipeline;
import dev.varve.testing.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * CSV gives the same reports, rows, types, spellings and rejects by the fast path, in small
 * stretches, as when FastCSV parses each record and SQL checks each value.
 */
class PlainCsvTest {
  private static final Set<String> OF_THE_RUN = Set.of("_ingested_at", "rejected_at", "attempt");

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void bothPathsAgree(long seed) throws IOException {
    List<String> careful = outcome(seed, "careful", "off: [plain_csv, text_forms]");

    assertThat(careful).hasSizeGreaterThan(50);
    assertThat(outcome(seed, "fast", "stretch_bytes: 700")).containsExactlyElementsOf(careful);
  }

  /** {@code -Dvarve.seeds=N} asks for more. */
  static LongStream furtherSeeds() {
    return LongStream.iterate(Long.getLong("varve.firstSeed", 3), seed -> seed + 1)
        .limit(Long.getLong("varve.seeds", 10));
  }

  @Tag("slow")
  @ParameterizedTest
  @MethodSource("furtherSeeds")
  void bothPathsAgreeOnFurtherSeeds(long seed) throws IOException {
    bothPathsAgree(seed);
  }

  @Test
  void lateRowsDecideTheLayoutOfAFileWithoutAHeader() {
    Pipeline pipeline =
        Pipeline.in(folder)
            .settings("defaults: {key: id, columns: {id: long, name: string, note: string}}");

    pipeline.write("items/a.csv", "I,1,a\n".repeat(150) + "I,2,b,new\n".repeat(200)).run();

    assertThat(pipeline.tables().lines("main.items", "id", "name", "note"))
        .containsExactly("2 | b | new");
    assertThat(pipeline.tables().rows("varve.rejects")).hasSize(150);
  }

  @Test
  void lateValueWidensATypeThatTheFirstRowsSuggested() {
    Pipeline pipeline = Pipeline.in(folder).settings("defaults: {key: id}");

    pipeline
        .write("items/a.csv", "id,price,code\n" + "1,2.5,7\n".repeat(5000) + "2,2.125,007\n")
        .run();

    assertThat(pipeline.tables().lines("main.items", "id", "price", "code"))
        .containsExactly("1 | 2.500 | 7", "2 | 2.125 | 007");
    assertThat(pipeline.tables().lines("main.items__changes", "_row", "_as_written"))
        .contains("2 | {price=2.5}", "5002 | NULL");
  }

  @Test
  void lateValueTypesAColumnThatIsEmptyInTheFirstRows() {
    Pipeline pipeline = Pipeline.in(folder).settings("defaults: {key: id}");
    pipeline.write("items/a.csv", "Op,id,n\nD,1,x\n" + "I,1,\n".repeat(1000) + "I,2,7\n").run();

    assertThat(pipeline.tables().rows("main.items").stream().map(row -> row.values().get("n")))
        .containsExactlyInAnyOrder(null, 7L);
  }

  @ParameterizedTest
  @MethodSource("dev.varve.testing.Format#chosen")
  void nestedColumnThatABatchLeavesOutReadsAsNull(Format format) {
    Pipeline pipeline = Pipeline.in(folder, format).settings("defaults: {key: id}");
    pipeline.write("items/a.csv", "Op,id,price,note\nI,1,2.5,a\nI,2,2.25,b\n").run();
    pipeline
        .write("items/b.csv", "Op,id,price,note\nU,1,3.25,__debezium_unavailable_value\n")
        .run();

    assertThat(
            pipeline
                .tables()
                .lines("main.items__changes", "price", "_unavailable", "_before", "_as_written"))
        .containsExactlyInAnyOrder(
            "2.50 | NULL | NULL | {price=2.5}",
            "2.25 | NULL | NULL | NULL",
            "3.25 | [note] | NULL | NULL");
  }

  @Test
  void columnOfLocalDatesCanBeSplit() {
    Pipeline pipeline =
        Pipeline.in(folder).settings("defaults: {key: id, on_type_conflict: split}");

    pipeline.write("items/a.csv", "id,due\n1,31/01/2024\n2,2024-03-01\n3,soon\n").run();

    assertThat(pipeline.tables().lines("main.items", "id", "due", "due__string"))
        .containsExactly("1 | 2024-01-31 | NULL", "2 | 2024-03-01 | NULL", "3 | NULL | soon");
  }

  /** A load is hashed while it is decoded, or afterwards if FastCSV reads it. */
  @ParameterizedTest
  @ValueSource(strings = {"id,v\n1,a\n", "\uFEFFid,v\n1,a", "id, v\n1, a\n", "id,v\n1,a\n2,b\r"})
  void ledgerHasTheChecksumOfALoadsBytes(String start) throws Exception {
    Pipeline pipeline = Pipeline.in(folder).settings("defaults: {key: id}");
    String text = start + "\n3,c".repeat(20_000);

    pipeline.write("items/LOAD00000001.csv", text).run();

    byte[] sum = MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
    assertThat(pipeline.tables().lines("varve.ledger", "entry"))
        .singleElement()
        .asString()
        .contains(HexFormat.of().formatHex(sum));
  }

  private List<String> outcome(long seed, String name, String shortcuts) throws IOException {
    RandomCsv csv = new RandomCsv(seed);
    Pipeline pipeline =
        Pipeline.in(folder.resolve(name))
            .settings(
                "defaults: {outputs: [mirror]}\ntables: {items: %s}\ntuning: {test_shortcuts: {%s}}"
                    .formatted(csv.settings(), shortcuts));
    Path items = Files.createDirectories(pipeline.sourceFolder().resolve("items"));
    List<String> outcome = new ArrayList<>();
    Files.write(items.resolve("LOAD00000001.csv"), csv.file(true, 1, 1200));
    Files.write(items.resolve("LOAD00000002.csv"), csv.file(true, 2000, 30));
    outcome.add(pipeline.run().tables().toString());
    for (int i = 1; i <= 3; i++) {
      Files.write(items.resolve("20240302-00000000%d.csv".formatted(i)), csv.file(false, 1, 40));
    }
    outcome.add(pipeline.run().tables().toString());
    for (String table : List.of("main.items__changes", "varve.rejects")) {
      pipeline.tables().rows(table).stream()
          .map(PlainCsvTest::withTypes)
          .sorted()
          .forEach(outcome::add);
    }
    return outcome;
  }

  private static String withTypes(Row row) {
    StringBuilder text = new StringBuilder();
    for (Map.Entry<String, Object> column : row.values().entrySet()) {
      Object value = column.getValue();
      if (!OF_THE_RUN.contains(column.getKey())) {
        text.append(column)
            .append(value == null ? "" : " " + value.getClass().getSimpleName())
            .append("; ");
      }
    }
    return text.toString();
  }
}
