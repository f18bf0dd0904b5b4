package dev.varve.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RetractOptions;
import dev.varve.testing.Story;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files without a header, from a source that drops columns. */
class EarlierColumnsTest extends Story {
  private static final String WIDE = "key: id, time: ts, columns: [ts, id, name, fax, city]";
  private static final String CORRECTED =
      "key: id, time: ts, columns: [ts, id, name, city], earlier_columns: {2024-03-04: [ts, id,"
          + " name, fax, city]}";

  @ParameterizedTest
  @CsvSource({"a.csv,b.csv", "LOAD00000001.csv,b.csv", "LOAD00000001.csv,LOAD00000001.csv"})
  void aNarrowerFileWaitsForTheSetting(String older, String newer) {
    table(WIDE);
    file("items/" + older, flag(older) + "2024-03-01 10:00:00,1,Ada,555,Leeds");
    run();
    file("items/" + newer, flag(newer) + "2024-03-05 10:00:00,1,Ada,York");
    assertThat(failingRun())
        .contains(newer, "earlier_columns: {2024-03-05T10:00:00Z: [ts, id, name, fax, city]}");

    table(CORRECTED);
    run();
    assertThat(query("select fax, city from items__history"))
        .containsExactly("555 | Leeds", "NULL | York");
  }

  @Test
  void aRebuildMendsANarrowFileThatCameFirst() {
    table("key: id, time: ts, columns: {ts: , id: , name: , fax: long, city: }");
    file("items/b.csv", "U,2024-03-05,1,Ada,York", "I,2024-03-05,2,Bo,7");
    assertThat(pipeline.run().tables().get(0).rowsRejected()).isEqualTo(1);
    file("items/a.csv", "I,2024-03-01,1,Ada,555,Leeds");
    assertThat(failingRun())
        .contains("items/b.csv, which it has taken", "earlier_columns", "varve rebuild");

    table(CORRECTED);
    assertThat(failingRun()).contains("items/b.csv", "varve rebuild");
    sound(varve().rebuild(List.of("items")));
    run();
    assertThat(query("select id, fax, city from items__history"))
        .containsExactly("1 | 555 | Leeds", "1 | NULL | York", "2 | NULL | 7");
    assertVerified();
  }

  @Test
  void eachDateHasItsFieldsAndAnOlderFileMayStillBeNarrower() {
    table(
        "key: id, time: ts, columns: [ts, id, city, zip], earlier_columns: {2024-03-06: [ts, id,"
            + " name, city], '2024-03-04 12:00': [ts, id, name, fax, city]}");
    file("items/1.csv", "I,2024-03-01,1,Ada,555");
    file("items/20240304-120100000.csv", "I,2024-03-04 11:59:59,2,Bo,556,Hull");
    file("items/3.csv", "I,2024-03-04 12:00:00,3,Cy,York");
    file("items/4.csv", "I,2024-03-06,4,Bath,BA1");
    run();

    assertThat(query("select id, name, fax, city, zip from items"))
        .containsExactly(
            "1 | Ada | 555 | NULL | NULL",
            "2 | Bo | 556 | Hull | NULL",
            "3 | Cy | NULL | York | NULL",
            "4 | NULL | NULL | Bath | BA1");
  }

  @Test
  void theOperationOfALoadFromBeforeAnAdditionIsNotTakenForItsKey() {
    table("key: id, columns: [id, name, rating]");
    file("items/LOAD00000001.csv", "I,1,Ada", "I,2,Bo");
    run();
    assertThat(mirror("id", "name")).containsExactly("1 | Ada", "2 | Bo");
  }

  @Test
  void aBeforeImageDoesNotHideADroppedColumn() {
    table("key: id, time: ts, columns: [ts, id, name, fax, city, BI_id]");
    file("items/a.csv", "I,2024-03-01,1,Ada,555,Leeds,");
    file("items/b.csv", "U,2024-03-02,1,Ada,555,Hull");
    file("items/c.csv", "U,2024-03-05,2,Ada,York,1");

    assertThat(failingRun()).contains("c.csv", "earlier_columns").doesNotContain("b.csv");
    assertThat(mirror("id", "city")).containsExactly("1 | Hull");
  }

