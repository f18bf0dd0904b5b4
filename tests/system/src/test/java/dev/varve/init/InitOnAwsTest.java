package dev.varve.init;

import static dev.varve.testing.Command.varve;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Command;
import dev.varve.testing.Gateway;
import dev.varve.testing.LocalAws;
import dev.varve.testing.Pipeline;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.glue.model.Column;

@Tag("slow")
class InitOnAwsTest {
  private final LocalAws aws = LocalAws.get();
  @TempDir Path folder;

  @Test
  void glueNamesTheFieldsOfABucketOfWhichFewFilesAreRead() {
    String bucket = aws.newBucket();
    String database = aws.newName();
    for (int id = 10; id < 40; id++) {
      aws.put(
          bucket,
          "dms/shop/items/20240301-1000%d000.csv".formatted(id),
          "I,2024-03-01 10:00:00.000000,%d,007\n".formatted(id));
    }
    List<Column> columns =
        Stream.of("op string", "stamp string", "id bigint", "code string")
            .map(column -> column.split(" ", -1))
            .map(words -> Column.builder().name(words[0]).type(words[1]).build())
            .toList();
    aws.glue().createDatabase(request -> request.databaseInput(input -> input.name(database)));
    aws.glue()
        .createTable(
            request ->
                request
                    .databaseName(database)
                    .tableInput(
                        table ->
                            table
                                .name("items")
                                .parameters(Map.of("primary_key", "['id']"))
                                .storageDescriptor(files -> files.columns(columns))));
    Pipeline pipeline = Pipeline.in(folder);

    Command init =
        varve(
            "init",
            "--force",
            "-c",
            pipeline.settingsFile(),
            "--from",
            "s3://" + bucket + "/dms",
            "--glue",
            database);
    List<Gateway.Request> requests = aws.gateway().takeRequests(bucket);
    pipeline.run();

    assertThat(init.err()).contains("1 table, ready to run");
    assertThat(requests).filteredOn(request -> !request.isListing()).hasSize(4);
    assertThat(pipeline.lake().lines("shop.items", "id", "code", "_changed_at"))
        .hasSize(30)
        .startsWith("10 | 007 | 2024-03-01T10:00:00Z");
  }

  @Test
  void missingDatabaseIsNamed() {
    Command init =
        varve("init", "--print", "--from", Shop.in(folder).sourceFolder(), "--glue", "nowhere");

    assertThat(init.status()).isEqualTo(2);
    assertThat(init.err()).contains("Glue has no database nowhere");
  }
}
