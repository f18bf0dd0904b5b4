package dev.varve.inspect;

import static dev.varve.inspect.Shell.api;
import static dev.varve.inspect.Shell.varve;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ExitStatus;
import dev.varve.Explanation;
import dev.varve.Finding;
import dev.varve.VerifyOptions;
import dev.varve.testing.Pipeline;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With tasks this small, the fold carries references. Users see only the values. */
class LargeValuesTest {
  private static final String OLD = "old".repeat(1000);
  private static final String NEW = "new".repeat(1000);
  private static final String HEADER = "Op,ts,id,n,body\n";

  private Pipeline pipeline;

  @BeforeEach
  void start(@TempDir Path folder) {
    pipeline =
        Pipeline.in(folder)
            .settings(
                "tuning: {task_rows: 1}\ndefaults: {key: id, time: ts, unavailable_value: '?'}");
    pipeline.write("items/a.csv", HEADER + "I,2024-03-01,1,1," + OLD + "\n").run();
    pipeline.write("items/b.csv", HEADER + "U,2024-03-02,1,2,?\nU,2024-03-04,1,4,?\n").run();
  }

  @Test
  void aValueComesFromAnEarlierBatchOrALateChange() {
    assertThat(history()).containsExactlyInAnyOrder("1 | " + OLD, "2 | " + OLD, "4 | " + OLD);

    pipeline.write("items/c.csv", HEADER + "U,2024-03-03,1,3," + NEW + "\n").run();

    assertThat(history())
        .containsExactlyInAnyOrder("1 | " + OLD, "2 | " + OLD, "3 | " + NEW, "4 | " + NEW);
    assertThat(pipeline.lake().lines("main.items", "n", "body")).containsExactly("4 | " + NEW);
    Explanation explained = api(pipeline).explain("items", Map.of("id", "1"));
    assertThat(explained.row()).containsEntry("body", NEW);
    assertThat(explained.steps().get(2).changes())
        .contains(new Explanation.Change("body", OLD, NEW));
    assertThat(findings()).isEmpty();
  }

  @Test
  void verifyShowsTheValuesThatDifferAndThePastIsFoldedAgain() {
    new Damage(pipeline)
        .edit("main.items__history", rows -> rows.forEach(row -> row.setField("body", NEW)));

    assertThat(findings())
        .filteredOn(finding -> finding.check() == Finding.Check.HISTORY)
        .flatMap(Finding::examples)
        .flatMap(Finding.Example::differences)
        .containsOnly(new Finding.Difference("body", OLD, NEW));
    String sql = "SELECT 'n' || n || ':' || (body = repeat('old', 1000)) FROM items";
    assertThat(varve(pipeline, "query", "--as-of", "2024-03-03", sql).out()).contains("n2:true");

    assertThat(api(pipeline).rebuild(List.of("items")).exitStatus()).isEqualTo(ExitStatus.DONE);
    assertThat(history()).containsExactlyInAnyOrder("1 | " + OLD, "2 | " + OLD, "4 | " + OLD);
  }

  private List<String> history() {
    return pipeline.lake().lines("main.items__history", "n", "body");
  }

  private List<Finding> findings() {
    return api(pipeline).verify(VerifyOptions.defaults()).findings();
  }
}
