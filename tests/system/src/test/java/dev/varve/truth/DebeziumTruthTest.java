package dev.varve.truth;

import dev.varve.model.Seeds;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** docs/how-to/testing.md says how to run more seeds, and how to look into one. */
class DebeziumTruthTest {
  private static final long[] SEEDS = Seeds.chosen(0, new long[] {3, 6, 7}).toArray();

  @TempDir Path folder;

  @Test
  @Tag("slow")
  void seedsEndEqualToTheDatabase() throws Exception {
    Trials.check("Debezium", SEEDS, DebeziumStory::of, folder);
  }
}
