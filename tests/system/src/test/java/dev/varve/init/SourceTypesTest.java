package dev.varve.init;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Draft;
import dev.varve.InitOptions;
import dev.varve.RunReport;
import dev.varve.testing.Folders;
import dev.varve.testing.Story;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The draft takes each type's ordinary and extreme values, as DMS spells them. */
class SourceTypesTest extends Story {
  /** Each line has a type, a value as it is written, and that value as a query shows it. */
  private static final Map<String, String> TYPES =
      Map.of(
          "pg",
              """
              smallint | -32768 | -32768
              numeric | 1.500000 | 1.500000
              numeric(60,2) | 1.50 | 1.50
              money | 12.3400 | 12.3400
              real | +3.238e+01 | 32.38
              double precision | -Infinity | -inf
              boolean | true | true
              timestamp without time zone | 9999-12-31 23:59:59 | 9999-12-31 23:59:59
              timestamp(6) without time zone | 4713-01-01 00:00:00 BC | 4713-01-01 (BC) 00:00:00
              timestamp with time zone | 2024-03-01 10:00:00.000000 | 2024-03-01 10:00:00+00
              timestamp with time zone | 9999-12-31 23:59:59 | 9999-12-31 23:59:59+00
              timestamp with time zone | 4713-01-01 00:00:00 BC | 4713-01-01 (BC) 00:00:00+00
              date | 4713-01-01 BC | 4713-01-01 (BC)
              time with time zone | 10:00:00+01 | 10:00:00+01
              interval | 1 day 02:00:00 | 1 day 02:00:00
              bytea | 0012 | 0012
              integer[] | {1} | {1}
              """,
          "my",
              """
              tinyint(1) | 2 | 2
              int(10) unsigned | 4294967295 | 4294967295
              bigint(20) unsigned | 18446744073709551615 | 18446744073709551615
              bit(1) | true | true
              time | -838:59:59 | -838:59:59
              year(4) | 0000 | 0
              date | 0000-00-00 | NULL
              datetime(6) | 0000-00-00 00:00:00.000000 | NULL
              float | +3.23800011e+01 | 32.3800011
              varbinary(4) | 1E10 | 1E10
              enum('1','2') | 1 | 1
              """,
          "ora",
              """
              VARCHAR2(9 BYTE) | 007 | 007
              NUMBER | 1.5000000000 | 1.5000000000
              NUMBER(9) | 7.0000000000 | 7
              NUMBER(38,0) | 99999999999999999999999999999999999999 | 99999999999999999999999999999999999999
              NUMBER(10,2) | +3.238e+01 | 32.38
              FLOAT(126) | +3.2380000000000003e+01 | 32.38
              BINARY_FLOAT | +3.23800011e+01 | 32.3800011
              DATE | 2024-03-01 10:00:00 | 2024-03-01 10:00:00
              TIMESTAMP (9) | 2024-03-01 10:00:00.123456789 | 2024-03-01 10:00:00.123456
              TIMESTAMP (6) WITH TIME ZONE | 2024-03-01 10:00:00.000000000 -05:00 | 2024-03-01 15:00:00+00
              TIMESTAMP (6) WITH TIME ZONE | 2024-03-01 10:00:00.000000 Europe/Berlin | 2024-03-01 09:00:00+00
              INTERVAL DAY (2) TO SECOND (6) | +01 02:00:00.000000 | +01 02:00:00.000000
              INTERVAL YEAR (2) TO MONTH | +01-02 | +01-02
              RAW(16) | 0012 | 0012
              LONG RAW | 1200 | 1200
              """,
          "ms",
              """
              [bit] | 1 | true
              [bit] | false | false
              [tinyint] | 255 | 255
              [money] | -922337203685477.5808 | -922337203685477.5808
              [smallmoney] | .5000 | 0.5000
              [datetime2](7) | 9999-12-31 23:59:59.9999999 | 9999-12-31 23:59:59.999999
              [datetimeoffset](7) | 2024-03-01 10:00:00.1234567 +01:00 | 2024-03-01 09:00:00.123456+00
              [time](7) | 10:00:00.1234567 | 10:00:00.1234567
              [uniqueidentifier] | 6F9619FF-8B86-D011-B42D-00C04FC964FF | 6F9619FF-8B86-D011-B42D-00C04FC964FF
              [timestamp] | 0000000000001234 | 0000000000001234
              [varbinary](max) | 1200 | 1200
              """);

  private static final Map<String, String> TABLES =
      Map.of(
          "pg",
              "CREATE TABLE pg (id numeric NOT NULL, %s); CREATE UNIQUE INDEX i ON pg USING btree"
                  + " (id);",
          "my",
              "CREATE TABLE `my` (`id` int NOT NULL, %s, UNIQUE KEY `a` (`c0`), UNIQUE KEY `b`"
                  + " (`id`));",
          "ora",
              "CREATE TABLE \"ORA\" (\"ID\" NUMBER, %s); CREATE UNIQUE INDEX \"I\" ON \"ORA\""
                  + " (\"ID\");",
          "ms",
              """
              CREATE TABLE [ms] ([id] [int] NOT NULL, %s)
              GO
              CREATE UNIQUE NONCLUSTERED INDEX [i] ON [ms] ([id] ASC) ON [PRIMARY]
              GO\
              """);

