package dev.varve.events;

import static dev.varve.events.Debezium.change;
import static dev.varve.events.Debezium.postgres;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunOptions;
import dev.varve.RunReport;
import dev.varve.TableReport;
import dev.varve.testing.Pipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A large file's table is guessed from samples, which here miss the file's 25th line. */
class GuessedTableTest {
  private static final String KEYED = "defaults: {key: id}";
  private static final String OF_OTHERS = change("c", 1, "{'id':7}").replace("items", "others");

  @TempDir Path folder;

  @Test
  void eventsThatTheSamplesMissReachTheirTableInTheSameRun() {
    Pipeline pipeline = withLine(OF_OTHERS, KEYED);

    RunReport report = pipeline.run();

    assertThat(report.problems()).isEmpty();
    assertThat(report.tables()).allSatisfy(table -> assertThat(table.problems()).isEmpty());
    assertThat(pipeline.lake().rows("main.items__changes")).hasSize(199);
    assertThat(pipeline.lake().rows("main.others__changes")).hasSize(1);
  }

  @Test
  void theyDoSoIfTheGuessedTableIsLeftOut() {
    Pipeline pipeline = withLine(OF_OTHERS, KEYED);

    RunReport report = pipeline.run(RunOptions.defaults().withTables(List.of("others")));

    assertThat(report.tables()).extracting(TableReport::table).containsExactly("main.others");
    assertThat(pipeline.lake().rows("main.others__changes")).hasSize(1);
    pipeline.run();
    assertThat(pipeline.lake().rows("main.items__changes")).hasSize(199);
    assertThat(pipeline.lake().rows("main.others__changes")).hasSize(1);
  }

  @Test
  void theyDoSoIfTheGuessedTableStopsBeforeIt() {
    String keyed = "%s\t%s\n".formatted("{\"%s\":1}", change("c", 1, "{'id':1,'no':1}"));
    Pipeline pipeline = withLine(OF_OTHERS, "tables: {others: {key: id}}");
    pipeline.write("items/a.jsonl", keyed.formatted("id") + keyed.formatted("no"));

    RunReport report = pipeline.run();

    assertThat(report.tables().get(0).problems())
        .singleElement()
        .asString()
        .contains("key has changed");
    assertThat(pipeline.lake().rows("main.others__changes")).hasSize(1);
  }

  @Test
  void aDryRunFindsThem() {
    RunReport report = withLine(OF_OTHERS, KEYED).run(RunOptions.defaults().withDryRun(true));

    assertThat(report.tables())
        .extracting(TableReport::table)
        .containsExactly("main.items", "main.others");
  }

  @Test
  void aFileThatCannotBeReadIsReportedOnce() throws IOException {
    Pipeline pipeline = withLine(change("c", 1, "{'id':7,'v':'?'}"), KEYED);
    Path file = pipeline.sourceFolder().resolve("items/b.jsonl");
    byte[] bytes = Files.readAllBytes(file);
    bytes[new String(bytes, UTF_8).indexOf('?')] = (byte) 0xFF;
    Files.write(file, bytes);

    RunReport report = pipeline.run();

    assertThat(report.problems()).singleElement().asString().contains("items/b.jsonl", "UTF-8");
    assertThat(report.tables()).allSatisfy(table -> assertThat(table.problems()).isEmpty());
  }

  @Test
  void theLedgerHasTheChecksumForTheFileAndItsSnapshot()
      throws IOException, NoSuchAlgorithmException {
    Pipeline pipeline = withLine(postgres("r", 1, 1, "null", "{'id':7}", "true"), KEYED);
    byte[] bytes = Files.readAllBytes(pipeline.sourceFolder().resolve("items/b.jsonl"));
    String checksum = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));

    pipeline.run();

    assertThat(pipeline.lake().rows("varve.ledger"))
        .hasSize(2)
        .allSatisfy(row -> assertThat(row.values().get("entry")).asString().contains(checksum));
  }

  private Pipeline withLine(String line, String settings) {
    return Pipeline.in(folder)
        .settings(settings + "\ntuning: {test_shortcuts: {stretch_bytes: 2000}}")
        .write(
            "items/b.jsonl",
            IntStream.rangeClosed(1, 200)
                .mapToObj(i -> i == 25 ? line : change("c", 2, "{'id':" + i + "}"))
                .collect(Collectors.joining("\n", "", "\n")));
  }
}
