package dev.varve.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Story;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The key changes of one instant take effect together, however they are cut or sent again. */
class KeyChangesTest extends Story {
  private static final String HEADER = "Op,ts,seq,id,v,BI_id";
  private static final String KEPT = "__debezium_unavailable_value";

  private record Change(String op, int id, String value, String from) {}

  /** Each block of 100 keys has its own transaction, so one table tries them all. */
  @ParameterizedTest
  @CsvSource({"false,false,1", "true,false,2", "false,true,3", "true,true,4"})
  void randomTransactionsEndAsInTheSource(boolean sequence, boolean partial, long seed) {
    table("key: id, time: ts" + (sequence ? ", sequence: seq" : ""));
    Random random = new Random(seed);
    Map<Integer, String> source = new TreeMap<>();
    List<List<String>> files =
        Stream.<List<String>>generate(() -> new ArrayList<>(List.of(HEADER))).limit(4).toList();
    for (int block = 0; block < 6000; block += 100) {
      Map<Integer, String> rows = new TreeMap<>();
      for (int id = block; id < block + 4; id++) {
        rows.put(id, "v" + id);
        files.get(0).add("I,2024-03-01,1,%s,v%1$s,".formatted(id));
      }
      List<Change> changes = transaction(random, rows, block, partial);
      source.putAll(rows);
      // A restart goes back some way, and a last one has sent only a part again.
      int cut = random.nextInt(changes.size() + 1);
      for (int i = 0; i < changes.size(); i++) {
        Change change = changes.get(i);
        String line =
            "%s,2024-03-02,%s,%s,%s,%s"
                .formatted(change.op, i + 2, change.id, change.value, change.from);
        if (i < cut) {
          files.get(1).add(line);
        }
        if (i >= cut / 2) {
          files.get(2).add(line);
        }
        if (sequence && random.nextBoolean()) {
          files.get(3).add(line);
        }
      }
    }
    List<Integer> arrival = new ArrayList<>(List.of(0, 1, 2, 3));
    Collections.shuffle(arrival, random);
    for (int n : arrival) {
      file("items/" + n + ".csv", files.get(n).toArray(String[]::new));
      pipeline.run();
    }

    assertThat(mirror("id", "v"))
        .containsExactlyInAnyOrderElementsOf(
            source.entrySet().stream().map(row -> row.getKey() + " | " + row.getValue()).toList());
    assertVerified();
  }

  /** Statements that each leave the keys unique. No row makes the same move twice. */
  private static List<Change> transaction(
      Random random, Map<Integer, String> rows, int block, boolean partial) {
    List<Change> changes = new ArrayList<>();
    Set<List<Integer>> made = new HashSet<>();
    for (int statement = 0; statement < 5; statement++) {
      int id = block + random.nextInt(6);
      if (random.nextInt(3) > 0) {
        List<Integer> from = new ArrayList<>(rows.keySet());
        List<Integer> to = new ArrayList<>(IntStream.range(block, block + 6).boxed().toList());
        Collections.shuffle(from, random);
        Collections.shuffle(to, random);
        List<List<Integer>> moves =
            IntStream.range(0, from.size()).mapToObj(i -> List.of(from.get(i), to.get(i))).toList();
        if (Collections.disjoint(made, moves)) {
          made.addAll(moves);
          Map<Integer, String> before = new TreeMap<>(rows);
          rows.clear();
          for (List<Integer> move : moves) {
            String value = before.get(move.get(0));
            rows.put(move.get(1), value);
            changes.add(
                new Change("U", move.get(1), partial ? KEPT : value, move.get(0).toString()));
          }
        }
      } else if (random.nextBoolean() && rows.remove(id) != null) {
        changes.add(new Change("D", id, "", ""));
      } else {
        String value = "new" + statement;
        changes.add(new Change(rows.put(id, value) == null ? "I" : "U", id, value, ""));
      }
    }
    return changes;
  }

