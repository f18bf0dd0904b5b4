package dev.varve.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.RetractOptions;
import dev.varve.TableReport;
import dev.varve.testing.FreshLake;
import dev.varve.testing.Story;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class GrowingFilesTest extends Story {
  private static final String HEADER = "Op,ts,id,n";
  private static final String LOAD = "items/LOAD00000001.csv";

  private final StringBuilder written = new StringBuilder();

  /** Adds to the one file of a test, and runs. */
  @CanIgnoreReturnValue
  private TableReport append(String path, String text) {
    pipeline.write(path, written.append(text).toString());
    return run();
  }

  private void assertLikeWholeFiles() {
    FreshLake.assertSame(pipeline, "main.items");
  }

  @Test
  void logThatIsCutEveryTimeIsReadOnlyFromTheCut() throws IOException {
    pipeline.inTasksOf("20KB");
    table("mode: append, time: ts");
    append("items/a.csv", "ts,n\n2024-03-01,1\n2024-03-01,1\n2024-03-02,");
    assertThat(append("items/a.csv", "2\n2024-03-03,-").rowsRead()).isEqualTo(2);
    assertThat(append("items/a.csv", "3\n").rowsRead()).isEqualTo(1);

    Path packed = pipeline.sourceFolder().resolve("items/a.csv.gz");
    Files.write(packed, GrowingSource.gzip(written.toString().getBytes(UTF_8)));
    pipeline.remove("items/a.csv");
    assertThat(run()).returns(0L, TableReport::rowsRead).returns(List.of(), TableReport::notes);
    Files.write(
        packed, GrowingSource.gzip("2024-03-04,4\n".getBytes(UTF_8)), StandardOpenOption.APPEND);
    assertThat(run()).returns(1L, TableReport::rowsRead).returns(List.of(), TableReport::notes);

    assertThat(query("select n, typeof(n) from items"))
        .containsExactly("-3 | BIGINT", "1 | BIGINT", "1 | BIGINT", "2 | BIGINT", "4 | BIGINT");
  }

  @Test
  void fileIsReadFromItsStartIfOnlyTheCutLineShowedItsDecimalComma() {
    append(
        "items/a.csv", "ts;id;price;due\n2024-03-01;1;1,500;2024-04-01\n2024-03-01;2;2,50;2024-0");

    assertThat(append("items/a.csv", "4-02\n").notes())
        .anyMatch(note -> note.contains("Set decimal_separator"));
    assertThat(mirror("price", "due")).containsExactly("1.500 | 2024-04-01", "2.500 | 2024-04-02");
  }

  @Test
  void fileSeenWhileItIsCopiedAgainAddsNothing() {
    file("items/a.csv", HEADER, "I,2024-03-01,1,10", "I,2024-03-02,1,1234");
    run();
    append("items/a.csv", HEADER + "\nI,2024-03-01,1,10\nI,2024-03-02,1,12");
    assertThat(append("items/a.csv", "34\n").rowsRead()).isZero();

    assertThat(query("select n from items__changes")).containsExactly("10", "1234");
  }

  @Test
  void overwrittenFileWinsOnWhicheverLine() {
    file("items/a.csv", HEADER, "I,2024-03-01,9,x", "I,2024-03-01,1,wrong");
    run();
    file("items/a.csv", HEADER, "I,2024-03-01,1,right", "I,2024-03-01,9,x");
    run();

    assertThat(mirror("id", "n")).containsExactly("1 | right", "9 | x");
  }

  @Test
  void oldRowsComeAfterALoadOnceTheirFileEndsAfterIt() {
    file(LOAD, "ts,id,n", "2024-03-01 12:00,1,loaded");
    append("items/a.csv", HEADER + "\nU,2024-03-01 11:55,1,changed\n");
    assertThat(mirror("n")).containsExactly("loaded");

    assertThat(append("items/a.csv", "I,2024-03-01 12:05,2,new\n").rowsRead()).isEqualTo(1);

    assertThat(mirror("n")).containsExactly("changed", "new");
    assertVerified();
  }

  @Test
  void retriedCutLineGoesAndARetractedFileStaysOut() {
    table("key: id, time: ts, columns: {ts: timestamp, id: long, n: int}");
    append("items/a.csv", "I,2024-03-01,1,10\nI,2024-03-01,2,-");
    table("key: id, time: ts, columns: [ts, id, n]");
    sound(varve().retry(List.of(), null));
    assertThat(mirror("n")).containsExactly("-", "10");
    sound(varve().retract("items", RetractOptions.of("items/a.csv")));

    assertThat(append("items/a.csv", "5\n").notes())
        .singleElement()
        .asString()
        .contains("items/a.csv --undo");
    assertThat(mirror("n")).isEmpty();

    sound(varve().retract("items", RetractOptions.of("items/a.csv").withUndo(true)));
    run();
    assertLikeWholeFiles();
  }

  @Test
  void reloadThatGrowsKeepsItsDateAndItsOtherParts() {
    table("key: id");
    file(LOAD, "id,n", "1,a", "2,a", "3,a", "4,a");
    run();
    file("items/LOAD00000002.csv", "id,n", "4,b");
    append(LOAD, "id,n\n1,b\n2");
    List<String> date =
        query("select _valid_from from items__history where id = 1 and _is_current");

    assertThat(append(LOAD, ",a\n").rowsRead()).isEqualTo(2);

    assertThat(query("select id, n, _ended_by from items__history"))
        .containsExactly(
            "1 | a | update",
            "1 | b | NULL",
            "2 | a | NULL",
            "3 | a | imputed",
            "4 | a | update",
            "4 | b | NULL");
    assertThat(query("select distinct _valid_to from items__history where not _is_current"))
        .isEqualTo(date);
    assertVerified();
  }

  @Test
  void guardJudgesALoadThatHasGrown() {
    parquet(
        "items/2024-03-01/LOAD00000001.parquet",
        "SELECT TIMESTAMP '2024-03-01' AS ts, range AS id FROM range(300)");
    run();
    append("items/2024-03-09/LOAD00000001.csv", "ts,id\n2024-03-09,1\n2024-03");

    pipeline.write("items/2024-03-09/LOAD00000001.csv", written + "-09,2\n");

    assertThat(failingRun()).contains("would delete 298 of 300");
  }
}
