package dev.varve.cloud;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.EraseOptions;
import dev.varve.ErasurePending;
import dev.varve.ExitStatus;
import dev.varve.MaintainOptions;
import dev.varve.RebuildOptions;
import dev.varve.VerifyOptions;
import dev.varve.repair.Disk;
import dev.varve.testing.Gateway.Reply;
import dev.varve.testing.Gateway.Request;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.DeleteMarkerEntry;
import software.amazon.awssdk.services.s3.model.ObjectVersion;

/** Erasing where deleting a file is not enough, or not allowed. */
@Tag("slow")
class ErasureInS3Test {
  private static final String HEADER = "Op,at,id,name\n";
  private static final Reply DENIED = Reply.s3Error(403, "AccessDenied");

  @TempDir Path folder;

  private final Estate estate = new Estate().with("defaults.time", "at");
  private final S3Client s3 = estate.aws.s3();

  @ParameterizedTest
  @ValueSource(strings = {"iceberg", "delta", "hudi"})
  void noVersionOfAnyObjectKeepsTheRows(String format) {
    if (!format.equals("iceberg")) {
      estate.with("lake.format", format).catalog(Map.of()).with("lake.namespace_prefix", "");
    }
    versioning("Enabled");
    estate.with("defaults.upkeep.keep_commits", "1");
    fill();
    estate.varve().maintain(MaintainOptions.defaults());
    estate.aws.put(estate.lake, "lake/.staging/run/part", "secret");
    String neighbour = "lake/shop/items_old/data/file";
    Stream.of("one", "two").forEach(text -> estate.aws.put(estate.lake, neighbour, text));
    // More than a page of moto's listings.
    for (int i = 0; i < 25; i++) {
      estate.aws.put(estate.lake, "lake/.staging/run/rewritten", "secret");
    }

    erase();

    assertThat(versionsWithTheSecret()).isEmpty();
    assertThat(s3.listObjectVersionsPaginator(all -> all.bucket(estate.lake)).deleteMarkers())
        .map(DeleteMarkerEntry::key)
        .noneMatch(key -> key.matches(".*/(items|items__\\w+|rejects|runs|\\.staging)/.*"));
    assertThat(versions()).filteredOn(version -> version.key().equals(neighbour)).hasSize(2);
    assertSound();
  }

  @Test
  void noVersionOfAClustersWorkingFilesKeepsAnExcludedColumn() {
    versioning("Enabled");
    estate
        .with("engine", "spark")
        .with("spark.task_size", "1B")
        .with("defaults.exclude_columns", "name");

    estate
        .put("shop/items/0.csv", HEADER + "I,2024-02-01,3,secret\n")
        .put("shop/items/1.csv", HEADER + "I,2024-02-01,4,secret\n")
        .run();

    assertThat(estate.query("select count(*) from shop.items")).containsExactly("2");
    assertThat(versions()).map(ObjectVersion::key).noneMatch(key -> key.contains(".staging"));
    assertThat(versionsWithTheSecret()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"iceberg", "delta", "hudi"})
  void noVersionOfAnyObjectKeepsWhatARebuildHasPurged(String format) {
    if (!format.equals("iceberg")) {
      estate.with("lake.format", format).catalog(Map.of()).with("lake.namespace_prefix", "");
    }
    versioning("Enabled");
    estate.put("shop/items/1.csv", HEADER + "I,2024-03-01,1,secret\nU,never,1,secret\nU,secret\n");
    assertThat(estate.varve().run().exitStatus()).isEqualTo(ExitStatus.DONE_WITH_REJECTS);
    assertThat(versionsWithTheSecret()).isNotEmpty();

    estate.with("defaults.exclude_columns", "name");
    estate.varve().rebuild(List.of("shop.items"), RebuildOptions.defaults().withPurge(true));

    assertThat(versionsWithTheSecret()).isEmpty();
    assertThat(estate.query("select id from shop.items")).containsExactly("1");
    assertThat(estate.varve().verify(VerifyOptions.defaults()).findings()).isEmpty();
  }

