package dev.varve.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.varve.testing.Format;
import dev.varve.testing.Pipeline;
import java.nio.file.Path;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs a quick fixed set of seeds, or those of {@code -Dvarve.seeds=N -Dvarve.firstSeed=K}. */
class ModelTest {
  private static final long QUICK_SEEDS = 33;
  private static final long SAMPLED_SEEDS = 3;

  /** Seeds that once found a fault in the rules which the quick ones miss. */
  private static final long[] TELLING_SEEDS = {80, 150, 421, 1020, 1158, 1905, 1973};

  static Stream<Arguments> firstSeeds() {
    return seeds(Seeds::isFirst);
  }

  static Stream<Arguments> otherSeeds() {
    return seeds(seed -> !Seeds.isFirst(seed));
  }

  private static Stream<Arguments> seeds(LongPredicate wanted) {
    return Format.chosen().stream()
        .flatMap(
            format ->
                (format.isSampled()
                        ? Seeds.chosen(SAMPLED_SEEDS, new long[0])
                        : Seeds.chosen(QUICK_SEEDS, TELLING_SEEDS))
                    .filter(wanted)
                    .mapToObj(seed -> Arguments.of(format, seed)));
  }

  @ParameterizedTest(name = "{0}, seed {1}", allowZeroInvocations = true)
  @MethodSource("firstSeeds")
  @Tag("contract")
  @Execution(CONCURRENT)
  void tablesEqualTheModelForTheFirstSeeds(Format format, long seed, @TempDir Path folder) {
    tablesEqualTheModelAfterEveryRun(format, seed, folder);
  }

  @ParameterizedTest(name = "{0}, seed {1}", allowZeroInvocations = true)
  @MethodSource("otherSeeds")
  @Tag("slow")
  @Tag("contract")
  @Execution(CONCURRENT)
  void tablesEqualTheModelAfterEveryRun(Format format, long seed, @TempDir Path folder) {
    new ScenarioCheck(Scenario.of(seed).in(format), Pipeline.in(folder, format))
        .assertVarveAgreesWithModel();
  }

  static LongStream seedsInTasks() {
    return Seeds.chosen(SAMPLED_SEEDS, new long[0]);
  }

  /** Every file gets a task of its own. */
  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seedsInTasks")
  @Tag("slow")
  @Execution(CONCURRENT)
  void tablesEqualTheModelWhenWorkIsCutIntoTasks(long seed, @TempDir Path folder) {
    Format format = Format.chosen().get((int) (seed % Format.chosen().size()));
    new ScenarioCheck(Scenario.of(seed).in(format), Pipeline.in(folder, format).inTasksOf("1B"))
        .assertVarveAgreesWithModel();
  }

  /**
   * Quick seeds that together reach every plan and part for a table with a key, in a dry run's
   * words.
   */
  static Stream<Arguments> plansBySeed() {
    return Stream.of(
        Arguments.of(
            9L,
            List.of(
                "unchanged key",
                "single change",
                "from the stored rows",
                "late key",
                "the reload confirms",
                "no input is new")),
        Arguments.of(
            18L,
            List.of(
                "copy the load's 3 keys into mirror.", "reading only its keys", "alters the past")),
        Arguments.of(22L, List.of("the load is small", "all rows are written again")),
        Arguments.of(32L, List.of("no sole load")),
        Arguments.of(33L, List.of("without decoding")));
  }

  /** Each plan gives the model's tables, and so does the plain fold of the same input. */
  @ParameterizedTest(name = "seed {0}: {1}")
  @MethodSource("plansBySeed")
  @Execution(CONCURRENT)
  void everyPlanIsReachedAndEqualsThePlainFold(
      long seed, List<String> plans, @TempDir Path folder) {
    Scenario scenario = Scenario.of(seed);
    assertThat(seed).isBetween(1L, QUICK_SEEDS);

    List<String> notes =
        new ScenarioCheck(scenario, Pipeline.in(folder.resolve("shortcuts")))
            .assertAgreementWithDryRuns();
    new ScenarioCheck(scenario.withoutShortcuts(), Pipeline.in(folder.resolve("plain")))
        .assertVarveAgreesWithModel();

    assertThat(String.join("\n", notes)).contains(plans);
  }

  @Test
  void quickSeedsDrawEveryFeatureAndOutput() {
    List<Scenario> scenarios =
        LongStream.rangeClosed(1, QUICK_SEEDS).mapToObj(Scenario::of).toList();

    assertThat(scenarios).flatMap(Scenario::features).contains(Feature.values());
    assertThat(scenarios)
        .map(scenario -> scenario.setup().outputs())
        .contains(List.of("mirror"), List.of("history"), List.of("mirror", "history"));
  }
}
