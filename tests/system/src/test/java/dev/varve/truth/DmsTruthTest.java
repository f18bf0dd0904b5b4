package dev.varve.truth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.varve.model.Seeds;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** docs/how-to/testing.md says how to run more seeds, and how to look into one. */
class DmsTruthTest {
  /** Among them, they draw every setting and incident, and need every kind of answer. */
  private static final long[] VARIED = {201, 265, 322, 324, 348, 354, 378, 420, 432, 447};

  private static final long[] SEEDS = Seeds.chosen(6, VARIED).toArray();
  private static final boolean CHOSEN = System.getProperty("varve.seeds") != null;
  private static final int IN_QUICK_TIER = 4;

  @TempDir Path folder;

  @Test
  void firstSeedsEndEqualToTheDatabase() throws Exception {
    assumeThat(CHOSEN).isFalse();
    check(Arrays.copyOf(SEEDS, IN_QUICK_TIER));
  }

  @Test
  @Tag("slow")
  void seedsEndEqualToTheDatabase() throws Exception {
    check(Arrays.copyOfRange(SEEDS, CHOSEN ? 0 : IN_QUICK_TIER, SEEDS.length));
  }

  @Test
  void defaultSeedsDrawEverySettingAndIncident() throws Exception {
    assumeThat(CHOSEN).isFalse();
    Set<Enum<?>> drawn = new HashSet<>();
    try (ParquetWriter parquet = new ParquetWriter(folder)) {
      Arrays.stream(SEEDS).forEach(seed -> drawn.addAll(DmsStory.of(seed, parquet).traits()));
    }
    assertThat(drawn)
        .contains(Engine.values())
        .contains(DmsSetting.values())
        .contains(Incident.values());
  }

  private void check(long[] seeds) throws Exception {
    try (ParquetWriter parquet = new ParquetWriter(folder)) {
      Trials.check("DMS", seeds, seed -> DmsStory.of(seed, parquet), folder);
    }
  }
}
