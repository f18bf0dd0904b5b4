package dev.varve.privacy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.DropOptions;
import dev.varve.ImportOptions;
import dev.varve.RetractOptions;
import dev.varve.testing.Folders;
import dev.varve.testing.Hashes;
import dev.varve.testing.PurgeStory;
import dev.varve.testing.Traces;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Privacy settings reach rows that came by a takeover, an import, partial updates or in tasks. */
@Tag("slow")
class PurgeBesideOtherFeaturesTest extends PurgeStory {
  private void takeOverWith(String settings) {
    pipeline.settings(
        "defaults: {key: id, time: ts}\ntables: {shop.heir: {from: [main.items], "
            + settings
            + "}}");
  }

  @Test
  void aTakeoverAppliesWhatTheOldTableHadNot() {
    privacy("hash_columns: email, compute: {n: n + 1}");
    file(
        "items/a.csv",
        "Op,ts,id,email,nino,n",
        "I,2024-03-01,1,a,planted,1",
        "I,2024-03-01,0,planted,planted,1",
        "I,never,2,b,planted,2",
        "I,planted");
    run();

    takeOverWith("compute: {n: n + 1}");
    assertThat(failingRun()).contains("all old values of 'email'", "same hash_columns");

    takeOverWith("hash_columns: email, compute: {n: n + 1}, exclude_columns: nino, where: id > 0");
    assertThat(problems(pipeline.run())).isEmpty();
    varve().drop("main.items", DropOptions.defaults());

    assertThat(query("select id, email, n from shop.heir"))
        .containsExactly("1 | " + Hashes.of("a") + " | 2");
    assertThat(query("select raw ->> 'email', raw ->> 'n' from varve.rejects"))
        .containsExactlyInAnyOrder(Hashes.of("b") + " | 3", "NULL | NULL");
    assertThat(Traces.of("planted", pipeline.lakeFolder().resolve("shop"))).isEmpty();
    assertVerified();
  }

  @Test
  void importedVersionsAreFilteredWithTheirEnds() {
    Path versions = folder.resolve("versions.csv");
    Folders.write(
        versions,
        """
        id,land,v,since,until
        1,GB,a,2024-03-01,2024-03-02
        1,FR,planted,2024-03-02,2024-03-03
        1,GB,b,2024-03-03,2024-03-04
        2,FR,planted,2024-03-01,
        """);
    sound(
        varve()
            .importHistory(
                "items", ImportOptions.of(List.of(versions.toString()), "since", "until")));
    privacy("where: \"land = 'GB'\"");

    purge();

    assertThat(history("id", "v")).containsExactly("1 | a | 1..2", "1 | b | 3..4");
    assertThat(traces()).isEmpty();
    assertVerified();
  }

  @Test
  void partialUpdatesOfDocuments() {
    String change =
        "{\"_id\":{\"_data\":\"0%d\"},\"clusterTime\":{\"$timestamp\":{\"t\":%d,\"i\":1}},\"ns\":{\"db\":\"main\",\"coll\":\"items\"},\"documentKey\":{\"_id\":1},%s}";
    String update =
        "\"operationType\":\"update\",\"updateDescription\":{\"updatedFields\":%s,\"removedFields\":[]}";
    table("");
    file(
        "items/a.json",
        change.formatted(
            1,
            1709251200,
            "\"operationType\":\"insert\",\"fullDocument\":{\"_id\":1,\"n\":1,\"home\":{\"town\":\"Ely\",\"phone\":\"planted1\",\"keys\":{\"planted\":1}}}"),
        change.formatted(2, 1709337600, update.formatted("{\"home.phone\":\"planted2\"}")),
        change.formatted(
            3, 1709424000, update.formatted("{\"home.keys.planted\":2,\"home.town\":\"Ely\"}")),
        change.formatted(4, 1709510400, update.formatted("{\"home.town\":\"Hull\"}")));
    run();
    table("exclude_columns: home.keys, hash_columns: home.phone, where: n = 1");

    purge();

    assertThat(history("n")).containsExactly("1 | 1..2", "1 | 2..4", "1 | 4..");
    assertPurged();
  }

  @Test
  void aTableWithoutAKeyOnACluster() {
    pipeline.inTasksOf("1KB");
    table("mode: append, time: ts");
    file(
        "items/a.csv",
        "ts,land,v",
        "2024-03-01,GB,planted1",
        "2024-03-01,FR,planted",
        "never,GB,planted");
    file("items/b.csv", "ts,land,v", "2024-03-02,GB,planted2", "never,GB,planted");
    run();
    sound(varve().retract("items", RetractOptions.of("items/b.csv")));
    table("mode: append, time: ts, hash_columns: v, where: \"land = 'GB'\"");

    purge();

    assertThat(mirror("v")).containsExactly(Hashes.of("planted1"));
    assertPurged("items/b.csv");
  }
}
