package dev.varve.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.KeyCounts;
import dev.varve.QueryOptions;
import dev.varve.RetractOptions;
import dev.varve.testing.Format;
import dev.varve.testing.Pipeline;
import dev.varve.testing.Story;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Under {@code mode: replace}, a row keeps its version while loads repeat it. */
class ReplaceModeTest extends Story {
  private static final String REPLACE = "mode: replace, loads: '*_all.*'";

  @BeforeEach
  void replace() {
    table(REPLACE);
  }

  @ParameterizedTest
  @EnumSource(Format.class)
  void repeatedRowsStayWhereTheyAre(Format format) {
    pipeline = Pipeline.in(folder, format);
    table(REPLACE);
    load(1, "kept", "twice", "twice", "gone");
    run();
    String applied =
        "select _applied_at from items where name = 'kept'"
            + " union all select _applied_at from items__history where name = 'kept'";
    List<String> before = query(applied);

    load(2, "gone", "twice", "kept", "twice");
    assertThat(run().keys()).isEqualTo(new KeyCounts(0, 0, 0, 0, 4));
    load(3, "kept", "twice", "new");
    assertThat(run().keys()).isEqualTo(new KeyCounts(1, 0, 0, 2, 2));

    assertThat(mirror("name")).containsExactly("kept", "new", "twice");
    assertThat(history("name", "_ended_by"))
        .containsExactly(
            "gone | imputed | 1..3",
            "kept | NULL | 1..",
            "new | NULL | 3..",
            "twice | NULL | 1..",
            "twice | imputed | 1..3");
    assertThat(query(applied)).isEqualTo(before);
    assertVerified();
  }

  @Test
  void nullsNotANumberAndNestedValuesAreRepeatedToo() {
    String rows =
        """
        from (values (null, 'nan'::double, [1, null], {a: null::int}, map {'k': 1}),
                     ('a', null, null, null, null), ('b', %s, [], {a: 1}, map {'k': null}))
        t(name, size, list, struct, map)\
        """;
    parquet("items/20240301_all.parquet", rows.formatted(1));
    run();
    parquet("items/20240302_all.parquet", rows.formatted(2));

    assertThat(run().keys()).isEqualTo(new KeyCounts(1, 0, 0, 1, 2));
    assertThat(history("name")).containsExactly("NULL | 1..", "a | 1..", "b | 1..2", "b | 2..");
    assertVerified();
  }

  @Test
  void rowTimeDatesARowButNotItsReturn() {
    table(REPLACE + ", row_time: made");
    file("items/20240305_all.csv", "name,made", "a,2024-03-01", "b,2024-03-02", "c,2024-03-03");
    file("items/20240306_all.csv", "name,made", "a,2024-03-01");
    run();
    file("items/20240307_all.csv", "name,made", "a,2024-03-01", "b,2024-03-02");
    run();
    file("items/20240308.csv", "name,made", "c,2024-03-03", "d,2024-03-04");
    run();

    assertThat(history("name"))
        .containsExactly("a | 1..", "b | 2..6", "b | 7..", "c | 3..6", "c | 8..", "d | 4..");
    assertVerified();
  }

  @Test
  void guardCountsWhatALoadLosesBeyondWhatItGains() {
    load(1, numbers(0, 300));
    run();
    load(2, numbers(1000, 1300));
    run();
    load(3, numbers(1000, 1100));

    assertThat(problems(pipeline.run())).contains("would delete 200 of 300 live rows");
  }

  @Test
  void pastIsTheSameWithoutAHistory() {
    table(REPLACE + ", outputs: [mirror]");
    load(1, "a", "b");
    load(2, "a", "a");
    load(4, "c");
    run();

    QueryOptions third = QueryOptions.asOf(Instant.parse("2024-03-03T00:00:00Z"));
    assertThat(query("select name, day(_changed_at) from items", third))
        .containsExactly("a | 1", "a | 2");
  }

  @Test
  void retractedInsertLeavesItsRowToTheLoadThatRepeatedIt() {
    load(1, "a");
    file("items/20240302.csv", "name", "b");
    load(3, "a", "b");
    run();
    assertThat(history("name")).containsExactly("a | 1..", "b | 2..");

    sound(varve().retract("items", RetractOptions.of("items/20240302.csv")));
    assertThat(history("name")).containsExactly("a | 1..", "b | 3..");
    assertVerified();
  }

  /** Loads and inserts arrive in any order, and in any batches. Odd seeds run as tasks. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 4})
  void historyCountsTheCopiesOfEachRowInTheSource(int seed) {
    if (seed % 2 == 1) {
      pipeline.inTasksOf("1KB");
    }
    Random random = new Random(seed);
    List<Runnable> arrivals = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    List<String> source = new ArrayList<>();
    // For each name, the days on which its copies came.
    Map<String, List<Integer>> since = new TreeMap<>();
    for (int day = 1; day <= 9; day++) {
      boolean whole = random.nextBoolean();
      List<String> rows = random.ints(whole ? 6 : 2, 0, 4).mapToObj(name -> "name" + name).toList();
      String path = "items/2024030" + day + (whole ? "_all.csv" : ".csv");
      arrivals.add(() -> file(path, "name", String.join("\n", rows)));
      if (whole) {
        source.clear();
      }
      source.addAll(rows);
      rows.forEach(name -> since.putIfAbsent(name, new ArrayList<>()));
      for (Map.Entry<String, List<Integer>> row : since.entrySet()) {
        List<Integer> copies = row.getValue();
        int count = Collections.frequency(source, row.getKey());
        while (copies.size() < count) {
          copies.add(day);
        }
        while (copies.size() > count) {
          expected.add(row.getKey() + " | " + copies.remove(copies.size() - 1) + ".." + day);
        }
      }
    }
    since.forEach((name, copies) -> copies.forEach(day -> expected.add(name + " | " + day + "..")));

    Collections.shuffle(arrivals, random);
    for (Runnable arrival : arrivals) {
      arrival.run();
      if (random.nextInt(3) > 0) {
        run();
      }
    }
    assertThat(problems(pipeline.run())).isEmpty();

    assertThat(history("name")).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(mirror("name")).containsExactlyInAnyOrderElementsOf(source);
    assertVerified();
  }

  private void load(int day, String... names) {
    file("items/2024030" + day + "_all.csv", "name", String.join("\n", names));
  }

  private static String[] numbers(int from, int to) {
    return IntStream.range(from, to).mapToObj(String::valueOf).toArray(String[]::new);
  }
}