  @Test
  void noVersionOfAnyObjectKeepsWhatHasExpired() {
    versioning("Enabled");
    fill();
    estate.put("shop/items/3.csv", HEADER + "D,2024-03-03,3,\n").run();

    estate.with("defaults.keep_history", "1d");
    assertThat(estate.varve().maintain(MaintainOptions.defaults()).expiries()).hasSize(1);

    assertThat(versionsWithTheSecret()).isEmpty();
    assertSound();
  }

  @Test
  void noVersionKeepsAPersonOrTheirHashFromBeforeTheKey() {
    versioning("Enabled");
    fill();
    estate
        .varve()
        .erase(
            EraseOptions.everywhere(
                List.of(
                    Map.of("name", "secret too"), Map.of("name", "secret"), Map.of("name", "x"))));
    assertThat(versionsWithTheSecret()).isEmpty();

    String salted = estate.query("select min(hash) from varve.erasures").get(0);
    estate.with("lake.hash_key", "the key");
    assertSound();
    assertThat(versions()).noneMatch(version -> contents(version).contains(salted));
  }

  /** moto cannot delete a version while versioning is suspended, so it is on again by then. */
  @Test
  void objectsFromWhenVersioningWasOffOrSuspendedGoToo() {
    estate.put("shop/items/0.csv", HEADER + "I,2024-02-01,3,secret\n").run();
    versioning("Suspended");
    fill();
    estate.aws.put(estate.lake, "lake/.staging/run/part", "secret");
    versioning("Enabled");

    erase();

    assertThat(versionsWithTheSecret()).isEmpty();
    assertSound();
  }

  @Test
  void erasureStaysUnfinishedForAsLongAsS3Refuses() {
    versioning("Enabled");
    fill();

    intercept(request -> isAboutVersions(request) ? DENIED : null);
    assertThatThrownBy(this::erase)
        .hasMessageContainingAll("items__history/data/", "rejects/", "s3:ListBucketVersions");

    List<Object> purged = snapshots("shop.items__changes");
    String locked =
        "<DeleteResult><Error><Key>k</Key><Code>AccessDenied</Code><Message>object"
            + " lock</Message></Error></DeleteResult>";
    Map.of(
            DENIED,
            "s3:DeleteObjectVersion",
            new Reply(200, locked),
            "object lock",
            new Reply(200, "<DeleteResult/>"),
            "still listed")
        .forEach(
            (reply, message) -> {
              intercept(request -> request.query().startsWith("delete") ? reply : null);
              assertThat(estate.varve().run().problems())
                  .singleElement()
                  .asString()
                  .contains("unfinished", message);
            });
    assertThat(versionsWithTheSecret()).isNotEmpty();
    assertThat(snapshots("shop.items__changes")).as("a retry commits nothing").isEqualTo(purged);

    intercept(request -> null);
    estate.run();
    assertThat(versionsWithTheSecret()).isEmpty();
    assertSound();
  }

  @Test
  void suspendedBucketIsNotTakenForOneWithoutVersions() {
    fill();
    versioning("Suspended");
    intercept(request -> request.query().contains("versions") ? DENIED : null);

    assertThatThrownBy(this::erase).hasMessageContaining("s3:ListBucketVersions");
  }

  @Test
  void bucketThatNeverKeptVersionsNeedsNoRightsOverThem() {
    fill();
    intercept(request -> isAboutVersions(request) ? DENIED : null);

    erase();

    assertThat(versionsWithTheSecret()).isEmpty();
  }

