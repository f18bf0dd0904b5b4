package dev.varve.benchmark.sizes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.benchmark.measure.Measurement;
import dev.varve.benchmark.report.Machine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SizeResultTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "TRUNCATES, 1024, 23.9, 1024, true",
    "TRUNCATES, 500, 24.1, 500, false",
    "TRUNCATES, 1025, 3, 500, false",
    "TRUNCATES, 500, 3, 1025, false",
    "PUSHES, 500, 239, 500, true",
    "PUSHES, 500, 241, 500, false",
    "PUSHED_ARRAYS, 500, 24.1, 500, false"
  })
  void timeMayGrowAsTheTablesDoAndBothRunsKeepToTheMemory(
      SizeCase sizeCase, long smallerPeak, double largerSeconds, long largerPeak, boolean met) {
    assertThat(result(sizeCase, run(2, smallerPeak), run(largerSeconds, largerPeak)).met())
        .isEqualTo(met);
  }

  @Test
  void publishingACaseReplacesOnlyItsOwnRow() throws IOException {
    String other = "<!-- figures: targets -->\nkept\n<!-- end -->\n";
    Path page =
        Files.writeString(
            folder.resolve("benchmarks.md"), other + "<!-- figures: sizes -->\n<!-- end -->\n");

    SizesBenchmark.publish(result(SizeCase.SPACES), page);
    SizesBenchmark.publish(result(SizeCase.TRUNCATES, run(2, 300)), page);
    SizesBenchmark.publish(result(SizeCase.SPACES, run(2, 300), run(5, 400)), page);

    assertThat(page)
        .content()
        .startsWith(other)
        .containsOnlyOnce("`spaces`")
        .contains(
            "| 300 → 3,000 truncates | 2.0 → failed |  | 300 → failed | **missed** |",
            "| 300 → 3,000 spaces | 2.0 → 5.0 | 2.5, of at most 12 | 300 → 400 | met |");
  }

  private static SizeResult result(SizeCase sizeCase, Measurement... runs) {
    return new SizeResult(sizeCase, 300, List.of(runs), new Machine(2, "aarch64", 24, "17"));
  }

  private static Measurement run(double seconds, long megabytes) {
    return new Measurement(seconds, seconds, megabytes << 20, 0, 0);
  }
}
