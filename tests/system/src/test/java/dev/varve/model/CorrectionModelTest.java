package dev.varve.model;

import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.varve.testing.Format;
import dev.varve.testing.Pipeline;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs a quick fixed set of seeds, or those of {@code -Dvarve.seeds=N -Dvarve.firstSeed=K}. */
@Tag("slow")
class CorrectionModelTest {
  private static final long QUICK_SEEDS = 5;

  /** Of every five seeds, one is for Delta, one for Hudi, and one is cut into tasks. */
  private static final int KINDS = 5;

  static LongStream seeds() {
    return Seeds.chosen(QUICK_SEEDS, new long[0]);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  @Execution(CONCURRENT)
  void tablesAreThoseOfALakeThatNeverHadTheMistakes(long seed, @TempDir Path folder) {
    List<Format> formats = Format.chosen();
    int kind = (int) (seed % KINDS);
    Format format = formats.get(kind < formats.size() ? kind : 0);
    Pipeline pipeline = Pipeline.in(folder, format);
    new CorrectionCheck(
            Scenario.of(seed).in(format), kind == KINDS - 1 ? pipeline.inTasksOf("1B") : pipeline)
        .assertVarveAgreesWithModel();
  }
}
