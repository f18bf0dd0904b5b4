package dev.varve.repair;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.RetractOptions;
import dev.varve.TableReport;
import dev.varve.testing.Story;
import org.junit.jupiter.api.Test;

/** Files that are retracted before any run has taken them, and runs after a load's retraction. */
class SkippedFilesTest extends Story {
  private static final String FIRST = "items/LOAD00000001.csv";
  private static final String SECOND = "items/LOAD00000002.csv";

  @CanIgnoreReturnValue
  private TableReport retract(RetractOptions options) {
    return sound(varve().retract("items", options));
  }

  private void assertIdle() {
    TableReport report = run();
    assertThat(report.files()).isZero();
    assertThat(report.notes()).isEmpty();
  }

  @Test
  void heldLoadIsSkippedWithAllItsPartsUntilThatIsUndone() {
    table("key: id");
    file(FIRST, "id", "1");
    file(SECOND, "id", "2");
    run();
    file(FIRST, "id,n");
    file(SECOND, "id,n");
    file("items/a.csv", "Op,id", "I,3");
    assertThat(failingRun()).contains("To skip it, run 'varve retract main.items " + FIRST + "'.");

    assertThat(retract(RetractOptions.of(FIRST)).notes())
        .containsExactly("Retracted %s, %s, which had not been taken.".formatted(FIRST, SECOND));
    assertThat(retract(RetractOptions.of(FIRST)).notes())
        .containsExactly("That input has been retracted already.");
    assertThat(run().files()).isEqualTo(1);
    file(FIRST, "id,n");
    file(SECOND, "id,n");
    assertIdle();
    assertThat(mirror("id")).containsExactly("1", "2", "3");

    assertThat(retract(RetractOptions.of(FIRST).withUndo(true)).notes())
        .containsExactly("Let the next run take %s, %s.".formatted(FIRST, SECOND));
    assertThat(failingRun()).contains("is empty");
    retract(RetractOptions.of(FIRST));
    file(FIRST, "id", "2");
    file(SECOND, "id", "4");
    run();
    assertThat(mirror("id")).containsExactly("2", "4");
    assertVerified();
  }

  @Test
  void firstInputOfATableCanBeSkipped() {
    table("key: id, loads: 'export_*'");
    file("items/export_20240301/a.csv", "id,n", "1,a");
    file("items/export_20240301/b.csv", "id,n", "1,b");
    file("items/export_20240302/a.csv", "id,n", "1,c");
    file("items/bad.csv", "id,n", "1,\"open");
    pipeline.write("items/bad.json.gz", "{\"id\":");
    assertThat(failingRun()).contains("'varve retract main.items items/export_20240301/a.csv'");

    retract(RetractOptions.of("items/export_20240301/a.csv", "items/bad.*"));

    assertThat(run().files()).isEqualTo(1);
    assertIdle();
    assertThat(mirror("id", "n")).containsExactly("1 | c");
  }

  @Test
  void nextLoadComesOutAsIfARetractedOneHadNeverCome() {
    table("key: id");
    file(FIRST, "id,n", "1,a");
    file(SECOND, "id,n", "2,a");
    run();
    file(FIRST, "id,n", "1,bad");
    file(SECOND, "id,n", "3,b");
    run();
    retract(RetractOptions.of(FIRST));
    assertIdle();

    file("items/LOAD00000003.csv", "id,n", "9,bad");
    assertThat(run().notes()).singleElement().asString().contains("waits for a new load");
    pipeline.remove("items/LOAD00000003.csv");
    // The next load's second part is the same as the retracted one's.
    file(FIRST, "id,n", "1,c");
    file(SECOND, "id,n", "3,b");
    run();

    assertThat(query("select id, n, _is_current from items__history"))
        .containsExactly("1 | a | false", "1 | c | true", "2 | a | false", "3 | b | true");
  }
}
