package dev.varve.delta;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.varve.testing.DeltaLake;
import dev.varve.testing.Folders;
import dev.varve.testing.Format;
import dev.varve.testing.PlainDuckDb;
import dev.varve.testing.Story;
import dev.varve.upkeep.Disk;
import io.delta.kernel.internal.actions.Protocol;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Protocols, changes of layout, manifests, and what Delta cannot do. */
@Execution(CONCURRENT)
class DeltaTablesTest extends Story {
  private static final String MIRROR = "main.items";
  private static final String CHANGELOG = "main.items__changes";
  private static final String MANIFESTS =
      "properties: {delta.compatibility.symlinkFormatManifest.enabled: true}";

  @Override
  protected Format format() {
    return Format.DELTA;
  }

  @Test
  void protocolRisesOnlyWithTheColumnsAndVectorsThatNeedIt() {
    table("key: id, time: ts, rewrite_below: 0, write_mode: deletion_vectors");
    file("items/1.csv", "ts,id,n", "2024-03-01,1,1", "2024-03-01,2,2", "2024-03-01,3,3");
    run();
    assertThat(List.of(MIRROR, CHANGELOG, "varve.ledger", "varve.runs"))
        .map(this::protocol)
        .containsOnly("1/2 []");

    file("items/2.csv", "ts,id,n,unit price", "2024-03-02,4,4,0.5");
    run();
    assertThat(protocol(MIRROR)).startsWith("2/");
    assertThat(delta().dataFiles(MIRROR)).as("the first file stays").isEqualTo(2);

    parquet(
        "items/3.parquet",
        "SELECT '2024-03-03' AS ts, 1 AS id, TIMESTAMP '2020-01-01 10:00:00' AS seen");
    run();
    assertThat(protocol(MIRROR)).isEqualTo("3/7 [columnMapping, deletionVectors, timestampNtz]");
    assertThat(protocol(CHANGELOG)).isEqualTo("3/7 [columnMapping, timestampNtz]");
    assertThat(mirror("id", "n", "unit price", "seen"))
        .containsExactly(
            "1 | NULL | NULL | 2020-01-01T10:00",
            "2 | 2 | NULL | NULL",
            "3 | 3 | NULL | NULL",
            "4 | 4 | 0.5 | NULL");
  }

  @Test
  void columnsGrowAtEveryDepth() {
    table("key: id, time: ts, rewrite_below: 0");
    parquet(
        "items/1.parquet",
        "SELECT '2024-03-01' AS ts, 1 AS id, 7 AS n, [{a: 1}] AS parts, MAP {'k': {a: 1}} AS tags,"
            + " TIME '10:30:00.5' AS opens");
    file("items/1.csv", "ts,id,later", "2024-03-01,2,");
    run();
    parquet(
        "items/2.parquet",
        "SELECT '2024-03-02' AS ts, 3 AS id, {x: 1} AS later, [{b: 2, a: 3}] AS parts, MAP {'k':"
            + " {b: 2, a: 3}} AS tags");
    assertThat(run().notes()).noneMatch(note -> note.contains("again from the changelog"));
    assertThat(mirror("id", "later", "parts", "tags", "opens"))
        .containsExactly(
            "1 | NULL | [{a=1, b=null}] | {k={a=1, b=null}} | 10:30:00.5",
            "2 | NULL | NULL | NULL | NULL",
            "3 | {x=1} | [{a=3, b=2}] | {k={a=3, b=2}} | NULL");
    assertThat(query("SELECT id, parts[1].b, tags['k'].a, later.x FROM items"))
        .containsExactly("1 | NULL | 1 | NULL", "2 | NULL | NULL | NULL", "3 | 2 | 3 | 1");

    parquet("items/3.parquet", "SELECT '2024-03-03' AS ts, 4 AS id, 5000000000 AS n");
    assertThat(run().notes()).anyMatch(note -> note.contains("'n' cannot change in place"));
    assertThat(mirror("n")).containsExactly("5000000000", "7", "NULL", "NULL");
    assertThat(protocol(MIRROR)).isEqualTo("1/2 []");
    assertVerified();
  }

  @Test
  void newPartitionColumnsRewriteEveryFileInOneCommit() {
    file("items/1.csv", "ts,id,shop", "2024-03-01,1,a/b", "2024-03-01,2,", "2024-03-02,3,a/b");
    run();
    List<String> before = mirror("id", "shop", "_applied_at");

    table("key: id, time: ts, partition_by: [shop, day(_changed_at)], outputs: [mirror]");
    run();

    assertThat(mirror("id", "shop", "_applied_at")).isEqualTo(before);
    assertThat(delta().versions(MIRROR)).hasSize(2);
    for (String table : List.of(MIRROR, CHANGELOG)) {
      assertThat(delta().snapshot(table).getPartitionColumnNames()).containsExactly("shop");
      assertThat(delta().dataFiles(table)).isEqualTo(3);
    }
    assertVerified();
  }

