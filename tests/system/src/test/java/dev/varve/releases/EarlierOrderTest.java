package dev.varve.releases;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunReport;
import dev.varve.StatusOptions;
import dev.varve.TableReport;
import dev.varve.TableStatus;
import dev.varve.testing.FreshLake;
import dev.varve.testing.Installed;
import dev.varve.testing.Story;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Release 0.1.0 makes tables whose order today's rules would change, and some that look like it.
 */
@Tag("slow")
class EarlierOrderTest extends Story {
  private static final String HEADER = "Op,ts,id,v";
  private static final String SEQUENCED = "Op,ts,lsn,id,v";
  private static final String SETTINGS =
      """
      defaults: {key: id, time: ts}
      tables:
        'main.hex*': {sequence: lsn}
        'main.hour*': {time_zone: Europe/Berlin}
        'main.repeat*': {key: [], mode: replace, time: null, loads: '*_all.csv'}
        main.folders: {time: null}\
      """;

  private void released(String accepted) throws IOException, InterruptedException {
    String release = Installed.variable("VARVE_FORMAT_1", "install-releases");
    Process process =
        new ProcessBuilder(
                release, "run", "--accept-load", accepted, "-c", pipeline.settingsFile().toString())
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
  }

  private static String event(String table, String value, int second, String source) {
    return "{'after':{'id':%d,'v':'%s'},'source':{'name':'db','db':'main','table':'%s','ts_ms':%d,%s},'op':'u'}"
        .formatted(
            value.equals("other") ? 2 : 1,
            value,
            table,
            1_709_251_200_000L + second * 1000L,
            source)
        .replace('\'', '"');
  }

  @Test
  void aSnapshotThatUndidAChangeIsMendedAndMissingPositionsAreNamed() throws Exception {
    pipeline.settings("defaults: {key: id}");
    file(
        "a.json",
        event("ahead", "old", 9, "'snapshot':'first'"),
        event("ahead", "other", 9, "'snapshot':'last'"),
        event("ahead", "new", 5, "'scn':'7'"),
        event("failover", "old", 1, "'lsn':90"),
        event("failover", "new", 9, "'snapshot':'first','lsn':5"),
        event("failover", "other", 9, "'snapshot':'last','lsn':5"),
        event("tied", "old", 1, "'scn':'1'"),
        event("tied", "new", 1, "'scn':'2'"));
    released("main.ahead");

    RunReport report = pipeline.run();
    assertThat(report.tables())
        .filteredOn(table -> table.table().equals("main.tied"))
        .flatMap(TableReport::notes)
        .anyMatch(note -> note.contains("A rebuild cannot mend"));
    assertThat(problemsOfRun())
        .containsOnlyKeys("main.ahead")
        .allSatisfy(
            (table, problem) -> assertThat(problem).contains("snapshot's rows", "varve rebuild"));
    assertThat(problems(varve().rebuild(List.of("main.ahead", "main.failover")))).isEmpty();
    assertThat(
            query("select v from ahead where id = 1 union all select v from failover where id = 1"))
        .containsExactly("new", "new");
    assertVerified();
  }

  private Map<String, String> problemsOfRun() {
    return pipeline.run().tables().stream()
        .filter(table -> !table.problems().isEmpty())
        .collect(toMap(TableReport::table, table -> String.join("\n", table.problems())));
  }

  private Map<String, String> problemsOfStatus() {
    return varve().status(StatusOptions.defaults()).tables().stream()
        .filter(table -> table.state() != TableStatus.State.OK)
        .collect(toMap(TableStatus::table, table -> String.join("\n", table.problems())));
  }

