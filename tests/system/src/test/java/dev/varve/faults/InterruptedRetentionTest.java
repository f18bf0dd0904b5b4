package dev.varve.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.MaintainOptions;
import dev.varve.MaintainReport;
import dev.varve.testing.EveryFormat;
import dev.varve.testing.Folders;
import dev.varve.testing.Format;
import dev.varve.testing.Story;
import dev.varve.testing.Traces;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;

/** Retention that dies, or is overtaken by a run, at any of its commits is finished by a run. */
@EveryFormat
@Tag("slow")
class InterruptedRetentionTest extends Story {
  private static final String SETTINGS = "key: id, time: ts, rewrite_below: 0";

  @Parameter Format format;

  private Tap tap;
  private Path saved;

  @Override
  protected Format format() {
    return format;
  }

  @BeforeEach
  void fill() {
    tap = Tap.on(pipeline);
    table(SETTINGS);
    file(
        "items/a.csv",
        "Op,ts,id,v",
        "I,2001-01-01,1,secret",
        "I,2001-01-01,2,secret",
        "I,2001-01-01,3,c");
    run();
    file("items/b.csv", "Op,ts,id,v", "U,2001-01-02,1,a", "D,2001-01-02,2,");
    run();
    table(SETTINGS + ", keep_history: 7y");
    saved = folder.resolve("saved");
    Folders.replace(saved, pipeline.lakeFolder());
  }

  @Test
  void nextRunFinishesIt() {
    int commit = 1;
    for (; ; commit += format.commitStride()) {
      Folders.replace(pipeline.lakeFolder(), saved);
      Fault fault = new Fault(Fault.Mode.CRASH_AFTER, Call.Kind.WRITE_CATALOG, commit);
      Throwable unused = catchThrowable(() -> tap.during(fault, pipeline::run));
      if (fault.struck() == null) {
        break;
      }
      run();
      assertKept("after commit " + commit, "1 | a | 2..", "3 | c | 1..");
    }
    assertThat(commit).isGreaterThan(6);
  }

  @Test
  void aRunBesideItLosesNothingAndRevivesNothing() {
    file("items/c.csv", "Op,ts,id,v", "I,2001-01-01,2,secret", "U,2001-01-03,1,b");
    int commit = 1;
    for (; ; commit += 2 * format.commitStride() - 1) {
      Folders.replace(pipeline.lakeFolder(), saved);
      AtomicInteger left = new AtomicInteger(commit);
      Interceptor rival =
          call -> {
            if (call.kind() == Call.Kind.WRITE_CATALOG && left.decrementAndGet() == 0) {
              CompletableFuture.supplyAsync(pipeline::run, work -> new Thread(work).start()).join();
            }
          };
      MaintainReport unused = tap.during(rival, () -> varve().maintain(MaintainOptions.defaults()));
      if (left.get() > 0) {
        break;
      }
      run();
      assertKept("before commit " + commit, "1 | b | 3..", "3 | c | 1..");
    }
    assertThat(commit).isGreaterThan(6);
  }

  private void assertKept(String when, String... versions) {
    assertThat(history("id", "v")).as(when).containsExactly(versions);
    assertThat(Traces.of("secret", pipeline.lakeFolder())).as(when).isEmpty();
    assertVerified();
  }
}
