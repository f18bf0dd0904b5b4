package dev.varve.benchmark.reloads;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.benchmark.data.Job;
import dev.varve.benchmark.data.Output;
import dev.varve.benchmark.data.Shape;
import dev.varve.benchmark.measure.Measurement;
import dev.varve.benchmark.plan.Contender;
import dev.varve.benchmark.plan.Trial;
import dev.varve.benchmark.report.Machine;
import dev.varve.benchmark.report.Result;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReloadResultsTest {
  private static final long MB = 1 << 20;
  private static final Shape SHAPE = Shape.usual(10_000_000);

  @TempDir Path folder;

  private static Measurement took(double seconds) {
    return new Measurement(seconds, seconds, MB, 30 * MB, 0);
  }

  private static DailySeries.Day day(int number, double erase, int lines) {
    return new DailySeries.Day(number, took(2), took(erase), took(1), lines, MB, MB);
  }

  @Test
  void targetsAreJudgedFromTheKeptFigures() throws IOException {
    Machine machine = Machine.current();
    OneReload.Figures reload =
        new OneReload.Figures(SHAPE, took(8), took(12), MB, 700 * MB, 600 * MB, 600 * MB, machine);
    Result spark =
        Result.of(
            new Trial(SHAPE, Job.RELOAD, Output.HISTORY, Contender.SPARK_WARM),
            List.of(took(30)),
            "");
    DailySeries.Figures unchanged =
        new DailySeries.Figures(
            Shape.usual(200_000),
            took(2),
            took(4),
            List.of(day(2, 2, 5), day(73, 2, 6), day(365, 5, 6)),
            machine);
    Path file = folder.resolve("reloads.json");
    new ReloadResults(
            Map.of(Part.HISTORY, reload, Part.SHUFFLED, reload),
            Map.of(Part.SPARK, spark),
            Map.of(Part.UNCHANGED, unchanged))
        .write(file);

    assertThat(ReloadResults.read(file).verdicts())
        .extracting(verdict -> verdict.measured() + ": " + verdict.met())
        .containsExactly(
            "12.00 s / 8.00 s = 1.50: true",
            "700.0 MB / 600.0 MB = 1.17: false",
            "30.0 MB / 600.0 MB = 0.05: true",
            "30.00 s / 12.00 s = 2.50: false",
            "4.00 s / 2.00 s = 2.00: false",
            "2.00 s / 2.00 s = 1.00: true",
            "5.00 s / 2.00 s = 2.50: false",
            "6 and 6 lines: true");
  }
}
