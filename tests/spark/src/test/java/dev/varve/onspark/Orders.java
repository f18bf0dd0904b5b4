package dev.varve.onspark;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.testing.Tables;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** A source table that writes DMS's files, and knows what mirror and history must then hold. */
final class Orders {
  static final String SETTINGS = "defaults: {key: id, time: ts}\n";

  private final String name;
  private final BiConsumer<String, String> files;
  private final Map<String, String> rows = new TreeMap<>();
  private final List<String> ended = new ArrayList<>();
  private int day;

  /** {@code files} takes a path below the source, and its text. */
  Orders(String name, int count, BiConsumer<String, String> files) {
    this.name = name;
    this.files = files;
    Random keys = new Random(count);
    while (rows.size() < count) {
      rows.put("k" + Long.toHexString(keys.nextLong()), "new");
    }
  }

  /** Writes all rows, in two parts. */
  @CanIgnoreReturnValue
  Orders load() {
    String time = nextDay();
    List<String> lines =
        rows.entrySet().stream()
            .map(row -> time + "," + row.getKey() + "," + row.getValue())
            .toList();
    int half = lines.size() / 2;
    write("LOAD00000001.csv", "ts,id,state", lines.subList(0, half));
    write("LOAD00000002.csv", "ts,id,state", lines.subList(half, lines.size()));
    files.accept(name + "/_SUCCESS", "");
    return this;
  }

  /** Writes changes to a fifth of the rows. */
  @CanIgnoreReturnValue
  Orders change() {
    String time = nextDay();
    List<String> lines = new ArrayList<>();
    alter((operation, row) -> lines.add(operation + "," + time + "," + row));
    write("202403%02d-000000000.csv".formatted(day), "Op,ts,id,state", lines);
    return this;
  }

  /** Changes rows without a trace, and then loads all of them again. */
  void reload() {
    alter((operation, row) -> {});
    load();
  }

  /** Lines of id and state. */
  List<String> mirror() {
    return rows.entrySet().stream()
        .map(row -> row.getKey() + " | " + row.getValue())
        .sorted()
        .toList();
  }

  /** Lines of id, state and whether the version is current. */
  List<String> history() {
    return Stream.concat(
            mirror().stream().map(row -> row + " | true"),
            ended.stream().map(row -> row + " | false"))
        .sorted()
        .toList();
  }

  void assertHeldBy(Tables tables) {
    assertThat(tables.lines("main." + name, "id", "state")).isEqualTo(mirror());
    assertThat(tables.lines("main." + name + "__history", "id", "state", "_is_current"))
        .isEqualTo(history());
  }

  private void alter(BiConsumer<String, String> log) {
    Random dice = new Random(day * 31L + ended.size());
    String state = "state" + ended.size();
    for (String key : List.copyOf(rows.keySet())) {
      int roll = dice.nextInt(20);
      if (roll < 4) {
        ended.add(key + " | " + rows.get(key));
        String before = roll == 0 ? rows.remove(key) : rows.put(key, state);
        log.accept(roll == 0 ? "D" : "U", key + "," + (roll == 0 ? before : state));
      }
    }
    String added = "added" + ended.size() + "on" + day;
    rows.put(added, "new");
    log.accept("I", added + ",new");
  }

  private String nextDay() {
    return "2024-03-%02d 00:00:00".formatted(++day);
  }

  private void write(String file, String header, List<String> lines) {
    files.accept(name + "/" + file, header + "\n" + String.join("\n", lines) + "\n");
  }
}
