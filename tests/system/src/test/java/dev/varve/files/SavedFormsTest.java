package dev.varve.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Folders;
import dev.varve.testing.Story;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A file as people and tools really save it gives what the clean one does. */
class SavedFormsTest extends Story {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "Op;ts;id;name\nI;2024-03-13 10:00:00;1;a b\n",
        "Op|ts|id|name\r\nI|2024-03-13T10:00:00Z|1|a b",
        "\uFEFF\"OP\",TS,id,name\ninsert,2024-03-13 12:00:00 +02:00,\"1\",a b\n",
        "Items, March\n\nOp,ts,id,name\n\nI,13.03.2024 10:00,1,a b\n,,,\n",
        "sep=;\nOp;ts;id;name;\nI;13/03/2024 10:00:00;1;a b;\n",
        "Op, ts, id, name\nI, 3/13/2024 10:00 AM, 1, \"a b\"\n",
        "operation,ts,id,name\rc,1710324000000,1,a b\r",
        "Op,ts,id,name\nOp,ts,id,name\nI,13 Mar 2024 10:00:00,1,a b\n",
        "__op\tts\tid\tname\nr\t20240313100000\t1\ta b\n"
      })
  void givesTheSameTable(String text) {
    pipeline.write("items/a.csv", text);

    assertThat(run().rowsRejected()).isZero();
    assertThat(mirror("id", "name", "_changed_at"))
        .containsExactly("1 | a b | 2024-03-13T10:00:00Z");
    assertThat(pipeline.lake().types("main.items"))
        .containsOnlyKeys("id", "name", "_changed_at", "_applied_at");
  }

  @Test
  void dateThatCouldBeEitherAsksForItsFormat() {
    file("items/a.csv", "ts,id", "01/02/2024,1");
    assertThat(failingRun()).contains("items/a.csv", "row 2", "01/02/2024", "time_format");

    table("key: id, time: ts, time_format: '%d/%m/%Y', time_zone: Europe/Berlin");
    run();
    assertThat(mirror("_changed_at")).containsExactly("2024-01-31T23:00:00Z");
  }

  @Test
  void otherRowsOfTheFileSettleASlashedDate() {
    file("items/a.csv", "ts,id", "01/02/2024,1", "01/20/2024,2");
    run();

    assertThat(mirror("_changed_at"))
        .containsExactly("2024-01-02T00:00:00Z", "2024-01-20T00:00:00Z");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1234,50     | 0,25        | 0.25 1234.50
          1.234,50    | 2.000       | 1234.50 2000.00
          1 234,5     | 7           | 1234.5 7.0
          1,234.50    | 2,000       | 1234.50 2000.00
          31/01/2024  | 01/02/2024  | 2024-01-31 2024-02-01
          1/31/2024   | 1/2/2024    | 2024-01-02 2024-01-31
          31 Jan 2024 | 1-Feb-2024  | 2024-01-31 2024-02-01
          """)
  void localNumbersAndDatesAreReadWhereTheFileSettlesThem(String one, String other, String values) {
    file("items/a.csv", "ts;id;v", "2024-03-01;1;" + one, "2024-03-01;2;" + other);
    run();

    assertThat(mirror("v")).containsExactly(values.split(" ", -1));
  }

  @Test
  void numberThatCouldBeEitherStaysTextUntilASettingSays() {
    file("items/a.csv", "ts;id;v", "2024-03-01;1;1,234");
    assertThat(run().notes())
        .anyMatch(note -> note.contains("1,234") && note.contains("decimal_separator"));
    assertThat(mirror("v")).containsExactly("1,234");

    table("key: id, time: ts, decimal_separator: ','");
    file("told/a.csv", "ts;id;v", "2024-03-01;1;1,234");
    assertThat(failingRun()).contains("decimal_separator was not set", "varve rebuild main.items");
    assertThat(pipeline.lake().lines("main.told", "v")).containsExactly("1.234");

    sound(varve().rebuild(List.of("items")));
    assertThat(mirror("v")).containsExactly("1.234");
  }

  @Test
  void otherEncodingIsNamedAndCanBeDeclared() throws IOException {
    Folders.create(pipeline.sourceFolder().resolve("items"));
    Files.write(
        pipeline.sourceFolder().resolve("items/a.csv"),
        "ts,id,name\n2024-03-01,1,Müller\n".getBytes(Charset.forName("windows-1252")));
    assertThat(failingRun()).contains("items/a.csv", "encoding");

    table("key: id, time: ts, encoding: windows-1252");
    run();
    assertThat(mirror("name")).containsExactly("Müller");
  }

  @Test
  void nullIsAWordUnlessDeclared() {
    table("key: id, time: ts, null_value: NULL");
    file(
        "items/a.csv",
        "ts,id,name",
        "2024-03-01,1,NULL",
        "2024-03-01,2,\"NULL\"",
        "2024-03-01,3,\"\"");
    run();

    assertThat(query("select id, name is null from items"))
        .containsExactly("1 | true", "2 | false", "3 | false");
  }

  @Test
  void narrowerHeaderlessFilePredatesColumnsAndWiderOneWaits() {
    table("key: id, sequence: seq, columns: [id, name, colour, seq, BI_id]");
    file("items/20240301-000000000.csv", "I,1,a,10");
    file("items/20240302-000000000.csv", "I,2,b,red,11");
    file("items/20240303-000000000.csv", "U,3,b,red,12,2");
    file("items/20240304-000000000.csv", "I,4,d,red,13,,extra");

    assertThat(failingRun()).contains("20240304-000000000.csv", "7 fields", "columns");
    assertThat(mirror("id", "name", "colour")).containsExactly("1 | a | NULL", "3 | b | red");
    assertThat(pipeline.lake().lines("main.items__changes", "_sequence"))
        .containsExactly("10", "11", "12");
  }

  @Test
  void fileWithoutHeaderAsksForColumns() {
    file("items/a.csv", "I,2024-03-01,1,a");

    assertThat(failingRun()).contains("no header", "--columns");
  }
}
