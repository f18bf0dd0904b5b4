package dev.varve.imports;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Explanation.Step;
import dev.varve.StatusOptions;
import dev.varve.testing.Folders;
import dev.varve.testing.Format;
import dev.varve.testing.FreshLake;
import dev.varve.testing.Pipeline;
import dev.varve.testing.Traces;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An import among a table's other input, and under the other commands. */
class ImportLifeTest extends ImportStory {
  /** Each history is made first, and then written as rows in any order over three files. */
  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"ICEBERG, true, 0", "DELTA, false, 1", "HUDI, false, 0"})
  void aHistoryComesOutAsItWentIn(Format format, boolean inTasks, int endGapDays) {
    pipeline = Pipeline.in(folder, format).settings("defaults: {key: id, time: ts}");
    if (inTasks) {
      pipeline.inTasksOf("2KB");
    }
    Random dice = new Random(endGapDays);
    LocalDate eve = LocalDate.parse("2024-02-29");
    List<String> rows = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    for (int id = 1; id <= 25; id++) {
      for (int day = 1 + dice.nextInt(5); day < 25; ) {
        int end = day + 1 + dice.nextInt(6);
        boolean open = end >= 25 && dice.nextBoolean();
        rows.add(
            "%d,v%d,%s,%s"
                .formatted(id, day, eve.plusDays(day), open ? "" : eve.plusDays(end - endGapDays)));
        expected.add("%d | v%d | %2$d..%s".formatted(id, day, open ? "" : end));
        day = end + (dice.nextInt(4) == 0 ? 1 + dice.nextInt(3) : 0);
      }
    }
    Collections.shuffle(rows, dice);
    for (int part = 0; part < 3; part++) {
      List<String> some = rows.subList(rows.size() * part / 3, rows.size() * (part + 1) / 3);
      export("old/" + part + ".csv", VERSIONS, String.join("\n", some));
    }

    take(of(folder.resolve("old").toString()).withEndGap(Duration.ofDays(endGapDays)));
    assertThat(history("id", "v")).containsExactlyInAnyOrderElementsOf(expected);

    file("items/a.csv", "Op,ts,id,v", "I,2024-04-01,99,new");
    run();
    retract(folder.resolve("old/1.csv").toString(), false);
    assertThat(history("id", "v")).containsExactly("99 | new | 1..");
  }

  @Test
  void anImportIsTakenOnceAndCanBeTakenBack() {
    file("items/LOAD00000001.csv", "ts,id,v", "2024-03-10,1,b");
    run();
    String old =
        export(
            "old.csv",
            VERSIONS + ",fax",
            "1,a,2024-03-01,2024-03-03,7",
            "1,b,2024-03-03,9999-12-31,",
            "2,x,2024-03-01,2024-03-02,",
            "3,y,2024-03-01,,");
    List<String> imported = List.of("1 | a | 1..3", "1 | b | 3..", "2 | x | 1..2", "3 | y | 1..10");

    assertThat(take(of(old).withDryRun(true)).rowsLogged()).isEqualTo(5);
    assertThat(history("id", "v")).containsExactly("1 | b | 10..");
    assertThat(notes(take(of(old)))).contains("Only the import has fax", "1 delete");
    assertThat(history("id", "v")).isEqualTo(imported);
    assertThat(varve().explain("items", Map.of("id", "2")).steps())
        .extracting(Step::origin)
        .containsExactly("import:" + old + " row 4", "import:" + old + " row 4");
    assertThat(take(of(old)).rowsRead()).isZero();
    assertThat(run().notes()).isEmpty();

    retract(old, false);
    FreshLake.assertSame(pipeline, "main.items");
    retract(old, true);
    assertThat(history("id", "v")).isEqualTo(imported);
    assertVerified();
  }

  @Test
  void rejectsKeepTheirTimesThroughRetryAndRebuild() {
    table("key: id, time: ts, columns: {id: long, v: int}");
    String old =
        export(
            "old.csv",
            VERSIONS,
            "1,1,2024-03-01,2024-03-02",
            "1,1.5,2024-03-02,2024-03-04",
            "1,3,2024-03-04,2024-03-06",
            "2,1,2024-03-05,2024-03-01");
    assertThat(take(of(old)).rowsRejected()).isEqualTo(2);

    table("key: id, time: ts, columns: {id: long, v: 'decimal(12,1)'}");
    String mended =
        export(
            "mended.json",
            """
            {"table_name": "main.items", "input": 1, "row": 5, "raw": "2,1,2024-03-05,2024-03-07"}\
            """);
    sound(varve().retry(List.of(), Path.of(mended)));
    List<String> all =
        List.of("1 | 1.0 | 1..2", "1 | 1.5 | 2..4", "1 | 3.0 | 4..6", "2 | 1.0 | 5..7");
    assertThat(history("id", "v")).isEqualTo(all);

    file("items/a.csv", "Op,ts,id,v,seq", "I,2024-03-09,3,1,1");
    run();
    table(
        "key: id, time: ts, time_zone: Asia/Tokyo, sequence: seq, columns: {id: long, v:"
            + " 'decimal(12,1)'}");
    assertThat(notes(sound(varve().rebuild(List.of()))))
        .contains("rows again", "Imported versions keep their times");
    assertThat(history("id", "v")).containsAll(all).hasSize(5);
    assertVerified();
  }

  @Test
  void importedRowsGoByTimeAmongChangesThatHaveASequence() {
    table("key: id, time: ts, sequence: seq");
    file(
        "items/a.csv",
        "Op,ts,seq,id,v",
        "I,2024-03-02,1,1,b",
        "U,2024-03-06,3,1,e",
        "U,2024-03-07,2,1,d");
    run();
    take(
        of(
            export(
                "old.csv",
                VERSIONS + ",Op,ts,seq",
                "1,a,2024-03-01,2024-03-04,D,never,9",
                "1,c,2024-03-04,,U,never,9")));

    assertThat(history("v")).containsExactly("a | 1..2", "b | 2..4", "c | 4..7", "e | 7..");
    assertVerified();
  }

  @Test
  void aTableOfEventsKeepsItsKeyAndItsTypes() {
    table("");
    file(
        "items/a.json",
        """
        {"id":1}\t{"op":"c","source":{"ts_ms":1709596800000,"lsn":5},"after":{"id":1,"paid":true,"to":{"zip":7}}}\
        """);
    run();
    List<String> types = query("select column_name, column_type from (describe items)");
    String old =
        export(
            "old.csv",
            "id,paid,to,since,until",
            "1,0,\"{\"\"zip\"\":6}\",2024-03-01,2024-03-07",
            "1,f,,2024-03-07,");

    assertThat(notes(take(of(old)))).contains("The mirror takes 1 imported row from after");
    assertThat(history("paid")).containsExactly("false | 1..5", "false | 7..", "true | 5..7");
    assertThat(query("select column_name, column_type from (describe items)")).isEqualTo(types);
    assertThat(varve().status(StatusOptions.defaults()).tables().get(0).newestChange())
        .isEqualTo("2024-03-05T00:00:00Z");
  }

  @Test
  void aLoadWithoutATimeMustBeDatedWhicheverComesFirst() {
    String old = export("old.csv", VERSIONS, "1,old,2024-03-01,");
    table("key: id");
    file("items/LOAD00000001.csv", "id,v", "1,loaded");
    run();
    assertThat(refusal(of(old)))
        .contains("items/LOAD00000001.csv carries no time", "load_time", "varve drop");

    Folders.delete(pipeline.lakeFolder());
    take(of(old));
    assertThat(failingRun()).contains("Set load_time to when it was made.");
    table("key: id, load_time: 2024-03-05");
    run();
    assertThat(history("v")).containsExactly("loaded | 5..", "old | 1..5");
  }

  @Test
  void anImportBeforeTheFirstRunLeavesTheOrderOfChangesOpen() {
    table("key: id");
    String old = export("old.csv", VERSIONS, "1,a,2024-03-01,");
    take(of(old));
    retract(old, false);
    assertThat(take(of(old)).rowsLogged()).isOne();
    table("key: id, time: ts, sequence: seq");
    file("items/a.csv", "Op,ts,seq,id,v", "U,2024-03-02,1,1,b");
    run();

    assertThat(history("v")).containsExactly("a | 1..2", "b | 2..");
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"true", "false"})
  void anErasedValueTakesOnlyItsOwnVersions(boolean erasedFirst) {
    file("items/a.csv", "Op,ts,id,v", "I,2024-03-09,2,secret");
    run();
    String old =
        export(
            "old.csv",
            VERSIONS,
            "1,x,2024-03-01,2024-03-02",
            "1,secret,2024-03-02,2024-03-03",
            "1,y,2024-03-06,");
    Runnable erase = () -> varve().erase("items", List.of(Map.of("v", "secret")));
    Runnable take = () -> take(of(old));
    (erasedFirst ? List.of(erase, take) : List.of(take, erase)).forEach(Runnable::run);

    assertThat(history("id", "v")).containsExactly("1 | x | 1..2", "1 | y | 6..");
    assertThat(Traces.of("secret", pipeline.lakeFolder())).isEmpty();
    assertVerified();
  }

  @Test
  void erasedKeysStayOut() {
    file("items/a.csv", "Op,ts,id,v", "I,2024-03-09,1,a", "I,2024-03-09,2,secret");
    run();
    varve().erase("items", List.of(Map.of("id", "2")));
    String old =
        export(
            "old.csv",
            VERSIONS,
            "1,x,2024-03-01,2024-03-02",
            "2,secret,2024-03-01,2024-03-02",
            "2,secret,never,");

    assertThat(notes(take(of(old)))).contains("dropped 1 of erased keys");
    assertThat(query("select id from items__changes union all select 0 from varve.rejects"))
        .containsExactly("1", "1", "1");
  }
}