  @Test
  void beforeImagesOfAllColumnsDoNotHideADroppedOne() {
    table("key: id, time: ts, columns: [ts, id, fax, city, BI_id, BI_fax, BI_city]");
    file("items/LOAD00000001.csv", "2024-03-01,1,555,Leeds,,,");
    file("items/b.csv", "U,2024-03-05,1,York,1,Leeds");
    assertThat(failingRun()).contains("b.csv", "earlier_columns");
  }

  @Test
  void anOlderFileThatMayLackAnAddedColumnOrItsBeforeImagesWaits() {
    String columns = "key: id, time: ts, columns: [ts, id, name, rating, BI_id]";
    table(columns);
    file("items/LOAD00000001.csv", "2024-03-01,1,Ada,");
    file("items/a.csv", "U,2024-03-02,2,Ada,1");
    file("items/b.csv", "I,2024-03-05,3,Bo,5,");
    assertThat(failingRun()).contains("a.csv", "earlier_columns: {2024-03-05T00:00:00Z");

    table(columns + ", earlier_columns: {2024-03-05: [ts, id, name, BI_id]}");
    run();
    assertThat(mirror("id", "rating")).containsExactly("2 | NULL", "3 | 5");
  }

  @Test
  void aRebuildMendsALoadWhoseBeforeImageWasTakenForAnAddedColumn() {
    String columns = "key: id, time: ts, columns: [ts, id, name, rating, BI_id]";
    table(columns);
    file("items/LOAD00000001.csv", "2024-03-01,1,Ada,");
    run();
    table(columns + ", earlier_columns: {2024-03-05: [ts, id, name, BI_id]}");
    file("items/a.csv", "U,2024-03-02,2,Ada,1");
    assertThat(failingRun()).contains("varve rebuild");
    sound(varve().rebuild(List.of("items")));
    run();
    sound(varve().rebuild(List.of("items")));
    assertThat(history("id", "name")).containsExactly("1 | Ada | 1..2", "2 | Ada | 2..");
    assertThat(query("select * from items"))
        .singleElement()
        .asString()
        .startsWith("2 | Ada | 2024");
  }

  @Test
  void aLoadWithAnOldStampAndBeforeImagesHasTheFieldsOfWhenItWasWritten() {
    table(
        "key: id, time: ts, columns: [ts, id, name, city, BI_id], earlier_columns: {2024-03-04:"
            + " [ts, id, name, fax, city, BI_id]}");
    file("items/LOAD00000001.csv", "2024-03-01,1,Ada,York,");
    run();
    assertThat(mirror("id", "city")).containsExactly("1 | York");
  }

  @ParameterizedTest
  @ValueSource(strings = {";", "|", "\t"})
  void aTransactionFileMayHaveAnotherDelimiter(String delimiter) {
    table(WIDE);
    file(
        "CDC_TXN-20240305100000000.csv",
        String.join(
            delimiter, "I", "items", "main", "2024-03-01", "1", "Ada", "555", "\"York, N\""));
    run();
    assertThat(mirror("id", "city")).containsExactly("1 | York, N");
  }

  @Test
  void aTransactionFileMayHaveRowsFromBeforeAndAfter() {
    table(WIDE);
    file(
        "CDC_TXN-20240305100000000.csv",
        "I,items,main,2024-03-01,1,Ada,555,Leeds",
        "U,items,main,2024-03-05,1,Ada,\"York, N\"");
    assertThat(failingRun()).contains("line 2", "earlier_columns");

    table(CORRECTED);
    assertThat(run().rowsRead()).isEqualTo(2);
    assertThat(query("select _row, fax, city from items__changes"))
        .containsExactly("1 | 555 | Leeds", "2 | NULL | York, N");
  }

  @Test
  void aFileWhoseKeyWasMisplacedIsRetractedAndCopied() {
    String wide = "key: id, time: ts, columns: [ts, fax, id, n]";
    String corrected =
        "key: id, time: ts, columns: [ts, id, n], earlier_columns: {2024-03-04: [ts, fax, id, n]}";
    table(wide);
    file("items/b.csv", "I,2024-03-05,1,9");
    run();
    table(corrected);
    assertThat(failingRun()).contains("varve retract main.items items/b.csv");

    table(wide);
    sound(varve().retract("items", RetractOptions.of("items/b.csv")));
    table(corrected);
    file("items/b2.csv", "I,2024-03-05,1,9");
    run();
    assertThat(mirror("id", "n")).containsExactly("1 | 9");
  }

  private static String flag(String file) {
    return file.startsWith("LOAD") ? "" : "U,";
  }
}
