package dev.varve.model;

import static dev.varve.model.RowComparison.assertSameLines;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.varve.ExitStatus;
import dev.varve.RunReport;
import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.VerifyOptions;
import dev.varve.localkafka.LocalKafka;
import dev.varve.model.Event.Kind;
import dev.varve.streams.SharedBroker;
import dev.varve.streams.Topics;
import dev.varve.testing.Horizons;
import dev.varve.testing.Pipeline;
import dev.varve.testing.Row;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds Debezium's events, in any order and batching, to the model after every run. */
@Execution(CONCURRENT)
class EventModelTest {
  private static final long QUICK_SEEDS = 24;

  /** Seeds that once found a fault which the quick ones miss. */
  private static final long[] TELLING_SEEDS = {32, 91};

  private record Piece(String name, List<Event> events) {}

  static LongStream seeds() {
    return Seeds.chosen(QUICK_SEEDS, TELLING_SEEDS);
  }

  static LongStream firstSeeds() {
    return seeds().filter(Seeds::isFirst);
  }

  static LongStream otherSeeds() {
    return seeds().filter(seed -> !Seeds.isFirst(seed));
  }

  static LongStream everySixthSeed() {
    return seeds().filter(seed -> seed % 6 == 0);
  }

  @ParameterizedTest(name = "seed {0}", allowZeroInvocations = true)
  @MethodSource("firstSeeds")
  void firstSeedsThroughFiles(long seed, @TempDir Path folder) {
    playFiles(seed, Pipeline.in(folder));
  }

