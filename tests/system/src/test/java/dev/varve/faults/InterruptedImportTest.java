package dev.varve.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.ImportOptions;
import dev.varve.testing.Folders;
import dev.varve.testing.Story;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An import happens once, whatever stops it or commits beside it. */
@Tag("slow")
class InterruptedImportTest extends Story {
  private Tap tap;
  private ImportOptions options;

  @BeforeEach
  void takeFirstChange() {
    tap = Tap.on(pipeline);
    file("items/a.csv", "Op,ts,id,v", "I,2024-03-05,1,b");
    run();
    Path old = folder.resolve("old.csv");
    Folders.write(old, "id,v,since,until\n1,a,2024-03-01,2024-03-03\n");
    options = ImportOptions.of(List.of(old.toString()), "since", "until");
  }

  @Test
  void theSameCommandFinishesOneThatWasKilled() {
    Path saved = folder.resolve("saved");
    Folders.replace(saved, pipeline.lakeFolder());
    Set<Long> takenAfterwards = new HashSet<>();
    for (int commit = 1; ; commit++) {
      Folders.replace(pipeline.lakeFolder(), saved);
      Fault fault = new Fault(Fault.Mode.CRASH_AFTER, Call.Kind.WRITE_CATALOG, commit);
      Throwable unused =
          catchThrowable(() -> tap.during(fault, () -> varve().importHistory("items", options)));
      if (fault.struck() == null) {
        break;
      }
      takenAfterwards.add(sound(varve().importHistory("items", options)).files());
      assertThat(history("v")).containsExactly("a | 1..3", "b | 5..");
      assertThat(pipeline.tables().rows("main.items__changes")).hasSize(3);
    }
    assertThat(takenAfterwards).containsExactlyInAnyOrder(0L, 1L);
  }

  @Test
  void oneThatARunOvertakesStartsAgain() {
    file("items/z.csv", "Op,ts,id,v", "U,2024-03-07,1,c");
    AtomicBoolean overtaken = new AtomicBoolean();
    Interceptor rival =
        call -> {
          if (call.kind() == Call.Kind.WRITE_CATALOG && !overtaken.getAndSet(true)) {
            CompletableFuture.runAsync(this::run, work -> new Thread(work).start()).join();
          }
        };
    sound(tap.during(rival, () -> varve().importHistory("items", options)));

    assertThat(history("v")).containsExactly("a | 1..3", "b | 5..7", "c | 7..");
    assertVerified();
  }
}
