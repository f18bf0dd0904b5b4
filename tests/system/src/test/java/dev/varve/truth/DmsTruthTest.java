package dev.varve.truth;

import static org.apache.commons.lang3.StringUtils.abbreviate;
import static org.apache.commons.lang3.StringUtils.normalizeSpace;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.varve.model.Seeds;
import dev.varve.testing.Folders;
import dev.varve.testing.Format;
import dev.varve.testing.Pipeline;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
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
  private static final int IN_ONE_LAKE = 50;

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
    String keep = System.getProperty("varve.keep");
    Format format = Format.chosen().get(0);
    Tally tally = Tally.NONE;
    List<String> failures = new ArrayList<>();
    try (ParquetWriter parquet = new ParquetWriter(folder)) {
      for (int from = 0; from < seeds.length; from += IN_ONE_LAKE) {
        List<Story> stories =
            Arrays.stream(seeds, from, Math.min(seeds.length, from + IN_ONE_LAKE))
                .mapToObj(seed -> DmsStory.of(seed, parquet))
                .toList();
        Path place = (keep == null ? folder : Path.of(keep)).resolve("seeds-from-" + seeds[from]);
        Folders.delete(place);
        for (Outcome outcome : Trial.of(stories, Pipeline.in(place, format))) {
          long seed = outcome.story().seed();
          tally = tally.plus(outcome.tally());
          outcome
              .failure()
              .ifPresent(
                  why ->
                      failures.add("Seed " + seed + ": " + abbreviate(normalizeSpace(why), 300)));
          if (keep != null) {
            Folders.write(Path.of(keep, seed + ".txt"), outcome.inFull());
          }
        }
        if (keep == null) {
          Folders.delete(place);
        }
      }
    }
    System.out.println("DMS, " + tally);
    assertThat(failures).as("-Dvarve.keep=FOLDER keeps each seed's story and files").isEmpty();
  }
}
