package dev.varve.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.EraseOptions;
import dev.varve.testing.EveryFormat;
import dev.varve.testing.Folders;
import dev.varve.testing.Format;
import dev.varve.testing.Hashes;
import dev.varve.testing.Story;
import dev.varve.testing.Traces;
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
      crashes += format.commitStride();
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

  @Test
  void nextRunFinishesOneOfAPersonInEveryTable() {
    Tap tap = Tap.on(pipeline);
    Path scratch = folder.resolve("scratch");
    Folders.create(pipeline.lakeFolder());
    pipeline
        .hashKey(Hashes.KEY)
        .settings(
            "scratch: {path: scratch}\ndefaults: {key: id, time: ts, rewrite_below: 0, write_mode: %s}"
                .formatted(format.markingModes().stream().findFirst().orElse("auto")));
    String header = "Op,ts,id,email,note";
    file(
        "items/a.csv",
        header,
        "I,2024-03-01,1,bo,first",
        "U,2024-03-02,1,secret@x,secret",
        "U,never,2,secret@x,");
    file("later/a.csv", "ts,id", "2024-03-01,1");
    run();
    file("items/b.csv", header, "U,2024-03-03,1,cy,__debezium_unavailable_value");
    run();
    file("items/c.csv", header, "U,2024-03-04,1,cy,own");
    run();
    file("later/b.csv", header, "I,2024-03-02,2,secret@x,secret");
    Path saved = folder.resolve("saved");
    Folders.replace(saved, pipeline.lakeFolder());
    EraseOptions person = EraseOptions.everywhere(List.of(Map.of("email", "secret@x")));
    int crashes = 0;
    while (true) {
      Folders.replace(pipeline.lakeFolder(), saved);
      Fault fault = new Fault(Fault.Mode.CRASH_AFTER, Call.Kind.WRITE_CATALOG, crashes + 1);
      Throwable unused = catchThrowable(() -> tap.during(fault, () -> varve().erase(person)));
      run();

      assertThat(Traces.of("secret", pipeline.lakeFolder(), scratch))
          .as("after %s", fault.struck())
          .isEmpty();
      assertThat(history("email", "note"))
          .containsExactly("bo | first | 1..2", "cy | NULL | 3..4", "cy | own | 4..");
      assertVerified();
      if (fault.struck() == null) {
        break;
      }
      crashes += 2 * format.commitStride() - 1;
    }
    assertThat(crashes).isGreaterThan(5);
  }
}
