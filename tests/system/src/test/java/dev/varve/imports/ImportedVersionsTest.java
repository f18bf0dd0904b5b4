package dev.varve.imports;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ImportOptions;
import dev.varve.TableReport;
import dev.varve.testing.Command;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** How the rows of another pipeline's history are read. */
class ImportedVersionsTest extends ImportStory {
  private List<String> times() {
    return query("select id, v, _valid_from, _valid_to, _ended_by from items__history");
  }

  @Test
  void overlapsAndBadVersionsAreReportedAndCounted() {
    String old =
        export(
            "old.csv",
            VERSIONS + ",gone",
            "1,a,2024-03-01,2024-03-05,",
            "1,b,2024-03-03,infinity,N",
            "2,kept,2024-03-01,NULL,0",
            "2,momentary,2024-03-01,2024-03-01,0",
            "3,momentary,2024-03-01,2024-03-01,0",
            "4,a,2024-03-01,2024-03-02,false",
            "4,a,2024-03-02,,true",
            "5,a,2024-03-02,2024-03-01,",
            "5,a,,2024-03-01,",
            "5,a,2024-03-01,soon,",
            "5,a,2024-03-01,,perhaps",
            "5,a,2999-03-01,,",
            ",a,2024-03-01,2024-03-02,",
            "6,short");
    TableReport report = take(of(old).withDeleted("gone"));

    assertThat(List.of(report.rowsLogged(), report.rowsRejected())).containsExactly(7L, 7L);
    assertThat(notes(report))
        .contains(
            "Found 1 overlap, such as import:%s row 2 with import:%1$s row 3.".formatted(old));
    assertThat(history("id", "v"))
        .containsExactly("1 | a | 1..3", "1 | b | 3..", "2 | kept | 1..", "4 | a | 1..2");
    assertThat(query("select row, reason from varve.rejects where row < 13"))
        .containsExactly(
            "10 | the version has no since",
            "11 | the end 'soon' cannot be read; time_format can name its form",
            "12 | gone: 'perhaps' is neither true nor false",
            "9 | the end '2024-03-01' is before the start of its version");
  }

  @Test
  void endsThatLookInclusiveAreAskedAbout() {
    table("key: id, time: ts, time_zone: Europe/Berlin, time_format: '%d/%m/%Y'");
    // The clocks went forward on 31 March.
    String old =
        export("old.csv", VERSIONS, "1,a,01/03/2024,31/03/2024", "1,b,01/04/2024,01/04/2024");
    assertThat(refusal(of(old))).contains("--end-gap 1d.", "--end-gap 0.");

    take(of(old).withEndGap(Duration.ofDays(1)));
    assertThat(times())
        .containsExactly(
            "1 | a | 2024-02-29 23:00:00+00 | 2024-03-31 22:00:00+00 | update",
            "1 | b | 2024-03-31 22:00:00+00 | 2024-04-01 22:00:00+00 | delete");
  }

  @Test
  void fivetransHistoryNeedsNoOptions() {
    table("key: id, time: ts, time_zone: Asia/Tokyo");
    parquet(
        "../old.parquet",
        """
        SELECT id AS ID, v, since::TIMESTAMP AS _FIVETRAN_START, until::TIMESTAMP AS _FIVETRAN_END,
               false AS _FIVETRAN_ACTIVE, now() AS _FIVETRAN_SYNCED
        FROM (VALUES (1, 'a', '2024-03-01', '2024-03-01 23:59:59.999'), (1, 'b', '2024-03-02', '2024-03-03'),
                     (2, 'c', '2024-03-01', '9999-12-31 23:59:59.999')) t(id, v, since, until)\
        """);
    take(
        ImportOptions.of(
            List.of(folder.resolve("old.parquet").toString()), "_fivetran_start", "_fivetran_end"));

    assertThat(times())
        .containsExactly(
            "1 | a | 2024-03-01 00:00:00+00 | 2024-03-02 00:00:00+00 | update",
            "1 | b | 2024-03-02 00:00:00+00 | 2024-03-03 00:00:00+00 | delete",
            "2 | c | 2024-03-01 00:00:00+00 | NULL | NULL");
    assertThat(query("select column_name from (describe items)"))
        .containsExactly("ID", "_applied_at", "_changed_at", "v");
  }

  @Test
  void badArgumentsChangeNothing() {
    file("items/a.csv", "Op,ts,id,v", "I,2024-03-09,1,a");
    run();
    String good = export("good.csv", VERSIONS, "1,a,2024-03-01,");
    export("table/_delta_log/0.json", "{}");
    Map<String, List<String>> cases =
        Map.ofEntries(
            Map.entry("Did you mean 'items'?", List.of("itms", good)),
            Map.entry("Varve keeps this name", List.of("main.items__history", good)),
            Map.entry("There is no file or folder", List.of("items", good + "x")),
            Map.entry("lies in the source", List.of("items", pipeline.sourceFolder().toString())),
            Map.entry("also hold dead rows", List.of("items", folder.resolve("table").toString())),
            Map.entry("--end-gap must be from 0 to 1d", List.of("items", good, "--end-gap=2d")),
            Map.entry("--valid-zone cannot be", List.of("items", good, "--valid-zone=Mars")),
            Map.entry("--deleted names 'gone'", List.of("items", good, "--deleted=gone")),
            Map.entry(
                "--exclude-columns names 'sk*'", List.of("items", good, "--exclude-columns=sk*")),
            Map.entry(
                "has no column 'since'", List.of("items", good, export("b.csv", "id,until", "1,"))),
            Map.entry(
                "the key column 'id'",
                List.of("items", export("c.csv", "v,since,until", "a,2024-03-01,"))),
            Map.entry(
                "neither CSV nor Parquet",
                List.of("items", export("d.json", "{\"id\":1,\"__op\":\"c\"}"))),
            Map.entry("Found no rows", List.of("items", export("empty.csv", VERSIONS))),
            Map.entry(
                "Nothing was imported", List.of("items", good, export("e.parquet", "PAR1 cut"))));
    int commits = commits("main.items__changes");

    cases.forEach(
        (message, arguments) -> {
          Command command =
              Command.varve(
                  Stream.concat(
                          Stream.of(
                              "import",
                              "-c",
                              pipeline.settingsFile(),
                              "--valid-from=since",
                              "--valid-to=until"),
                          arguments.stream())
                      .toArray());
          assertThat(command.status()).as(message).isIn(1, 2);
          assertThat(command.err()).contains(message).doesNotContain("Exception");
        });
    assertThat(commits("main.items__changes")).isEqualTo(commits);
  }
}
