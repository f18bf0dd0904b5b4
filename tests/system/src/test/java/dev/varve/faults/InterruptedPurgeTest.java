package dev.varve.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.StatusOptions;
import dev.varve.testing.EveryFormat;
import dev.varve.testing.Folders;
import dev.varve.testing.Format;
import dev.varve.testing.Hashes;
import dev.varve.testing.PurgeStory;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;

/** A purge that dies at any commit has changed nothing, or is finished by the next run. */
@EveryFormat
@Tag("slow")
class InterruptedPurgeTest extends PurgeStory {
  private static final String STRICTER =
      "exclude_columns: nino, hash_columns: [id, email], where: \"land = 'GB'\"";

  @Parameter Format format;

  @Override
  protected Format format() {
    return format;
  }

  @Test
  void theNextRunFinishesOneThatWasKilled() {
    Folders.create(pipeline.lakeFolder());
    Tap tap = Tap.on(pipeline);
    file(
        "items/a.csv",
        "ts,id,email,nino,land",
        "2024-03-01,planted1,planted2,planted,GB",
        "never,planted3,planted,planted,GB");
    run();
    privacy(STRICTER);
    Path saved = folder.resolve("saved");
    Folders.replace(saved, pipeline.lakeFolder());
    int finishedByRuns = 0;
    for (int commit = 1; ; commit += format.commitStride()) {
      Folders.replace(pipeline.lakeFolder(), saved);
      Fault fault = new Fault(Fault.Mode.CRASH_AFTER, Call.Kind.WRITE_CATALOG, commit);
      Throwable unused = catchThrowable(() -> tap.during(fault, this::confirmedRebuild));
      if (fault.struck() == null) {
        break;
      }
      boolean begun = !query("select id from items__changes").contains("planted1");
      if (begun && !traces().isEmpty()) {
        assertThat(varve().status(StatusOptions.defaults()).tables().get(0).problems())
            .anyMatch(problem -> problem.contains("purge is unfinished"));
        finishedByRuns++;
      } else if (!begun) {
        assertThat(failingRun()).contains("--yes");
        purge();
      }
      run();

      assertThat(traces()).as("after commit %d", commit).isEmpty();
      assertThat(mirror("email")).containsExactly(Hashes.of("planted2"));
      assertVerified();
    }
    assertThat(finishedByRuns).isPositive();
  }
}
