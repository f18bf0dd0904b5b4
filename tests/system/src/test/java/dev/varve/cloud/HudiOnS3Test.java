package dev.varve.cloud;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Format;
import dev.varve.testing.Tables;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.glue.model.Column;
import software.amazon.awssdk.services.glue.model.Partition;
import software.amazon.awssdk.services.glue.model.Table;

/** A Hudi lake in S3, registered in Glue. */
@Tag("slow")
class HudiOnS3Test {
  private static final String LOAD =
      """
      Op,at,id,name,shop
      I,2024-03-01 00:00:00,1,bolt,a/b
      I,2024-03-01 00:00:00,2,nut,
      I,2024-03-01 00:00:00,3,secret,gone
      """;
  private static final String CHANGES =
      "Op,at,id,name,shop,size\nU,2024-03-02 00:00:00,1,screw,a/b,4\nD,2024-03-02 00:00:00,2,,,\n";

  private final Estate estate =
      new Estate()
          .with("lake.format", "hudi")
          .with("defaults.time", "at")
          .with("defaults.outputs", List.of("mirror"))
          .put("shop/items/LOAD00000001.csv", LOAD);

  @TempDir Path folder;

  @Test
  void glueFollowsColumnsAndPartitions() {
    estate.with("defaults.partition_by", List.of("shop")).run();
    String home = "s3://" + estate.lake + "/lake/shop/items";
    assertThat(table().storageDescriptor().location()).isEqualTo(home);
    assertThat(table().storageDescriptor().inputFormat()).endsWith(".HoodieParquetInputFormat");
    assertThat(table().partitionKeys()).map(Column::name).containsExactly("shop");
    assertThat(partitions())
        .map(partition -> partition.values() + " " + partition.storageDescriptor().location())
        .containsExactlyInAnyOrder(
            "[a/b] " + home + "/shop=a%2Fb",
            "[gone] " + home + "/shop=gone",
            "[__HIVE_DEFAULT_PARTITION__] " + home + "/shop=__HIVE_DEFAULT_PARTITION__");

    estate.put("shop/items/20240302-000000000.csv", CHANGES).run();
    estate.varve().erase("shop.items", List.of(Map.of("id", "3")));

    List<Column> columns = table().storageDescriptor().columns();
    assertThat(columns)
        .map(column -> column.name() + " " + column.type())
        .startsWith("_hoodie_commit_time string")
        .containsSequence("id bigint", "name string", "size bigint", "_changed_at timestamp");
    assertThat(partitions())
        .singleElement()
        .returns(List.of("a/b"), Partition::values)
        .returns(columns, partition -> partition.storageDescriptor().columns());
    assertThat(download().lines("shop.items", "id", "name", "shop", "size"))
        .containsExactly("1 | screw | a/b | 4");
    assertThat(estate.query("select name from items")).containsExactly("screw");
  }

  @Test
  void runsThatRaceLogEachRowOnce() {
    estate.catalog(Map.of()).put("shop/items/20240302-000000000.csv", CHANGES);
    Stream.generate(
            () ->
                CompletableFuture.supplyAsync(
                    estate.varve()::run, work -> new Thread(work).start()))
        .limit(3)
        .toList()
        .forEach(CompletableFuture::join);
    estate.run();

    Tables copy = download();
    assertThat(copy.lines("shop.items__changes", "id")).containsExactly("1", "1", "2", "2", "3");
    assertThat(copy.lines("shop.items", "name")).containsExactly("screw", "secret");
  }

  private Table table() {
    return estate.aws.glue().getTable(r -> r.databaseName(database()).name("items")).table();
  }

  private List<Partition> partitions() {
    return estate
        .aws
        .glue()
        .getPartitions(r -> r.databaseName(database()).tableName("items"))
        .partitions();
  }

  private String database() {
    return estate.prefix + "shop";
  }

  private Tables download() {
    return estate.download(folder, Format.HUDI);
  }
}