  @Test
  void versionsInAFolderThatTablesShareAreLeftToTheUser() {
    versioning("Enabled");
    estate.with("defaults.properties", Map.of("write.data.path", "s3://" + estate.lake + "/all"));
    fill();

    assertThatThrownBy(this::erase).hasMessageContainingAll("/all/", "other tables");
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "manual"})
  void s3TablesIsLeftTheFilesAndCommitsStayCapped(String upkeep) throws Exception {
    String bucket = estate.lake + "--table-s3";
    s3.createBucket(request -> request.bucket(bucket));
    List<Request> refused = new CopyOnWriteArrayList<>();
    estate
        .aws
        .gateway()
        .intercept(
            bucket,
            request -> {
              boolean ofObject = request.path().length() > bucket.length() + 2;
              if (ofObject && !request.method().equals("DELETE")) {
                return null;
              }
              refused.add(request);
              return Reply.s3Error(405, "MethodNotAllowed");
            });
    try (RestServer server = new RestServer(folder, bucket)) {
      estate.catalog(server.properties()).with("lake.path", "s3://only-the-catalog-knows");
      estate.with("defaults.upkeep", Map.of("when", upkeep, "keep_commits", 2));
      fill();
      for (int day = 3; day < 6; day++) {
        estate.put("shop/items/" + day + ".csv", HEADER + "U,2024-03-0" + day + ",1,bolt\n").run();
      }
      assertThat(Stream.of("shop.items__changes", "varve.ledger", "varve.runs"))
          .allSatisfy(table -> assertThat(snapshots(table)).hasSizeBetween(2, 3));

      assertThatThrownBy(this::erase)
          .isInstanceOfSatisfying(
              ErasurePending.class, e -> assertThat(e.erasure().changelogRows()).isEqualTo(2))
          .hasMessageContainingAll("S3 Tables", "shop.items__history", "unreferencedDays");

      assertThat(Stream.of("shop.items", "shop.items__history", "shop.items__changes"))
          .allSatisfy(table -> assertThat(snapshots(table)).hasSize(1))
          .allSatisfy(table -> assertThat(estate.lines(table, "id")).containsOnly("1"));
      assertThatThrownBy(() -> estate.varve().erase("shop.items", List.of()))
          .isInstanceOf(ErasurePending.class);
      assertThat(estate.varve().maintain(MaintainOptions.defaults()).exitStatus())
          .isEqualTo(ExitStatus.DONE);
      assertSound();
      assertThat(refused).isEmpty();
    }
  }

  private void fill() {
    estate.put("shop/items/1.csv", HEADER + "I,2024-03-01,1,bolt\nI,2024-03-01,3,secret\n").run();
    estate.put("shop/items/2.csv", HEADER + "U,2024-03-02,3,secret too\nU,secret,3,x\n");
    assertThat(estate.varve().run().exitStatus()).isEqualTo(ExitStatus.DONE_WITH_REJECTS);
  }

  private void erase() {
    estate.varve().erase("shop.items", List.of(Map.of("id", "3")));
  }

  private void assertSound() {
    estate.put("shop/items/9.csv", HEADER + "I,2024-03-09,4,nut\n").run();
    assertThat(estate.query("select name from items order by 1")).containsExactly("bolt", "nut");
    assertThat(estate.varve().verify(VerifyOptions.defaults()).findings()).isEmpty();
  }

  private List<Object> snapshots(String table) {
    List<Object> all = new ArrayList<>();
    estate.inspect(table, Table::snapshots).forEach(all::add);
    return all;
  }

  private void versioning(String status) {
    s3.putBucketVersioning(
        request -> request.bucket(estate.lake).versioningConfiguration(to -> to.status(status)));
  }

  private void intercept(Function<Request, Reply> interceptor) {
    estate.aws.gateway().intercept(estate.lake, interceptor);
  }

  private static boolean isAboutVersions(Request request) {
    return request.query().contains("version");
  }

  private List<ObjectVersion> versions() {
    return s3.listObjectVersionsPaginator(all -> all.bucket(estate.lake)).versions().stream()
        .toList();
  }

  private List<String> versionsWithTheSecret() {
    return versions().stream()
        .filter(version -> contents(version).contains("secret"))
        .map(ObjectVersion::key)
        .toList();
  }

  private String contents(ObjectVersion version) {
    Path copy = folder.resolve(UUID.randomUUID() + "-" + Path.of(version.key()).getFileName());
    s3.getObject(
        request -> request.bucket(estate.lake).key(version.key()).versionId(version.versionId()),
        copy);
    return Disk.contents(copy);
  }
}
