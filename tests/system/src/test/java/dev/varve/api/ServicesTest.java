package dev.varve.api;

import static dev.varve.ErrorCategory.EXTERNAL;
import static dev.varve.ErrorCategory.USER;
import static dev.varve.testing.Failures.assertRunFails;
import static dev.varve.testing.Failures.closedPort;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ExitStatus;
import dev.varve.QueryOptions;
import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.testing.LocalAws;
import dev.varve.testing.Pipeline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** S3 addresses, and the category of the failures of AWS and Kafka. */
@Tag("slow")
class ServicesTest {
  @TempDir Path folder;

  @Test
  void sourceAndLakeLieInS3() {
    LocalAws aws = LocalAws.get();
    String bucket = aws.newBucket();
    aws.put(bucket, "raw/shop/orders/a.csv", "Op,id,name\nI,1,bolt\n");
    Varve varve =
        Varve.open(
            Settings.empty()
                .from("s3://" + bucket + "/raw/")
                .lake("s3://" + bucket + "/lake")
                .with("lake.format", "delta")
                .withTable("shop.orders", "key", List.of("id")));

    assertThat(varve.run().exitStatus()).isEqualTo(ExitStatus.DONE);

    List<String> names = new ArrayList<>();
    varve.query("select name from shop.orders", QueryOptions.now(), names::addAll);
    assertThat(names).containsExactly("bolt");
    assertThat(
            aws.s3()
                .listObjectsV2(list -> list.bucket(bucket).prefix("lake/shop/orders/_delta_log/"))
                .contents())
        .isNotEmpty();
  }

  @Test
  void missingBucketIsTheUsers() {
    String bucket = "s3://missing-" + LocalAws.get().newName();

    assertRunFails(local().from(bucket + "/raw"), USER, "does not exist");
    assertRunFails(
        local().lake(bucket + "/lake").with("lake.format", "delta"), USER, "does not exist");
  }

  @Test
  void glueThatIsDownIsExternal() throws IOException {
    String bucket = LocalAws.get().newBucket();
    Map<String, String> catalog =
        Map.of("type", "glue", "glue.endpoint", "http://127.0.0.1:" + closedPort());

    assertRunFails(
        local().lake("s3://" + bucket + "/lake").with("lake.catalog", catalog),
        EXTERNAL,
        "refused");
  }

  @Test
  void kafkaThatIsDownIsExternalAndAWrongPropertyTheUsers() throws IOException {
    Settings down =
        local()
            .with(
                "source",
                Map.of(
                    "kafka",
                    Map.of(
                        "properties",
                        Map.of("bootstrap.servers", "127.0.0.1:" + closedPort()),
                        "topics",
                        "shop.*",
                        "retry_for",
                        "1s")));

    assertRunFails(down, EXTERNAL, "does not answer");
    assertRunFails(
        down.with(
            "source.kafka.properties",
            Map.of("bootstrap.servers", "127.0.0.1:" + closedPort(), "security.protocol", "none")),
        USER,
        "security.protocol");
  }

  private Settings local() {
    return Settings.load(
        Pipeline.in(folder)
            .write("items/a.csv", "id\n1\n")
            .settings("defaults: {key: id}")
            .settingsFile());
  }
}
