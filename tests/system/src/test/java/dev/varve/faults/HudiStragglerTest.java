package dev.varve.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.testing.Format;
import dev.varve.testing.Story;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Hudi's readers list folders, and take any file that is older than the timeline for committed. So
 * a run that has lost, and dies just after writing a file, could show them its rows twice.
 */
@Tag("slow")
class HudiStragglerTest extends Story {
  private static final String CHANGELOG = "main.items__changes";

  @Override
  protected Format format() {
    return Format.HUDI;
  }

  @Test
  void fileOfARunThatLostTheFirstCommitIsNeverSeen() {
    file("items/a.csv", "ts,id", "2024-03-01,1", "2024-03-01,2");
    Interceptor straggler =
        new Interceptor() {
          private volatile Call late;
          private volatile boolean dead;

          @Override
          public void before(Call call) {
            if (dead) {
              throw new Fault.Crash();
            }
            if (late == null && call.subject().matches(".*items__changes.*parquet")) {
              late = call;
              CompletableFuture.runAsync(() -> overtake(), work -> new Thread(work).start()).join();
            }
          }

          @Override
          public void after(Call call) {
            dead |= call.equals(late);
          }
        };

    assertThatThrownBy(() -> Tap.on(pipeline).during(straggler, pipeline::run))
        .isInstanceOf(Fault.Crash.class);

    Path home = pipeline.lakeFolder().resolve("main/items__changes");
    assertThat(home.toFile().list((parent, name) -> name.endsWith(".parquet"))).hasSize(2);
    assertThat(pipeline.tables().lines(CHANGELOG, "id")).containsExactly("2");

    table("key: id, time: ts, upkeep: {keep_commits: 1}");
    file("items/b.csv", "ts,id", "2024-03-02,3");
    run();
    assertThat(home.toFile().list((parent, name) -> name.endsWith(".parquet")))
        .hasSize((int) pipeline.tables().dataFiles(CHANGELOG));
    assertThat(pipeline.tables().lines(CHANGELOG, "id")).containsExactly("2", "3");
  }

  /** The erasure expires every commit that the slow run might have been measured against. */
  private void overtake() {
    run();
    varve().erase("items", List.of(Map.of("id", "1")));
  }
}
