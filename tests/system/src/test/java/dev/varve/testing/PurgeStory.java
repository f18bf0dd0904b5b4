package dev.varve.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.RebuildOptions;
import dev.varve.RunReport;
import dev.varve.TableReport;
import dev.varve.internal.base.util.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;

/**
 * A table whose privacy settings change after it has rows. What must go has {@link #PLANTED} in it.
 */
public abstract class PurgeStory extends Story {
  private static final String PLANTED = "planted";

  @BeforeEach
  void withKeyAndScratch() {
    pipeline.hashKey(Hashes.KEY);
    privacy("");
  }

  /** Sets the table settings besides key and time, as the inside of a YAML map. */
  protected void privacy(String settings) {
    table("key: id, time: ts" + (settings.isEmpty() ? "" : ", " + settings));
  }

  @Override
  protected void table(String settings) {
    pipeline.settings("defaults: {" + settings + "}\nscratch: {path: scratch}");
  }

  protected RunReport rebuild() {
    return varve().rebuild(List.of("items"));
  }

  protected RunReport confirmedRebuild() {
    return varve().rebuild(List.of("items"), RebuildOptions.defaults().withPurge(true));
  }

  @CanIgnoreReturnValue
  protected TableReport purge() {
    return sound(confirmedRebuild());
  }

  protected List<Path> traces() {
    return Traces.of(PLANTED, pipeline.lakeFolder(), folder.resolve("scratch"));
  }

  /** Nothing planted is left, and the table is that of a new lake which never had some files. */
  protected void assertPurged(String... without) {
    assertThat(traces()).isEmpty();
    assertVerified();
    FreshLake.assertSame(pipeline, "main.items", without);
  }

  /** Tries the rejects again, with another text for the one in a row. */
  protected RunReport retry(long row, String text) {
    String input = query("select input from varve.rejects where row = " + row).get(0);
    Path file = folder.resolve("corrections.json");
    Folders.write(
        file,
        Json.write(
            Map.of(
                "table_name",
                "main.items",
                "input",
                Long.valueOf(input),
                "row",
                row,
                "raw",
                text)));
    return varve().retry(List.of(), file);
  }
}
