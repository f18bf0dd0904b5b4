package dev.varve.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.KeyCounts;
import dev.varve.RunOptions;
import dev.varve.TableReport;
import dev.varve.testing.Story;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a dry run says of each merge plan, and the same tables with each shortcut turned off. */
class MergePlansTest extends Story {
  private static final String MERGE = "Would merge into history and mirror incrementally: ";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''             | copy the load's 2 keys into history and mirror, without decoding its columns
          splice_columns | copy the load's 2 keys into history and mirror
          copy_load      | fold all events of 2 keys into history and mirror, since a shortcut is turned off
          """)
  void soleLoad(String off, String plan) {
    turnOff(off);
    String row = "SELECT TIMESTAMP '2024-03-01' AS ts, %s AS id, '%s' AS name";
    parquet("items/LOAD00000001.parquet", row.formatted("1", "a"));
    parquet("items/LOAD00000002.parquet", row.formatted("2", "b"));

    assertThat(planThenRun()).containsExactly("Would " + plan + ".");
    assertThat(history("id", "name")).containsExactly("1 | a | 1..", "2 | b | 1..");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''             | apply the single change of 1 key, fold 1 key from the stored rows, fold all events of 1 late key
          single_changes | fold 2 keys from the stored rows, fold all events of 1 late key
          seeds          | apply the single change of 1 key, fold all events of 2 late keys
          """)
  void changes(String off, String steps) {
    turnOff(off);
    load(1, "1,a", "2,b", "3,c", "4,d");
    file("items/a.csv", "Op,ts,id,name", "U,2024-03-05,3,c5");
    run();
    file(
        "items/b.csv",
        "Op,ts,id,name",
        "U,2024-03-06,1,a6",
        "U,2024-03-06,2,b6",
        "D,2024-03-07,2,",
        "U,2024-03-03,3,c3");

    assertThat(planThenRun()).containsExactly(MERGE + steps + ".");
    assertThat(mirror("id", "name")).containsExactly("1 | a6", "3 | c5", "4 | d");
    assertThat(history("name"))
        .containsExactlyInAnyOrder(
            "a | 1..6",
            "a6 | 6..",
            "b | 1..6",
            "b6 | 6..7",
            "c | 1..3",
            "c3 | 3..5",
            "c5 | 5..",
            "d | 1..");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''             | apply the single change of 1 key, fold 1 key from the stored rows, set aside 1 key that the reload confirms
          single_changes | fold 2 keys from the stored rows, set aside 1 key that the reload confirms
          confirmed_keys | fold 3 keys from the stored rows
          """)
  void reload(String off, String steps) {
    turnOff(off);
    load(1, "1,a", "2,b", "3,c");
    run();
    load(4, "1,a", "2,b4");

    assertThat(planThenRun()).containsExactly(MERGE + steps + ".");
    assertThat(history("name"))
        .containsExactlyInAnyOrder("a | 1..", "b | 1..4", "b4 | 4..", "c | 1..4");
  }

  @ParameterizedTest
  @CsvSource({"'', 1, 0", "keys_only, 0, 1"})
  void readingOnlyKeysCountsARepeatedRowAsUpdated(String off, long updated, long unchanged) {
    pipeline.settings(
        "defaults: {key: id, time: ts, outputs: [mirror]}\n"
            + "tuning: {compare_rows: 0, test_shortcuts: {off: [%s]}}".formatted(off));
    load(1, "1,a");
    run();
    file("items/a.csv", "Op,ts,id,name", "U,2024-03-05,1,a");

    assertThat(run().keys()).isEqualTo(new KeyCounts(0, updated, 0, 0, unchanged));
    assertThat(mirror("id", "name")).containsExactly("1 | a");
  }

  @Test
  void tableWithoutAKey() {
    table("mode: append, time: ts");
    file("items/a.csv", "Op,ts,id,name", "I,2024-03-05,1,a", "I,2024-03-05,1,a");

    assertThat(planThenRun())
        .singleElement()
        .asString()
        .matches("Would append 2 rows to .*mirror and retire 0 rows, since the table has no key.");
    assertThat(mirror("id", "name")).containsExactly("1 | a", "1 | a");
  }

  @Test
  void dryRunSaysWhatItWouldDoToColumns() {
    load(1, "1,a");
    run();
    file("items/a.csv", "Op,ts,id,name,size", "I,2024-03-05,x,b,7");

    assertThat(dryRun().notes())
        .anyMatch(note -> note.startsWith("Would write main.items again"))
        .anyMatch(note -> note.startsWith("Would add the column 'size'"))
        .anyMatch(note -> note.startsWith("Would change the column 'id'"))
        .allMatch(note -> note.startsWith("Would "));
    assertThat(run().notes())
        .anyMatch(note -> note.startsWith("Wrote main.items again"))
        .anyMatch(note -> note.startsWith("Added the column 'size'"));
  }

  @Test
  void theSwitchIsNotOfferedToUsers() {
    pipeline.settings("tuning: {test_shortcut: 1}");

    assertThatThrownBy(pipeline::run)
        .hasMessageContaining("Unknown setting")
        .hasMessageNotContaining("test_shortcuts");
  }

  private void turnOff(String shortcut) {
    pipeline.settings(
        "defaults: {key: id, time: ts}\ntuning: {test_shortcuts: {off: [%s]}}".formatted(shortcut));
  }

  private void load(int day, String... rows) {
    StringBuilder text = new StringBuilder("ts,id,name\n");
    for (String row : rows) {
      text.append("2024-03-0").append(day).append(',').append(row).append('\n');
    }
    pipeline.write("items/LOAD00000001.csv", text.toString());
  }

  private TableReport dryRun() {
    return sound(pipeline.run(RunOptions.defaults().withDryRun(true)));
  }

  /** Gives the notes that only the dry run has, once the real run has counted the same keys. */
  private List<String> planThenRun() {
    TableReport planned = dryRun();
    TableReport done = run();
    assertThat(done.keys()).isEqualTo(planned.keys());
    assertThat(done.notes()).noneMatch(note -> note.startsWith("Would"));
    return planned.notes().stream().filter(note -> !done.notes().contains(note)).toList();
  }
}
