package dev.varve.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.RunOptions;
import dev.varve.Varve;
import dev.varve.testing.Folders;
import dev.varve.testing.Story;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Corrected settings reach all three tables or none, whatever stops a rebuild or commits beside it.
 */
@Tag("slow")
class InterruptedRebuildTest extends Story {
  private static final String HEADER = "Op,ts,id,n";
  private static final String CORRECTED =
      "key: id, time: ts, time_zone: '-02:00', columns: {n: int}";

  private Tap tap;

  @BeforeEach
  void takeAFile() {
    tap = Tap.on(pipeline);
    file("items/a.csv", HEADER, "I,2024-03-01 23:00:00,1,10", "I,2024-03-01,2,n/a");
    run();
  }

  @Test
  void theNextRunFinishesOneThatReachedTheChangelog() {
    table(CORRECTED);
    Path saved = folder.resolve("saved");
    Folders.replace(saved, pipeline.lakeFolder());
    Set<List<String>> outcomes = new HashSet<>();
    for (int commit = 1; ; commit++) {
      Folders.replace(pipeline.lakeFolder(), saved);
      Fault fault = new Fault(Fault.Mode.CRASH_AFTER, Call.Kind.WRITE_CATALOG, commit);
      Throwable unused =
          catchThrowable(() -> tap.during(fault, () -> varve().rebuild(List.of("items"))));
      if (fault.struck() == null) {
        break;
      }
      List<String> outcome = new ArrayList<>();
      outcome.add(problems(pipeline.run()).contains("varve rebuild") ? "stopped" : "finished");
      outcome.addAll(history("id", "n"));
      outcome.addAll(mirror("id"));
      outcomes.add(outcome);
    }

    assertThat(outcomes)
        .containsExactlyInAnyOrder(
            List.of("stopped", "1 | 10 | 1..", "2 | n/a | 1..", "1", "2"),
            List.of("finished", "1 | 10 | 2..", "1"));
  }

  @Test
  void whatARunTakesMeanwhileByTheOldSettingsIsCorrectedToo() {
    Varve outdated = varve();
    table(CORRECTED);
    file("items/b.csv", HEADER, "U,2024-03-03 23:00:00,1,30");
    AtomicBoolean overtaken = new AtomicBoolean();
    Interceptor rival =
        call -> {
          if (call.kind() == Call.Kind.WRITE_CATALOG && !overtaken.getAndSet(true)) {
            CompletableFuture.runAsync(
                    () -> sound(outdated.run(RunOptions.defaults())),
                    work -> new Thread(work).start())
                .join();
          }
        };

    sound(tap.during(rival, () -> varve().rebuild(List.of("items"))));

    assertThat(history("id", "n")).containsExactly("1 | 10 | 2..4", "1 | 30 | 4..");
    assertThat(problems(outdated.run(RunOptions.defaults()))).contains("time_zone was -02:00");
    assertVerified();
  }
}
