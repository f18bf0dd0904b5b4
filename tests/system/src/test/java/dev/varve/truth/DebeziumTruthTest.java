package dev.varve.truth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.varve.model.Seeds;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** docs/how-to/testing.md says how to run more seeds, and how to look into one. */
class DebeziumTruthTest {
  /** Among them, they draw every connector, setting and incident. */
  private static final long[] VARIED = {66, 67, 71, 77, 81, 91, 103, 134, 136, 142, 145, 161};

  private static final long[] SEEDS = Seeds.chosen(0, VARIED).toArray();

  @TempDir Path folder;

  @Test
  @Tag("slow")
  void seedsEndEqualToTheDatabase() throws Exception {
    Trials.check("Debezium", SEEDS, DebeziumStory::of, folder);
  }

  @Test
  void defaultSeedsDrawEverySettingAndIncident() {
    assumeThat(System.getProperty("varve.seeds")).isNull();
    assertThat(
            Arrays.stream(SEEDS)
                .mapToObj(DebeziumStory::of)
                .<Enum<?>>flatMap(story -> story.traits().stream()))
        .contains(DebeziumConnector.values())
        .contains(DebeziumSetting.values())
        .contains(DebeziumIncident.values());
  }
}
