package dev.varve.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Story;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnsTest extends Story {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          7                       | 9000000000                | long
          7                       | 0.25                      | decimal(21, 2)
          7                       | 007                       | string
          1.5                     | 1.5e+10                   | string
          +1.50000000e+01         | 2e-3                      | double
          true                    | FALSE                     | boolean
          2024-03-01              | 1.3.2024                  | date
          2024-03-01              | 2024-03-01 10:00:00.5     | timestamp
          2024-03-01T10:00:00Z    | 2024-03-01 10:00:00+02:00 | timestamptz
          2024-03-01              | 2024-02-30                | string
          2024-03-01              | 2024-03-01 25:00:00       | string
          01/02/2024              | 03/04/2024                | string
          """)
  void typeIsTheSameInOneBatchOrTwo(String one, String other, String type) {
    file("items/a.csv", "ts,id,v", "2024-03-01,1," + one);
    run();
    file("items/b.csv", "ts,id,v", "2024-03-01,2," + other);
    file("once/a.csv", "ts,id,v", "2024-03-01,1," + one, "2024-03-01,2," + other);
    run();

    assertThat(List.of(pipeline.lake().types("main.items"), pipeline.lake().types("main.once")))
        .allMatch(types -> types.get("v").equals(type));
    assertThat(mirror("v"))
        .isEqualTo(pipeline.lake().lines("main.once", "v"))
        .doesNotContain("NULL");
  }

  @Test
  void parquetColumnWidensAndThenShowsEachValueAsItCame() {
    List<String> values = List.of("100::INTEGER", "2.50::DECIMAL(5,2)", "'n/a'");
    for (int i = 0; i < values.size(); i++) {
      parquet(
          "items/" + i + ".parquet",
          "SELECT TIMESTAMP '2024-03-01' AS ts, %d AS id, %s AS v".formatted(i, values.get(i)));
      run();
    }

    assertThat(mirror("v")).containsExactly("100", "2.50", "n/a");
    assertThat(pipeline.lake().lines("main.items__changes", "v", "v__decimal", "v__string"))
        .containsExactly("100 | NULL | NULL", "NULL | 2.50 | NULL", "NULL | NULL | n/a");
    assertThat(query("select v from items__changes")).containsExactly("100", "2.50", "n/a");
  }

  @Test
  void nestedFieldsAreAddedWidenedAndRenamed() {
    parquet(
        "items/a.parquet",
        "SELECT TIMESTAMP '2024-03-01' AS ts, 1 AS id, {'zip': 1, 'at': [{'x': 1}]} AS address");
    run();
    parquet(
        "items/b.parquet",
        "SELECT TIMESTAMP '2024-03-01' AS ts, 2 AS id, {'AT': [{'x': 9000000000, 'y': 'b'}], 'zip':"
            + " 2} AS address");
    run();
    table("key: id, time: ts, renames: {address.zip: address.code}");
    parquet(
        "items/c.parquet",
        "SELECT TIMESTAMP '2024-03-01' AS ts, 3 AS id, {'code': 'X1'} AS address");
    run();

    assertThat(query("select id, address.code, address.at[1].x, address.at[1].y from items"))
        .containsExactly("1 | 1 | 1 | NULL", "2 | 2 | 9000000000 | b", "3 | X1 | NULL | NULL");
    assertVerified();
  }

  @Test
  void renameDeclaredLateJoinsBothColumnsAndOpensNoVersion() {
    file("items/a.csv", "ts,id,name", "2024-03-01,1,a");
    file("items/b.csv", "ts,id,title", "2024-03-02,1,a");
    run();
    table("key: id, time: ts, renames: {name: title}");
    assertThat(run().notes()).contains("Renamed the column 'name' to 'title'.");
    file("items/c.csv", "ts,id,name", "2024-03-03,2,b");
    run();

    assertThat(history("id", "title")).containsExactly("1 | a | 1..", "2 | b | 3..");
    assertThat(pipeline.lake().types("main.items")).doesNotContainKey("name");
  }

  @Test
  void renamedKeyStillFindsItsRows() {
    file("items/a.csv", "ts,id,name", "2024-03-01,1,a");
    run();
    table("key: item_id, time: ts, renames: {id: item_id}");
    file("items/b.csv", "ts,item_id,name", "2024-03-02,1,b");
    run();

    assertThat(mirror("item_id", "name")).containsExactly("1 | b");
  }

  @Test
  void columnThatWasEmptyTakesItsTypeWithoutARewrite() {
    file("items/a.csv", "ts,id,n", "2024-03-01,1,");
    run();
    file("items/b.csv", "ts,id,n", "2024-03-01,2,5");

    assertThat(run().notes()).isEmpty();
    assertThat(pipeline.lake().types("main.items")).containsEntry("n", "long");
    assertThat(mirror("id", "n")).containsExactly("1 | NULL", "2 | 5");
  }

  @Test
  void splitKeepsTheCommonestTypeAndSetsOddValuesAside() {
    table("key: id, time: ts, on_type_conflict: split");
    file("items/a.csv", "ts,id,price", "2024-03-01,1,5", "2024-03-01,2,n/a", "2024-03-01,3,6");
    run();
    file("items/b.csv", "ts,id,price", "2024-03-01,4,free", "2024-03-01,5,0.5");
    parquet("items/c.parquet", "SELECT TIMESTAMP '2024-03-01' AS ts, 6 AS id, true AS price");
    run();

    assertThat(mirror("id", "price", "price__string", "price__boolean"))
        .containsExactly(
            "1 | 5.0 | NULL | NULL",
            "2 | NULL | n/a | NULL",
            "3 | 6.0 | NULL | NULL",
            "4 | NULL | free | NULL",
            "5 | 0.5 | NULL | NULL",
            "6 | NULL | NULL | true");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          on_type_conflict: stop | ts,id,n   | 2024-03-02,1,x   | on_type_conflict
          schema: strict         | ts,id,n   | 2024-03-02,1,0.5 | changes the column 'n'
          schema: strict         | ts,id,n,m | 2024-03-02,1,2,3 | adds the column 'm'
          schema: strict         | ts,id     | 2024-03-02,1     | lacks the column 'n'
          """)
  void refusedChangeLeavesTheLastGoodState(
      String setting, String header, String row, String message) {
    table("key: id, time: ts, " + setting);
    file("items/a.csv", "ts,id,n", "2024-03-01,1,1");
    run();
    file("items/b.csv", header, row);

    assertThat(failingRun()).contains("items/b.csv", message);
    assertThat(mirror("n")).containsExactly("1");
  }

  @Test
  void nanosecondsAreKeptAsTextRatherThanRounded() {
    parquet(
        "items/a.parquet",
        "SELECT 1 AS id, TIMESTAMP '2024-03-01' AS ts, TIMESTAMP_NS '2024-03-01 10:00:00.000001' AS"
            + " whole, TIMESTAMP_NS '2024-03-01 10:00:00.000000001' AS fine");
    run();

    assertThat(mirror("whole", "fine"))
        .containsExactly("2024-03-01T10:00:00.000001 | 2024-03-01 10:00:00.000000001");
  }

  @Test
  void sourceColumnWithAnAddedNameAsksForAnother() {
    file("items/a.csv", "ts,id,_valid_from,_op", "2024-03-01,1,x,y");
    assertThat(failingRun()).contains("'_valid_from'", "names");

    table("key: id, time: ts, names: {_valid_from: since}");
    run();
    assertThat(pipeline.lake().lines("main.items__history", "_valid_from", "_op", "since"))
        .containsExactly("x | y | 2024-03-01T00:00:00Z");
  }

  @Test
  void thousandPartitionsInOneBatchGetOneFileEach() {
    table("key: id, time: ts, partition_by: [tenant], outputs: mirror");
    parquet(
        "items/a.parquet",
        "SELECT TIMESTAMP '2024-03-01' AS ts, range AS id, range % 1000 AS tenant FROM"
            + " range(5000)");
    run();

    assertThat(
            pipeline
                .lake()
                .inspect(
                    "main.items",
                    table -> table.currentSnapshot().summary().get("total-data-files")))
        .contains("1000");
    assertThat(
            pipeline
                .lake()
                .rows("main.items", org.apache.iceberg.expressions.Expressions.equal("tenant", 7)))
        .hasSize(5);
  }
}
