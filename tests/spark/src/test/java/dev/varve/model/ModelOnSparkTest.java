package dev.varve.model;

import dev.varve.onspark.SharedCluster;
import dev.varve.testing.Format;
import dev.varve.testing.Pipeline;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The model test on real executors: a few seeds, or {@code -Dvarve.seeds=N} for each format. */
class ModelOnSparkTest {
  static Stream<Arguments> seeds() {
    return Format.chosen().stream()
        .flatMap(
            format ->
                Seeds.chosen(format.isSampled() ? 1 : 3, new long[0])
                    .mapToObj(seed -> Arguments.of(format, seed)));
  }

  @ParameterizedTest(name = "{0}, seed {1}")
  @MethodSource("seeds")
  void tablesEqualTheModelAfterEveryRun(Format format, long seed, @TempDir Path folder) {
    ScenarioCheck check =
        new ScenarioCheck(Scenario.of(seed).in(format), Pipeline.in(folder, format));
    SharedCluster.get().during(check::assertVarveAgreesWithModel);
  }
}
