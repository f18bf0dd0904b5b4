package dev.varve.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.Erasure;
import dev.varve.Explanation.Fate;
import dev.varve.Explanation.Step;
import dev.varve.KeyCounts;
import dev.varve.RetractOptions;
import dev.varve.RunReport;
import dev.varve.StatusOptions;
import dev.varve.TableReport;
import dev.varve.VarveException;
import dev.varve.testing.FreshLake;
import dev.varve.testing.Story;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RetractTest extends Story {
  private static final String HEADER = "Op,ts,id,n";

  @CanIgnoreReturnValue
  private TableReport retract(RetractOptions options) {
    return sound(varve().retract("items", options));
  }

  private void assertAsIfNeverCame(String... paths) {
    FreshLake.assertSame(pipeline, "main.items", paths);
    assertVerified();
  }

  @Test
  void onlyTheAffectedKeysAreFoldedAgain() {
    file(
        "items/a.csv",
        HEADER + ",BI_id",
        "I,2024-03-01,1,10,",
        "I,2024-03-01,2,20,",
        "I,2024-03-01,3,30,",
        "I,2024-03-01,4,40,");
    run();
    file(
        "items/test.csv",
        HEADER + ",BI_id",
        "U,2024-03-02,1,11,",
        "D,2024-03-02,2,,",
        "U,2024-03-02,9,30,3",
        "U,never,4,0,");
    run();
    file("items/z.csv", HEADER, "U,2024-03-03,1,11");
    run();
    List<String> untouched = query("select _applied_at from items where id = 4");
    List<String> before = history("id", "n");
    int commits = commits("main.items__changes");

    TableReport preview = retract(RetractOptions.of("items/test.csv").withDryRun(true));
    assertThat(preview.keys()).isEqualTo(new KeyCounts(2, 0, 1, 0, 0));
    assertThat(String.join("\n", preview.notes()))
        .contains("Would retract 3 rows and 1 reject from items/test.csv.", "4 late keys");
    assertThat(commits("main.items__changes")).isEqualTo(commits);

    assertThat(retract(RetractOptions.of("items/test.csv")).keys()).isEqualTo(preview.keys());
    assertThat(run().files()).isZero();
    assertAsIfNeverCame("items/test.csv");
    assertThat(query("select _applied_at from items where id = 4")).isEqualTo(untouched);
    assertThat(varve().status(StatusOptions.defaults()).tables().get(0).rejects()).isZero();
    assertThat(varve().explain("items", Map.of("id", "2")).steps())
        .extracting(Step::fate)
        .containsExactly(Fate.OPENED, Fate.RETRACTED);
    assertThat(retract(RetractOptions.of("items/test.csv")).notes())
        .containsExactly("That input has been retracted already.");

    retract(RetractOptions.of("items/t*.csv").withUndo(true));
    assertThat(history("id", "n")).isEqualTo(before);
    assertAsIfNeverCame();
  }

  @Test
  void columnsAndTypesGoBackThoughLaterRowsWereLoggedAsText() {
    file("items/a.csv", "Op;ts;id;n;due", "I;2024-03-01;1;1,50;2024-04-01");
    file(
        "items/test.csv",
        "Op,ts,id,n,due,extra",
        "U,2024-03-02,1,n/a,soon,x",
        "I,2024-03-02,abc,1,,y",
        "U,never,1,,,");
    run();
    file("items/z.csv", "Op,ts,id,n,due,empty", "I,2024-03-03,2,100,2024-04-02,");
    run();

    assertThat(retract(RetractOptions.of("items/test.csv")).notes())
        .contains("Removed the column 'extra'.", "Changed the column 'due' from string to date.");
    assertAsIfNeverCame("items/test.csv");
    assertThat(query("select _source_file, _batch from items__changes"))
        .containsExactly("items/a.csv | 1", "items/z.csv | 2");

    file("items/zz.csv", "Op,ts,id,n", "U,2024-03-04,2,7.125");
    run();
    retract(RetractOptions.of("items/test.csv").withUndo(true));
    assertAsIfNeverCame();
  }

  @Test
  void aTypeStaysWhileAnyInputNeedsIt() {
    file("items/a.csv", HEADER, "I,2024-03-01,1,10");
    file("items/b.csv", HEADER, "I,2024-03-02,2,n/a");
    run();
    file("items/c.csv", HEADER, "I,2024-03-03,3,none");
    run();
    assertThat(retract(RetractOptions.of("items/b.csv")).notes()).hasSize(1);
    assertAsIfNeverCame("items/b.csv");
    retract(RetractOptions.of().withBatches(List.of(2L)));
    assertAsIfNeverCame("items/b.csv", "items/c.csv");
  }

  @Test
  void typedAndNestedValuesComeBackInTheirOwnTypes() {
    String rows =
        "SELECT 'U' AS Op, TIMESTAMP '2024-03-0%1$d' AS ts, %1$d AS id, %2$s AS n, %3$s AS size,"
            + " %4$s AS image";
    parquet("items/a.parquet", rows.formatted(1, "1.1::FLOAT", "{'mm': 4}", "'\\x00a'::BLOB"));
    run();
    parquet("items/test.parquet", rows.formatted(2, "2.5::DOUBLE", "{'mm': 'big', 'kg': 2}", "7"));
    run();
    parquet("items/z.parquet", rows.formatted(3, "3.3::FLOAT", "{'mm': 6}", "'\\xFF'::BLOB"));
    run();
    List<String> before = query("select id, n, size, image from items");
    retract(RetractOptions.of("items/test.parquet"));
    assertThat(query("select id, n, size, hex(image), typeof(n), typeof(size) from items"))
        .containsExactly(
            "1 | 1.1 | {\"mm\":4} | 0061 | FLOAT | STRUCT(mm INTEGER)",
            "3 | 3.3 | {\"mm\":6} | FF | FLOAT | STRUCT(mm INTEGER)");
    retract(RetractOptions.of("items/test.parquet").withUndo(true));
    assertThat(query("select id, n, size, image from items")).isEqualTo(before);
    assertVerified();
  }

  @Test
  void eventsKeepTheirTimesAndPositions() {
    table("key: id");
    String event =
        "{\"op\":\"u\",\"after\":{\"id\":1,%s},\"source\":{\"name\":\"db\",\"schema\":\"main\",\"table\":\"items\",\"ts_ms\":170925120%d000,\"lsn\":%2$d}}";
    file("items/a.json", event.formatted("\"n\":1", 1));
    run();
    file("items/test.json", event.formatted("\"n\":\"n/a\",\"extra\":true", 2));
    run();
    file("items/z.json", event.formatted("\"n\":3", 3));
    run();
    retract(RetractOptions.of("items/test.json"));
    assertAsIfNeverCame("items/test.json");
    retract(RetractOptions.of("items/test.json").withUndo(true));
    assertAsIfNeverCame();
  }

  @Test
  void aSplitColumnGoesWithItsValues() {
    table("key: id, time: ts, on_type_conflict: split");
    file("items/a.csv", HEADER, "I,2024-03-01,1,10");
    run();
    file("items/test.csv", HEADER, "I,2024-03-02,2,n/a");
    run();
    retract(RetractOptions.of("items/test.csv"));
    assertAsIfNeverCame("items/test.csv");
    retract(RetractOptions.of("items/test.csv").withUndo(true));
    assertThat(mirror("n", "n__string")).containsExactly("10 | NULL", "NULL | n/a");
  }

  @Test
  void aLoadsPathMeansItsLatestVersionWithAllItsParts() {
    file("items/LOAD00000001.csv", "ts,id,n", "2024-03-01,1,10");
    file("items/LOAD00000002.csv", "ts,id,n", "2024-03-01,2,20", "2024-03-01,3,30");
    run();
    file("items/LOAD00000001.csv", "ts,id,n", "2024-03-05,1,0");
    file("items/LOAD00000002.csv", "ts,id,n", "2024-03-05,2,0");
    run();
    retract(RetractOptions.of("items/LOAD00000001.csv"));
    assertThat(run().files()).isZero();
    assertThat(history("id", "n")).containsExactly("1 | 10 | 1..", "2 | 20 | 1..", "3 | 30 | 1..");

    retract(RetractOptions.of("items/LOAD00000001.csv").withUndo(true));
    assertThat(mirror("id", "n")).containsExactly("1 | 0", "2 | 0");
    retract(RetractOptions.of().withBatches(List.of(1L)));
    assertAsIfNeverCame();
  }

  @Test
  void theOnlyInputLeavesEmptyTablesAndNoColumnForTheNext() {
    table("key: id, time: ts, schema: strict");
    file("items/test.csv", "Op,ts,id,foo", "I,2024-03-01,x,y");
    run();
    retract(RetractOptions.of("items"));
    assertThat(history("id", "foo")).isEmpty();
    file("items/z.csv", HEADER, "I,2024-03-02,1,10");
    run();
    assertAsIfNeverCame("items/test.csv");
  }

  @Test
  void aTableWithoutAKeyLosesJustThoseRows() {
    table("mode: append, time: ts");
    file("items/a.csv", "ts,n", "2024-03-01,1", "2024-03-01,2");
    file("items/b.csv", "ts,n", "2024-03-01,1", "2024-03-02,3");
    run();
    List<String> untouched = query("select _applied_at from items where n = 2");
    retract(RetractOptions.of("items/b.csv"));
    assertAsIfNeverCame("items/b.csv");
    assertThat(query("select _applied_at from items where n = 2")).isEqualTo(untouched);
    retract(RetractOptions.of("items/b.csv").withUndo(true));
    assertAsIfNeverCame();
  }

  @Test
  void dismissedRejectsNoLongerHoldALoadsDeletesBack() {
    file("items/LOAD00000001.csv", "ts,id,n", "2024-03-01,1,10", "2024-03-01,2,20");
    run();
    file("items/LOAD00000001.csv", "ts,id,n", "2024-03-05,1,10", "2024-03-05,,0");
    run();
    assertThat(mirror("id")).containsExactly("1", "2");

    assertThat(retract(RetractOptions.of().withOnlyRejects(true)).notes())
        .containsExactly("Retracted 1 reject from items/LOAD00000001.csv.");
    assertThat(mirror("id")).containsExactly("1");
    assertThat(query("from varve.rejects")).isEmpty();
    assertThat(sound(varve().retry(List.of(), null)).notes()).isEmpty();

    retract(RetractOptions.of().withOnlyRejects(true).withUndo(true));
    assertThat(mirror("id")).containsExactly("1", "2");
    assertThat(query("select row from varve.rejects")).containsExactly("3");
    assertVerified();
  }

  @Test
  void anErasureReachesRetractedRowsAndOutlastsTheUndo() {
    file("items/a.csv", HEADER, "I,2024-03-01,1,10");
    file(
        "items/test.csv",
        HEADER,
        "I,2024-03-02,2,secret",
        "I,2024-03-02,3,other",
        "U,never,2,secret");
    run();
    retract(RetractOptions.of("items/test.csv"));
    Erasure preview = varve().previewErasure("items", List.of(Map.of("id", "2")));
    assertThat(preview.changelogRows()).isEqualTo(1);
    assertThat(preview.rejects()).isEqualTo(1);
    assertThat(varve().erase("items", List.of(Map.of("id", "2")))).isEqualTo(preview);
    assertThat(pipeline.tables().lines("main.items__changes", "_as_written").toString())
        .contains("other")
        .doesNotContain("secret");
    assertVerified();
    retract(RetractOptions.of("items/test.csv").withUndo(true));
    assertThat(mirror("id", "n")).containsExactly("1 | 10", "3 | other");
    assertVerified();
  }

  @Test
  void anErasureRemovesACutLineThatHasHalfOfTheKey() {
    String whole = "Op,ts,name,id\nI,2024-03-01,Bo,7\nI,2024-03-01,Ada,1234\n";
    pipeline.write("items/a.csv", whole.substring(0, whole.length() - 3));
    run();
    pipeline.write("items/a.csv", whole);
    run();
    varve().erase("items", List.of(Map.of("id", "1234")));
    assertThat(pipeline.tables().lines("main.items__changes", "name")).containsOnly("Bo");
    assertVerified();
  }

  @Test
  void aPathThatWasTakenIsNoPattern() {
    file("items/r[2].csv", HEADER, "I,2024-03-01,1,10");
    file("items/r2.csv", HEADER, "I,2024-03-01,2,20");
    run();
    retract(RetractOptions.of("items/r[2].csv"));
    assertThat(mirror("id")).containsExactly("2");
  }

  @Test
  void halfALoadThatWasRetractedDoesNotComeBackBesideTheWhole() {
    RetractOptions load = RetractOptions.of("items/LOAD00000001.csv");
    file("items/LOAD00000001.csv", "ts,id", "2024-03-01,1", "2024-03-01,2");
    run();
    file("items/LOAD00000001.csv", "ts,id", "2024-03-05,1");
    run();
    assertThat(retract(load).notes().toString())
        .contains("Earlier loads at items/LOAD00000001.csv stay");
    file("items/LOAD00000001.csv", "ts,id", "2024-03-05,1", "2024-03-05,2");
    run();
    assertThatThrownBy(() -> retract(load.withUndo(true)))
        .hasMessageContaining("has been retracted");
    retract(load);
    assertThat(history("id")).containsExactly("1 | 1..", "2 | 1..");
    assertVerified();
  }

  @Test
  void inputWithoutWhichTheSettingsCannotHoldStays() {
    file("items/a.csv", HEADER, "I,2024-03-01,1,10");
    file("items/b.csv", HEADER + ",region", "I,2024-03-01,2,20,north");
    table("key: id, time: ts, partition_by: [region]");
    run();
    RunReport report = varve().retract("items", RetractOptions.of("items/b.csv"));
    assertThat(problems(report)).contains("Nothing was retracted", "'region'");
    assertThat(report.tables().get(0).notes()).isEmpty();
    assertThat(mirror("id")).containsExactly("1", "2");
  }

  @Test
  void aBadRowOfAnErasedKeyIsNoReject() {
    file("items/a.csv", HEADER, "I,2024-03-01,1,10", "I,2024-03-01,2,20");
    run();
    varve().erase("items", List.of(Map.of("id", "1")));
    file("items/b.csv", HEADER, "U,never,1,11", "U,never,2,21");
    assertThat(run().rowsRejected()).isEqualTo(1);
    assertThat(query("select row from varve.rejects")).containsExactly("3");
  }

  @Test
  void badArgumentsChangeNothing() {
    file("items/a.csv", HEADER, "I,2024-03-01,1,10");
    run();
    Map.of(
            RetractOptions.of(), "Name the input",
            RetractOptions.of("items/a.csv", "raw/items/a.csv"), "Did you mean 'items/a.csv'?",
            RetractOptions.of("items/[.csv"), "has taken no input 'items/[.csv'",
            RetractOptions.of().withBatches(List.of(1L, 7L)), "no input in batch 7",
            RetractOptions.of().withOffsets(List.of("items:0:9-1")), "topic:partition:first-last",
            RetractOptions.of().withOffsets(List.of("items:0:1")), "no messages at items:0:1",
            RetractOptions.of().withOnlyRejects(true), "has rejects")
        .forEach(
            (options, words) ->
                assertThatThrownBy(() -> varve().retract("items", options))
                    .isInstanceOf(VarveException.class)
                    .hasMessageContaining(words));
    assertThat(commits("main.items__changes")).isEqualTo(1);
  }
}