  @ParameterizedTest(name = "seed {0}", allowZeroInvocations = true)
  @MethodSource("otherSeeds")
  @Tag("slow")
  void throughFiles(long seed, @TempDir Path folder) {
    playFiles(seed, Pipeline.in(folder));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("everySixthSeed")
  @Tag("slow")
  void throughFilesInTasks(long seed, @TempDir Path folder) {
    playFiles(seed, Pipeline.in(folder).inTasksOf("1B"));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("retentionSeeds")
  @Tag("slow")
  void withRetention(long seed, @TempDir Path folder) {
    Pipeline pipeline = Pipeline.in(folder).settings("defaults: {snapshots: whole}");
    List<Piece> pieces =
        runs(seed).stream().flatMap(List::stream).sorted(comparing(Piece::name)).toList();
    pieces.forEach(piece -> pipeline.write("shop/items/" + piece.name(), text(piece)));
    List<Event> events = pieces.stream().flatMap(piece -> piece.events().stream()).toList();
    String story =
        pieces.stream().map(piece -> piece.name() + "\n" + text(piece)).collect(joining());
    runAndCompare(pipeline, events, false, seed, story);
    EventModel model = new EventModel(events, false);
    List<Instant> times = events.stream().map(event -> event.source().time()).sorted().toList();
    Dice dice = new Dice(-seed);
    for (int third = 0; third < 3; third++) {
      Instant horizon =
          times
              .get(dice.between(times.size() * third / 3, (times.size() - 1) * (third + 1) / 3))
              .plusMillis(third % 2);
      try {
        Horizons.apply(pipeline, "shop.items", horizon);
        assertSameLines(
            "The history",
            lines(pipeline, "shop.items__history", EventModel.HISTORY_COLUMNS),
            model.history(horizon));
        assertSameLines(
            "The mirror", lines(pipeline, "shop.items", EventModel.MIRROR_COLUMNS), model.mirror());
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError(
            "Seed %d: at %s: %s%n%s".formatted(seed, horizon, e.getMessage(), story), e);
      }
    }
    assertThat(
            Varve.open(Settings.load(pipeline.settingsFile()))
                .verify(VerifyOptions.defaults())
                .findings())
        .isEmpty();
  }

  static LongStream retentionSeeds() {
    return Seeds.chosen(2, new long[0]);
  }

  private static String text(Piece piece) {
    return piece.events().stream().map(Event::line).collect(joining());
  }

  private static void playFiles(long seed, Pipeline pipeline) {
    pipeline.settings(
        "defaults: {snapshots: whole}\ntuning: {%s test_shortcuts: {%s}}"
            .formatted(
                seed % 4 >= 2 ? "task_rows: 4," : "", seed % 4 < 2 ? "small_load_rows: 0" : ""));
    Map<String, List<Event>> files = new TreeMap<>();
    StringBuilder story = new StringBuilder();
    for (List<Piece> run : runs(seed)) {
      for (Piece piece : run) {
        String text = text(piece);
        pipeline.write("shop/items/" + piece.name(), text);
        files.put(piece.name(), piece.events());
        story.append(piece.name()).append('\n').append(text);
      }
      story.append("-- run\n");
      runAndCompare(
          pipeline, files.values().stream().flatMap(List::stream).toList(), false, seed, story);
    }
  }

  /** Tombstones are left out, as in Kafka they take the broker's time. */
  @ParameterizedTest(name = "seed {0}")
  @MethodSource("everySixthSeed")
  @Tag("slow")
  @ExtendWith(SharedBroker.class)
  void throughKafka(long seed, @TempDir Path folder, LocalKafka kafka) {
    Topics topics = new Topics(kafka);
    String topic = topics.create("shop.items", 1);
    Pipeline pipeline =
        Pipeline.in(folder).source(topics.source()).settings("defaults: {snapshots: whole}");
    List<Event> sent = new ArrayList<>();
    StringBuilder story = new StringBuilder();
    for (List<Piece> run : runs(seed)) {
      List<Event> events =
          run.stream()
              .flatMap(piece -> piece.events().stream())
              .filter(event -> event.kind() != Kind.TOMBSTONE)
              .toList();
      topics.send(events.stream().map(e -> Topics.message(topic, 0, e.key(), e.value())).toList());
      sent.addAll(events);
      story.append(events.stream().map(Event::line).collect(joining())).append("-- run\n");
      runAndCompare(pipeline, sent, true, seed, story);
    }
  }

  @Test
  void quickSeedsMeetEveryTrouble() {
    assertThat(
            LongStream.rangeClosed(1, QUICK_SEEDS).mapToObj(seed -> new Connector(new Dice(seed))))
        .flatMap(Connector::troubles)
        .contains(Connector.Trouble.values());
  }

  /** Cuts the events into pieces, sends some of those twice, and deals them out to runs. */
  private static List<List<Piece>> runs(long seed) {
    Dice dice = new Dice(seed);
    List<Piece> pieces = new ArrayList<>();
    Duration ahead = Duration.ofMinutes(List.of(0, 120, -30, 1, -1).get((int) (seed % 5)));
    for (List<Event> events : dice.cut(new Connector(dice).events(ahead, seed % 7 < 4), 6)) {
      int copies =
          events.stream().allMatch(e -> e.source().snapshot() == 0) && dice.chance(15) ? 2 : 1;
      for (int copy = 0; copy < copies; copy++) {
        pieces.add(new Piece("part-%03d.json".formatted(pieces.size()), events));
      }
    }
    return dice.cut(
        dice.chance(60) ? dice.shuffled(pieces) : pieces, Math.max(2, pieces.size() / 2));
  }

  private static void runAndCompare(
      Pipeline pipeline, List<Event> byOrigin, boolean fromKafka, long seed, CharSequence story) {
    try {
      RunReport report = pipeline.run();
      assertThat(report.exitStatus()).as("%s", report).isEqualTo(ExitStatus.DONE);
      assertThat(pipeline.lake().rows("shop.items__changes")).hasSameSizeAs(byOrigin);
      EventModel model = new EventModel(byOrigin, fromKafka);
      assertSameLines(
          "The history",
          lines(pipeline, "shop.items__history", EventModel.HISTORY_COLUMNS),
          model.history());
      assertSameLines(
          "The mirror", lines(pipeline, "shop.items", EventModel.MIRROR_COLUMNS), model.mirror());
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(
          "Seed %d: %s%nRepeat with -Dvarve.firstSeed=%1$d -Dvarve.seeds=1%n%s"
              .formatted(seed, e.getMessage(), story),
          e);
    }
  }

  /** A column that has had no value yet may be absent. */
  private static List<String> lines(Pipeline pipeline, String table, String[] columns) {
    return pipeline.lake().rows(table).stream()
        .map(row -> Arrays.stream(columns).map(column -> text(row, column)).collect(joining(" | ")))
        .toList();
  }

  private static String text(Row row, String column) {
    return row.values().containsKey(column) ? row.line(column) : "NULL";
  }
}