  @Test
  void aRowThatGoesToAndFroIsNoCopyButAMoveSentAgainIs() {
    file(
        "items/a.csv",
        "Op,ts,id,v,BI_id",
        "I,2024-03-01,1,a,",
        "I,2024-03-01,7,b,",
        "U,2024-03-02,2,a,1",
        "U,2024-03-02,1,a,2",
        "U,2024-03-02,2,a,1",
        "U,2024-03-02,8,b,7",
        "U,2024-03-02,9,b,8",
        "U,2024-03-02,8,b,7");
    run();

    assertThat(mirror("id", "v")).containsExactly("2 | a", "9 | b");
  }

  @Test
  void aShiftOfLoadedRowsKeepsTheirValuesAlsoAfterAnErasure() {
    table("key: [shop, id], time: ts");
    file(
        "items/LOAD00000001.csv",
        lines("ts,shop,id,v", id -> "2024-03-01,s,%s,v%1$s".formatted(id)));
    run();
    file(
        "items/a.csv",
        lines(
            "Op,ts,shop,id,v,BI_shop,BI_id",
            id -> "U,2024-03-02,s,%s,%s,,%s".formatted(id + 1, KEPT, id)));
    run();
    List<String> shifted =
        new ArrayList<>(IntStream.range(0, 40).mapToObj(id -> (id + 1) + " | v" + id).toList());

    assertThat(mirror("id", "v")).containsExactlyInAnyOrderElementsOf(shifted);
    assertThat(varve().explain("items", Map.of("shop", "s", "id", "30")).row())
        .containsEntry("v", "v29");

    varve().erase("items", List.of(Map.of("shop", "s", "id", "20")));
    shifted.remove("20 | v19");
    assertVerified();
    sound(varve().rebuild(List.of("items")));
    assertThat(mirror("id", "v")).containsExactlyInAnyOrderElementsOf(shifted);
  }

  @ParameterizedTest
  @CsvSource({"'',11:58", "kept,12:10"})
  void aRowThatTheLoadHasUnderItsNewKeyKeepsItsValues(String kept, String time) {
    table("key: id, time: ts, unavailable_value: '%s'".formatted(kept));
    List<String> load = new ArrayList<>(List.of("ts,id,v", "2024-03-01 12:00,0,first"));
    Stream.of("2,a", "11,new", "12,b", "23,c", "32,d", "33,e", "34,f", "42,g", "51,h", "52,i")
        .forEach(row -> load.add("2024-03-01 12:30," + row));
    file("items/LOAD00000001.csv", load.toArray(String[]::new));
    run();
    List<String> changes = new ArrayList<>(List.of("Op,ts,id,v,BI_id"));
    Stream.of(
            "U,2,?,1", // The load lacks the old key.
            "U,12,?,11", // It has another row there.
            "I,11,new,",
            "U,22,?,21", // The row has moved twice.
            "U,23,?,22",
            "U,32,?,31", // A shift.
            "U,33,?,32",
            "U,34,?,33",
            "D,42,,", // The row has replaced another.
            "U,42,?,41",
            "U,52,?,51", // This shift came after the load's read.
            "U,53,?,52")
        .forEach(
            row ->
                changes.add(row.replaceFirst(",", ",2024-03-01 " + time + ",").replace("?", kept)));
    // The second file decides what the start of the shift takes.
    for (int part = 0; part < 2; part++) {
      List<String> rows =
          new ArrayList<>(part == 0 ? changes.subList(1, 8) : changes.subList(8, changes.size()));
      rows.add(0, changes.get(0));
      file("items/20240301-124%s00000.csv".formatted(part), rows.toArray(String[]::new));
      run();
    }

    assertThat(mirror("id", "v"))
        .containsExactlyInAnyOrder(
            "0 | first",
            "2 | a",
            "11 | new",
            "12 | b",
            "23 | c",
            "32 | d",
            "33 | e",
            "34 | f",
            "42 | g",
            "52 | h",
            "53 | i");
    assertVerified();
  }

