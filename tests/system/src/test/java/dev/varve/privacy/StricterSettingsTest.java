package dev.varve.privacy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.MaintainOptions;
import dev.varve.RetractOptions;
import dev.varve.StatusOptions;
import dev.varve.testing.Command;
import dev.varve.testing.Hashes;
import dev.varve.testing.PurgeStory;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A stricter setting stops its table until a confirmed rebuild has purged the old rows. */
@Tag("slow")
class StricterSettingsTest extends PurgeStory {
  private static final String HEADER = "Op,ts,id,name,nino";

  private void fill() {
    file("items/a.csv", HEADER, "I,2024-03-01,1,Ann,planted1", "U,2024-03-02,1,Ann,planted2");
    run();
  }

  @Test
  void noCommandButAConfirmedRebuildRecordsIt() {
    fill();
    privacy("exclude_columns: nino");

    assertThat(failingRun()).contains("the values of 'nino'", "'varve rebuild main.items --yes'");
    assertThat(problems(varve().retry(List.of(), null))).contains("--yes");
    assertThat(problems(varve().retract("items", RetractOptions.of("items/a.csv"))))
        .contains("--yes");
    assertThat(problems(rebuild())).contains("Nothing was changed", "--yes");
    varve().maintain(MaintainOptions.defaults());
    varve().erase("items", List.of(Map.of("id", "9")));
    assertThat(sound(varve().previewRebuild(List.of("items"))).notes())
        .contains("Would remove for good the values of 'nino'.");
    assertThat(failingRun()).contains("--yes");
    assertThat(history("nino")).hasSize(2);

    purge();

    assertThat(history("id", "name")).containsExactly("1 | Ann | 1..");
    assertThat(varve().status(StatusOptions.defaults()).tables().get(0).problems()).isEmpty();
    run();
    assertPurged();
  }

  @Test
  void theCommandLineAsksOnlyIfSomethingWouldGo() {
    fill();
    privacy("compute: {initial: 'name[1]'}");
    assertThat(failingRun()).contains("add 'initial'");
    assertThat(Command.varve("rebuild", "items", "--config", pipeline.settingsFile()).status())
        .isZero();
    assertThat(mirror("initial")).containsExactly("A");

    privacy("compute: {initial: 'name[1]'}, hash_columns: nino");
    InputStream terminal = System.in;
    try {
      System.setIn(InputStream.nullInputStream());
      Command refused = Command.varve("rebuild", "items", "--config", pipeline.settingsFile());
      assertThat(refused.status()).isEqualTo(2);
      assertThat(refused.err()).contains("the plain values of 'nino'", "--yes");
    } finally {
      System.setIn(terminal);
    }
    assertThat(
            Command.varve("rebuild", "items", "--yes", "--config", pipeline.settingsFile())
                .status())
        .isZero();
    assertThat(mirror("nino")).containsExactly(Hashes.of("planted2"));
  }

  @Test
  void oneThatAltersNothingStopsNothing() {
    file(
        "items/a.csv",
        "Op,ts,id,name,doc,BI_name",
        "I,2024-03-01,a,Ann,\"{\"\"n\"\":1}\",",
        "U,2024-03-02,a,Bo,,Ann",
        "U,never,a,Cy,,");
    file(
        "events/a.json",
        "{\"op\":\"u\",\"ts_ms\":1709251200000,\"before\":{\"id\":\"a\",\"s\":\"x\"},\"after\":{\"id\":\"a\",\"s\":\"y\"},\"source\":{\"ts_ms\":1709251200000}}");
    pipeline.run();
    privacy(
        "exclude_columns: ['*password*'], hash_columns: [email], compute: {id: lower(id), born:"
            + " year(born)}");

    assertThat(problems(pipeline.run())).isEmpty();
  }

  @Test
  void aListOfColumnsToKeepDropsTheOthersWithTheirBeforeImages() {
    file(
        "items/a.csv",
        HEADER + ",BI_nino,BI_name",
        "I,2024-03-01,1,Ann,planted1,,",
        "U,2024-03-02,1,Bo,__debezium_unavailable_value,planted2,Ann");
    run();
    privacy("include_columns: [id, name]");

    assertThat(failingRun()).contains("the values of 'nino'.");
    purge();
    assertPurged();
  }

  @Test
  void aPatternReachesIntoStoredJson() {
    file(
        "items/a.csv",
        "Op,ts,id,doc",
        "I,2024-03-01,1,\"{\"\"n\"\":1,\"\"password\"\":\"\"planted\"\"}\"");
    run();
    privacy("exclude_columns: ['*password*']");

    assertThat(failingRun()).contains("parts of 'doc'");
    purge();
    assertPurged();
  }

  @Test
  void eachSettingActsOnARowOnceThroughSeveralRebuilds() {
    file(
        "items/a.csv",
        "Op,ts,id,email,mail2,n",
        "I,2024-03-01 10:00:00,1,planted1,planted2,1",
        "I,never,2,planted3,planted4,2");
    run();
    privacy("hash_columns: [email], compute: {n: n + 1}");
    purge();
    privacy("hash_columns: ['*mail*'], compute: {n: 'n+1'}");
    purge();
    privacy("hash_columns: ['*mail*'], compute: {n: n + 1}, time_zone: '+01:00'");
    sound(rebuild());

    assertThat(mirror("email", "mail2", "n"))
        .containsExactly(Hashes.of("planted1") + " | " + Hashes.of("planted2") + " | 2");
    assertThat(query("select raw ->> 'email', raw ->> 'n' from varve.rejects"))
        .containsExactly(Hashes.of("planted3") + " | 3");
    assertPurged();
  }

