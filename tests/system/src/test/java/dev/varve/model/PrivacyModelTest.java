package dev.varve.model;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.google.common.collect.Maps;
import dev.varve.ExitStatus;
import dev.varve.RunOptions;
import dev.varve.Settings;
import dev.varve.TableReport;
import dev.varve.Varve;
import dev.varve.VerifyOptions;
import dev.varve.testing.Format;
import dev.varve.testing.Hashes;
import dev.varve.testing.Pipeline;
import dev.varve.testing.Row;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Under privacy settings, the tables are the model's for a source that obeys them itself. */
class PrivacyModelTest {
  private static final long QUICK_SEEDS = 8;

  static LongStream seeds() {
    return Seeds.chosen(QUICK_SEEDS, new long[0]);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  @Tag("slow")
  @Execution(CONCURRENT)
  void tablesEqualTheModelAfterEveryRun(long seed, @TempDir Path folder) {
    Format format = Format.chosen().get((int) (seed % Format.chosen().size()));
    Scenario scenario = Scenario.of(seed).in(format);
    TableSetup setup = scenario.setup();
    PrivacyRules rules = rulesOf(seed);
    Pipeline pipeline =
        Pipeline.in(folder, format).hashKey(Hashes.KEY).settings(setup.yaml() + rules.yaml());
    if (seed % 4 == 0) {
      pipeline.inTasksOf("1B");
    }
    Intake intake = new Intake();
    StringBuilder story = new StringBuilder(setup.yaml() + rules.yaml());
    for (List<InputFile> run : scenario.runs()) {
      for (InputFile file : run) {
        InputFile sent = rules.sent(file);
        pipeline.write(TableSetup.FOLDER + file.path(), scenario.textOf(sent));
        story.append("\n== ").append(file.path()).append('\n').append(scenario.textOf(sent));
        intake.write(sent);
      }
      story.append("== run");
      // The guard would hold a load that has no row inside the filter.
      RunOptions accepting = RunOptions.defaults().withAcceptedLoads(List.of(TableSetup.TABLE));
      assertThat(pipeline.run(accepting).tables())
          .flatMap(TableReport::problems)
          .as("%s", story)
          .isEmpty();
      intake.run();
      Model model =
          new Model(
              setup.key(), setup.history(), intake.taken().stream().map(rules::obeying).toList());
      for (String output : setup.outputs()) {
        boolean mirror = output.equals("mirror");
        RowComparison.assertSameRows(
            story + "\nThe " + output,
            withoutNulls(pipeline.tables().rows(TableSetup.TABLE + (mirror ? "" : "__history"))),
            withoutNulls(mirror ? model.mirror().values() : model.history()));
      }
    }
    assertThat(
            Varve.open(Settings.load(pipeline.settingsFile()))
                .verify(VerifyOptions.defaults())
                .exitStatus())
        .isEqualTo(ExitStatus.DONE);
  }

  @Test
  void quickSeedsDrawEverySetting() {
    assertThat(
            LongStream.rangeClosed(1, QUICK_SEEDS)
                .mapToObj(seed -> rulesOf(seed).yaml())
                .collect(joining()))
        .contains("include_columns", "exclude_columns", "[id", "amount]", "compute", "where");
  }

  private static PrivacyRules rulesOf(long seed) {
    return PrivacyRules.draw(new Dice(-seed));
  }

  /** A computed column appears only with its first value. */
  private static List<Row> withoutNulls(Collection<Row> rows) {
    return rows.stream()
        .filter(row -> !PrivacyRules.isOutside(row))
        .map(row -> new Row(Maps.filterValues(row.values(), Objects::nonNull)))
        .toList();
  }
}
