package dev.varve.onspark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Command;
import dev.varve.testing.LocalAws;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Glue's main class under Spark 3.5, with settings, source, lake and catalog on the stand-in. */
class GlueJobTest {
  private final Installation spark = Installation.of("3.5");
  private final LocalAws aws = LocalAws.get();
  private final String bucket = aws.newBucket();
  private final String settings = "s3://" + bucket + "/varve.yaml";
  @TempDir Path folder;

  @Test
  void mergesInS3AndSucceedsDespiteRejects() throws Exception {
    aws.put(
        bucket,
        "varve.yaml",
        """
        source: {path: raw}
        lake: {path: lake, catalog: {type: glue}, namespace_prefix: %s_}
        tuning: {task_rows: 300}
        """
                .formatted(aws.newName())
            + Orders.SETTINGS);
    Orders orders =
        new Orders("orders", 1000, (path, text) -> aws.put(bucket, "raw/" + path, text)).load();
    assertThat(Command.varve("run", "-c", settings, "--engine", "embedded").status()).isZero();
    orders.change();
    aws.put(bucket, "raw/orders/20240309-000000000.csv", "Op,ts,id,state\nU,never,k1,lost\n");

    Finished job = runJob();

    assertThat(job.expecting(0).output()).contains("Spark ran ", "1 rejected");
    Command history =
        Command.varve(
            "query",
            "-c",
            settings,
            "--output",
            "csv",
            "select concat_ws(' | ', id, state, _is_current) from orders__history");
    assertThat(history.out().lines().skip(1).sorted().toList()).isEqualTo(orders.history());
    assertThat(aws.s3().listObjectsV2Paginator(request -> request.bucket(bucket)).contents())
        .map(S3Object::key)
        .noneMatch(key -> key.contains(".staging"));
  }

  @Test
  void failsWithTheReason() throws Exception {
    assertThat(runJob().expecting(1).output())
        .contains("Varve ended with status 2. The settings file " + settings + " does not exist.");
  }

  private Finished runJob() throws Exception {
    ProcessBuilder job =
        spark.submit(
            "--class",
            "dev.varve.spark.GlueJob",
            Installation.JAR,
            "--JOB_ID",
            "j_1",
            "--enable-metrics",
            "--settings",
            settings,
            "--JOB_RUN_ID",
            "jr_1",
            "--job-bookmark-option",
            "job-bookmark-disable",
            "--JOB_NAME",
            "varve");
    job.environment().put("AWS_ENDPOINT_URL", aws.gateway().address());
    return Finished.run(job, folder);
  }
}
