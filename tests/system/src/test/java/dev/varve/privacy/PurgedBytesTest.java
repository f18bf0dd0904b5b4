package dev.varve.privacy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.EveryFormat;
import dev.varve.testing.Format;
import dev.varve.testing.Hashes;
import dev.varve.testing.PurgeStory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;

/** No byte of a purged value stays in any format. */
@EveryFormat
@Tag("slow")
class PurgedBytesTest extends PurgeStory {
  private static final String STRICTER =
      "exclude_columns: [nino, doc], hash_columns: [id, email], where: \"land = 'GB'\"";

  @Parameter Format format;

  @Override
  protected Format format() {
    return format;
  }

  @Test
  void noneStaysInRowsRejectsPathsOrMetadata() {
    String columns = "ts,id,email,nino,land";
    String partitioned = "partition_by: [email], columns: {nino: long}";
    String repeated = "2024-03-0%d,planted1,planted2,1,GB";
    privacy(partitioned);
    file(
        "items/LOAD00000001.csv",
        columns,
        repeated.formatted(1),
        "2024-03-01,planted3,planted4,2,planted");
    run();
    file(
        "items/LOAD00000001.csv",
        columns,
        repeated.formatted(2),
        "2024-03-02,planted3,planted5,2,planted");
    run();
    String changes =
        "Op,"
            + columns
            + ",BI_email\n"
            + "U,2024-03-03,planted1,planted6,007,GB,planted2\n"
            + "U,2024-03-04,planted1,planted6,planted,GB,\n"
            + "I,2024-03-04,plan";
    pipeline.write("items/a.csv", changes);
    run();
    pipeline.write("items/a.csv", changes + "ted7,planted8,3,GB,\nI,planted\n");
    parquet(
        "items/b.parquet",
        "SELECT 'I' AS Op, '2024-03-05' AS ts, 'planted9' AS id, 'planted' AS email, 'GB' AS land,"
            + " {'planted': 1} AS doc");
    run();
    assertThat(traces()).isNotEmpty();
    privacy(partitioned + ", " + STRICTER);

    purge();

    assertThat(traces()).isEmpty();
    assertThat(history("email"))
        .containsExactlyInAnyOrder(
            Hashes.of("planted2") + " | 1..3",
            Hashes.of("planted6") + " | 3..",
            Hashes.of("planted8") + " | 4..",
            Hashes.of("planted") + " | 5..");
    assertVerified();
  }
}