  @Test
  void rowsThatComeAfterTheDraftAreTaken() {
    List<Path> dumps = new ArrayList<>();
    TABLES.forEach(
        (table, ddl) -> {
          List<String> types = part(table, 0);
          dumps.add(folder.resolve(table + ".sql"));
          Folders.write(
              folder.resolve(table + ".sql"),
              ddl.formatted(each(types.size(), i -> "c" + i + " " + types.get(i))));
          file(
              table + "/LOAD00000001.csv",
              "2024-03-01 10:00:00.000000,1" + ",".repeat(types.size()));
        });
    Folders.write(pipeline.settingsFile(), init(dumps).yaml());
    TABLES
        .keySet()
        .forEach(
            table ->
                file(
                    table + "/a.csv",
                    "I,2024-03-02 10:00:00.000000,7.0000000000,"
                        + String.join(",", part(table, 1))));

    RunReport report = pipeline.run();

    assertThat(query("select reason from varve.rejects")).isEmpty();
    assertThat(problems(report)).isEmpty();
    for (String table : TABLES.keySet()) {
      List<String> shown = part(table, 2);
      assertThat(
              query(
                  "select "
                      + each(shown.size(), i -> "c" + i)
                      + " from "
                      + table
                      + " where id::varchar = '7'"))
          .containsExactly(String.join(" | ", shown));
    }
  }

  @Test
  void aPaddedKeyIsANumberWithoutADefinition() {
    file("items/20240301-100000000.csv", "Op,id,v", "I,7.0000000000,a");
    Folders.write(pipeline.settingsFile(), init(List.of()).yaml().replace("# key: ", "key: "));
    run();

    assertThat(varve().explain("items", Map.of("id", "7")).row()).containsEntry("v", "a");
  }

  @Test
  void anIndexThatLetsRowsRepeatIsNoKeyAndAKeyKeepsItsNanoseconds() {
    Path dump = folder.resolve("s.sql");
    Folders.write(
        dump,
        """
        CREATE TABLE a (x int NOT NULL, y int); CREATE UNIQUE INDEX i ON a (x) WHERE y > 0;
        CREATE TABLE b (x int NOT NULL, y int, UNIQUE (x, y));
        CREATE TABLE c (x text NOT NULL, y int); CREATE UNIQUE INDEX i ON c (lower(x));
        CREATE TABLE d (x datetime2 PRIMARY KEY, y int);
        """);
    Stream.of("a", "b", "c", "d").forEach(table -> file(table + "/a.csv", "Op,x,y", "I,1,1"));

    Draft draft = init(List.of(dump));

    assertThat(draft.tables())
        .map(Draft.Table::key)
        .containsExactly(List.of(), List.of(), List.of(), List.of("x"));
    assertThat(draft.yaml().substring(draft.yaml().indexOf("main.d"))).contains("x: string");
  }

  @Test
  void oraclesVirtualColumnIsLeftOutAndOtherComputedColumnsAreAskedAbout() {
    Map<String, String> formulas =
        Map.of(
            "ora", "VARCHAR2(9) GENERATED ALWAYS AS (UPPER(name)) VIRTUAL",
            "pg", "text GENERATED ALWAYS AS (upper(name)) STORED",
            "ms", "AS upper(name)");
    List<Path> dumps = new ArrayList<>();
    formulas.forEach(
        (table, formula) -> {
          dumps.add(folder.resolve(table + ".sql"));
          Folders.write(
              folder.resolve(table + ".sql"),
              "CREATE TABLE %s (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name char(9), up %s, city char(9));"
                  .formatted(table, formula));
          file(table + "/LOAD00000001.csv", "2024-03-01 10:00:00.000000,1,Ann,Leeds,");
        });
    Draft draft = init(dumps);
    Folders.write(pipeline.settingsFile(), draft.yaml());
    pipeline.run();

    assertThat(query("select name, city from ora")).containsExactly("Ann | Leeds");
    assertThat(draft.tables())
        .filteredOn(table -> table.todo().toString().contains("the database computes up,"))
        .map(Draft.Table::name)
        .containsExactlyInAnyOrder("main.pg", "main.ms");
  }

  @Test
  void aColumnThatIsNamedLikeABeforeImageStaysData() {
    Path dump = folder.resolve("s.sql");
    Folders.write(dump, "CREATE TABLE items (id int PRIMARY KEY, bi_id int);");
    String row = "%s,2024-03-01 10:00:0%s.000000,%s,2024030110000000%019d,%s";
    file(
        "items/20240301-100100000.csv",
        row.formatted("I", 1, "1,7", 1, ""),
        row.formatted("I", 2, "2,1", 2, ""),
        row.formatted("U", 3, "3,1", 3, "2"));
    Folders.write(pipeline.settingsFile(), init(List.of(dump)).yaml());
    run();

    assertThat(mirror("id", "bi_id")).containsExactly("1 | 7", "3 | 1");
  }

  private Draft init(List<Path> dumps) {
    return varve().init(new InitOptions(dumps, List.of(), folder));
  }

  private static List<String> part(String table, int position) {
    return TYPES.get(table).lines().map(line -> line.split(" \\| ", -1)[position]).toList();
  }

  private static String each(int count, IntFunction<String> text) {
    return IntStream.range(0, count).mapToObj(text).collect(joining(", "));
  }
}
