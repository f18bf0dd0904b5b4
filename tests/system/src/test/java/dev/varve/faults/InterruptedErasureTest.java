package dev.varve.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.testing.EveryFormat;
import dev.varve.testing.Folders;
import dev.varve.testing.Format;
import dev.varve.testing.Story;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;

/** An erasure that dies at any of its catalog commits is finished by the next run. */
@EveryFormat
@Tag("slow")
class InterruptedErasureTest extends Story {
  @Parameter Format format;

  @Override
  protected Format format() {
    return format;
  }

  @Test
  void nextRunFinishesIt() {
    Tap tap = Tap.on(pipeline);
    file("items/a.csv", "ts,id", "2024-03-01,1", "2024-03-01,2", "never,1");
    run();
    Path saved = folder.resolve("saved");
    Folders.replace(saved, pipeline.lakeFolder());
    int crashes = 0;
    while (true) {
      Folders.replace(pipeline.lakeFolder(), saved);
      Fault fault = new Fault(Fault.Mode.CRASH_AFTER, Call.Kind.WRITE_CATALOG, crashes + 1);
      Throwable crash =
          catchThrowable(
              () -> tap.during(fault, () -> varve().erase("items", List.of(Map.of("id", "1")))));
      if (fault.struck() == null) {
        break;
      }
      assertThat(crash).isNotNull();
      crashes += format.isSampled() ? 3 : 1;
      run();

      for (String table : List.of("main.items", "main.items__history", "main.items__changes")) {
        assertThat(
                pipeline.tables().rowsAtEachCommit(table).stream()
                    .flatMap(List::stream)
                    .map(row -> row.line("id")))
            .containsOnly("2");
      }
      assertThat(pipeline.tables().rowsAtEachCommit("varve.rejects")).allMatch(List::isEmpty);
      assertVerified();
    }
    assertThat(crashes).isGreaterThan(5);
  }
}
