package dev.varve.repair;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.EraseOptions;
import dev.varve.Receipt;
import dev.varve.RetractOptions;
import dev.varve.testing.Hashes;
import dev.varve.testing.Story;
import dev.varve.testing.Traces;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Erasing by a column gives the same tables whether it comes before or after the input. */
@Tag("slow")
class EraseByColumnTest extends Story {
  private static final String HEADER = "Op,ts,id,person,note,BI_id";
  private static final String KEPT = "__debezium_unavailable_value";

  enum When {
    BEFORE,
    AFTER
  }

  @ParameterizedTest
  @EnumSource
  void aRowKeepsTheVersionsOfItsOtherOwners(When when) {
    around(
        when,
        () ->
            file(
                "items/a.csv",
                "Op,ts,id,person,note,BI_person,BI_note",
                "I,2024-03-01,1,8,first,,",
                "U,2024-03-02,1,7,secret,8,first",
                "U,2024-03-03,1,9,third,7,secret",
                "I,2024-03-01,2,7,secret,,",
                "D,2024-03-04,2,7,secret,,"));

    assertThat(history("id", "person", "note"))
        .containsExactly("1 | 8 | first | 1..2", "1 | 9 | third | 3..");
    assertThat(query("select _op, id, person from items__changes where id < 9"))
        .containsExactly("delete | 1 | NULL", "insert | 1 | 8", "update | 1 | 9");
  }

  @Test
  void aLateVersionOfAnEarlierOwnerEndsWhereTheErasedOneBegan() {
    around(When.AFTER, () -> file("items/b.csv", HEADER, "U,2024-03-05,1,7,secret,"));
    file("items/a.csv", HEADER, "I,2024-03-01,1,8,first,");
    run();

    assertThat(history("id", "person")).containsExactly("1 | 8 | 1..5");
  }

  @ParameterizedTest
  @EnumSource
  void partialUpdatesGoWithTheChangeThatTheyBuildOn(When when) {
    around(
        when,
        () -> file("items/a.csv", HEADER, "I,2024-03-01,1,7,secret,", "I,2024-03-01,2,8,fine,"),
        () ->
            file(
                "items/b.csv",
                HEADER,
                "U,2024-03-02,1," + KEPT + ",secret-two,",
                "U,2024-03-02,2," + KEPT + ",good,",
                "U,2024-03-03,3," + KEPT + ",secret-three,1",
                "U,2024-03-04,4," + KEPT + ",secret-four,3"),
        () ->
            file(
                "items/c.csv",
                HEADER,
                "U,2024-03-05,4," + KEPT + ",secret-five,",
                "U,2024-03-06,4,9," + KEPT + ",",
                "U,2024-03-07,4," + KEPT + ",own,"));

    assertThat(history("id", "person", "note"))
        .containsExactly(
            "2 | 8 | fine | 1..2",
            "2 | 8 | good | 2..",
            "4 | 9 | NULL | 6..7",
            "4 | 9 | own | 7..");
  }

  @ParameterizedTest
  @EnumSource
  void aDeleteThatEndsAnErasedVersionLosesItsValuesInAnyOrder(When when) {
    around(
        when,
        () ->
            file(
                "items/a.csv",
                HEADER,
                "I,2024-03-01,1,7,secret,",
                "D,2024-03-03,2,,secret,",
                "I,2024-03-01,3,7,secret,",
                "U,2024-03-02,3,8,other,"),
        () ->
            file(
                "items/b.csv",
                HEADER,
                "D,2024-03-03,1,,secret,",
                "I,2024-03-01,2,7,secret,",
                "D,2024-03-03,3,,other,",
                "U,never,1,,unknown,"));

    assertThat(query("select _op, note from items__changes where note is not null"))
        .containsExactly("delete | other", "update | other");
    assertThat(erase("person", "7").tables().get(0).unreadRejects()).isOne();
  }

