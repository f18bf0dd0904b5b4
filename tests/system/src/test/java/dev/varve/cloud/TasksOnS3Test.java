package dev.varve.cloud;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ExitStatus;
import dev.varve.RetractOptions;
import dev.varve.VerifyOptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tasks fetch their own files from S3, and hand theirs on through it. */
@Tag("slow")
class TasksOnS3Test {
  @ParameterizedTest
  @CsvSource({
    "iceberg, position_deletes",
    "iceberg, deletion_vectors",
    "delta, deletion_vectors",
    "hudi, auto"
  })
  void loadAndMergeLeaveOnlyTables(String format, String writeMode) {
    Estate estate =
        new Estate()
            .with("engine", "spark")
            .with("spark.task_size", "1B")
            .with("tuning.task_rows", 2)
            .with("lake.format", format)
            .with("defaults.time", "at")
            .with("defaults.outputs", "history")
            .with("defaults.write_mode", writeMode)
            .with("defaults.rewrite_below", "0")
            .put(
                "items/LOAD00000001.csv",
                "at,id,name\n2024-03-01,1,bolt\n2024-03-01,2,nut\n2024-03-01,3,pin\n")
            .put("items/LOAD00000002.csv", "at,id,name\n2024-03-01,4,cog\n2024-03-01,5,axle\n");
    estate.run();
    estate
        .put(
            "items/a.csv",
            """
            Op,at,id,name
            U,2024-03-02,1,screw
            D,2024-03-02,4,
            U,2024-03-03,1,rivet
            U,2024-03-03,2,washer
            """)
        .run();

    assertThat(estate.query("select name from items__history where _is_current order by id"))
        .containsExactly("rivet", "washer", "pin", "axle");

    // The stray file's column goes again, so the changelog is written again too.
    estate.put("items/stray.csv", "Op,at,id,name,extra\nU,2024-03-04,3,test,1\n").run();
    assertThat(estate.varve().retract("items", RetractOptions.of("items/stray.csv")).exitStatus())
        .isEqualTo(ExitStatus.DONE);
    assertThat(
            estate.query(
                "select columns('name|extra') from items__history where _is_current order by id"))
        .containsExactly("rivet", "washer", "pin", "axle");
    assertThat(estate.varve().verify(VerifyOptions.defaults()).exitStatus())
        .isEqualTo(ExitStatus.DONE);
    assertThat(
            estate
                .aws
                .s3()
                .listObjectsV2(request -> request.bucket(estate.lake).prefix("lake/.staging"))
                .contents())
        .isEmpty();
  }
}
