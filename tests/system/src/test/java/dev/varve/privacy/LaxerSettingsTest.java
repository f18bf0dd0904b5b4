package dev.varve.privacy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Hashes;
import dev.varve.testing.PurgeStory;
import dev.varve.testing.Traces;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A laxer setting cannot bring old values back, and must not mix two forms in one column. */
class LaxerSettingsTest extends PurgeStory {
  private static final String HEADER = "Op,ts,id,v";

  private void fill(String settings) {
    privacy(settings);
    file("items/a.csv", HEADER, "I,2024-03-01,1,10");
    run();
  }

  @Test
  void itCarriesOnAndSaysOnceWhatIsGone() {
    fill("exclude_columns: v");
    privacy("");

    assertThat(run().notes())
        .singleElement()
        .asString()
        .contains("old values are gone", "a reload");
    file("items/b.csv", HEADER, "I,2024-03-02,2,20");
    assertThat(run().notes()).noneMatch(note -> note.contains("reload"));
    assertThat(mirror("id", "v")).containsExactly("1 | NULL", "2 | 20");

    privacy("where: v > 5");
    assertThat(problems(confirmedRebuild())).contains("reads 'v'", "items/a.csv");
  }

  @Test
  void anotherFilterMayOrMayNotLetMoreIn() {
    fill("where: v > 5");
    privacy("where: v > 7");

    assertThat(run().notes()).singleElement().asString().startsWith("If the new 'where' lets in");
  }

  @Test
  void hashesAreClearedBeforePlainValuesCome() {
    fill("hash_columns: v");
    privacy("");
    file("items/b.csv", HEADER, "I,2024-03-02,2,20");

    assertThat(failingRun()).contains("all old values of 'v'", "--yes");
    assertThat(purge().notes()).anyMatch(note -> note.contains("NULL in 'v'"));
    assertThat(query("select id, v from items")).containsExactly("1 | NULL");
    run();

    assertThat(query("select id, v + 1 from items")).containsExactly("1 | NULL", "2 | 21");
    assertThat(Traces.of(Hashes.of("10"), pipeline.lakeFolder())).isEmpty();
    assertVerified();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hash_columns: id", "compute: {id: id + 1}"})
  void aKeyCannotGoBack(String settings) {
    fill(settings);
    privacy("");

    assertThat(List.of(failingRun(), problems(confirmedRebuild())))
        .allMatch(
            text -> text.contains("part of the key") && text.contains("varve drop main.items"));
  }

  @Test
  void anExpressionThatIsPutBackActsOnlyOnTheRowsBetween() {
    fill("compute: {v: v * 100}");
    privacy("");
    file("items/b.csv", HEADER, "I,2024-03-02,2,20");
    run();
    privacy("compute: {v: v * 100}");

    purge();

    assertThat(mirror("id", "v")).containsExactly("1 | 1000", "2 | 2000");
    assertPurged();
  }

  @Test
  void aChangedExpressionIsWorkedOutAgainOnlyFromWhatIsStoredAsItCame() {
    fill("compute: {w: v + 1}, hash_columns: w");
    privacy("compute: {w: v + 2}, hash_columns: w");
    purge();
    assertThat(mirror("w")).containsExactly(Hashes.of("12"));

    privacy("compute: {v: v * 2, w: v + 2}, hash_columns: w");
    purge();
    privacy("compute: {v: v * 3, w: v + 2, x: v - 1}, hash_columns: w");
    assertThat(failingRun()).contains("all old values of 'v'");

    assertThat(purge().notes()).anyMatch(note -> note.contains("NULL in 'v', 'x'"));
    assertThat(query("select v, w from items")).containsExactly("NULL | " + Hashes.of("12"));
  }
}
