package dev.varve.events;

import static dev.varve.events.Debezium.change;
import static dev.varve.events.Debezium.typed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Story;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;

class LogicalTypesTest extends Story {
  private static final String MARKER = "__debezium_unavailable_value";

  /** Each line is a Connect type and name, a value, and the lake's type and value. */
  private static final String TYPES =
      """
      bytes  | org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2','connect.decimal.precision':'9'},'doc':' | '/2o=' | decimal(9, 2) | -1.50
      bytes  | org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2'},'doc':' | 12345678901234567890.12 | decimal(22, 2) | 12345678901234567890.12
      struct | io.debezium.data.VariableScaleDecimal | {'scale':3,'value':'BNI='} | decimal(22, 3) | 1.234
      int32  | io.debezium.time.Date            | -719162              | date        | 0001-01-01
      int32  | io.debezium.time.Date            | -800000              | date        | -0221-09-04
      int32  | io.debezium.time.Date            | -2147472692          | date        | 9999-12-31
      int64  | io.debezium.time.Timestamp       | -1                   | timestamp   | 1969-12-31T23:59:59.999
      int64  | io.debezium.time.MicroTimestamp  | 9223372036825200000  | timestamp   | 9999-12-31T23:59:59.999999
      int64  | io.debezium.time.NanoTimestamp   | 1000                 | timestamp   | 1970-01-01T00:00:00.000001
      int64  | io.debezium.time.NanoTimestamp   | 1                    | string      | 1970-01-01 00:00:00.000000001
      string | io.debezium.time.ZonedTimestamp  | '2024-03-01T12:00:00.5+02:00' | timestamptz | 2024-03-01T10:00:00.500Z
      string | io.debezium.time.ZonedTimestamp  | '-infinity'          | timestamptz | 0001-01-01T00:00:00Z
      string | io.debezium.time.IsoDate         | '2024-03-01Z'        | date        | 2024-03-01
      string | io.debezium.time.IsoTimestamp    | '2024-03-01T10:00:00Z' | timestamp | 2024-03-01T10:00
      struct | io.debezium.time.StructuredDate  | {'year':2024,'month':3,'day':1} | date | 2024-03-01
      int64  | io.debezium.time.MicroTime       | -3020399500000       | string      | -838:59:59.5
      int64  | io.debezium.time.MicroDuration   | 5                    | long        | 5
      bytes  | io.debezium.data.Bits','parameters':{'length':'10'},'doc':' | 'AQI=' | string | 1000000001
      bytes  | plain                            | 'AFz/'               | binary      | 005cff
      float  | plain                            | 0.1                  | float       | 0.1
      double | plain                            | 'NaN'                | double      | NaN
      """;

  @Test
  void eachBecomesARealType() {
    table("key: id");
    List<String[]> cases = TYPES.lines().map(line -> line.split("\\s*\\|\\s+", -1)).toList();
    for (int i = 0; i < cases.size(); i++) {
      String[] line = cases.get(i);
      file(
          "t" + i + ".json",
          typed(1, "'type':'%s','name':'%s'".formatted(line[0], line[1]), line[2])
              .replace("items", "t" + i));
    }
    run();

    for (int i = 0; i < cases.size(); i++) {
      assertThat(
              pipeline.lake().types("main.t" + i).get("v")
                  + " "
                  + pipeline.lake().lines("main.t" + i, "v"))
          .as(cases.get(i)[1])
          .isEqualTo(cases.get(i)[3] + " [" + cases.get(i)[4] + "]");
    }
  }

  @Test
  void unavailableValueOfEveryTypeKeepsThePreviousOne() {
    table("key: id");
    String numbers = Arrays.toString(MARKER.getBytes(UTF_8));
    List<List<String>> cases =
        List.of(
            List.of(
                "'type':'bytes'",
                "'AQ=='",
                "'" + Base64.getEncoder().encodeToString(MARKER.getBytes(UTF_8)) + "'",
                "01"),
            List.of(
                "'type':'array','items':{'type':'string'}", "['a']", "['" + MARKER + "']", "[a]"),
            List.of(
                "'type':'array','items':{'type':'string'}",
                "['a']",
                "['b68a35a7-17ad-35b3-af2a-ae46edb4545a']",
                "[a]"),
            List.of(
                "'type':'array','items':{'type':'int32','name':'io.debezium.time.Date'}",
                "[1]",
                numbers,
                "[1970-01-02]"),
            List.of(
                "'type':'map','values':{'type':'string'}",
                "{'k':'v'}",
                "{'%1$s':'%1$s'}".formatted(MARKER),
                "{k=v}"));
    for (int i = 0; i < cases.size(); i++) {
      List<String> line = cases.get(i);
      file(
          "t" + i + ".json",
          (typed(1, line.get(0), line.get(1)) + "\n" + typed(2, line.get(0), line.get(2)))
              .replace("items\",\"lsn", "t" + i + "\",\"lsn"));
    }
    run();

    for (int i = 0; i < cases.size(); i++) {
      assertThat(pipeline.lake().lines("main.t" + i + "__history", "v"))
          .containsExactly(cases.get(i).get(3));
    }
  }

  @Test
  void columnsSupplyTheTypesWhereThereIsNoSchema() {
    table(
        "key: id, columns: {id: int, a: 'decimal(9,2)', b: 'decimal(9,2)', d: date, t:"
            + " timestamp(3), u: timestamp, c: time(6), x: binary}");
    file(
        "a.json",
        change(
            "c",
            1,
            "{'id':1,'a':'/2o=','b':'12.5','d':19783,'t':1000,'u':1709251200123456,'c':36803000000,'x':'AP8='}"));

    assertThat(run().notes()).anyMatch(note -> note.contains("'u' as micros"));
    assertThat(mirror("a", "b", "d", "t", "u", "c", "x"))
        .containsExactly(
            "-1.50 | 12.50 | 2024-03-01 | 1970-01-01T00:00:01 | 2024-03-01T00:00:00.123456 |"
                + " 10:13:23 | 00ff");
  }

  @Test
  void valueThatCouldBeReadInTwoWaysIsRejectedUntilASettingSays() {
    table("key: id, columns: {n: 'decimal(9,0)', t: timestamp}");
    file("a.json", change("c", 1, "{'id':1,'n':'1234'}"), change("c", 1, "{'id':2,'t':86400000}"));
    assertThat(run().rowsRejected()).isEqualTo(2);
    assertThat(pipeline.lake().lines("varve.rejects", "reason").toString())
        .contains("decimal_encoding", "timestamp(3)");

    table("key: id, decimal_encoding: text, columns: {n: 'decimal(9,0)', t: timestamp(3)}");
    sound(varve().retry(List.of(), null));
    assertThat(mirror("id", "n", "t"))
        .containsExactly("1 | 1234 | NULL", "2 | NULL | 1970-01-02T00:00");
  }

  @Test
  void numbersWithoutASchemaStayExactAndKeepTheirSpelling() {
    table("key: id");
    file(
        "a.json",
        change("c", 1, "{'id':1,'v':1}"),
        change("c", 1, "{'id':2,'v':12345678901234567.89}"));
    run();
    assertThat(mirror("v")).containsExactly("1.00", "12345678901234567.89");

    file("b.json", change("c", 1, "{'id':3,'v':'n/a'}"));
    run();
    assertThat(mirror("v")).containsExactly("1", "12345678901234567.89", "n/a");
  }
}
