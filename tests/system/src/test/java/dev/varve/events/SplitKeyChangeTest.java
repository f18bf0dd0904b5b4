package dev.varve.events;

import static dev.varve.events.Debezium.change;
import static dev.varve.events.Debezium.day;
import static dev.varve.events.Debezium.json;
import static dev.varve.events.Debezium.postgres;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Command;
import dev.varve.testing.Story;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Debezium sends a key change as a delete and an insert, which may lie in different partitions. */
class SplitKeyChangeTest extends Story {
  private static final String DELETE = postgres("d", 2, 20, "{'id':1}", "null", "false");
  private static final String INSERT =
      postgres("c", 2, 20, "null", "{'id':2,'v':'__debezium_unavailable_value'}", "false");

  @BeforeEach
  void firstRow() {
    table("key: id");
    file("p0/a.json", change("c", 1, "{'id':1,'v':'large'}"));
  }

  @Test
  void theValueFollowsWhenTheDeleteArrivesAndGoesWhenItIsRetracted() {
    file("p1/a.json", INSERT);
    run();
    file("p0/b.json", DELETE);
    run();

    assertThat(history("id", "v")).containsExactly("1 | large | 1..2", "2 | large | 2..");

    command("retract", "items", "p0/b.json", "--yes");

    assertThat(history("id", "v")).containsExactly("1 | large | 1..", "2 | NULL | 2..");
  }

  @Test
  void tasksFindTheDeleteToo() {
    pipeline.inTasksOf("1KB");
    file("p0/b.json", DELETE);
    run();
    file("p1/a.json", INSERT);
    run();

    assertThat(mirror("id", "v")).containsExactly("2 | large");
  }

  @Test
  void theValueOutlastsTheErasureOfTheOldKey() {
    file("p0/b.json", DELETE);
    file("p1/a.json", INSERT);
    run();
    command("erase", "items", "id=1", "--yes");
    command("rebuild", "items");

    assertThat(history("id", "v")).containsExactly("2 | large | 2..");
  }

  @Test
  void flattenedHalvesMayHaveBeenReadAtDifferentTimes() {
    String flat =
        "{'id':%d,'v':%s,'__op':'%s','__table':'items','__name':'db','__db':'x','__schema':'main','__lsn':20,'__ts_ms':%d}";
    file("p0/b.json", json(flat.formatted(1, "null", "d", day(2))));
    file("p1/a.json", json(flat.formatted(2, "'__debezium_unavailable_value'", "c", day(2) + 3)));
    run();

    assertThat(mirror("id", "v")).containsExactly("2 | large");
  }

  /**
   * Oracle checks keys after the statement, so key 2 gets its new row before the old one leaves.
   */
  @Test
  void oraclesSwapKeepsBothRowsAndALaterDeleteStillCounts() {
    pipeline.remove("p0");
    file(
        "p0/a.json",
        oracle("c", 1, 1, 1, "a"),
        oracle("d", 2, 3, 1, "a"),
        oracle("c", 2, 4, 1, "b"));
    file("p1/a.json", oracle("c", 1, 2, 2, "b"), oracle("c", 2, 3, 2, "a"));
    run();
    file(
        "p1/b.json",
        oracle("d", 2, 4, 2, "b"),
        oracle("c", 2, 3, 2, "a"),
        oracle("d", 2, 4, 2, "b"));
    file(
        "p1/c.json",
        oracle("d", 3, 5, 2, "a"),
        oracle("c", 4, 6, 2, "c"),
        oracle("d", 4, 7, 2, "c"));
    run();

    assertThat(history("id", "v"))
        .containsExactly("1 | a | 1..2", "1 | b | 2..", "2 | a | 2..3", "2 | b | 1..2");
  }

  private static String oracle(String op, int day, int record, int id, String value) {
    return json(
        "{'%s':{'id':%d,'v':'%s'},'op':'%s','source':{'name':'db','db':'x','schema':'main','table':'items','ts_ms':%d,'scn':'%d0','commit_scn':'%6$d1','rs_id':'0x00002a.0000000%d.0010','ssn':0}}"
            .formatted(op.equals("d") ? "before" : "after", id, value, op, day(day), day, record));
  }

  private void command(String name, String... words) {
    List<String> all = new ArrayList<>(List.of(name, "-c", pipeline.settingsFile().toString()));
    all.addAll(List.of(words));
    Command command = Command.varve(all.toArray());
    assertThat(command.status()).as(command.err()).isZero();
  }
}
