package dev.varve.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.varve.EraseOptions;
import dev.varve.Settings;
import dev.varve.TableReport;
import dev.varve.Varve;
import dev.varve.VerifyOptions;
import dev.varve.testing.Format;
import dev.varve.testing.Pipeline;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * After an erasure by a column, the tables are the model's without the versions that had the value.
 */
@Tag("slow")
class ErasureModelTest {
  private static final long QUICK_SEEDS = 4;

  static LongStream seeds() {
    return Seeds.chosen(QUICK_SEEDS, new long[0]);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  @Execution(CONCURRENT)
  void tablesEqualTheModelWheneverTheErasureComes(long seed, @TempDir Path folder) {
    Format format = Format.chosen().get((int) (seed % Format.chosen().size()));
    Scenario scenario = Scenario.of(seed).in(format);
    TableSetup setup = scenario.setup();
    Dice dice = new Dice(-seed);
    ErasedValue erased =
        dice.pick(
            List.of(new ErasedValue(Values.TIER, "gold"), new ErasedValue(Values.NAME, "oak")));
    Pipeline pipeline = Pipeline.in(folder, format).settings(setup.yaml());
    if (seed % 4 == 0) {
      pipeline.inTasksOf("1B");
    }
    List<List<InputFile>> runs = scenario.runs();
    // A partial update that has been dropped cannot return when an earlier change comes late.
    boolean partial =
        runs.stream()
            .flatMap(List::stream)
            .flatMap(file -> file.rows().stream())
            .anyMatch(row -> row.values().containsValue(InputRow.UNAVAILABLE));
    int erasedAfter = dice.between(partial ? Math.max(0, runs.size() - 2) : 0, runs.size() - 1);
    Intake intake = new Intake();
    StringBuilder story = new StringBuilder(setup.yaml());
    Varve varve = Varve.open(Settings.load(pipeline.settingsFile()));
    for (int run = 0; run < runs.size(); run++) {
      for (InputFile given : runs.get(run)) {
        InputFile file = withoutValueInRejects(given, erased);
        pipeline.write(TableSetup.FOLDER + file.path(), scenario.textOf(file));
        story.append("\n== ").append(file.path()).append('\n').append(scenario.textOf(file));
        intake.write(file);
      }
      story.append("== run");
      assertThat(pipeline.run().tables()).flatMap(TableReport::problems).as("%s", story).isEmpty();
      intake.run();
      if (run == erasedAfter) {
        story.append("\n== erase ").append(erased);
        EraseOptions options =
            EraseOptions.everywhere(List.of(Map.of(erased.column(), erased.value())));
        assertThat(varve.erase(options.withEvenIfUnseen(true)).problems())
            .as("%s", story)
            .isEmpty();
      }
      if (run >= erasedAfter) {
        Model model = new Model(setup.key(), setup.history(), intake.taken(), erased);
        for (String output : setup.outputs()) {
          boolean mirror = output.equals("mirror");
          RowComparison.assertSameRows(
              story + "\nThe " + output,
              pipeline.tables().rows(TableSetup.TABLE + (mirror ? "" : "__history")),
              mirror ? List.copyOf(model.mirror().values()) : model.history());
        }
      }
    }
    assertThat(varve.verify(VerifyOptions.defaults()).findings()).as("%s", story).isEmpty();
  }

  /** A load's reject keeps keys alive, which the model has no rule to take back. */
  private static InputFile withoutValueInRejects(InputFile file, ErasedValue erased) {
    List<InputRow> rows = new ArrayList<>(file.rows());
    rows.replaceAll(
        row -> {
          Map<String, String> values = new HashMap<>(row.values());
          return row.isRejected() && values.remove(erased.column(), erased.value())
              ? row.withValues(values)
              : row;
        });
    return new InputFile(file.path(), file.timeInName(), file.columns(), rows);
  }
}