  @Test
  void anErasedChangeThatComesLateTakesTheUpdatesThatCameBefore() {
    around(
        When.BEFORE,
        () -> file("items/b.csv", HEADER, "U,2024-03-02,1," + KEPT + ",secret-two,"),
        () -> file("items/a.csv", HEADER, "I,2024-03-01,1,7,secret,"));

    assertThat(history("id")).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aKeyChangeEndsBothKeysAndSparesTheOtherRowOfASwap(When when) {
    around(
        when,
        () ->
            file(
                "items/a.csv",
                HEADER,
                "I,2024-03-01,1,8,first,",
                "U,2024-03-02,2,7,secret,1",
                "I,2024-03-01,3,7,secret,",
                "I,2024-03-01,4,9,other,",
                "U,2024-03-03,3,9,other,4",
                "U,2024-03-03,4,7,secret,3"));

    assertThat(history("id", "person"))
        .containsExactly("1 | 8 | 1..2", "3 | 9 | 3..", "4 | 9 | 1..3");
  }

  @ParameterizedTest
  @EnumSource
  void rowsThatLoadsRepeatGoAndStayGoneThroughAReplay(When when) {
    table("key: id, time: ts, loads: 'export_*'");
    around(
        when,
        () ->
            file("items/export_20240301.csv", "id,person,note", "1,8,first", "2,7,secret", "3,9,x"),
        () ->
            file(
                "items/export_20240302.csv", "id,person,note", "1,7,secret", "2,7,secret", "3,9,x"),
        () ->
            file(
                "items/export_20240303.csv", "id,person,note", "1,7,secret", "2,7,secret", "3,9,x"),
        () -> file("items/b.csv", HEADER, "U,2024-03-04,2," + KEPT + ",secret,"),
        () ->
            file("items/export_20240305.csv", "id,person,note", "1,7,secret", "2,9,new", "3,9,x"));
    List<String> expected = List.of("1 | 8 | 1..2", "2 | 9 | 5..", "3 | 9 | 1..");
    assertThat(history("id", "person")).isEqualTo(expected);

    table("key: id, time: ts, loads: 'export_*', columns: {person: string}");
    sound(varve().rebuild(List.of("items")));
    assertThat(history("id", "person")).isEqualTo(expected);
    assertVerified();
  }

  @Test
  void aSoleLoadIsCopiedWithoutItsErasedRows() {
    file("other/a.csv", "ts,id,person", "2024-03-01,1,7");
    run();
    erase("person", "7");
    file("items/LOAD00000001.csv", "ts,id,person", "2024-03-01,1,7", "2024-03-01,2,8");
    run();

    assertThat(mirror("id", "person")).containsExactly("2 | 8");
    assertVerified();
  }

  @ParameterizedTest
  @EnumSource
  void rejectsGoIfTheyMayHaveTheValue(When when) {
    around(
        when,
        () ->
            file(
                "items/a.csv",
                "Op,ts,id,name,person,BI_person",
                "U,never,1,secret,7,",
                "U,never,7,other,8,",
                "U,never,2,secret,8,7",
                "U,2024-03-01,3,secret,comma,7,",
                "U,2024-03-01,7,other,comma,8,",
                "U,2024-03-01,,secret,7,"));

    assertThat(query("select row from varve.rejects")).containsExactly("3", "6");
  }

  @ParameterizedTest
  @EnumSource
  void aTableWithoutAKeyLosesTheRows(When when) {
    table("mode: replace, time: ts, loads: 'export_*'");
    around(
        when,
        () -> file("items/export_20240301.csv", "id,person,note", "1,8,first", "2,7,secret"),
        () -> file("items/export_20240302.csv", "id,person,note", "1,8,first", "2,7,secret"));

    assertThat(history("id", "person")).containsExactly("1 | 8 | 1..");
  }

  @ParameterizedTest
  @EnumSource
  void aPartOfTheKeyLeavesNoDelete(When when) {
    table("key: [person, id], time: ts");
    around(
        when,
        () ->
            file(
                "items/a.csv",
                "Op,ts,id,person,note,BI_id,BI_person",
                "I,2024-03-01,1,8,first,,",
                "U,2024-03-02,1,7,secret,,8",
                "U,2024-03-03,2,7,secret,1,",
                "U,2024-03-04,2,9,third,,7"));

    assertThat(history("id", "person")).containsExactly("1 | 8 | 1..2", "2 | 9 | 4..");
    assertThat(pipeline.tables().lines("main.items__changes", "person", "_before").toString())
        .doesNotContain("7");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void retractedRowsStayErasedWhenTheyAreRestored(boolean replayed) {
    file("items/a.csv", "Op,ts,id,note", "I,2024-03-01,1,first");
    if (!replayed) {
      file("items/c.csv", HEADER, "I,2024-03-01,5,8,other,");
    }
    file(
        "items/b.csv",
        HEADER,
        "U,2024-03-02,1,7,secret,",
        "U,2024-03-03,1," + KEPT + ",secret,",
        "I,2024-03-02,2,8,x,");
    run();
    sound(varve().retract("items", RetractOptions.of("items/b.csv")));
    varve().erase(EraseOptions.everywhere(List.of(Map.of("person", "7"))));
    assertThat(Traces.of("secret", pipeline.lakeFolder())).isEmpty();
    sound(varve().retract("items", RetractOptions.of("items/b.csv").withUndo(true)));

    assertThat(history("id", "note")).startsWith("1 | first | 1..2", "2 | x | 2..");
    assertVerified();
  }

  @Test
  void eachTableReadsTheValueInItsOwnType() {
    file("items/a.csv", "ts,id,person", "2024-03-01,1,7.00", "2024-03-01,2,7.50");
    file("texts/a.csv", "ts,id,person", "2024-03-01,1,7", "2024-03-01,2,007", "2024-03-01,3,x");
    file("later/a.csv", "ts,id", "2024-03-01,1");
    run();
    Receipt receipt = erase("PERSON", "7");
    file("later/b.csv", "ts,id,person", "2024-03-02,2,7", "2024-03-02,3,8");
    parquet(
        "fresh/a.parquet",
        "SELECT '2024-03-02' AS ts, unnest([1, 2]) AS id, unnest([7, 8])::DOUBLE AS person");
    file("items/b.csv", "ts,id,person", "2024-03-02,3,7.00", "2024-03-02,4,x");
    run();

    assertThat(receipt.tables())
        .extracting(Receipt.Table::table)
        .containsExactly("main.items", "main.texts");
    assertThat(mirror("id")).containsExactly("2", "4");
    assertThat(query("select id from texts")).containsExactly("2", "3");
    assertThat(query("select id from later")).containsExactly("1", "3");
    assertThat(query("select id from fresh")).containsExactly("2");
    assertVerified();
  }

  @Test
  void aComputedValueCountsOnlyWhereItStandsForNobodyElse() {
    pipeline.hashKey(Hashes.KEY);
    pipeline.settings(
        """
        defaults: {key: id, time: ts}
        tables:
          items: {compute: {email: lower(trim(email))}, hash_columns: email}
          keyed: {key: email, compute: {email: md5(upper(email))}}
          lossy: {compute: {email: "split_part(email, '@', 2)"}}
          without: {exclude_columns: email}
          listed: {hash_columns: email}
        """);
    for (String table : List.of("items", "keyed", "lossy", "without")) {
      file(table + "/a.csv", "ts,id,email", "2024-03-01,1,Ada@x", "2024-03-01,2,bo@x");
    }
    file("listed/a.json", "{\"ts\":\"2024-03-01\",\"id\":1,\"email\":[\"Ada@x\"]}");
    file(
        "spelt/a.json",
        "{\"ts\":\"2024-03-01\",\"id\":1,\"email\":\"ADA@x \",\"cc\":{\"email\":\"a\"}}");
    run();
    assertThat(varve().explain("keyed", Map.of("email", "Ada@x")).steps()).hasSize(1);
    Receipt receipt = erase("email", "Ada@x");
    file("items/b.csv", "ts,id,email", "2024-03-02,3,aDA@x ");
    file("keyed/b.csv", "ts,id,email", "2024-03-02,3,aDA@x");
    run();

    assertThat(receipt.tables()).extracting(Receipt.Table::mirrorRows).containsExactly(1L, 1L);
    assertThat(receipt.warnings())
        .map(warning -> warning.table() + " " + warning.kind())
        .containsExactly(
            "main.listed hashed",
            "main.lossy computed",
            "main.spelt other_spelling",
            "main.spelt nested",
            "main.without left_out");
    assertThat(receipt.warnings().toString()).doesNotContainIgnoringCase("ada@");
    assertThat(mirror("id")).containsExactly("2");
    assertThat(query("select id from keyed")).containsExactly("2");
    assertThat(query("select id from lossy")).containsExactly("1", "2");
  }

  @ParameterizedTest
  @EnumSource
  void anElementCountsInAListThatHasBecomeText(When when) {
    around(
        when,
        () ->
            file(
                "items/a.json",
                "{\"ts\":\"2024-03-01\",\"id\":1,\"person\":\"[7\",\"note\":\"fine\"}",
                "{\"ts\":\"2024-03-01\",\"id\":2,\"person\":[\"x\",\"7\"],\"note\":\"secret\"}",
                "{\"ts\":\"2024-03-01\",\"id\":3,\"person\":[\"77\"],\"note\":\"fine\"}"));

    assertThat(mirror("id")).containsExactly("1", "3");
  }

  @Test
  void aRenamedColumnStaysErasedAlsoInTasks() {
    around(When.AFTER, () -> file("items/a.csv", HEADER, "I,2024-03-01,1,7,secret,"));
    table("key: id, time: ts, renames: {person: owner}");
    pipeline.inTasksOf("1KB");
    file("items/b.csv", "ts,id,owner", "2024-03-02,2,7", "2024-03-02,3,8", "never,4,7");
    run();

    assertThat(history("id")).containsExactly("3 | 2..");
    assertThat(query("from varve.rejects")).isEmpty();
  }

  @Test
  void theReasonOfATableThatNeverStartedIsCleared() {
    file("items/LOAD00000001.csv", "ts,id,v", "2024-03-01,secret,1", "2024-03-01,secret,2");
    file("other/a.csv", "ts,id", "2024-03-01,secret");
    assertThat(failingRun()).contains("secret");
    erase("id", "secret");

    assertThat(Traces.of("secret", pipeline.lakeFolder())).isEmpty();
  }

  /** Erases person 7 before or after some inputs, each of which has a run of its own. */
  private void around(When when, Runnable... inputs) {
    file("seed/a.csv", "ts,id,person", "2024-01-01,99,7");
    run();
    if (when == When.BEFORE) {
      erase("person", "7");
    }
    for (Runnable input : inputs) {
      input.run();
      run();
    }
    if (when == When.AFTER) {
      erase("person", "7");
    }
    assertThat(Traces.of("secret", pipeline.lakeFolder())).isEmpty();
    assertVerified();
  }

  private Receipt erase(String column, String value) {
    Receipt receipt = varve().erase(EraseOptions.everywhere(List.of(Map.of(column, value))));
    assertThat(receipt.problems()).isEmpty();
    return receipt;
  }
}
