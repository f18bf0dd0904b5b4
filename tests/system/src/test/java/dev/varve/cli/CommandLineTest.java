package dev.varve.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.QueryOptions;
import dev.varve.testing.Command;
import dev.varve.testing.Story;
import java.time.Instant;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommandLineTest extends Story {
  private Command varve(String command, String... arguments) {
    return Command.varve(
        Stream.concat(Stream.of(command, "-c", pipeline.settingsFile()), Stream.of(arguments))
            .toArray());
  }

  @BeforeEach
  void items() {
    file(
        "items/a.csv",
        "Op,ts,id,name,price",
        "I,2024-03-01,1,=1+1,0.50",
        "I,2024-03-01,2,\"\",",
        "U,2024-03-03 12:00:00,2,\"a\nb\",12345678901234567.89");
  }

  @Test
  void runReportsOnStandardErrorAndAsJsonOnStandardOutput() {
    Command result = varve("run", "--json");

    assertThat(result.status()).isZero();
    assertThat(result.err())
        .contains("main.items: 1 file, 3 rows read = 3 logged + 0 rejected; keys: 2 inserted");
    assertThat(result.out().lines()).singleElement().asString().contains("\"rows_logged\":3");
  }

  @Test
  void queryHasThreeFormsThatKeepValuesExactAndTextAsText() {
    run();
    String sql = "select id, name, price from items order by id";

    assertThat(varve("query", "--output", "json", sql).out().lines())
        .containsExactly(
            "{\"id\":1,\"name\":\"=1+1\",\"price\":0.50}",
            "{\"id\":2,\"name\":\"a\\nb\",\"price\":12345678901234567.89}");
    assertThat(varve("query", "--output", "csv", sql).out())
        .isEqualTo("id,name,price\n1,'=1+1,0.50\n2,\"a\nb\",12345678901234567.89\n");
    assertThat(varve("query", sql).out().lines())
        .element(3)
        .isEqualTo(" 2  a\\nb  12345678901234567.89");
  }

  @ParameterizedTest
  @ValueSource(strings = {"mirror", "history"})
  void asOfADateMeansItsEnd(String outputs) {
    assertThat(varve("run", "--outputs", outputs).status()).isZero();

    assertThat(
            varve(
                    "query",
                    "--as-of",
                    "2024-03-02",
                    "--output",
                    "csv",
                    "select name, price from items where id = 2")
                .out())
        .endsWith("\n\"\",\n");
    assertThat(
            varve(
                    "query",
                    "--as-of",
                    "2024-03-03",
                    "--output",
                    "csv",
                    "select len(name) from items where id = 2")
                .out())
        .endsWith("\n3\n");
  }

  @Test
  void longResultKeepsItsOrderAndAFailureItsCause() {
    run();

    assertThat(
            varve("query", "--output", "csv", "select range from range(300000) order by 1 desc")
                .out()
                .lines()
                .skip(1)
                .toList())
        .isEqualTo(IntStream.range(0, 300_000).mapToObj(i -> String.valueOf(299_999 - i)).toList());
    assertThat(varve("query", "select name::int from items where id = 1").err())
        .contains("Could not convert");
  }

  @Test
  void atCommitShowsTheLakeAsItWas() {
    run();
    long committed =
        pipeline
            .lake()
            .inspect("main.items", table -> table.currentSnapshot().timestampMillis())
            .orElseThrow();
    file("items/b.csv", "Op,ts,id", "D,2024-03-02,1");
    run();

    assertThat(
            query(
                "select count(*) from items",
                QueryOptions.atCommit(Instant.ofEpochMilli(committed))))
        .containsExactly("2");
    assertThat(query("select count(*) from items")).containsExactly("1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          query | delete from items                | read-only
          query | select 1; drop view items        | read-only
          query | copy (from items) to 'x.csv'     | read-only
          query | select * from itemz              | main.items
          query | --as-of=soon;;from items         | --as-of cannot be 'soon'
          run   | --kee=id                         | Did you mean '--key'?
          run   | --memory=lots                    | a size such as
          run   | --outputs=mirror,histroy         | Choose from
          run   | --table=itmes                    | Did you mean 'items'?
          run   | --format=orc                     | iceberg
          run   | --columns=id:lung                | Did you mean 'long'?
          run   | --from=/no/such/folder           | not a folder
          """)
  void mistakeGetsOneLine(String command, String arguments, String message) {
    run();
    Command result = varve(command, arguments.split(";;", -1));

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.out()).isEmpty();
    assertThat(result.err().lines()).singleElement().asString().contains(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          defaults: {keys: id}                       | Unknown setting 'defaults.keys'. Did you mean 'key'?
          tables: {items: {history: {ignor: [a]}}}   | Did you mean 'ignore'?
          defaults: {columns: {a: decimal(9,2)}}     | with quotes
          defaults: {key: id, key: other}            | line 3: found duplicate key
          defaults: [key                             | starts on line 3
          memory 1GB                                 | starts on line 3
          defaults: {time: '${VARVE_NO_SUCH_NAME}'}  | VARVE_NO_SUCH_NAME
          defaults: {partition_by: [week(ts)]}       | bucket(16, c)
          defaults: &a {names: *a}                   | limit
          """)
  void wrongSettingIsNamed(String yaml, String message) {
    pipeline.settings(yaml);
    Command result = varve("run");

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err().lines()).singleElement().asString().contains(message);
    assertThat(pipeline.lakeFolder()).doesNotExist();
  }

  @Test
  void patternsDefaultsAndFlagsAreLayered() {
    pipeline.settings(
        """
        defaults: {key: name}
        exclude: [skipped]
        tables:
          items: {key: id}
          'main.*': {key: price, time: ts, outputs: history}
        """);
    file("skipped/a.csv", "broken");

    assertThat(varve("run", "--outputs", "mirror").status()).isZero();
    assertThat(mirror("id")).containsExactly("1", "2");
    assertThat(pipeline.lake().exists("main.items__history")).isFalse();
  }
}
