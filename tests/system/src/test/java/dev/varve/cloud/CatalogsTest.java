package dev.varve.cloud;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.DropOptions;
import dev.varve.ExitStatus;
import dev.varve.MaintainOptions;
import dev.varve.RunOptions;
import dev.varve.TableReport;
import dev.varve.VarveException;
import dev.varve.VerifyOptions;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.catalog.Namespace;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A lake in S3, behind each kind of catalog. */
@Tag("slow")
class CatalogsTest {
  private static final String LOAD =
      """
      Op,at,id,name
      I,2024-03-01 00:00:00,1,bolt
      I,2024-03-01 00:00:00,2,nut
      I,2024-03-01 00:00:00,3,secret
      """;
  private static final String CHANGES =
      """
      Op,at,id,name,size
      U,2024-03-02 00:00:00,1,screw,4
      D,2024-03-02 00:00:00,2,,
      """;

  private final Estate estate =
      new Estate().with("defaults.time", "at").with("defaults.rewrite_below", "1");

  @ParameterizedTest
  @ValueSource(strings = {"glue", "rest", "jdbc"})
  void everyCommandWorks(String type, @TempDir Path folder) throws Exception {
    try (RestServer server = new RestServer(folder, estate.lake)) {
      estate.catalog(
          switch (type) {
            case "rest" -> server.properties();
            case "jdbc" ->
                Map.of("type", type, "uri", "jdbc:sqlite:" + folder.resolve("shared.db"));
            default -> Map.of("type", type);
          });
      estate.put("shop/items/LOAD00000001.csv", LOAD);
      assertThat(estate.varve().run(RunOptions.defaults().withDryRun(true)).tables().get(0))
          .returns(List.of(), TableReport::problems)
          .returns(3L, TableReport::rowsRead);
      assertThat(keys()).isEmpty();

      estate.run();
      estate.put("shop/items/20240302-000000000.csv", CHANGES).run();

      assertThat(estate.lines("shop.items", "id", "name", "size"))
          .containsExactly("1 | screw | 4", "3 | secret | null");
      assertThat(estate.query("select name from items__history order by 1"))
          .containsExactly("bolt", "nut", "screw", "secret");

      List<String> before = keys();
      estate.run();
      assertThat(keys()).as("an idle run").isEqualTo(before);

      estate.varve().erase("shop.items", List.of(Map.of("id", "3")));
      assertThat(estate.varve().maintain(MaintainOptions.defaults()).exitStatus())
          .isEqualTo(ExitStatus.DONE);
      assertThat(estate.varve().verify(VerifyOptions.defaults()).findings()).isEmpty();
      assertThat(estate.lines("shop.items__history", "name"))
          .containsExactly("bolt", "nut", "screw");
      assertThat(before)
          .filteredOn(key -> key.contains("items__changes/data/"))
          .isNotEmpty()
          .anyMatch(key -> !keys().contains(key));

      estate.varve().drop("items", DropOptions.defaults());
      assertThat(keys()).noneMatch(key -> key.contains("/items"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"glue", "jdbc"})
  void aCatalogThatLostTheLakeIsRecoveredFromTheBucket(String type, @TempDir Path folder) {
    estate.catalog(
        type.equals("glue")
            ? Map.of("type", type)
            : Map.of("type", type, "uri", "jdbc:sqlite:" + folder.resolve("shared.db")));
    estate.put("shop/items/LOAD00000001.csv", LOAD).run();
    estate.put("shop/items/20240302-000000000.csv", CHANGES).run();
    estate.inCatalog(
        catalog ->
            Stream.of("shop", "varve")
                .flatMap(name -> catalog.listTables(Namespace.of(estate.prefix + name)).stream())
                .map(table -> catalog.dropTable(table, false))
                .toList());
    List<String> before = keys();

    assertThatThrownBy(estate.varve()::run).hasMessageContaining("'varve recover'");
    assertThat(keys()).isEqualTo(before);
    assertThat(estate.varve().recover().added()).hasSize(6).contains("shop.items__changes");

    estate.run();
    assertThat(estate.lines("shop.items__changes", "id")).containsExactly("1", "1", "2", "2", "3");
    assertThat(estate.lines("shop.items", "name")).containsExactly("screw", "secret");
  }

  @Test
  void runsThatRaceOnGlueLogEachRowOnce() {
    estate.put("shop/items/LOAD00000001.csv", LOAD).run();
    estate.put("shop/items/20240302-000000000.csv", CHANGES);

    Stream.generate(
            () ->
                CompletableFuture.supplyAsync(
                    estate.varve()::run, work -> new Thread(work).start()))
        .limit(3)
        .toList()
        .forEach(CompletableFuture::join);
    estate.run();

    assertThat(estate.lines("shop.items__changes", "id")).containsExactly("1", "1", "2", "2", "3");
    assertThat(estate.lines("shop.items", "name")).containsExactly("screw", "secret");
  }

  @Test
  void tableThatARestCatalogWasLeftWithEmptyIsFilledLater(@TempDir Path folder) throws Exception {
    try (RestServer server = new RestServer(folder, estate.lake)) {
      estate.catalog(server.properties()).put("shop/items/LOAD00000001.csv", LOAD);
      estate.with("lake.path", "s3://only-the-catalog-knows");
      server.refused = "tables/items__changes";
      assertThat(estate.varve().run().exitStatus()).isEqualTo(ExitStatus.FAILED);
      assertThat(estate.lines("shop.items__changes", "id")).isEmpty();

      server.refused = "\0";
      estate.put("shop/items/20240302-000000000.csv", CHANGES).run();

      assertThat(estate.lines("shop.items", "id", "name", "size"))
          .containsExactly("1 | screw | 4", "3 | secret | null");
    }
  }

  @Test
  void glueTablesAreAsAthenaNeedsThem() {
    estate.with("tables", Map.of("HR.JOB-TITLES", Map.of("key", "JOB ID", "time", "AT")));
    estate
        .put(
            "HR/JOB-TITLES/LOAD00000001.csv",
            "Op,AT,JOB ID,Título\nI,2024-03-01 00:00:00,1,clerk\n")
        .run();
    estate
        .put(
            "HR/JOB-TITLES/20240302-000000000.csv",
            "Op,AT,JOB ID,Título,Pay$\nU,2024-03-02 00:00:00,1,chief,1.50\n")
        .run();

    software.amazon.awssdk.services.glue.model.Table table =
        estate
            .aws
            .glue()
            .getTable(request -> request.databaseName(estate.prefix + "hr").name("job_titles"))
            .table();
    assertThat(table.parameters()).containsEntry("table_type", "ICEBERG");
    assertThat(table.storageDescriptor().location())
        .isEqualTo("s3://" + estate.lake + "/lake/hr/job_titles");
    assertThat(table.storageDescriptor().columns())
        .map(column -> column.name() + " " + column.type())
        .containsExactly(
            "job_id bigint",
            "titulo string",
            "pay_ decimal(21,2)",
            "_changed_at timestamp",
            "_applied_at timestamp");
    assertThat(estate.<Integer>inspect("hr.job_titles", TableUtil::formatVersion)).isEqualTo(2);
    assertThat(estate.lines("hr.job_titles__history", "job_id", "titulo", "pay_"))
        .containsExactly("1 | chief | 1.50", "1 | clerk | null");
    assertThat(estate.query("select max(job_id) from job_titles__changes")).containsExactly("1");
    assertThat(estate.varve().rebuild(List.of("hr.job_titles")).exitStatus())
        .isEqualTo(ExitStatus.DONE);
    assertThat(estate.run().tables()).singleElement().returns(0L, TableReport::rowsRead);
  }

  @Test
  void namesThatGlueWouldMakeOneStopTheirTables() {
    estate.put("shop/a-b/LOAD00000001.csv", LOAD).put("shop/a_b/LOAD00000001.csv", LOAD);
    estate.put("shop/c/LOAD00000001.csv", "Op,at,id,x y,x_y\nI,2024-03-01 00:00:00,1,a,b\n");

    assertThat(estate.varve().run().tables())
        .map(table -> String.join("", table.problems()))
        .satisfiesExactly(
            problem -> assertThat(problem).contains("[shop.a-b, shop.a_b] would share a name"),
            problem -> assertThat(problem).contains("'x y' and 'x_y' would both be 'x_y'"));
  }

  @Test
  void anotherLakesTablesInGlueAreLeftAlone() {
    estate.put("shop/items/LOAD00000001.csv", LOAD).run();
    estate
        .put("shop/items/20240302-000000000.csv", CHANGES)
        .with("lake.path", "s3://" + estate.lake + "/trial");

    assertThat(estate.varve().run().tables().get(0).problems())
        .singleElement()
        .asString()
        .contains("outside the lake", "namespace_prefix");
    assertThat(estate.lines("shop.items", "name")).containsExactly("bolt", "nut", "secret");
  }

  @Test
  void lakeWhosePrefixBeginsWithAnothersIsNotPartOfIt() {
    estate.put("shop/items/LOAD00000001.csv", LOAD).run();
    new Estate()
        .with("lake.namespace_prefix", estate.prefix + "dev_")
        .put("shop/parts/LOAD00000001.csv", "id\n1\n")
        .run();

    assertThat(estate.run().tables()).map(TableReport::table).containsExactly("shop.items");
  }

  @Test
  void lakeInS3WithoutACatalogIsRefused() {
    estate.catalog(Map.of()).put("shop/items/LOAD00000001.csv", LOAD);

    assertThatThrownBy(estate.varve()::run)
        .isInstanceOfSatisfying(
            VarveException.class, e -> assertThat(e.status()).isEqualTo(ExitStatus.WRONG_SETTINGS))
        .hasMessageContaining("needs a catalog")
        .hasMessageContaining("{type: glue}");
  }

  private List<String> keys() {
    return estate
        .aws
        .s3()
        .listObjectsV2Paginator(request -> request.bucket(estate.lake))
        .contents()
        .stream()
        .map(object -> object.key())
        .toList();
  }
}
