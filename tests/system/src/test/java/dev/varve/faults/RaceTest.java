package dev.varve.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.varve.testing.EveryFormat;
import dev.varve.testing.Format;
import dev.varve.testing.Pipeline;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Two runs on one lake. Either may give up, but neither may lose or double a row. */
@Execution(CONCURRENT)
@EveryFormat
@Tag("slow")
class RaceTest {
  @Parameter Format format;

  @ParameterizedTest
  @EnumSource
  void runOvertakenBeforeAnyCommitDoesNoHarm(Workload workload, @TempDir Path folder) {
    Pipeline pipeline = Pipeline.in(folder, format);
    Tap tap = Tap.on(pipeline);
    workload.prepare(pipeline);
    // With several batches, the rival also gets further than the held run had planned to.
    pipeline.settings(Workload.SETTINGS + "tuning: {batch_files: 1}\n");
    Trial trial = new Trial(pipeline);

    int commit = 1;
    while (isOvertakenAt(commit, tap, trial)) {
      commit += format.isSampled() ? 3 : 1;
    }

    assertThat(commit).as("a commit for each table at least").isGreaterThan(5);
  }

  @Test
  void processesStartedAtOnceDoNoHarm(@TempDir Path folder) throws Exception {
    Pipeline pipeline = Backlog.writeTo(Pipeline.in(folder, format));
    Trial trial = new Trial(pipeline);

    try (ChildRun one = ChildRun.start(pipeline);
        ChildRun other = ChildRun.start(pipeline)) {
      for (ChildRun.Exit exit : List.of(one.await(), other.await())) {
        assertThat(exit.status()).as(exit.output()).isIn(0, 1, 3);
        assertThat(exit.output()).doesNotContain("\tat ");
      }
    }

    trial.assertRecovers(false);
  }

  /** False once the run has fewer commits. */
  private static boolean isOvertakenAt(int commit, Tap tap, Trial trial) {
    trial.reset();
    Rival rival = new Rival(commit, trial);
    try {
      tap.during(rival, trial::attempt);
      if (!rival.done.isDone()) {
        return false;
      }
      assertThat(rival.done).as("the rival finished its work").isCompletedWithValue(true);
      trial.assertRecovers(true);
      return true;
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError("Overtaken before commit " + commit + ": " + e.getMessage(), e);
    }
  }

  /** Holds a run just before one of its commits, for as long as a whole other run takes. */
  private static final class Rival implements Interceptor {
    private final CompletableFuture<Boolean> done = new CompletableFuture<>();
    private final AtomicInteger commitsLeft;
    private final Trial trial;

    Rival(int commit, Trial trial) {
      this.commitsLeft = new AtomicInteger(commit);
      this.trial = trial;
    }

    @Override
    public void before(Call call) {
      if (call.kind() == Call.Kind.WRITE_CATALOG && commitsLeft.decrementAndGet() == 0) {
        done.completeAsync(trial::attempt, work -> new Thread(work).start()).join();
      }
    }
  }
}
