package dev.varve.repair;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RetractOptions;
import dev.varve.StatusOptions;
import dev.varve.TableStatus;
import dev.varve.TableStatus.State;
import dev.varve.testing.Story;
import dev.varve.testing.WrongClock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;

class FutureStampsTest extends Story {
  private static final String HEADER = "Op,ts,id,v";
  private static final long MARCH_2024 = 1_709_251_200_000L;
  private static final long MARCH_2099 = 4_076_006_400_000L;

  private TableStatus status() {
    return varve().status(StatusOptions.defaults()).tables().get(0);
  }

  private static String event(String op, long millis, int id, String v, String snapshot) {
    return """
    {"op":"%s","source":{"ts_ms":%d,"lsn":%2$d,"snapshot":"%s"},"after":{"id":%d,"v":"%s"}}\
    """
        .formatted(op, millis, snapshot, id, v);
  }

  @Test
  void aRowOverADayAheadIsRejectedUntilItsTimeHasCome() {
    Instant now = Instant.now();
    file(
        "items/a.csv",
        HEADER,
        "I,2024-03-01,1,a",
        "I,%s,2,near".formatted(now.plus(23, ChronoUnit.HOURS)),
        "I,%s,3,far".formatted(now.plus(25, ChronoUnit.HOURS)),
        "U,2099-03-02,1,b");
    file("items/b.csv", HEADER, "U,2024-03-05,1,c");
    file("items/2099-01-01.csv", HEADER, "I,,4,named", "I,2024-03-01,5,stamped");

    assertThat(run().rowsRejected()).isEqualTo(3);
    assertThat(mirror("id", "v")).containsExactly("1 | c", "2 | near", "5 | stamped");
    assertThat(query("select reason from varve.rejects where raw not like '%far'"))
        .containsExactly(
            "the time '2099-03-02 00:00:00+00' is more than a day ahead of the clock",
            "the time in the name '2099-01-01 00:00:00+00' is more than a day ahead of the clock");
    assertThat(varve().retry(List.of(), null).tables().get(0).rowsLogged()).isZero();

    WrongClock.retry(pipeline);
    assertThat(mirror("v")).containsExactly("b", "far", "named", "near", "stamped");
  }

  @Test
  void aRejectedStampNeitherDatesALoadNorMovesChangesPastOne() {
    file("items/LOAD00000001.csv", "ts,id,v", "2024-03-01 12:00,1,loaded", "2099-01-01,2,ahead");
    file("items/a.csv", HEADER, "U,2024-03-01 11:55,1,before", "U,2099-01-01,3,ahead");
    file("items/2099-01-01.csv", HEADER, "U,2024-03-01 11:56,1,before too");
    assertThat(run().rowsRejected()).isEqualTo(2);
    assertThat(mirror("id", "v")).containsExactly("1 | loaded");

    file("items/LOAD00000001.csv", "ts,id,v", "2099-01-01,1,ahead");
    assertThat(String.join("\n", run().notes())).doesNotContain("csv 2099");
    file("items/b.csv", HEADER, "U,%s,1,later".formatted(Instant.now().plusSeconds(60)));
    run();
    assertThat(mirror("id", "v")).containsExactly("1 | later");
  }

  @Test
  void aLoadThatIsNamedForTheFutureStaysPending() {
    file("items/a.csv", HEADER, "I,2024-03-01,1,a");
    file("items/2099-01-01/LOAD00000001.csv", "id,v", "2,b");

    assertThat(problems(pipeline.run()))
        .contains("its time 2099-01-01T00:00:00Z, from its name, is more than a day ahead");
    assertThat(mirror("id", "v")).containsExactly("1 | a");

    WrongClock.run(pipeline);
    assertThat(mirror("id", "v")).containsExactly("2 | b");
  }

