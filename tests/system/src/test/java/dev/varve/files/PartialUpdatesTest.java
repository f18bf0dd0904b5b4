package dev.varve.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Story;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/** Updates that leave out the values which they do not change. */
class PartialUpdatesTest extends Story {
  private static final String KEEP = "key: id, time: ts, unavailable_value: ''";

  @Test
  void anEmptyFieldKeepsTheValueOnlyInAnUpdate() {
    table(KEEP);
    file(
        "items/b.csv",
        "Op,ts,id,v,n,BI_id",
        "U,2024-03-02,1,paid,,",
        "U,2024-03-02,2,\"\",,",
        "U,2024-03-03,2,,,1",
        "U,2024-03-03,1,,7,2",
        "I,2024-03-04,3,again,,");
    run();
    file(
        "items/a.csv",
        "Op,ts,id,v,n",
        "I,2024-03-01,1,new,5",
        "I,2024-03-01,2,old,6",
        "I,2024-03-01,3,old,8",
        "I,2024-03-01,4,old,9");
    run();
    parquet(
        "items/c.parquet",
        "SELECT 'U' AS Op, DATE '2024-03-05' AS ts, 4 AS id, 'typed' AS v, NULL::INT AS n");
    run();

    assertThat(query("select id, v, n from items"))
        .containsExactly("1 | old | 7", "2 | paid | 5", "3 | again | NULL", "4 | typed | 9");
    assertVerified();
  }

  @Test
  void aMessageKeepsAColumnThatTheTableLearnsOfLater() {
    table("key: id, unavailable_value: ''");
    String message =
        """
        {"data": %s, "metadata": {"record-type": "data", "operation": "%s", "timestamp": "2024-03-0%sT00:00:00Z", \
        "schema-name": "main", "table-name": "items"}}\
        """;
    file("b.json", message.formatted("{\"id\": 1, \"v\": \"paid\"}", "update", 2));
    run();
    file("a.json", message.formatted("{\"id\": 1, \"v\": \"new\", \"n\": 5}", "insert", 1));
    run();

    assertThat(history("v", "n")).containsExactly("new | 5 | 1..2", "paid | 5 | 2..");
  }

  @Test
  void aChangeOfTheSettingStopsTheTableAndARebuildAppliesIt() {
    file("items/a.csv", "Op,ts,id,v,n", "I,2024-03-01,1,new,5", "U,2024-03-02,1,paid,");
    run();
    table(KEEP);
    assertThat(failingRun()).contains("unavailable_value", "varve rebuild");
    sound(varve().rebuild(List.of("items")));
    assertThat(query("select n from items")).containsExactly("5");

    table("key: id, time: ts");
    assertThat(failingRun()).contains("now is NULL");
    sound(varve().rebuild(List.of("items")));
    assertThat(query("select n from items")).containsExactly("NULL");
  }

  @Test
  void dmssMarkerStandsInColumnsOfAnyType() {
    table(
        "key: id, time: ts, unavailable_value: '-1', null_value: 'NULL', columns: {ts: timestamp,"
            + " id: long, n: int, due: date, price: , BI_id: long, BI_n: int}");
    file(
        "items/a.csv",
        "I,2024-03-01,1,5,2024-04-01,1.50,NULL,NULL",
        "I,2024-03-01,3,5,2024-04-01,1.50,NULL,NULL",
        "U,2024-03-02,2,-1,-1,-1,1,-1",
        "U,2024-03-03,2,NULL,-1,-1,-1,-1",
        "D,2024-03-03,3,-1,-1,-1,-1,-1");

    assertThat(run().rowsRejected()).isZero();
    assertThat(query("select id, n, due, price from items__history where id < 3"))
        .containsExactly(
            "1 | 5 | 2024-04-01 | 1.50",
            "2 | 5 | 2024-04-01 | 1.50",
            "2 | NULL | 2024-04-01 | 1.50");
    assertThat(mirror("id")).containsExactly("2");
  }

  @Test
  void updatesThatEachLackOtherColumnsRaiseAQuestion() {
    updates(id -> id % 2 == 0 ? "paid,," : ",Ada,");
    assertThat(failingRun())
        .contains("unavailable_value: \"\"", "unavailable_value: __debezium_unavailable_value");

    table(KEEP);
    run();
    assertThat(query("select distinct city from items")).containsExactly("York");
  }

  @Test
  void oneWholeUpdateShowsThatNullsAreMeant() {
    updates(id -> id == 7 ? "paid,Bo,York" : id % 2 == 0 ? "paid,," : ",Ada,");
    assertThat(run().notes()).noneMatch(note -> note.contains("unavailable_value"));
  }

  @Test
  void updatesThatAllWipeTheSameColumnsGetOnlyANote() {
    updates(id -> "closed,,");
    assertThat(run().notes()).anyMatch(note -> note.contains("unavailable_value"));
  }

  private void updates(IntFunction<String> values) {
    List<String> lines = new ArrayList<>(List.of("Op,ts,id,status,name,city"));
    for (int id = 0; id < 12; id++) {
      lines.add("I,2024-03-01," + id + ",new,Bo,York");
      lines.add("U,2024-03-02," + id + "," + values.apply(id));
    }
    file("items/a.csv", lines.toArray(String[]::new));
  }
}
