package dev.varve.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.MaintainOptions;
import dev.varve.RunReport;
import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.internal.format.CommitConflict;
import dev.varve.internal.format.TableName;
import dev.varve.testing.Command;
import dev.varve.testing.EveryFormat;
import dev.varve.testing.Folders;
import dev.varve.testing.Format;
import dev.varve.testing.Pipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that go from under a command: purged by another command, or lost. */
@EveryFormat
@Tag("slow")
class VanishedFilesTest {
  private static final String HEADER = "Op,ts,id,name\n";
  private static final boolean FULL = Boolean.getBoolean("varve.fullSweep");

  @Parameter Format format;
  @TempDir Path folder;
  private Pipeline pipeline;
  private Tap tap;

  @BeforeEach
  void load() {
    pipeline = Pipeline.in(folder, format);
    tap = Tap.on(pipeline);
    pipeline
        .settings("defaults: {key: id, time: ts, upkeep: {keep_commits: 3}}\ntuning: {threads: 1}")
        .write(
            "items/a.csv", HEADER + "I,2024-03-01,1,bolt\nI,2024-03-01,2,nut\nI,2024-03-01,3,pin\n")
        .run();
    pipeline.write("items/b.csv", HEADER + "U,2024-03-02,1,screw\n");
  }

  @Test
  void runPlansAgainAfterAnErasure() {
    besideErasures(
        FULL ? 1 : 9,
        when -> {
          RunReport report = pipeline.run();
          assertThat(report.exitStatus().code()).as("%s: %s", when, report).isZero();
          assertThat(pipeline.tables().lines("main.items", "name"))
              .as(when)
              .contains("screw", "nut")
              .doesNotContain("bolt");
        });
  }

  @Test
  void queryStartsAgainAfterAnErasure() {
    besideErasures(
        FULL ? 1 : 5,
        when -> {
          Command query =
              varve(
                  "query",
                  "--output",
                  "csv",
                  "--as-of",
                  "2030-01-01",
                  "select name from items where id = 2");
          assertThat(query.out().lines())
              .as("%s: %s", when, query.err())
              .containsExactly("name", "nut");
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"items", "items__history"})
  void rebuildMendsADerivedTable(String table) throws IOException {
    Path lost = loseFile(table);

    for (Command command : List.of(varve("query", "from " + table), varve("run"))) {
      assertThat(command.status()).isEqualTo(1);
      assertThat(command.out() + command.err())
          .contains(lost.getFileName().toString(), "'varve rebuild main.items'");
    }

    Command rebuild = varve("rebuild", "main.items");
    assertThat(rebuild.status()).as("%s", rebuild).isZero();
    assertThat(varve("run").status()).isZero();
    assertThat(varve("maintain").status()).isZero();
    assertThat(pipeline.tables().lines("main.items", "name"))
        .containsExactly("nut", "pin", "screw");
    assertThat(pipeline.tables().lines("main.items__history", "name"))
        .containsExactly("bolt", "nut", "pin", "screw");
  }

  @Test
  void changelogNeedsItsFileBack() throws IOException {
    Path lost = loseFile("items__changes");

    for (Command command : List.of(varve("rebuild", "items"), varve("explain", "items", "id=1"))) {
      assertThat(command.status()).isEqualTo(1);
      assertThat(command.out() + command.err())
          .contains(lost.getFileName().toString(), "Restore the file")
          .doesNotContain("varve rebuild");
    }

    Files.move(folder.resolve("lost"), lost);
    assertThat(varve("rebuild", "items").status()).isZero();
  }

  @Test
  void conflictWhileOpeningStopsThatTableAtMost() {
    Assumptions.assumeTrue(format == Format.HUDI, "only Hudi reports a conflict from a load");
    pipeline.write("parts/a.csv", HEADER + "I,2024-03-01,1,cog\n");
    AtomicInteger conflicts = new AtomicInteger(Integer.MAX_VALUE);
    Interceptor restless =
        call -> {
          if (call.subject().endsWith("items__history/.hoodie")
              && conflicts.getAndDecrement() > 0) {
            throw new CommitConflict(
                new TableName("main", "items__history"), new IllegalStateException());
          }
        };

    assertThat(tap.during(restless, pipeline::run).tables().get(0).problems())
        .singleElement()
        .asString()
        .contains("Another writer keeps changing");
    assertThat(pipeline.tables().lines("main.parts", "name")).containsExactly("cog");

    conflicts.set(2);
    assertThat(tap.during(restless, pipeline::run).exitStatus().code()).isZero();
    assertThat(pipeline.tables().lines("main.items", "name")).contains("screw");
  }

  /** Repeats a command on the same lake, held each time at a later read while a key is erased. */
  private void besideErasures(int step, Consumer<String> command) {
    Path backup = folder.resolve("backup");
    Folders.replace(backup, pipeline.lakeFolder());
    for (int read = 1; ; read += step) {
      Folders.replace(pipeline.lakeFolder(), backup);
      AtomicInteger readsLeft = new AtomicInteger(read);
      String when = "held at read " + read;
      tap.during(
          call -> {
            if (!call.kind().hasEffect() && readsLeft.decrementAndGet() == 0) {
              CompletableFuture.runAsync(this::eraseAndMaintain, work -> new Thread(work).start())
                  .join();
            }
          },
          () -> {
            command.accept(when);
            return true;
          });
      if (readsLeft.get() > 0) {
        assertThat(read).isGreaterThan(step);
        return;
      }
      assertThat(pipeline.tables().lines("main.items__history", "name"))
          .as(when)
          .doesNotContain("pin");
    }
  }

  private void eraseAndMaintain() {
    Varve varve = Varve.open(Settings.load(pipeline.settingsFile()));
    varve.erase("items", List.of(Map.of("id", "3")));
    varve.maintain(MaintainOptions.defaults());
  }

  private Path loseFile(String table) throws IOException {
    try (Stream<Path> files = Files.walk(pipeline.lakeFolder().resolve("main").resolve(table))) {
      Path lost =
          files.filter(file -> file.toString().endsWith(".parquet")).findAny().orElseThrow();
      Files.move(lost, folder.resolve("lost"));
      return lost;
    }
  }

  private Command varve(Object... words) {
    return Command.varve(
        Stream.concat(Stream.of(words), Stream.of("--config", pipeline.settingsFile())).toArray());
  }
}
