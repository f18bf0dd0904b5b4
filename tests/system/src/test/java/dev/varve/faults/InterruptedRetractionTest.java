package dev.varve.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.RetractOptions;
import dev.varve.testing.EveryFormat;
import dev.varve.testing.Folders;
import dev.varve.testing.Format;
import dev.varve.testing.Story;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A retraction happens whole or not at all, whatever stops it or commits beside it. */
@EveryFormat
@Tag("slow")
class InterruptedRetractionTest extends Story {
  private static final String HEADER = "Op,ts,id,n";
  private static final RetractOptions TEST_FILE = RetractOptions.of("items/test.csv");

  @Parameter Format format;
  private Tap tap;

  @Override
  protected Format format() {
    return format;
  }

  private void takeTestFile(String value) {
    tap = Tap.on(pipeline);
    file("items/a.csv", HEADER, "I,2024-03-01,1,10", "I,2024-03-01,2,20");
    file("items/test.csv", HEADER, "U,2024-03-02,1," + value, "D,2024-03-02,2,");
    run();
  }

  /** A word makes the type go back, so that the changelog is written again too. */
  @ParameterizedTest
  @ValueSource(strings = {"11", "n/a"})
  void theNextRunFinishesOneThatReachedTheChangelog(String value) {
    takeTestFile(value);
    Path saved = folder.resolve("saved");
    Folders.replace(saved, pipeline.lakeFolder());
    Set<List<String>> outcomes = new HashSet<>();
    for (int commit = 1; ; commit++) {
      Folders.replace(pipeline.lakeFolder(), saved);
      Fault fault = new Fault(Fault.Mode.CRASH_AFTER, Call.Kind.WRITE_CATALOG, commit);
      Throwable unused =
          catchThrowable(() -> tap.during(fault, () -> varve().retract("items", TEST_FILE)));
      if (fault.struck() == null) {
        break;
      }
      run();
      outcomes.add(history("id", "n"));
      assertVerified();
    }
    assertThat(outcomes)
        .containsExactlyInAnyOrder(
            List.of("1 | 10 | 1..2", "1 | " + value + " | 2..", "2 | 20 | 1..2"),
            List.of("1 | 10 | 1..", "2 | 20 | 1.."));
  }

  @Test
  void oneThatARunOvertakesStartsAgain() {
    takeTestFile("n/a");
    file("items/z.csv", HEADER, "U,2024-03-03,1,30");
    AtomicBoolean overtaken = new AtomicBoolean();
    Interceptor rival =
        call -> {
          if (call.kind() == Call.Kind.WRITE_CATALOG && !overtaken.getAndSet(true)) {
            CompletableFuture.runAsync(this::run, work -> new Thread(work).start()).join();
          }
        };
    sound(tap.during(rival, () -> varve().retract("items", TEST_FILE)));

    assertThat(history("id", "n")).containsExactly("1 | 10 | 1..3", "1 | 30 | 3..", "2 | 20 | 1..");
    assertVerified();
  }
}
