package dev.varve.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.varve.ExitStatus;
import dev.varve.RetractOptions;
import dev.varve.RunReport;
import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.Verification;
import dev.varve.VerifyOptions;
import dev.varve.testing.Format;
import dev.varve.testing.Horizons;
import dev.varve.testing.Pipeline;
import dev.varve.testing.Row;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Plays the model's scenarios with retention at random points. The tables must be the model's, less
 * the versions that ended before the horizon.
 */
@Tag("slow")
@Execution(CONCURRENT)
class RetentionModelTest {
  private static final long QUICK_SEEDS = 4;

  /** Seeds that once found a fault which the quick ones miss. */
  private static final long[] TELLING_SEEDS = {};

  private static final Duration OVERLAP = Duration.ofMinutes(10);

  static LongStream seeds() {
    return Seeds.chosen(QUICK_SEEDS, TELLING_SEEDS);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void tablesEqualTheModelLessExpiredVersions(long seed, @TempDir Path folder) {
    Format format = Format.chosen().get((int) (seed % Format.chosen().size()));
    Pipeline pipeline = Pipeline.in(folder, format);
    Play play =
        new Play(Scenario.of(seed).in(format), seed % 7 == 3 ? pipeline.inTasksOf("1B") : pipeline);
    try {
      play.all();
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(
          "Seed %d: %s%nRepeat with -Dvarve.firstSeed=%1$d -Dvarve.seeds=1%n%s"
              .formatted(seed, e.getMessage(), play.story),
          e);
    }
  }

  private static final class Play {
    private final Scenario scenario;
    private final TableSetup setup;
    private final Pipeline pipeline;
    private final Dice dice;
    private final Intake intake = new Intake();
    private final StringBuilder story = new StringBuilder();
    private Instant horizon = Instant.MIN;

    Play(Scenario scenario, Pipeline pipeline) {
      this.scenario = scenario;
      this.setup = scenario.setup();
      this.pipeline = pipeline.settings(setup.yaml());
      this.dice = new Dice(-scenario.seed());
      story.append(setup.yaml());
    }

    void all() {
      List<InputFile> files = scenario.runs().stream().flatMap(List::stream).toList();
      for (List<InputFile> run : scenario.runs()) {
        deliver(run);
        expireUpTo(
            firstTouchedBy(files.stream().filter(file -> !intake.taken().contains(file)).toList()));
      }
      expireUpTo(Instant.MAX);
      assertVerified();
      logAllRowsAgain();
      assertVerified();
    }

    private void deliver(List<InputFile> files) {
      for (InputFile file : files) {
        pipeline.write(TableSetup.FOLDER + file.path(), scenario.textOf(file));
        intake.write(file);
        story.append("== ").append(file.path()).append('\n').append(scenario.textOf(file));
      }
      story.append("== run\n");
      sound(pipeline.run());
      intake.run();
      compare();
    }

    /**
     * Input from before a key's kept state is dropped, which the model does not know. So the
     * horizon stays behind all that is still to come, by its time and by its sequence.
     */
    private Instant firstTouchedBy(List<InputFile> coming) {
      Stream<Instant> outranking =
          intake.taken().stream()
              .flatMap(
                  file ->
                      file.acceptedRows().stream()
                          .filter(row -> !file.isLoadPart() && outranks(row, coming))
                          .map(file::timeOf));
      // A key change whose old key is not live falls back on a load's row, which must not be gone.
      Stream<Instant> loaded =
          coming.stream().flatMap(file -> file.acceptedRows().stream()).anyMatch(InputRow::inherits)
              ? times(intake.taken().stream().filter(InputFile::isLoadPart).toList())
              : Stream.empty();
      // A key that returns is dated by its row's time only if that follows its delete.
      Stream<Instant> dating =
          coming.stream()
              .flatMap(file -> file.acceptedRows().stream())
              .map(row -> row.values().get(Values.UPDATED_AT))
              .filter(text -> text != null && setup.history().rowTime() != null)
              .map(text -> LocalDateTime.parse(text.replace(' ', 'T')).toInstant(ZoneOffset.UTC));
      return Stream.of(times(coming), outranking, loaded, dating)
          .flatMap(times -> times)
          .min(Instant::compareTo)
          .map(time -> time.minus(OVERLAP))
          .orElse(Instant.MAX);
    }

    private static boolean outranks(InputRow row, List<InputFile> files) {
      return row.stamp().sequence() != null
          && files.stream()
              .filter(file -> !file.isLoadPart())
              .flatMap(file -> file.acceptedRows().stream())
              .anyMatch(
                  other ->
                      Comparator.nullsFirst(SequenceOrder::compare)
                              .compare(other.stamp().sequence(), row.stamp().sequence())
                          <= 0);
    }

    private void expireUpTo(Instant limit) {
      List<Instant> choices =
          times(intake.taken())
              .flatMap(time -> Stream.of(time, time.plus(1, ChronoUnit.MICROS)))
              .filter(time -> time.isAfter(horizon) && !time.isAfter(limit))
              .sorted()
              .toList();
      if (!choices.isEmpty() && pipeline.tables().exists(TableSetup.TABLE + "__changes")) {
        horizon =
            choices.get(
                Math.max(dice.between(0, choices.size() - 1), dice.between(0, choices.size() - 1)));
        story.append("== horizon ").append(horizon).append('\n');
        Horizons.apply(pipeline, TableSetup.TABLE, horizon);
        compare();
      }
    }

    /** Retracting the only input that has some column makes a replay. */
    private void logAllRowsAgain() {
      String path = TableSetup.FOLDER + "20250101-000000000.csv";
      String key = String.join(",", setup.key());
      pipeline.write(path, "Op,%s,extra\nI,%s,x\n".formatted(key, key.replaceAll("\\w+", "77")));
      story.append("== replay\n");
      sound(pipeline.run());
      RunReport report = varve().retract(TableSetup.TABLE, RetractOptions.of(path));
      sound(report);
      assertThat(report.tables().get(0).notes())
          .contains("Logged all of the changelog's rows again.");
      compare();
    }

    private void compare() {
      Model model = new Model(setup.key(), setup.history(), intake.taken());
      compare("mirror", TableSetup.TABLE, List.copyOf(model.mirror().values()));
      compare("history", TableSetup.TABLE + "__history", model.history(horizon));
    }

    private void compare(String output, String table, List<Row> expected) {
      if (setup.outputs().contains(output)) {
        RowComparison.assertSameRows("The " + output, pipeline.tables().rows(table), expected);
      }
    }

    private void assertVerified() {
      Verification verification = varve().verify(VerifyOptions.defaults());
      assertThat(verification.exitStatus()).as("%s", verification).isEqualTo(ExitStatus.DONE);
    }

    private Varve varve() {
      return Varve.open(Settings.load(pipeline.settingsFile()));
    }

    private static void sound(RunReport report) {
      assertThat(report.tables()).flatMap(table -> table.problems()).as("problems").isEmpty();
    }

    private static Stream<Instant> times(List<InputFile> files) {
      return files.stream().flatMap(file -> file.acceptedRows().stream().map(file::timeOf));
    }
  }
}
