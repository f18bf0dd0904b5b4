package dev.varve.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.varve.testing.EveryFormat;
import dev.varve.testing.Folders;
import dev.varve.testing.Format;
import dev.varve.testing.Pipeline;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Kills a run, and then the run that recovers from it. {@code -Dvarve.kills=N} tries more seeds. A
 * moment is a number of files in the lake, so that it does not depend on the machine's speed.
 */
@DisabledOnOs(OS.WINDOWS)
@EveryFormat
@Tag("slow")
class KillTest {
  @Parameter Format format;
  private static final int KILLED = 128 + 9;

  static LongStream seeds() {
    return LongStream.rangeClosed(1, Long.getLong("varve.kills", 4));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  @Execution(CONCURRENT)
  void nextRunEndsInTheSameTables(long seed, @TempDir Path folder) throws Exception {
    assumeTrue(seed == 1 || !format.isSampled(), "-Dvarve.fullSweep tries the other seeds");
    Pipeline pipeline = Backlog.writeTo(Pipeline.in(folder, format));
    Trial trial = new Trial(pipeline);
    SplittableRandom random = new SplittableRandom(seed);
    int firstMoment = random.nextInt(1, trial.filesWhenDone() * 3 / 4);

    assertThat(killAt(firstMoment, pipeline)).isEqualTo(KILLED);
    trial.assertOnlyWholeBatches();
    int status = killAt(firstMoment + random.nextInt(1, trial.filesWhenDone() / 4), pipeline);

    assertThat(status).isIn(KILLED, 0, 3);
    trial.assertRecovers(Trial.isDone(status));
  }

  private static int killAt(int files, Pipeline pipeline) throws Exception {
    try (ChildRun child = ChildRun.start(pipeline)) {
      while (child.isAlive() && Folders.countFiles(pipeline.lakeFolder()) < files) {
        Thread.sleep(3);
      }
      return child.kill();
    }
  }
}
