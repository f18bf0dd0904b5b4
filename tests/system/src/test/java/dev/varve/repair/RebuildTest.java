package dev.varve.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.testing.Story;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RebuildTest extends Story {
  @BeforeEach
  void changes() {
    file("items/LOAD00000001.csv", "ts,id,part,edited,n", "2024-03-01,1,1,2024-03-01,1.5");
    file(
        "items/a.csv",
        "Op,ts,id,part,edited,n",
        "U,2024-03-02,1,1,2024-03-09,2",
        "U,2024-03-03,1,2,2024-03-08,3",
        "U,never,1,2,2024-03-04,4");
    run();
    pipeline.remove("items");
  }

  @Test
  void changedKeyAsksForARebuild() {
    table("key: [id, part], time: ts");
    assertThat(failingRun()).contains("key", "varve rebuild main.items");
    assertThat(mirror("n")).containsExactly("3.0");

    sound(varve().rebuild(List.of("items")));
    assertThat(mirror("part", "n")).containsExactly("1 | 2.0", "2 | 3.0");
    run();
    assertVerified();
  }

  @Test
  void changedHistorySettingAsksForARebuildThatIsOneCommit() {
    table("key: id, time: ts, history: {ignore: [n, edited], open_end: 2250-01-01}");
    assertThat(failingRun()).contains("history.ignore", "rebuild");
    int before = commits("main.items__history");

    sound(varve().rebuild(List.of("items")));
    assertThat(history("part", "n")).containsExactly("1 | 2.0 | 1..3", "2 | 3.0 | 3..1");
    assertThat(commits("main.items__history")).isEqualTo(before + 1);
  }

  @Test
  void changedTimeColumnOrdersAllRowsAgain() {
    table("key: id, time: edited");
    assertThat(failingRun()).contains("'ts'", "'edited'", "rebuild");

    sound(varve().rebuild(List.of("items")));
    assertThat(history("n")).containsExactly("1.5 | 1..4", "2.0 | 9..", "3.0 | 8..9", "4.0 | 4..8");
    assertThat(pipeline.lake().types("main.items")).containsKey("ts").doesNotContainKey("edited");
    assertThat(pipeline.lake().rows("varve.rejects")).isEmpty();
    file("items/b.csv", "Op,ts,id,part,edited,n", "U,2024-03-10,1,1,2024-03-10,n/a");
    run();
    assertThat(history("n"))
        .containsExactly("1.5 | 1..4", "2 | 9..10", "3 | 8..9", "4 | 4..8", "n/a | 10..");
    assertVerified();
  }

  @Test
  void timeColumnThatWasNeverLoggedIsRefused() {
    table("key: id, time: editted");

    assertThat(problems(varve().rebuild(List.of("items")))).contains("Did you mean 'edited'?");
    assertThat(mirror("n")).containsExactly("3.0");
  }

  @Test
  void aRenameMustNeitherJoinTwoValuesNorChangeUnnoticed() {
    table("key: id, time: ts, renames: {part: n}");
    assertThat(failingRun()).contains("one column of 'part' and 'n'", "3 rows");
    table("key: id, time: ts, renames: {n: nmae}");
    run();
    table("key: id, time: ts, renames: {n: name}");
    assertThat(failingRun()).contains("add 'nmae: name' to 'renames'");
    table("key: id, time: ts, renames: {n: name, nmae: name}");
    run();
    table("key: id, time: ts, renames: {nmae: name}");
    assertThat(run().notes().toString())
        .contains("The rename of 'n' to 'name' is gone from the settings, but still holds");
    assertThat(mirror("part", "name")).containsExactly("2 | 3.0");
  }

  @Test
  void aPreviewCountsTheRejectsAndChangesNothing() {
    table("key: id, time: ts, columns: {n: int}");
    assertThat(varve().previewRebuild(List.of("items")).tables().get(0).rowsRejected()).isOne();
    assertThat(history("n")).contains("1.5 | 1..2");
  }

  @Test
  void aTimeFormatWithAnUnknownSpecifierIsAWrongSetting() {
    table("key: id, time: ts, time_format: '%Y-%Q'");
    assertThatThrownBy(this::varve).hasMessageContaining("must be a strptime pattern");
  }

  @Test
  void lakeAloneIsEnough() {
    List<String> before = history("n");

    sound(Varve.open(Settings.empty().lake(pipeline.lakeFolder())).rebuild(List.of("items")));
    assertThat(history("n")).isEqualTo(before).hasSize(3);
  }
}
