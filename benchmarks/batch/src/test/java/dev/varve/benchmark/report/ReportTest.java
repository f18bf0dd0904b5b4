package dev.varve.benchmark.report;

import static dev.varve.benchmark.plan.Contender.SPARK_COLD;
import static dev.varve.benchmark.plan.Contender.TRINO;
import static dev.varve.benchmark.plan.Contender.VARVE;
import static dev.varve.benchmark.plan.Contender.VARVE_DECLARED;
import static dev.varve.benchmark.plan.Contender.VARVE_IN_4GB;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.benchmark.data.Input;
import dev.varve.benchmark.data.Job;
import dev.varve.benchmark.data.Output;
import dev.varve.benchmark.data.Shape;
import dev.varve.benchmark.measure.Measurement;
import dev.varve.benchmark.plan.Contender;
import dev.varve.benchmark.plan.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
  private static final Trial MERGE =
      new Trial(Shape.usual(10_000_000), Job.MERGE_1, Output.MIRROR, VARVE);

  private static final Trial CSV_LOAD = MERGE.doing(Job.LOAD).on(MERGE.shape().from(Input.CSV));

  @TempDir Path folder;
  private Results results;

  @BeforeEach
  void open() throws IOException {
    results = new Results(folder.resolve("results.jsonl"));
  }

  @Test
  void resultsSurviveARestartAndARerunKeepsThePeers() throws IOException {
    add(MERGE, 400, 3);
    add(MERGE.by(TRINO), 900, 5);
    open();
    add(MERGE, 400, 2);
    open();

    assertThat(results.all()).extracting(Result::seconds).containsExactly("2.00", "5.00");
  }

  @Test
  void aTimeIsNeverSetAgainstOneFromOtherInput() throws IOException {
    add(MERGE.by(TRINO), 900, 5);

    results.add(Result.of(MERGE, List.of(Measurement.NOTHING), "other rows"));

    assertThat(results.of(MERGE.by(TRINO))).isEmpty();
  }

  @Test
  void costsAreMediansWithPricesAndLossesInBold() throws IOException {
    add(MERGE, 400, 9, 36, 40);
    add(MERGE.by(SPARK_COLD), 1600, 72);
    add(MERGE.by(TRINO), 900, 18);
    results.add(Result.failed(MERGE.by(Contender.SPARK_WARM)));
    Tables tables = new Tables(results);

    assertThat(tables.costs(trial -> true).lines())
        .endsWith(
            "| 1% merge, mirror | Varve | 3 | 36.00 | 1.00 | 72.00 | 400 | 0.5 | 1.165 |",
            "| 1% merge, mirror | Spark, tuned, cold | 1 | 72.00 | 2.00 | 144.00 | 1,600 | 0.5 |"
                + " 3.080 |",
            "| 1% merge, mirror | Spark, tuned, warm | 0 | failed |  |  |  |  |  |",
            "| 1% merge, mirror | Trino, warm | 1 | **18.00** | 0.50 | 36.00 | 900 | 0.5 | 4.883"
                + " |");
    assertThat(tables.losses(trial -> true)).contains("**1 of 2**").contains("failed: 1");
  }

  @Test
  void eachTargetIsMetMissedOrNotMeasured() throws IOException {
    add(MERGE, 400, 2);
    add(MERGE.by(SPARK_COLD), 1200, 19.9);
    add(MERGE.by(TRINO), 900, 3);
    add(MERGE.by(Contender.SPARK_WARM), 900, 5);
    results.add(Result.failed(MERGE.doing(Job.LOAD)));

    assertThat(Targets.markdown(results).lines())
        .contains(
            "| 1% merge, mirror | 10 times as fast | 19.90 s / 2.00 s = 9.95 | **missed** |",
            "| 1% merge, mirror | a third of the memory | 400 MB / 1,200 MB = 0.33 | met |",
            "| 1% merge, history | 10 times as fast |  | not measured |",
            "| first load, mirror | 3 times as fast | failed | **missed** |",
            "| 1% merge | 2 times as fast as warm Trino | mirror 1.50 | **missed** |",
            "| 1% merge | 2 times as fast as warm Spark | mirror 2.50 | half measured |");
  }

  @Test
  void growthMissesItsTargetOverTheMemoryLimit() throws IOException {
    add(MERGE.by(VARVE_IN_4GB).on(Shape.usual(1_000_000)), 400, 1);
    add(MERGE.by(VARVE_IN_4GB), 4097, 2);

    assertThat(Targets.markdown(results)).contains("= 2.00; 4,097 MB | **missed** |");
  }

  @Test
  void theManualsFiguresAreReplacedAndItsProseIsKept() throws IOException {
    Path page =
        Files.copy(Path.of("../../docs/reference/benchmarks.md"), folder.resolve("benchmarks.md"));
    Trial small = MERGE.on(Shape.usual(1000));
    add(small, 400, 1234.5);
    new Page(results, page).write();
    add(small, 400, 5432.1);
    new Page(results, page).write();

    assertThat(page)
        .content()
        .contains("| 1% merge, mirror | 5432.10 |", "## Method")
        .doesNotContain("1234.50");
    assertThat(folder.resolve("benchmarks/results.md")).content().contains("5432.10");
  }

  @Test
  void declaredAndUndeclaredLoadsShareTheirPeerButNotTheirTargets() throws IOException {
    add(CSV_LOAD, 400, 22);
    add(CSV_LOAD.by(VARVE_DECLARED), 400, 21);
    add(CSV_LOAD.by(SPARK_COLD), 400, 50);
    add(CSV_LOAD.by(Contender.FLOOR_COLD), 400, 10);
    add(CSV_LOAD.by(VARVE_DECLARED).doing(Job.MERGE_1), 400, 2.3);
    add(CSV_LOAD.by(VARVE_DECLARED).doing(Job.MERGE_1_FROM_PARQUET), 400, 2);

    assertThat(Targets.ofText(results))
        .contains(
            "CSV, types undeclared | 2 times as fast as Spark | 50.00 s / 22.00 s = 2.27 | met |",
            "CSV, types declared | 2.5 times as fast as Spark | 50.00 s / 21.00 s = 2.38 |"
                + " **missed** |",
            "at most 2.5 times as long as the floor | 22.00 s / 10.00 s = 2.20 | met |",
            "at most 2 times as long as the floor | 21.00 s / 10.00 s = 2.10 | **missed** |",
            "the merge from Parquet | 2.30 s / 2.00 s = 1.15 | met |",
            "| 2 million Debezium events in JSON files | at most 3 times as long as the floor |  |"
                + " not measured |");
  }

  @Test
  void publishingTextLeavesEveryOtherFigure() throws IOException {
    Path page =
        Files.writeString(
            folder.resolve("benchmarks.md"),
            Stream.of("targets", "costs", "times", "formats", "sizes", "text")
                .map(name -> "<!-- figures: %s -->\nold %s\n<!-- end -->\n".formatted(name, name))
                .collect(joining()));
    add(MERGE.on(Shape.usual(1000)), 400, 2);
    new Page(results, page).write();
    String before = Files.readString(page);

    add(CSV_LOAD, 400, 77);
    add(CSV_LOAD.by(SPARK_COLD), 400, 66);
    results.add(Result.failed(CSV_LOAD.by(Contender.FLOOR_COLD)));
    open();
    new Page(results, page).write();

    assertThat(page)
        .content()
        .startsWith(before.substring(0, before.indexOf("<!-- figures: text")))
        .contains("old sizes", "66.00 s / 77.00 s");
  }

  @Test
  void aStoredResultThatNamesNoInputIsFromParquet() throws IOException {
    add(MERGE, 400, 2);
    Path file = folder.resolve("results.jsonl");
    Files.writeString(file, Files.readString(file).replace(",\"input\":\"PARQUET\"", ""));
    open();

    assertThat(file).content().doesNotContain("input");
    assertThat(results.timed(MERGE)).isPresent();
  }

  private void add(Trial trial, long megabytes, double... seconds) throws IOException {
    List<Measurement> runs =
        Arrays.stream(seconds)
            .mapToObj(wall -> new Measurement(wall, 2 * wall, megabytes << 20, 1 << 19, 1 << 30))
            .toList();
    results.add(new Result(trial, runs, "rows", new Machine(2, "aarch64", 24, "17")));
  }
}
