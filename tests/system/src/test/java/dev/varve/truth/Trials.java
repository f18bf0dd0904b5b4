package dev.varve.truth;

import static org.apache.commons.lang3.StringUtils.abbreviate;
import static org.apache.commons.lang3.StringUtils.normalizeSpace;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Folders;
import dev.varve.testing.Format;
import dev.varve.testing.Pipeline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongFunction;

/** Tries the stories of some seeds, a lakeful at a time, and prints their counts. */
final class Trials {
  private static final int IN_ONE_LAKE = 50;

  private Trials() {}

  static void check(String tool, long[] seeds, LongFunction<Story> storyOf, Path folder)
      throws IOException {
    String keep = System.getProperty("varve.keep");
    Format format = Format.chosen().get(0);
    Tally tally = Tally.NONE;
    List<String> failures = new ArrayList<>();
    for (int from = 0; from < seeds.length; from += IN_ONE_LAKE) {
      List<Story> stories =
          Arrays.stream(seeds, from, Math.min(seeds.length, from + IN_ONE_LAKE))
              .mapToObj(storyOf)
              .toList();
      Path place = (keep == null ? folder : Path.of(keep)).resolve("seeds-from-" + seeds[from]);
      Folders.delete(place);
      for (Outcome outcome : Trial.of(stories, Pipeline.in(place, format))) {
        long seed = outcome.story().seed();
        tally = tally.plus(outcome.tally());
        outcome
            .failure()
            .ifPresent(
                why -> failures.add("Seed " + seed + ": " + abbreviate(normalizeSpace(why), 300)));
        if (keep != null) {
          Folders.write(Path.of(keep, seed + ".txt"), outcome.inFull());
        }
      }
      if (keep == null) {
        Folders.delete(place);
      }
    }
    System.out.println(tool + ", " + tally);
    assertThat(failures).as("-Dvarve.keep=FOLDER keeps each seed's story and files").isEmpty();
  }
}
