package dev.varve.privacy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.testing.Hashes;
import dev.varve.testing.Story;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExpressionsTest extends Story {
  private static final String UNAVAILABLE = "__debezium_unavailable_value";

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
          random() > 0.5                 # random() is not a function
          born < current_date            # current_date is not
          born < ago(INTERVAL 1 DAY)     # ago() is not
          age(born) > INTERVAL 18 YEAR   # age() is not
          getenv('HOME') = a             # getenv() is not
          a IN (SELECT 1)                # no subquery
          sum(a) > 1                     # sum() is not
          row_number() OVER () = 1       # no window
          COLUMNS(*) > 1                 # no star
          a FROM read_text('x')          # not one expression
          true; DROP TABLE t             # not one expression
          a, b                           # not one expression
          a = ?                          # is wrong
          a +                            # syntax error
          a = '${HOME}'                  # cannot take a value from the environment
          """)
  void anExpressionIsCheckedWhenTheSettingsAreRead(String sql, String problem) {
    table("key: id, where: \"" + sql + "\"");
    assertThatThrownBy(this::varve)
        .hasMessageContaining("defaults.where")
        .hasMessageContaining(problem);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRowsResultDoesNotDependOnItsBatch(boolean oneByOne) {
    table(
        """
        key: id, time: ts, where: "zip <> '01234' AND a < b", compute: {id: lower(id), total: a * price,
          nick: "coalesce(nick, 'none')", born: year(born), parts: "list_transform([a, b], lambda x: x + 1)"}\
        """);
    List<String> rows =
        List.of(
            "123,1234,9,10,19.90,42,1990-05-17",
            "AB,x,2,3.5,0.125,,",
            "c,01234,1,2,1,n,1991-01-01",
            "d,y,10,9,1,n,1991-01-01",
            "e,y,1,2,,Eve,1992-01-01 10:00:00");
    for (int i = 0; i < rows.size(); i++) {
      file(
          "items/" + i + ".csv", "Op,ts,id,zip,a,b,price,nick,born", "I,2024-03-01," + rows.get(i));
      if (oneByOne || i == rows.size() - 1) {
        run();
      }
    }
    assertThat(mirror("id", "total", "nick", "born"))
        .containsExactly(
            "123 | 179.100 | 42 | 1990", "ab | 0.250 | none | NULL", "e | NULL | Eve | 1992");
    assertThat(query("select parts from items where id = 'ab'")).containsExactly("[3.0,4.5]");
  }

  /** DuckDB's own comparison goes wrong on Arm, given enough rows and no NULL. */
  @Test
  void wideDecimalsCompareRightly() {
    table(
        """
        key: id, time: ts, where: a <= b, compute: {same: a = b, among: "a IN (b, b + 1)", others: a NOT IN (b),
          near: a BETWEEN b - 1 AND b}\
        """);
    parquet(
        "items/a.parquet",
        """
        SELECT 'I' AS Op, '2024-03-01' AS ts, id, (id % 7)::DECIMAL(38,2) AS a, (id % 5)::DECIMAL(38,2) AS b
        FROM range(3500) ids(id)\
        """);
    run();
    assertThat(
            query(
                "select count(*), count_if(same), count_if(among), count_if(others), count_if(near)"
                    + " from items"))
        .containsExactly("1500 | 500 | 500 | 1000 | 900");
  }

  @Test
  void aPaddedNumberIsTextUnlessANumberIsNeeded() {
    table("key: id, time: ts, where: age >= 18 AND a < b, compute: {same: age}");
    file(
        "items/a.csv",
        "Op,ts,id,age,a,b",
        "I,2024-03-01,1,09,1,2",
        "I,2024-03-01,2,030,9,010",
        "I,2024-03-01,3, 30.5,10,09");
    assertThat(run().rowsRejected()).isZero();
    assertThat(mirror("id", "same")).containsExactly("2 | 030");
  }

  @Test
  void aRowOnWhichAnExpressionFailsIsARejectWithoutItsText() {
    table("key: id, time: ts, compute: {born: year(born), n: n::INTEGER}");
    file(
        "items/a.csv",
        "Op,ts,id,born,n",
        "I,2024-03-01,1,1990-05-17,1",
        "I,2024-03-01,2,planted,2",
        "I,2024-03-01,3,1990-05-17,planted",
        "D,2024-03-01,4,planted,");
    assertThat(String.join(" ", run().notes())).doesNotContain("planted");
    assertThat(mirror("id", "born", "n")).containsExactly("1 | 1990 | 1");
    assertThat(query("select row, reason, raw, key['id'] from varve.rejects"))
        .containsExactly(
            "3 | the setting compute.born fails on its values | NULL | 2",
            "4 | the setting compute.n fails on its values | NULL | 3");

    table("key: id, time: ts, compute: {born: try(year(born)), n: n::INTEGER}");
    file("items/b.csv", "Op,ts,id,born,n", "I,2024-03-02,5,planted,5");
    assertThat(run().rowsRejected()).isZero();
    assertThat(mirror("id", "born")).containsExactly("1 | 1990", "5 | NULL");
  }

  @Test
  void aDeclaredTypeIsThatOfTheSourcesValue() {
    pipeline.hashKey(Hashes.KEY);
    table(
        "key: id, time: ts, time_format: '%d/%m/%Y', columns: {born: date, pin: long, twice: int},"
            + " hash_columns: pin, compute: {born: month(born), twice: id * 2}");
    file("items/a.csv", "Op,ts,id,born,pin", "I,01/03/2024,1,02/05/1990,007");
    run();
    assertThat(mirror("born", "pin", "twice")).containsExactly("5 | " + Hashes.of("7") + " | 2");
    assertThat(pipeline.lake().types("main.items")).containsEntry("twice", "int");
  }

  @Test
  void anExpressionThatFitsNoRowStopsTheTable() {
    table("key: id, time: ts, compute: {x: year(n)}");
    parquet("items/a.parquet", "SELECT 'I' AS Op, '2024-03-01' AS ts, 1 AS id, 5 AS n");
    assertThat(failingRun()).contains("'compute.x' does not fit the types", "year(INTEGER)");
  }

  @Test
  void aFilterWhoseColumnIsMissingStopsTheTable() {
    table("key: id, time: ts, where: country = 'GB'");
    file("items/a.csv", "Op,ts,id,country", "I,2024-03-01,1,GB");
    run();
    file("items/b.csv", "Op,ts,id,land", "U,2024-03-02,1,GB");
    assertThat(failingRun()).contains("items/b.csv has no column 'country', which 'where' reads");
    assertThat(mirror("id")).containsExactly("1");
  }

  @Test
  void rowsOutsideTheFilterLeaveOnlyTheirKeys() {
    table("key: id, time: ts, where: country = 'GB'");
    file(
        "items/LOAD00000001.csv",
        "ts,id,country,v",
        "2024-03-01,1,GB,1",
        "2024-03-01,2,GB,2",
        "2024-03-01,3,FR,planted");
    file(
        "items/a.csv",
        "Op,ts,id,country,v,BI_id,BI_v",
        "U,2024-03-02,5,FR,planted,1,1",
        "U,2024-03-02,3,GB,3,,planted",
        "D,2024-03-02,4,FR,planted,,",
        "U,yesterday,6,FR,planted,,");
    assertThat(run().notes()).anyMatch(note -> note.contains("'where' left out 1 row"));
    assertThat(history("id", "v")).containsExactly("1 | 1 | 1..2", "2 | 2 | 1..", "3 | 3 | 2..");
    assertThat(pipeline.lake().types("main.items")).containsEntry("v", "long");
    assertThat(query("select * from items__changes"))
        .hasSize(5)
        .noneMatch(row -> row.matches(".*(planted|FR).*"));
    assertThat(query("select raw from varve.rejects"))
        .singleElement()
        .asString()
        .doesNotContain("planted", "FR");
    assertVerified();
  }

  @Test
  void aReloadWithNoRowInsideEmptiesTheTable() {
    table("key: id, time: ts, where: v > 0, max_deletes: 100%");
    file("items/LOAD00000001.csv", "ts,id,v", "2024-03-01,1,1");
    run();
    file("items/LOAD00000001.csv", "ts,id,v", "2024-03-05,1,0");
    run();
    assertThat(history("id")).containsExactly("1 | 1..5");
  }

  @Test
  void aTableWithoutAKeyKeepsNothingOfRowsOutside() {
    table("mode: append, time: ts, where: v > 0");
    file("items/a.csv", "Op,ts,v", "I,2024-03-01,1", "I,2024-03-01,0");
    assertThat(run().rowsRejected()).isZero();
    assertThat(query("select v from items__changes")).containsExactly("1");
  }

  @Test
  void aComputedKeyHasItsOldValueComputedToo() {
    table("key: k, time: ts, compute: {k: \"upper(a) || '-' || b\"}, exclude_columns: [a, b]");
    file(
        "items/a.csv",
        "Op,ts,a,b,BI_a,v",
        "I,2024-03-01,x,1,,one",
        "I,2024-03-01,z,1,,gone",
        "U,2024-03-02,y,1,x,two",
        "D,2024-03-03,Z,1,,");
    run();
    assertThat(history("k", "v"))
        .containsExactly("X-1 | one | 1..2", "Y-1 | two | 2..", "Z-1 | gone | 1..3");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anUnavailableValueIsTheKeysStoredOne(boolean inOneBatch) {
    table(
        "key: id, time: ts, exclude_columns: secret, where: \"secret LIKE 'in%' AND n > 0\","
            + " compute: {size: length(secret), both: note || n}");
    String header = "Op,ts,id,secret,note,n";
    file(
        "items/a.csv",
        header,
        "I,2024-03-01,1,inside,a,1",
        "I,2024-03-01,2,out,b,1",
        "I,2024-03-01,3,in,c,1");
    if (!inOneBatch) {
      run();
    }
    file(
        "items/b.csv",
        header,
        "U,2024-03-02,1,%1$s,%1$s,2".formatted(UNAVAILABLE),
        "U,2024-03-03,1,%1$s,%1$s,3".formatted(UNAVAILABLE),
        "U,2024-03-02,3,%1$s,%1$s,0".formatted(UNAVAILABLE));
    run();
    assertThat(history("id", "size", "both"))
        .containsExactly(
            "1 | 6 | a1 | 1..2", "1 | 6 | a2 | 2..3", "1 | 6 | a3 | 3..", "3 | 2 | c1 | 1..2");

    file("items/c.csv", header, "U,2024-03-04,2,%s,planted,2".formatted(UNAVAILABLE));
    assertThat(failingRun()).contains("Row 2 of items/c.csv leaves out an unchanged value");
  }

  @Test
  void aPartialUpdateStaysOnItsKeysSideOfTheFilter() {
    table("key: id, time: ts, unavailable_value: '', where: country = 'GB'");
    file(
        "items/LOAD00000001.csv",
        "ts,id,country,v,w",
        "2024-03-01,1,GB,a,a",
        "2024-03-01,2,FR,b,b");
    run();
    file("items/a.csv", "Op,ts,id,country,v,w", "U,2024-03-02,1,,c,", "U,2024-03-02,2,,planted,");
    run();
    assertThat(mirror("id", "country", "v", "w")).containsExactly("1 | GB | c | a");
    assertThat(query("select v from items__changes")).doesNotContain("planted");

    file("items/bad.csv", "Op,ts,id,country,v,w", "U,yesterday,2,,planted,");
    assertThat(run().rowsRejected()).isOne();
    assertThat(query("select raw from varve.rejects")).containsExactly("NULL");

    file("items/b.csv", "Op,ts,id,country,v,w", "U,2024-03-03,2,GB,,");
    assertThat(run().notes())
        .anyMatch(note -> note.contains("into the filter without all its values"));
  }
}