  /** The copy has DMS's next numbers, or else the same position and a later time. */
  @ParameterizedTest
  @CsvSource({"2024030210000500,10:00", "2024030210000000,10:05"})
  void aSwapThatIsSentAgainTakesEffectOnce(String numberedAt, String time) {
    table("key: id, time: ts, sequence: seq, unavailable_value: ''");
    String row = "%s,2024-03-02 %s,%s%019d,%s";
    String first = "2024030210000000";
    file(
        "items/a.csv",
        HEADER,
        row.formatted("I", "09:00", first, 1, "1,a,"),
        row.formatted("I", "09:00", first, 2, "2,b,"),
        row.formatted("U", "10:00", first, 3, "1,a2,1"),
        row.formatted("U", "10:00", first, 4, "2,,1"),
        row.formatted("U", "10:00", first, 5, "1,,2"));
    run();
    file(
        "items/b.csv",
        HEADER,
        row.formatted("U", time, numberedAt, 3, "1,a2,1"),
        row.formatted("U", time, numberedAt, 4, "2,,1"),
        row.formatted("U", time, numberedAt, 5, "1,,2"));
    run();

    assertThat(mirror("id", "v")).containsExactly("1 | b", "2 | a2");
    assertVerified();
  }

  @Test
  void aMoveLongAfterTheLoadReplacesARowWhoseDeleteWasMissed() {
    file("items/LOAD00000001.csv", "ts,id,v", "2024-03-01,1,a", "2024-03-01,2,gone");
    file("items/a.csv", "Op,ts,id,v,BI_id", "U,2024-03-02,2," + KEPT + ",1");
    run();

    assertThat(mirror("id", "v")).containsExactly("2 | a");
  }

  @Test
  void aDeleteWithTheOlderRowsValuesSparesTheRowThatHasArrived() {
    String header = "Op,ts,id,v,BI_id";
    file(
        "items/a.csv",
        header,
        "I,2024-03-01,1,a,",
        "I,2024-03-01,2,b,",
        "I,2024-03-01,4,c,",
        "I,2024-03-01,7,d,",
        "I,2024-03-01,8,e,");
    run();
    file(
        "items/b.csv",
        header,
        "U,2024-03-02,2,a,1",
        "D,2024-03-02,2,b,",
        "U,2024-03-02,5,c,4",
        "D,2024-03-02,5,other,",
        "U,2024-03-02,8,d,7");
    run();
    file("items/c.csv", header, "D,2024-03-02,8,e,");
    run();

    assertThat(mirror("id", "v")).containsExactly("2 | a", "8 | d");
    assertVerified();
  }

  @Test
  void aValueThatTheMoveLeftOutDoesNotMakeADeleteAnotherRows() {
    table("key: id, time: ts, unavailable_value: ''");
    file("items/LOAD00000001.csv", "ts,id,v", "2024-03-01,2,a", "2024-03-01,3,b");
    file(
        "items/a.csv",
        "Op,ts,id,v,BI_id",
        "U,2024-03-01 00:01,2,\"\",1",
        "D,2024-03-01 00:01,2,a,");
    run();

    assertThat(mirror("id", "v")).containsExactly("3 | b");
  }

  @Test
  void debeziumsOwnDeletesGoWithTheirKeyChanges() {
    String event =
        "{\"op\":\"%s\",\"before\":%s,\"after\":%s,\"source\":{\"ts_ms\":%s,\"table\":\"items\"}}";
    long first = 1_709_251_200_000L;
    file(
        "items/a.json",
        event.formatted("c", null, "{\"id\":1,\"v\":\"a\"}", first),
        event.formatted("c", null, "{\"id\":2,\"v\":\"b\"}", first),
        event.formatted("d", "{\"id\":1}", null, first + 1),
        event.formatted("u", "{\"id\":1}", "{\"id\":2,\"v\":\"a\"}", first + 1),
        event.formatted("d", "{\"id\":2}", null, first + 1),
        event.formatted("u", "{\"id\":2}", "{\"id\":1,\"v\":\"b\"}", first + 1));
    run();

    assertThat(mirror("id", "v")).containsExactly("1 | b", "2 | a");
  }

  private static String[] lines(String header, IntFunction<String> row) {
    return Stream.concat(Stream.of(header), IntStream.range(0, 40).mapToObj(row))
        .toArray(String[]::new);
  }
}
