package dev.varve.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RetractOptions;
import dev.varve.model.Seeds;
import dev.varve.testing.Story;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Daily exports in several parts, which mostly repeat each other, arrive in any order beside
 * changes, and some are retracted. The history must be what the files that count say, day by day.
 */
@Tag("slow")
class RandomReloadsTest extends Story {
  private static final int DAYS = 7;

  /** Loads are of an odd day's midnight, and changes of the even day between. */
  private record Source(String path, int day, List<String> rows) {
    boolean isLoad() {
      return day % 2 == 1;
    }
  }

  static LongStream seeds() {
    return Seeds.chosen(6, new long[0]);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void historyIsThatOfTheFilesThatCount(long seed) {
    Random random = new Random(seed * 7919);
    boolean keyed = seed % 3 != 0;
    // Small tasks make the comparison go part by part, and a cluster makes it go by hashes.
    pipeline.settings(
        "defaults: {%s, time: ts, loads: 'export_*'}\ntuning: {task_rows: %d}"
            .formatted(keyed ? "key: id" : "mode: replace", seed % 2 == 0 ? 1 : 1000));
    if (seed % 5 == 0) {
      pipeline.inTasksOf("1B");
    }
    List<Source> files = files(random, keyed);
    for (int swaps = random.nextInt(4); swaps > 0; swaps--) {
      files.add(files.remove(random.nextInt(files.size())));
    }

    List<Source> counting = new ArrayList<>();
    for (Source next : files) {
      file(
          next.path(),
          Stream.concat(
                  Stream.of(next.isLoad() ? "id,v" : "Op,ts,id,v"),
                  next.rows().stream()
                      .map(
                          row ->
                              next.isLoad() ? row : "I,2024-03-%02d,%s".formatted(next.day(), row)))
              .toArray(String[]::new));
      counting.add(next);
      if (random.nextInt(3) == 0 || counting.size() == files.size()) {
        run();
        assertHistoryOf(counting, keyed);
      }
    }
    for (int i = 0; i < 2; i++) {
      Source bad = counting.get(random.nextInt(counting.size()));
      // Another part needs its load's first.
      List<Source> lost = counting.stream().filter(each -> each.day() == bad.day()).toList();
      if (i == 0 && lost.size() > 1 && !bad.equals(lost.get(0))) {
        lost = List.of(bad);
      }
      sound(
          varve()
              .retract(
                  "items",
                  RetractOptions.of(lost.stream().map(Source::path).toArray(String[]::new))));
      counting.removeAll(lost);
      assertHistoryOf(counting, keyed);
    }
    assertVerified();
  }

  private static List<Source> files(Random random, boolean keyed) {
    List<String> table =
        new ArrayList<>(
            IntStream.range(0, 14).mapToObj(id -> (keyed ? id : id / 2) + ",a").toList());
    List<Source> files = new ArrayList<>();
    int ids = table.size();
    for (int day = 1; day < 2 * DAYS; day += 2) {
      if (random.nextInt(3) == 0) {
        Collections.shuffle(table, random);
      }
      int parts = 1 + random.nextInt(3);
      for (int part = 0; part < parts; part++) {
        files.add(
            new Source(
                "items/export_202403%02d/part-%d.csv".formatted(day, part),
                day,
                List.copyOf(
                    table.subList(
                        table.size() * part / parts, table.size() * (part + 1) / parts))));
      }
      // Some changes are captured, and the next load may or may not agree with them.
      int at = random.nextInt(table.size());
      String changed = table.get(at).replaceAll(",.*", "," + (char) ('a' + random.nextInt(3)));
      if (random.nextBoolean()) {
        files.add(new Source("items/changes-%d.csv".formatted(day), day + 1, List.of(changed)));
      }
      if (random.nextInt(3) > 0) {
        table.set(at, changed);
      }
      if (random.nextBoolean()) {
        table.remove(random.nextInt(table.size()));
      }
      if (random.nextBoolean()) {
        table.add(ids++ + ",a");
      }
    }
    return files;
  }

  private void assertHistoryOf(List<Source> files, boolean keyed) {
    List<String> versions = new ArrayList<>();
    List<String> live = new ArrayList<>();
    Map<String, Integer> since = new HashMap<>();
    for (int day = 1; day <= 2 * DAYS; day++) {
      int today = day;
      List<Source> own = files.stream().filter(file -> file.day() == today).toList();
      if (own.stream().anyMatch(Source::isLoad)) {
        live.clear();
      }
      for (String row : own.stream().flatMap(file -> file.rows().stream()).toList()) {
        live.removeIf(old -> keyed && old.startsWith(row.replaceAll(",.*", ",")));
        live.add(row);
      }
      Set<String> copies = new HashSet<>();
      for (int i = 0; i < live.size(); i++) {
        copies.add(live.get(i) + "#" + Collections.frequency(live.subList(0, i), live.get(i)));
      }
      since.forEach(
          (copy, from) -> {
            if (!copies.contains(copy)) {
              versions.add(line(copy, from) + today);
            }
          });
      since.keySet().retainAll(copies);
      copies.forEach(copy -> since.putIfAbsent(copy, today));
    }
    since.forEach((copy, from) -> versions.add(line(copy, from)));

    assertThat(history("id", "v")).containsExactlyInAnyOrderElementsOf(versions);
    assertThat(mirror("id", "v"))
        .containsExactlyInAnyOrderElementsOf(
            live.stream().map(row -> row.replace(",", " | ")).toList());
  }

  private static String line(String copy, int from) {
    return copy.replaceAll("#.*", "").replace(",", " | ") + " | " + from + "..";
  }
}
