package dev.varve.inspect;

import static dev.varve.inspect.Shell.api;
import static dev.varve.inspect.Shell.varve;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.varve.Explanation;
import dev.varve.Explanation.Change;
import dev.varve.Explanation.Fate;
import dev.varve.Explanation.Step;
import dev.varve.testing.Pipeline;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExplainTest {
  private Pipeline pipeline;

  @BeforeEach
  void start(@TempDir Path folder) {
    pipeline = Pipeline.in(folder).settings("defaults: {key: id, time: ts}");
  }

  @Test
  void givesEachChangeItsOriginAndFate() {
    pipeline
        .write("items/LOAD00000001.csv", "ts,id,name,n\n2024-03-01,1,a,1\n2024-03-01,2,b,1\n")
        .write(
            "items/a.csv",
            "Op,ts,id,name,n\nU,2024-03-03,2,x,1\nU,2024-03-03,2,c,1\nU,2024-03-04,2,c,1\n")
        .run();
    pipeline
        .write(
            "items/b.csv",
            "Op,ts,id,name,n\nU,2024-03-03,2,x,1\nU,2024-03-03,2,c,1\nU,2024-03-02,2,b,\n")
        .run();
    pipeline.write("items/LOAD00000001.csv", "ts,id,name,n\n2024-03-05,1,a,1\n").run();

    Explanation life = api(pipeline).explain("items", Map.of("ID", "2"));

    assertThat(life.steps())
        .extracting(Step::origin, Step::fate, Step::late)
        .containsExactly(
            tuple("items/LOAD00000001.csv row 3", Fate.OPENED, false),
            tuple("items/b.csv row 4", Fate.OPENED, true),
            tuple("items/a.csv row 2", Fate.OVERTAKEN, false),
            tuple("items/a.csv row 3", Fate.OPENED, false),
            tuple("items/b.csv row 2", Fate.RESENT, false),
            tuple("items/b.csv row 3", Fate.RESENT, false),
            tuple("items/a.csv row 4", Fate.UNCHANGED, false),
            tuple("the load items/LOAD00000001.csv of 2024-03-05T00:00:00Z", Fate.IMPUTED, false));
    assertThat(life.steps().get(3).changes())
        .containsExactly(new Change("name", "b", "c"), new Change("n", null, "1"));
    assertThat(life.steps().get(1).batch()).isEqualTo(life.steps().get(2).batch() + 1);
    assertThat(life.row()).isNull();
    assertThat(varve(pipeline, "explain", "items", "id=2").out())
        .startsWith("main.items id=2 was imputed as deleted at 2024-03-05T00:00:00Z.")
        .contains("opened a version; arrived late", "name: 'b' -> 'c'");
    assertThat(
            varve(pipeline, "explain", "items", "id=2", "--json")
                .json()
                .at("/steps/4/fate")
                .asText())
        .isEqualTo("resent");
  }

  @Test
  void blamesARepeatThatAlteredTheResult() {
    pipeline
        .write("items/a.csv", "Op,ts,id,name\nU,2024-03-01,1,old\nU,2024-03-01,1,new\n")
        .write("items/b.csv", "Op,ts,id,name\nU,2024-03-01,1,old\n")
        .run();

    Explanation life = api(pipeline).explain("items", Map.of("id", "1"));

    assertThat(life.steps())
        .extracting(Step::fate)
        .containsExactly(Fate.OVERTAKEN, Fate.OVERTAKEN, Fate.OPENED);
    assertThat(life.row()).containsEntry("name", "old");
  }

  @Test
  void followsValuesAcrossChangesOfKey() {
    pipeline
        .settings(
            "defaults: {key: id, time: ts, unavailable_value: TOAST, history: {ignore: [seen]}}")
        .write(
            "items/a.csv",
            """
            Op,ts,id,text,seen,BI_id
            I,2024-03-01,1,long,1,
            U,2024-03-02,2,TOAST,1,1
            U,2024-03-03,3,TOAST,1,2
            U,2024-03-04,3,TOAST,2,3
            """)
        .run();

    Explanation last = api(pipeline).explain("items", Map.of("id", "3"));
    Explanation middle = api(pipeline).explain("items", Map.of("id", "2"));

    assertThat(last.row()).containsEntry("text", "long");
    assertThat(last.steps()).extracting(Step::fate).containsExactly(Fate.OPENED, Fate.AMENDED);
    assertThat(middle.steps())
        .extracting(Step::fate, Step::otherKey)
        .containsExactly(tuple(Fate.OPENED, "id=1"), tuple(Fate.DELETED, "id=3"));
  }

  @Test
  void creditsATruncateAndTheFirstOfTwoDeletes() {
    String event =
        """
        {"op": "%s", "before": %s, "after": %s, "source": {"connector": "postgresql", "name": "db", \
        "schema": "public", "table": "docs", "ts_ms": 170925120%d000, "lsn": %d}}
        """;
    String row = "{\"id\": 1}";
    pipeline
        .settings("defaults: {key: id}")
        .write(
            "events.json",
            event.formatted("c", null, row, 1, 1)
                + event.formatted("t", null, null, 2, 2)
                + event.formatted("c", null, row, 3, 3)
                + event.formatted("d", row, null, 4, 4)
                + event.formatted("d", row, null, 4, 5))
        .run();

    assertThat(api(pipeline).explain("docs", Map.of("id", "1")).steps())
        .extracting(Step::operation, Step::fate)
        .containsExactly(
            tuple("insert", Fate.OPENED),
            tuple("truncate", Fate.DELETED),
            tuple("insert", Fate.OPENED),
            tuple("delete", Fate.DELETED),
            tuple("delete", Fate.UNCHANGED));
    assertThat(varve(pipeline, "verify").out()).contains("docs: ok");
  }

  @Test
  void showsRowsOfALeftOverPart() {
    pipeline
        .write("items/LOAD00000001.csv", "ts,id,name\n2024-03-05,1,a\n")
        .write("items/LOAD00000002.csv", "ts,id,name\n2024-03-01,2,b\n")
        .run();

    assertThat(api(pipeline).explain("items", Map.of("id", "2")).steps())
        .extracting(Step::origin, Step::fate)
        .containsExactly(tuple("items/LOAD00000002.csv row 2", Fate.SET_ASIDE));
  }

  @Test
  void namesRejectsAndPendingFilesForAKeyThatNeverArrived() {
    pipeline
        .write("items/a.csv", "Op,ts,ID,name\nI,2024-03-01,1,a\nI,soon,7,b\nI,2024-03-01,,c\n")
        .write("items/torn.parquet", "PAR1")
        .write("stuck/torn.parquet", "PAR1")
        .run();

    assertThat(varve(pipeline, "explain", "items", "id=7").out())
        .contains(
            "was seen only in rejected rows", "the time 'soon'", "items/a.csv row 3", "I,soon,7,b");
    assertThat(varve(pipeline, "explain", "items", "id=8").out())
        .contains(
            "was never seen",
            "items/torn.parquet is pending",
            "1 row of this table without a readable key")
        .doesNotContain("soon");
    assertThat(varve(pipeline, "explain", "stuck", "id=8").out())
        .contains("was never seen", "stuck/torn.parquet is pending");
  }

  @Test
  void matchesKeysByTypedValueAndRefusesWrongOnes() {
    String rows = "ts,id,part,n\n2024-03-01,1,o'x,1\n2024-03-01,1,,2\n2024-03-01,1,\"\",3\n";
    pipeline
        .settings("defaults: {key: [id, part], time: ts}")
        .write("shop/lines/a.csv", rows)
        .write("crm/lines/a.csv", rows)
        .run();

    assertThat(
            Stream.of("part=o'x", "part=", "part=\"\"")
                .map(
                    part ->
                        varve(pipeline, "explain", "shop.lines", "id=01", part, "--json")
                            .json()
                            .at("/row/n")
                            .asText()))
        .containsExactly("1", "2", "3");
    assertRefused("Add the namespace", "lines", "id=1");
    assertRefused("Did you mean 'shop.lines'?", "shop.line", "id=1");
    assertRefused("Give id=VALUE part=VALUE", "shop.lines", "id=1");
    assertRefused("'n' is not part of the key", "shop.lines", "n=1");
    assertRefused("as COLUMN=VALUE", "shop.lines", "1");
    assertRefused("'1.5' cannot be a value of 'id'", "shop.lines", "id=1.5", "part=x");
  }

  private void assertRefused(String message, String... arguments) {
    Shell result =
        varve(
            pipeline,
            Stream.concat(Stream.of("explain"), Stream.of(arguments)).toArray(String[]::new));
    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).contains(message);
  }
}