  @Test
  void manifestsFollowCommitsAndKeepNoErasedValue() throws IOException {
    table(
        "key: id, time: ts, outputs: [mirror], mirror: {partition_by: [id, shop], properties:"
            + " {delta.checkpointInterval: 1, delta.compatibility.symlinkFormatManifest.enabled:"
            + " true}}");
    file(
        "items/1.csv",
        "Op,ts,id,shop",
        "I,2024-03-01,zz-secret,a/b",
        "I,2024-03-01,bo,",
        "I,2024-03-01,cy,c");
    run();
    Path manifests = delta().folder(MIRROR).resolve("_symlink_format_manifest");
    Path earlier = folder.resolve("earlier");
    Folders.replace(earlier, manifests);
    assertThat(idsByManifest(manifests))
        .isEqualTo(
            Map.of(
                "id=zz-secret/shop=a%2Fb",
                "zz-secret", "id=bo/shop=__HIVE_DEFAULT_PARTITION__", "bo", "id=cy/shop=c", "cy"));

    file("items/2.csv", "Op,ts,id,shop", "U,2024-03-02,bo,c", "D,2024-03-02,cy,");
    run();
    Map<String, String> wanted =
        Map.of("id=zz-secret/shop=a%2Fb", "zz-secret", "id=bo/shop=c", "bo");
    assertThat(idsByManifest(manifests)).isEqualTo(wanted);

    // As a crash just after the commit leaves them.
    Folders.replace(manifests, earlier);
    run();
    assertThat(idsByManifest(manifests)).isEqualTo(wanted);

    varve().erase("items", List.of(Map.of("id", "zz-secret")));
    assertThat(idsByManifest(manifests)).containsOnlyKeys("id=bo/shop=c");
    assertThat(manifests.resolve("id=zz-secret")).doesNotExist();
    assertThat(
            PlainDuckDb.values(
                "SELECT count(*) FROM read_parquet('%s/_delta_log/*.parquet') action WHERE action::VARCHAR LIKE '%%secret%%'"
                    .formatted(delta().folder(MIRROR))))
        .containsExactly("0");
  }

  @Test
  void retentionPropertyKeepsMoreCommits() {
    table(
        "key: id, time: ts, upkeep: {keep_commits: 1}, outputs: [mirror], mirror: {properties:"
            + " {delta.logRetentionDuration: interval 1 hour}}");
    for (int day = 1; day <= 2; day++) {
      file("items/" + day + ".csv", "ts,id", "2024-03-0" + day + "," + day);
      run();
    }

    assertThat(delta().rowsAtEachCommit(MIRROR)).map(List::size).containsExactly(1, 2);
    assertThat(delta().versions(CHANGELOG)).containsExactly(1L);
  }

  @Test
  void anotherWritersRowsAreUndoneInAMirrorAndStopAChangelog() throws IOException {
    table("key: id, time: ts, outputs: [mirror]");
    file("items/1.csv", "ts,id", "2024-03-01,1");
    run();

    removeAllFiles(MIRROR);
    assertThat(run().notes()).anyMatch(note -> note.contains("changed its rows since version 0"));
    assertThat(mirror("id")).containsExactly("1");

    removeAllFiles(CHANGELOG);
    assertThat(failingRun()).contains(CHANGELOG, "changed its rows since version 0");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "write_mode: position_deletes | Delta has no position_deletes",
        "write_mode: deletion_vectors, " + MANIFESTS + " | would see deleted rows",
        "properties: {delta.enableChangeDataFeed: true} | cannot set the property",
        "properties: {delta.checkpointInterval: often} | cannot be 'often'",
        "mirror: {partition_by: [shop]} | 'shop' has an empty text",
        "partition_by: [day(id)] | cannot apply day to the column 'id'"
      })
  void saysWhatItCannotDoBeforeItWrites(String settings, String message) {
    table("key: id, time: ts, " + settings);
    file("items/1.csv", "ts,id,shop", "2024-03-01,1,\"\"");

    assertThat(failingRun()).contains(message);

    assertThat(pipeline.lakeFolder().resolve("main")).doesNotExist();
    assertThat(delta().exists("varve.ledger")).isFalse();
  }

  @Test
  void takesNoCatalogButGlue() {
    pipeline.catalog(Map.of("type", "rest", "token", "hush"));

    assertThatThrownBy(pipeline::run)
        .hasMessageContaining("needs no catalog")
        .message()
        .doesNotContain("hush");
  }

  private Map<String, String> idsByManifest(Path manifests) throws IOException {
    Map<String, String> ids = new HashMap<>();
    for (Path file : Disk.files(manifests)) {
      if (file.endsWith("manifest")) {
        String files =
            Files.readAllLines(file).stream()
                .map(line -> "'" + line.replaceFirst("^file:", "") + "'")
                .collect(joining(", "));
        ids.put(
            manifests.relativize(file.getParent()).toString(),
            String.join(",", PlainDuckDb.values("SELECT id FROM read_parquet([" + files + "])")));
      }
    }
    return ids;
  }

  /** Writes the commit that another engine's DELETE would. */
  private void removeAllFiles(String table) throws IOException {
    Path home = delta().folder(table);
    Files.write(
        home.resolve("_delta_log/00000000000000000001.json"),
        Disk.files(home.resolve("data")).stream()
            .map(
                file ->
                    "{\"remove\": {\"path\": \"%s\", \"dataChange\": true}}"
                        .formatted(home.relativize(file)))
            .toList());
  }

  private String protocol(String table) {
    Protocol protocol = delta().snapshot(table).getProtocol();
    return protocol.getMinReaderVersion()
        + "/"
        + protocol.getMinWriterVersion()
        + " "
        + new TreeSet<>(protocol.getReaderFeatures());
  }

  private DeltaLake delta() {
    return new DeltaLake(pipeline.lakeFolder());
  }
}