  @Test
  void onlyTheTablesThatWouldDifferStopAndARebuildMendsThem() throws Exception {
    pipeline.settings(SETTINGS);
    file("hex/a.csv", SEQUENCED, "I,2024-03-01,00:29,1,old", "U,2024-03-02,00:2a,1,new");
    file("names/part-9.csv", HEADER, "I,2024-03-01,1,old");
    file("names/part-10.csv", HEADER, "U,2024-03-01,1,new");
    file("folders/dt=2024-03-01/a.csv", "Op,id,v", "I,1,old");
    file("folders/dt=2024-03-02/a.csv", "Op,id,v", "U,1,new");
    file("loads/year=2024/month=3/day=2/LOAD00000001.csv", "id,v", "1,new");
    file(
        "swap/a.csv",
        HEADER + ",BI_id",
        "I,2024-03-01,1,new,",
        "I,2024-03-01,2,new,",
        "U,2024-03-02,2,new,1",
        "U,2024-03-02,1,new,2");
    file("west/LOAD00000001.csv", "ts,id,v", "2024-03-01 07:00,1,old");
    file("west/20240301-000100000.csv", HEADER, "U,2024-03-01 06:59,1,new");
    file("main/segments/p1/LOAD00000001.csv", "ts,id,v", "2024-03-01 00:00,1,new");
    file(
        "main/segments/p2/LOAD00000001.csv",
        "ts,id,v",
        "2024-03-01 03:00,2,new",
        "2024-03-01 03:00,3,new");
    file("hour/a.csv", HEADER, "I,2024-10-27 02:50:00,1,old", "U,2024-10-27 02:10:00,1,new");

    file("hex_alike/a.csv", SEQUENCED, "I,2024-03-01,00:29,1,a", "I,2024-03-01,00:2f,2,last");
    file("names_alike/part-9.csv", HEADER, "I,2024-03-01,1,a");
    file("names_alike/part-10.csv", HEADER, "U,2024-03-02,1,b", "D,2024-03-03,1,");
    file("hour_alike/a.csv", HEADER, "I,2024-10-27T01:10:00Z,1,a");
    file("moved_alike/a.csv", HEADER + ",BI_id", "I,2024-03-01,1,a,", "U,2024-03-02,2,a,1");
    file("repeat/20240301_all.csv", "v", "new");
    file("repeat/20240302_all.csv", "v", "new");
    file("repeat_alike/20240301_all.csv", "v", "a", "a");
    file("repeat_alike/20240302_all.csv", "v", "b");
    released("main.segments");

    Map<String, String> reasons =
        Map.of(
            "main.hex",
            "hexadecimal",
            "main.names",
            "file names",
            "main.folders",
            "date of their folder",
            "main.loads",
            "date of their folder",
            "main.repeat",
            "loads repeat it",
            "main.swap",
            "key changes",
            "main.west",
            "another zone",
            "main.segments",
            "one load",
            "main.hour",
            "autumn");
    file("hex/b.csv", SEQUENCED, "I,2024-03-03,00:30,2,new");
    for (Map<String, String> problems :
        List.of(problemsOfStatus(), problemsOfRun(), problemsOfStatus())) {
      assertThat(problems.keySet()).isEqualTo(reasons.keySet());
      reasons.forEach(
          (table, reason) ->
              assertThat(problems.get(table)).contains(reason, "'varve rebuild " + table + "'"));
    }
    assertThat(query("select id, v from hex")).containsExactly("1 | old");

    assertThat(problems(varve().rebuild(List.copyOf(reasons.keySet())))).isEmpty();
    // Only the greatest sequence of a.csv shows that this is late, and 0.1.0 took that for 00:29.
    file("hex_alike/b.csv", SEQUENCED, "U,2024-03-02,00:2b,2,earlier");
    assertThat(problemsOfRun()).isEmpty();
    assertThat(query("select v from hex_alike where id = 2")).containsExactly("last");
    for (String table : reasons.keySet()) {
      assertThat(query("select distinct v from " + table)).containsExactly("new");
    }
    assertThat(query("select id from segments")).containsExactly("1", "2", "3");
    FreshLake.assertSame(pipeline, List.of("main.hex", "main.folders", "main.swap", "main.hour"));
  }
}