  @Test
  void anEventKeepsItsTextAndItsKeysPlaceInASnapshot() {
    table("key: id, snapshots: whole");
    file("items/a.json", event("c", MARCH_2024, 2, "old", "false"));
    file(
        "items/b.json",
        event("r", MARCH_2024 + 5000, 1, "a", "first"),
        event("r", MARCH_2099, 2, "b", "true"),
        event("r", MARCH_2024 + 6000, 3, "c", "last"),
        event("u", MARCH_2099, 3, "ahead", "false"),
        "{\"op\":\"t\",\"source\":{\"ts_ms\":%d}}".formatted(MARCH_2099 - 1000));
    file(
        "items/2099-04-01.json",
        "{\"op\":\"c\",\"source\":{},\"after\":{\"id\":4,\"v\":\"named\"}}");

    assertThat(run().rowsRejected()).isEqualTo(4);
    assertThat(query("select reason from varve.rejects")).allMatch(why -> why.contains("ahead"));
    assertThat(mirror("id", "v")).containsExactly("1 | a", "2 | old", "3 | c");

    WrongClock.retry(pipeline);
    assertThat(mirror("id", "v")).containsExactly("3 | ahead", "4 | named");
  }

  @Test
  void statusNamesAStampThatWasTakenUntilItIsRetracted() {
    file("items/a.csv", HEADER, "I,2024-03-01,1,a", "I,2024-03-04,2,a", "U,2099-03-02,1,b");
    file("items/b.csv", HEADER, "U,2024-03-02,1,c");
    file("items/test.csv", HEADER + ",extra", "I,2024-03-01,9,x,y");
    WrongClock.run(pipeline);

    assertThat(status().state()).isEqualTo(State.MISDATED);
    assertThat(status().newestChange()).isEqualTo("2024-03-04T00:00:00Z");
    assertThat(status().problems())
        .singleElement()
        .asString()
        .contains(
            "2099-03-02T00:00:00Z in items/a.csv row 4", "varve retract main.items items/a.csv");

    // Losing a column logs every row again.
    assertThat(sound(varve().retract("items", RetractOptions.of("items/test.csv"))).rowsRejected())
        .isZero();
    assertThat(mirror("id", "v")).containsExactly("1 | b", "2 | a");

    sound(varve().retract("items", RetractOptions.of("items/a.csv")));
    assertThat(status().problems()).isEmpty();
    assertThat(mirror("id", "v")).containsExactly("1 | c");
  }

  @Test
  void aRebuildRejectsTheStampsThatWereTakenAndLosesNothing() {
    file("items/a.csv", HEADER + ",BI_id", "I,2024-03-01,1,a,", "U,2099-03-02,2,moved,1");
    file("items/2099-01-01.csv", HEADER, "I,,3,named");
    WrongClock.run(pipeline);
    assertThat(status().problems())
        .hasSize(2)
        .allMatch(text -> text.contains("'varve rebuild main.items'"));

    assertThat(sound(varve().rebuild(List.of())).rowsRejected()).isEqualTo(2);
    assertThat(mirror("id", "v")).containsExactly("1 | a");
    assertThat(status().state()).isEqualTo(State.OK);
    assertThat(varve().retry(List.of(), null).tables().get(0).rowsLogged()).isZero();

    WrongClock.retry(pipeline);
    assertThat(mirror("id", "v")).containsExactly("2 | moved", "3 | named");
  }

  @Test
  void aStampThatWasTakenDoesNotPushUndatedInputIntoTheFuture() {
    file("items/LOAD00000001.csv", "id,v", "1,a");
    file("items/a.csv", HEADER, "I,2024-03-04,2,a", "U,2099-03-02,1,b", "I,,3,undated");
    WrongClock.run(pipeline);
    file("items/LOAD00000001.csv", "id,v", "2,reloaded");
    assertThat(String.join("\n", run().notes())).contains("csv 2024-03-04T00:00:00.000001Z");

    file("items/b.csv", HEADER, "U,,2,undated");
    run();
    assertThat(query("select v from items where id = 2 and _changed_at <= now()"))
        .containsExactly("undated");
  }
}
