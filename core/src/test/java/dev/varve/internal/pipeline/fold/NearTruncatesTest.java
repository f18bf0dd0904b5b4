package dev.varve.internal.pipeline.fold;

import static dev.varve.internal.pipeline.fold.Example.delete;
import static dev.varve.internal.pipeline.fold.Example.tombstone;
import static dev.varve.internal.pipeline.fold.Example.truncate;
import static dev.varve.internal.pipeline.fold.Example.upsert;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.base.sql.InMemory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A key gets only the truncates next to its events, and has the same states as with all. */
class NearTruncatesTest {
  @RegisterExtension static final InMemory DUCKDB = new InMemory();

  private final Example table = new Example(DUCKDB.session());

  @Test
  void theWorkFollowsTheEventsAndNotKeysTimesTruncates() {
    List<Example.Row> rows = new ArrayList<>();
    for (int n = 0; n < 300; n++) {
      rows.add((n % 3 == 0 ? truncate(n) : upsert(n, n, "Ann")).sequence(n).from("a", false));
    }
    table.changes(rows.toArray(Example.Row[]::new));

    // Each of the 200 rows has a truncate before it, and all but the last two have one after.
    assertThat(table.orderedEvents()).isEqualTo(200 + 200 + 198);
  }

  @Test
  void anotherServersTruncateKeepsTwoChangesInTheOrderOfTheirTimes() {
    table.changes(
        upsert(0, 1, "Ann").sequence(50).from("a", false),
        truncate(1).sequence(51).from("a", false),
        truncate(1).sequence(52).from("b", false),
        truncate(2).sequence(53).from("a", false),
        upsert(3, 1, "Bo").sequence(40).from("a", false));

    assertThat(table.states()).containsExactly("at 0: U 1 Ann", "at 1: T 1");
  }

  static LongStream seeds() {
    return LongStream.rangeClosed(1, 8);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void statesAreTheSameWhenClocksAndPositionsGoWrong(long seed) {
    Random random = new Random(seed);
    int trouble = 2 + random.nextInt(12);
    List<Example.Row> rows = new ArrayList<>();
    long hour = 100;
    long position = 1000;
    String server = "a";
    for (int n = 0; n < 300; n++) {
      hour += random.nextInt(100) < trouble ? random.nextInt(6) - 2 : random.nextInt(5) / 4;
      position += random.nextInt(100) < trouble ? -random.nextInt(60) : 1 + random.nextInt(9);
      server = random.nextInt(200) < trouble ? "server" + random.nextInt(2) : server;
      long id = random.nextInt(40);
      int kind = random.nextInt(20);
      Example.Row row =
          kind < 8
              ? truncate(hour)
              : kind < 18
                  ? upsert(hour, id, "name" + random.nextInt(2))
                  : kind < 19 ? delete(hour, id) : tombstone(hour, id);
      row = random.nextInt(200) < trouble ? row : row.sequence(position);
      rows.add(seed % 4 == 0 ? row : row.from(server, kind >= 8 && random.nextInt(100) < trouble));
    }
    table.changes(rows.toArray(Example.Row[]::new));
    if (seed % 2 == 1) {
      table.load((100 + hour) / 2, Map.of(1, "name0", 2, "name1"));
    }

    assertThat(table.states())
        .anyMatch(state -> state.contains(": T "))
        .containsExactlyElementsOf(table.statesWithEveryTruncate());
  }
}
