package dev.varve.faults;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.testing.Folders;
import dev.varve.testing.Pipeline;
import dev.varve.testing.Story;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The recovery of a moved Iceberg lake dies at any step, and the lake is moved once more. */
@Tag("slow")
class InterruptedMoveTest extends Story {
  private static final String SETTINGS = "defaults: {key: id, time: ts, rewrite_below: 1}";
  private static final boolean FULL = Boolean.getBoolean("varve.fullSweep");

  @Test
  void itIsRefusedUntilARecoveryHasEnded() {
    pipeline.settings(SETTINGS);
    file(
        "items/a.csv",
        "ts,id,v",
        IntStream.rangeClosed(1, 20)
            .mapToObj(id -> "2024-03-01," + id + ",a")
            .collect(joining("\n")));
    run();
    file("items/b.csv", "ts,id,v", "2024-03-02,1,x");
    run();
    assertThat(pipeline.tables().deadRows("main.items")).isOne();
    Path saved = folder.resolve("saved");
    Folders.replace(saved, pipeline.lakeFolder());
    Folders.delete(pipeline.lakeFolder());
    Pipeline first = Pipeline.in(folder.resolve("first")).settings(SETTINGS);
    Pipeline second = Pipeline.in(folder.resolve("second")).settings(SETTINGS);
    Tap tap = Tap.on(first);

    int crashes = 0;
    // Each file is read just before it is replaced.
    for (Call.Kind kind : List.of(Call.Kind.READ_FILE, Call.Kind.WRITE_CATALOG)) {
      for (int nth = 1; ; nth += FULL ? 1 : kind == Call.Kind.READ_FILE ? 29 : 5) {
        pipeline = first;
        Folders.replace(first.lakeFolder(), saved);
        Fault fault = new Fault(Fault.Mode.CRASH_BEFORE, kind, nth);
        Throwable unused = catchThrowable(() -> tap.during(fault, () -> varve().recover()));
        if (fault.struck() == null) {
          break;
        }
        Throwable refusal =
            catchThrowable(
                () -> assertThat(query("select v from items where id = 1")).containsExactly("x"));
        if (refusal != null) {
          assertThat(refusal)
              .as("after %s", fault.struck())
              .hasMessageContaining("'varve recover'");
        }
        if (++crashes % 2 == 0) {
          Folders.replace(second.lakeFolder(), first.lakeFolder());
          Folders.delete(first.lakeFolder());
          pipeline = second;
        }

        varve().recover();

        assertThat(mirror("v")).as("after %s", fault.struck()).hasSize(20).containsOnlyOnce("x");
        assertThat(history("v")).hasSize(21);
        assertThat(pipeline.tables().rows("varve.ledger")).hasSize(2);
      }
    }
    assertThat(crashes).isGreaterThan(3);
  }
}
