package dev.varve.upkeep;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.varve.ExitStatus;
import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.VerifyOptions;
import dev.varve.model.Seeds;
import dev.varve.testing.Horizons;
import dev.varve.testing.Pipeline;
import dev.varve.testing.Row;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A table with retention at random points equals one without it, less the expired versions. */
@Tag("slow")
@Execution(CONCURRENT)
class RetentionPropertyTest {
  private static final int DAYS = 28;

  static LongStream seeds() {
    return Seeds.chosen(2, new long[0]);
  }

  /** No two changes have the same value, so input that is dropped would have expired anyway. */
  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void changesInAnyOrderAndSentTwice(long seed, @TempDir Path folder) {
    Random dice = new Random(seed);
    List<String> rows = new ArrayList<>();
    for (int n = 0; n < 40; n++) {
      rows.add(
          "%s,2024-03-%02d,%d,%d,v%3$d"
              .formatted(dice.nextInt(3) == 0 ? "D" : "U", 1 + n * DAYS / 40, n, dice.nextInt(6)));
    }
    List.copyOf(rows).stream().filter(row -> dice.nextInt(4) == 0).forEach(rows::add);
    Collections.shuffle(rows, dice);
    Twins twins =
        new Twins(
            folder,
            "key: id, time: ts, sequence: seq"
                + (seed % 2 == 0 ? ", history: {deletes: record}" : ""));
    int day = 1;
    for (int part = 0; part < 4; part++) {
      twins.deliver(
          part + ".csv",
          "Op,ts,seq,id,v\n"
              + String.join(
                  "\n", rows.subList(rows.size() * part / 4, rows.size() * (part + 1) / 4)));
      day += dice.nextInt(DAYS / 4);
      if (part == 3 || dice.nextInt(4) > 0) {
        twins.expire(day);
      }
    }
    twins.assertVerified();
  }

  /** Rows come and go with loads, and some return. The row's own time is always long past. */
  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void loadsWithoutAKey(long seed, @TempDir Path folder) {
    Random dice = new Random(seed);
    Twins twins =
        new Twins(
            folder,
            "mode: replace, time: ts, loads: 'export_*'"
                + (seed % 2 == 0 ? ", row_time: made" : ""));
    for (int day = 2; day < DAYS; day += 5) {
      String rows =
          IntStream.range(0, 8)
              .filter(id -> id == 0 || dice.nextInt(3) > 0)
              .mapToObj(id -> id + ",2024-02-01\n")
              .collect(joining());
      twins.write(
          "%d.csv".formatted(day),
          "Op,ts,id,made\nI,2024-03-%02d,%d,2024-02-01\n".formatted(day + 2, 100 + day));
      twins.deliver("export_202403%02d.csv".formatted(day), "id,made\n" + rows);
      // With row_time, a row that returns is dated by whether its earlier version is still known.
      if (seed % 2 == 1 && day > 10) {
        twins.expire(day - dice.nextInt(5));
      }
    }
    twins.expire(seed % 2 == 1 ? DAYS : DAYS - dice.nextInt(12));
    twins.assertVerified();
  }

  private static final class Twins {
    private final Pipeline whole;
    private final Pipeline cut;

    Twins(Path folder, String settings) {
      whole = Pipeline.in(folder.resolve("whole")).settings("defaults: {" + settings + "}");
      cut = Pipeline.in(folder.resolve("cut")).settings("defaults: {" + settings + "}");
    }

    void write(String name, String text) {
      Stream.of(whole, cut).forEach(pipeline -> pipeline.write("items/" + name, text));
    }

    void deliver(String name, String text) {
      write(name, text);
      Stream.of(whole, cut)
          .forEach(pipeline -> assertThat(pipeline.run().exitStatus()).isEqualTo(ExitStatus.DONE));
      assertThat(lines(cut.tables().rows("main.items")))
          .isEqualTo(lines(whole.tables().rows("main.items")));
    }

    void expire(int day) {
      Horizons.apply(cut, day);
      Instant horizon = Instant.parse("2024-03-%02dT00:00:00Z".formatted(day));
      // A delete's row has the values of the version before it, and goes with that.
      Function<Row, Object> end =
          row ->
              row.get(
                  Boolean.TRUE.equals(row.values().get("_is_deleted"))
                      ? "_valid_from"
                      : "_valid_to");
      List<Row> kept =
          whole.tables().rows("main.items__history").stream()
              .filter(row -> !(end.apply(row) instanceof Instant time && time.isBefore(horizon)))
              .toList();
      assertThat(lines(cut.tables().rows("main.items__history")))
          .as("at day %d", day)
          .isEqualTo(lines(kept));
    }

    void assertVerified() {
      assertThat(
              Varve.open(Settings.load(cut.settingsFile()))
                  .verify(VerifyOptions.defaults())
                  .findings())
          .isEmpty();
    }

    private static List<String> lines(List<Row> rows) {
      return rows.stream()
          .map(
              row ->
                  row.line(
                      row.values().keySet().stream()
                          .filter(name -> !name.matches("_applied_at|_changed_at"))
                          .sorted()
                          .toArray(String[]::new)))
          .sorted()
          .toList();
    }
  }
}
