package dev.varve.repair;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Story;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class RetryTest extends Story {
  private static final String NARROW =
      "key: id, time: ts, columns: {ts: timestamp, id: long, amount: 'decimal(4,1)'}";

  @Test
  void mendedSettingsPutRowsAtTheirPlaceInHistory() {
    table(NARROW);
    file(
        "items/a.csv",
        "I,2024-03-01,1,1.0",
        "U,2024-03-02,1,2.25",
        "U,2024-03-03,1,3.0",
        "U,2024-03-03,2,plenty",
        "U,2024-03-03,1,0.25",
        "U,2024-03-03,1,4.0");
    run();
    table(NARROW.replace("4,1", "5,2"));
    sound(varve().retry(List.of(), null));

    assertThat(history("id", "amount"))
        .containsExactly("1 | 1.00 | 1..2", "1 | 2.25 | 2..3", "1 | 4.00 | 3..");
    assertThat(pipeline.lake().lines("varve.rejects", "file", "row"))
        .containsExactly("items/a.csv | 4");
    assertThat(run().rowsRead()).isZero();
    assertVerified();
  }

  @Test
  void retryThatMendsNothingCommitsNothing() {
    table(NARROW);
    file("items/a.csv", "I,2024-03-01,1,plenty");
    run();

    assertThat(sound(varve().retry(List.of("items"), null)).notes())
        .anyMatch(note -> note.contains("plenty"));
    assertThat(commits("main.items__changes")).isEqualTo(1);
    assertThat(pipeline.lake().rows("varve.rejects")).hasSize(1);
  }

  @Test
  void mendedRowOfALoadReleasesItsDeletes() throws IOException {
    file(
        "items/LOAD00000001.csv",
        "ts,id,name",
        "2024-03-01,1,a",
        "2024-03-01,2,b",
        "2024-03-01,3,c");
    run();
    file("items/LOAD00000001.csv", "ts,id,name", "2024-03-05,1,a", "2024-03-05,2,b,c");
    run();
    assertThat(mirror("id")).containsExactly("1", "2", "3");

    String[] reject = query("select input, row from varve.rejects").get(0).split(" \\| ", -1);
    Path mended =
        Files.writeString(
            folder.resolve("mended.json"),
            "{\"table_name\":\"main.items\",\"input\":%s,\"row\":%s,\"raw\":\"2024-03-05,2,\\\"b,c\\\"\"}"
                .formatted(reject[0], reject[1]));
    sound(varve().retry(List.of(), mended));

    assertThat(history("id", "name"))
        .containsExactly("1 | a | 1..", "2 | b | 1..5", "2 | b,c | 5..", "3 | c | 1..5");
    assertThat(pipeline.lake().rows("varve.rejects")).isEmpty();
    assertVerified();
  }

  @Test
  void parquetRowComesBackWithItsTypes() {
    parquet(
        "items/a.parquet",
        "SELECT * FROM (VALUES ('2024-03-01', 1, 0.5::DOUBLE, '\\x00'::BLOB, [1]), ('day 02 of 03"
            + " 2024', 2, 1.0, '\\xFF'::BLOB, [2])) t(ts, id, x, b, l)");
    run();
    table("key: id, time: ts, time_format: 'day %d of %m %Y'");
    sound(varve().retry(List.of(), null));

    assertThat(history("x", "b", "l"))
        .containsExactly("0.5 | 00 | [1] | 1..", "1.0 | ff | [2] | 2..");
  }
}