  @Test
  void aFilterTakesRowsOutAndGivesColumnsTheirTypes() {
    file("items/LOAD00000001.csv", "ts,id,land,v", "2024-03-01,1,GB,1", "2024-03-01,2,FR,planted");
    file(
        "items/20240302-000000000.csv",
        "Op,ts,id,land,v,BI_id",
        "U,2024-03-02,1,DE,planted,",
        "U,2024-03-02,2,GB,2,",
        "U,2024-03-03,2,__debezium_unavailable_value,3,",
        "U,2024-03-03,1,__debezium_unavailable_value,planted,",
        "U,2024-03-04,3,FR,planted,2");
    run();
    privacy("where: \"land = 'GB'\"");

    assertThat(failingRun()).contains("4 rows outside 'where'");
    purge();

    assertThat(history("id", "v")).containsExactly("1 | 1 | 1..2", "2 | 2 | 2..3", "2 | 3 | 3..4");
    assertPurged();
  }

  @Test
  void onlyTheNewSideOfAnAndIsAppliedAndTheRestIsNotGuessed() {
    privacy("exclude_columns: land, where: \"land = 'GB'\"");
    file(
        "items/a.csv",
        "Op,ts,id,land,age,v",
        "I,2024-03-01,1,GB,30,x",
        "I,2024-03-01,2,GB,9,planted");
    run();

    privacy("exclude_columns: land, where: \"land <> 'FR'\"");
    assertThat(problems(confirmedRebuild())).contains("reads 'land'", "varve drop main.items");

    privacy("exclude_columns: land, where: \"age > 17 AND land = 'GB'\"");
    purge();
    assertThat(mirror("id")).containsExactly("1");
    assertPurged();
  }

  @Test
  void retractedRowsAndRejectsComeBackWithoutWhatWent() {
    String header = "Op,ts,id,email,nino,land";
    file("items/a.csv", header, "I,2024-03-01,1,a,b,GB", "I,2024-03-01,2,a,b,GB");
    file(
        "items/b.csv",
        header,
        "U,2024-03-02,1,planted1,planted2,GB",
        "U,2024-03-02,2,planted,planted,planted",
        "U,planted,3,too,many,fields,here",
        "U,never,3,planted3,planted,GB");
    run();
    sound(varve().retract("items", RetractOptions.of("items/b.csv")));
    privacy("hash_columns: [id, email], exclude_columns: nino, where: \"land = 'GB'\"");

    purge();
    assertPurged("items/b.csv");

    sound(varve().retract("items", RetractOptions.of("items/b.csv").withUndo(true)));
    assertThat(mirror("email")).containsExactly(Hashes.of("planted1"));
    assertThat(query("select row, raw ->> 'email' from varve.rejects"))
        .containsExactly("4 | NULL", "5 | " + Hashes.of("planted3"));
    assertPurged();
  }

  @Test
  void aValueThatOnlyARejectHoldsStopsTheTableToo() {
    file("items/a.csv", "Op,ts,id", "I,2024-03-01,1", "I,2024-03-01,2,planted");
    run();
    privacy("exclude_columns: ['*password*']");

    assertThat(failingRun()).contains("the text of 1 reject");
    purge();
    assertPurged();
  }

  @Test
  void eventsLoseNestedFieldsAlsoInTheirBeforeImages() {
    String event = "{\"op\":\"%s\",\"before\":%s,\"after\":%s,\"source\":{\"ts_ms\":%d}}";
    String row =
        "{\"id\":\"%s\",\"home\":{\"town\":\"Ely\",\"street\":\"%s\",\"phone\":\"planted7\"},\"tags\":{\"planted\":1}}";
    String first = row.formatted("planted1", "planted2");
    table("key: id");
    file(
        "items/a.json",
        event.formatted("c", "null", first, 1709251200000L),
        event.formatted("u", first, row.formatted("planted3", "planted4"), 1709337600000L),
        "{\"op\":\"c\",\"after\":{\"id\":\"planted");
    run();
    table("key: id, exclude_columns: [home.street, tags], hash_columns: [id, home.phone]");

    purge();

    assertThat(query("select id, home.phone from items"))
        .containsExactly(Hashes.of("planted3") + " | " + Hashes.of("planted7"));
    assertPurged();
  }

  @Test
  void aRenameCanBringAColumnUnderASettingAndTakesNoneOut() {
    privacy("hash_columns: email");
    file("items/a.csv", "Op,ts,id,email", "I,2024-03-01,1,planted1");
    file("items/b.csv", "Op,ts,id,contact", "I,2024-03-02,2,planted2");
    run();

    privacy("hash_columns: email, renames: {email: contact}");
    assertThat(failingRun()).contains("the plain values of 'contact'");
    purge();
    privacy("hash_columns: contact, renames: {email: contact}");
    run();

    assertThat(mirror("contact"))
        .containsExactlyInAnyOrder(Hashes.of("planted1"), Hashes.of("planted2"));
    assertThat(traces()).isEmpty();
  }

  @Test
  void aMisspeltNameIsFoundWithoutNewInput() {
    fill();
    privacy("exclude_columns: nion");

    assertThat(failingRun()).contains("'nion'", "'nino' would be stored");
  }

  @Test
  void anOutputThatIsNoLongerKeptUpIsNotLeftWithTheValues() {
    fill();
    privacy("exclude_columns: nino, outputs: [mirror]");

    assertThat(List.of(failingRun(), problems(confirmedRebuild())))
        .allMatch(text -> text.contains("main.items__history still holds"));
  }
}
