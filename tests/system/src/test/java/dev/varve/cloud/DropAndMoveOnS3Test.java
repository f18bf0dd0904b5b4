package dev.varve.cloud;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.DropOptions;
import dev.varve.ExitStatus;
import dev.varve.VerifyOptions;
import dev.varve.testing.Folders;
import dev.varve.testing.Format;
import dev.varve.testing.Pipeline;
import dev.varve.upkeep.Disk;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import software.amazon.awssdk.services.glue.model.Table;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ListObjectVersionsResponse;
import software.amazon.awssdk.services.s3.model.S3Object;

/** A lake that goes from one bucket to another, and a table that is dropped from a bucket. */
@Tag("slow")
class DropAndMoveOnS3Test {
  private static final String FIRST =
      IntStream.rangeClosed(1, 20)
          .mapToObj(id -> "I,2024-03-01," + id + ",a\n")
          .collect(joining("", "Op,at,id,v\n", ""));
  private static final String SECOND = "Op,at,id,v\nU,2024-03-02,1,x\n";

  @TempDir Path folder;

  private final Estate estate =
      new Estate().with("defaults.time", "at").with("defaults.rewrite_below", "1");
  private final S3Client s3 = estate.aws.s3();

  @ParameterizedTest
  @EnumSource
  void aLakeMovesToAnotherBucketInWhichItsTableIsDropped(Format format) {
    String old = estate.aws.newBucket();
    estate
        .with("lake.format", format.toString())
        .with("lake.path", "s3://" + old + "/old/lake")
        .with("defaults.partition_by", List.of("v"));
    estate.put("shop/items/a.csv", FIRST).run();
    s3.putBucketVersioning(
        request -> request.bucket(estate.lake).versioningConfiguration(to -> to.status("Enabled")));
    for (String key : keys(old)) {
      s3.copyObject(
          request ->
              request
                  .sourceBucket(old)
                  .sourceKey(key)
                  .destinationBucket(estate.lake)
                  .destinationKey(key.substring("old/".length())));
    }
    estate.with("lake.path", "s3://" + estate.lake + "/lake");

    // While the original is there, this may be a copy, which must not take its place in Glue.
    assertThatThrownBy(() -> estate.varve().erase("items", List.of(Map.of("id", "1"))))
        .hasMessageContaining("'varve recover'");
    assertThatThrownBy(() -> estate.varve().recover()).hasMessageContaining("namespace_prefix");
    assertThat(glueTables()).allMatch(table -> location(table).contains(old));

    keys(old).forEach(key -> s3.deleteObject(request -> request.bucket(old).key(key)));
    s3.deleteBucket(request -> request.bucket(old));
    assertThat(estate.varve().recover().moved()).contains("shop.items", "varve.ledger");

    assertThat(glueTables()).hasSize(3).allMatch(table -> location(table).contains(estate.lake));
    assertThat(
            estate
                .aws
                .glue()
                .getPartitions(in -> in.databaseName(estate.prefix + "shop").tableName("items"))
                .partitions())
        .hasSize(format == Format.HUDI ? 1 : 0)
        .allMatch(partition -> partition.storageDescriptor().location().contains(estate.lake));
    assertThat(estate.put("shop/items/b.csv", SECOND).run().tables().get(0).rowsLogged()).isOne();
    assertThat(
            format == Format.ICEBERG
                ? estate.lines("shop.items", "v")
                : estate.download(folder, format).lines("shop.items", "v"))
        .hasSize(20)
        .containsOnlyOnce("x");

    estate.varve().drop("items", DropOptions.defaults());

    assertThat(glueTables()).isEmpty();
    ListObjectVersionsResponse left =
        s3.listObjectVersions(request -> request.bucket(estate.lake).prefix("lake/shop/"));
    assertThat(left.versions()).isEmpty();
    assertThat(left.deleteMarkers()).isEmpty();
  }

  @Test
  void aLakeOnADiskMovesToABucket() {
    Pipeline local =
        Pipeline.in(folder).settings("defaults: {key: id, time: at, rewrite_below: 1}");
    local.write("shop/items/a.csv", FIRST).run();
    local.write("shop/items/b.csv", SECOND).run();
    assertThat(local.tables().deadRows("shop.items")).isOne();
    for (Path file : Disk.files(local.lakeFolder())) {
      s3.putObject(
          request -> request.bucket(estate.lake).key(folder.relativize(file).toString()), file);
    }
    Folders.delete(local.lakeFolder());
    estate.put("shop/items/a.csv", FIRST).put("shop/items/b.csv", SECOND);

    assertThatThrownBy(() -> estate.query("from items")).hasMessageContaining("moved or copied");
    estate.varve().recover();

    assertThat(estate.run().tables().get(0).rowsLogged()).isZero();
    assertThat(estate.lines("shop.items", "v")).hasSize(20).containsOnlyOnce("x");
    assertThat(estate.varve().verify(VerifyOptions.defaults()).exitStatus())
        .isEqualTo(ExitStatus.DONE);
  }

  private List<String> keys(String bucket) {
    return s3.listObjectsV2Paginator(request -> request.bucket(bucket)).contents().stream()
        .map(S3Object::key)
        .toList();
  }

  private List<Table> glueTables() {
    return estate.aws.glue().getTables(in -> in.databaseName(estate.prefix + "shop")).tableList();
  }

  private static String location(Table table) {
    return table.storageDescriptor().location();
  }
}
