package dev.varve.cloud;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunReport;
import dev.varve.TableReport;
import dev.varve.testing.Format;
import dev.varve.testing.Tables;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.glue.model.Column;
import software.amazon.awssdk.services.glue.model.Table;

/** A Delta lake in S3, registered in Glue. */
@Tag("slow")
class DeltaOnS3Test {
  private static final String CHANGES =
      "Op,at,id,name,shop,size\nU,2024-03-02,1,screw,a,4\nD,2024-03-02,2,,,\n";

  private final Estate estate =
      new Estate()
          .with("lake.format", "delta")
          .with("defaults.time", "at")
          .with("defaults.outputs", List.of("mirror"))
          .put(
              "shop/items/LOAD00000001.csv",
              "at,id,name,shop\n2024-03-01,1,bolt,a\n2024-03-01,2,nut,a\n2024-03-01,3,pin,a\n");

  @TempDir Path folder;

  @Test
  void glueFollowsTheColumnsAndVectorsAreReadFromS3() {
    estate
        .with("defaults.partition_by", List.of("shop"))
        .with("defaults.write_mode", "deletion_vectors")
        .with("defaults.rewrite_below", "0")
        .with("defaults.upkeep.when", "manual")
        .with("defaults.properties", Map.of("delta.checkpointInterval", "1"))
        .run();
    assertThat(table().storageDescriptor().location())
        .isEqualTo("s3://" + estate.lake + "/lake/shop/items");
    assertThat(table().parameters()).containsEntry("table_type", "DELTA");
    assertThat(table().partitionKeys()).map(Column::name).containsExactly("shop");

    estate.put("shop/items/20240302-000000000.csv", CHANGES).run();

    assertThat(table().storageDescriptor().columns())
        .map(column -> column.name() + " " + column.type())
        .containsExactly(
            "id bigint",
            "name string",
            "size bigint",
            "_changed_at timestamp",
            "_applied_at timestamp");
    Tables copy = estate.download(folder, Format.DELTA);
    assertThat(copy.lines("shop.items", "name", "size")).containsExactly("pin | NULL", "screw | 4");
    assertThat(copy.deadRows("shop.items")).isEqualTo(2);
    assertThat(estate.query("select name from items order by id")).containsExactly("screw", "pin");

    estate.aws.glue().deleteTable(request -> request.databaseName(database()).name("items"));
    estate.run();
    assertThat(table().storageDescriptor().columns()).hasSize(5);
  }

  @Test
  void anotherTableInGlueIsNotTakenOver() {
    estate
        .aws
        .glue()
        .createDatabase(request -> request.databaseInput(input -> input.name(database())));
    estate
        .aws
        .glue()
        .createTable(
            request ->
                request
                    .databaseName(database())
                    .tableInput(
                        input ->
                            input
                                .name("items")
                                .storageDescriptor(
                                    storage -> storage.location("s3://other/items"))));

    assertThat(estate.varve().run().toString())
        .contains("Glue has a table " + database() + ".items already");

    assertThat(table().storageDescriptor().location()).isEqualTo("s3://other/items");
    assertThat(estate.download(folder, Format.DELTA).exists("shop.items__changes")).isFalse();
  }

  /** All three are held until each has asked for the changelog's next version. */
  @Test
  void ofWritersThatRaceForAVersionOneWins() {
    estate.catalog(Map.of()).run();
    estate.put("shop/items/20240302-000000000.csv", CHANGES);
    CountDownLatch racers = new CountDownLatch(3);
    estate
        .aws
        .gateway()
        .intercept(
            estate.lake,
            request -> {
              if (request.method().equals("PUT")
                  && request
                      .path()
                      .endsWith("items__changes/_delta_log/00000000000000000001.json")) {
                racers.countDown();
                Awaitility.await()
                    .atMost(Duration.ofMinutes(1))
                    .until(() -> racers.getCount() == 0);
              }
              return null;
            });

    List<RunReport> reports =
        Stream.generate(
                () -> CompletableFuture.supplyAsync(estate::run, work -> new Thread(work).start()))
            .limit(3)
            .toList()
            .stream()
            .map(CompletableFuture::join)
            .toList();

    assertThat(racers.getCount()).isZero();
    assertThat(reports)
        .flatMap(RunReport::tables)
        .map(TableReport::rowsLogged)
        .containsExactlyInAnyOrder(2L, 0L, 0L);
    Tables copy = estate.download(folder, Format.DELTA);
    assertThat(copy.lines("shop.items__changes", "id")).containsExactly("1", "1", "2", "2", "3");
    assertThat(copy.lines("shop.items", "name")).containsExactly("pin", "screw");
  }

  private Table table() {
    return estate
        .aws
        .glue()
        .getTable(request -> request.databaseName(database()).name("items"))
        .table();
  }

  private String database() {
    return estate.prefix + "shop";
  }
}
