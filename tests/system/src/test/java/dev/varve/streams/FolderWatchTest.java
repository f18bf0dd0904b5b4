package dev.varve.streams;

import static dev.varve.streams.Change.item;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunOptions;
import dev.varve.RunReport;
import dev.varve.Settings;
import dev.varve.StatusOptions;
import dev.varve.TableReport;
import dev.varve.Varve;
import dev.varve.Watch;
import dev.varve.faults.ChildRun;
import dev.varve.testing.Pipeline;
import dev.varve.testing.Waiting;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A watch of a folder. */
@Execution(ExecutionMode.CONCURRENT)
class FolderWatchTest {
  @Test
  void leavesAFileAloneWhileItGrows(@TempDir Path folder) {
    Pipeline pipeline = Pipeline.in(folder).settings("interval: 100ms");
    String text = item(1, "bolt", 1).line() + item(2, "nut", 2).line();
    int pieces = 5;
    List<RunReport> rounds = new CopyOnWriteArrayList<>();
    // The listener runs between rounds, so each round finds the file longer than the last did.
    Consumer<RunReport> writer =
        round -> {
          rounds.add(round);
          if (rounds.size() <= pieces) {
            pipeline.write(
                "items/a.json", text.substring(0, text.length() * rounds.size() / pieces));
          }
        };

    Varve varve = Varve.open(Settings.load(pipeline.settingsFile()));
    try (Watch unused = varve.watch(RunOptions.defaults(), writer)) {
      Waiting.until(() -> assertThat(rounds).hasSizeGreaterThan(pieces + 4));
    }

    assertThat(rounds).allSatisfy(BrokerTest::assertDone);
    assertThat(rounds)
        .flatMap(RunReport::tables)
        .map(TableReport::rowsRead)
        .filteredOn(rows -> rows > 0)
        .containsExactly(2L);
    assertThat(pipeline.lake().lines("shop.items", "name")).containsExactly("bolt", "nut");
  }

  @Test
  void asksAboutEachTruncateButTheOneThatItWasToldOf(@TempDir Path folder) {
    Pipeline pipeline = Pipeline.in(folder).settings("interval: 100ms\ndefaults: {key: id}");
    pipeline.write("items/20240301-000000000.csv", "Op,id\nI,1\n").run();
    pipeline.remove("items").write("items/20240302-000000000.csv", "Op,id\nI,2\n");
    List<TableReport> reports = new CopyOnWriteArrayList<>();

    Varve varve = Varve.open(Settings.load(pipeline.settingsFile()));
    try (Watch unused =
        varve.watch(
            RunOptions.defaults().withTruncated(List.of("items")),
            round -> reports.addAll(round.tables()))) {
      Waiting.until(() -> assertThat(reports).anyMatch(table -> table.keys().inserted() == 1));
      pipeline.remove("items");
      Waiting.until(() -> assertThat(reports).anyMatch(TableReport::stopped));
    }

    assertThat(pipeline.lake().lines("main.items", "id")).containsExactly("2");
    assertThat(varve.status(StatusOptions.defaults()).toString())
        .contains("--truncated main.items");
  }

  @Test
  void isUnhealthyWhileATableIsStoppedAndSaysWhyOnce(@TempDir Path folder) throws Exception {
    Pipeline pipeline = Pipeline.in(folder).settings("tables: {items: {key: [id]}}");
    pipeline.write("items/20240301-000000000.csv", "Op,id,name\nI,1,bolt\n");
    pipeline.write("keyless/20240301-000000000.csv", "Op,id,name\nI,1,bolt\n");
    Endpoint endpoint = new Endpoint();

    try (ChildRun watch =
        ChildRun.start(pipeline, "--watch", "--interval=200ms", endpoint.option())) {
      Waiting.until(() -> assertThat(endpoint.get("/health")).isEqualTo("503 1 table stopped"));
      pipeline.write("items/20240302-000000000.csv", "Op,id,name\nU,1,nut\n");
      Waiting.until(
          () -> assertThat(pipeline.lake().lines("main.items", "name")).containsExactly("nut"));
      pipeline.remove("keyless");
      Waiting.until(() -> assertThat(endpoint.get("/health")).isEqualTo("200 ok"));

      ChildRun.Exit exit = watch.terminate();
      assertThat(exit.status()).as(exit.output()).isZero();
      assertThat(exit.output()).containsOnlyOnce("--key");
    }
  }
}
