package dev.varve.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunReport;
import dev.varve.model.Seeds;
import dev.varve.testing.FreshLake;
import dev.varve.testing.Story;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs meet files that are cut at random bytes. Once those are whole, the lake is like a new one.
 */
@Tag("slow")
class RandomCutsTest extends Story {
  private static final int CUTS = 2;
  private static final int FOLDERS = 4;

  static LongStream seeds() {
    return Seeds.chosen(1, new long[] {});
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void cutFilesLeaveNothingBehind(long seed) throws IOException {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    GrowingSource source = new GrowingSource(random, FOLDERS);
    Map<String, GrowingSource.Whole> files = source.files();
    pipeline.settings(GrowingSource.SETTINGS);
    Map<String, int[]> lengths = new TreeMap<>();
    files.forEach((path, whole) -> lengths.put(path, lengths(whole, random)));

    for (int round = 0; round <= CUTS; round++) {
      for (String path : files.keySet()) {
        int[] own = lengths.get(path);
        if (round == 0 || own[round] > own[round - 1]) {
          Path file = pipeline.sourceFolder().resolve(path);
          Files.createDirectories(file.getParent());
          Files.write(file, files.get(path).cutAt(own[round]));
        }
      }
      RunReport report = pipeline.run();
      assertThat(round < CUTS ? "" : problems(report)).isEmpty();
    }

    FreshLake.assertSame(pipeline, source.tables());
    assertVerified();
  }

  private static int[] lengths(GrowingSource.Whole whole, Random random) {
    List<Integer> boundaries = whole.boundaries().isEmpty() ? List.of(0) : whole.boundaries();
    int all = whole.length();
    IntStream cuts =
        IntStream.generate(
            () ->
                random.nextInt(3) == 0
                    ? boundaries.get(random.nextInt(boundaries.size()))
                    : random.nextInt(all));
    return IntStream.concat(cuts.limit(CUTS), IntStream.of(all)).sorted().toArray();
  }
}
