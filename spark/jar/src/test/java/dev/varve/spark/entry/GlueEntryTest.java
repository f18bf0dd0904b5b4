package dev.varve.spark.entry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class GlueEntryTest {
  @Test
  void takesItsOwnArgumentsFromAmongGlues() {
    List<String> arguments =
        List.of(
            "--JOB_NAME",
            "j",
            "--enable-metrics",
            "--settings=s3://b/v.yaml",
            "--command",
            "rebuild 'a b' c",
            "--TempDir");

    assertThat(GlueEntry.command(arguments))
        .containsExactly("rebuild", "-c", "s3://b/v.yaml", "a b", "c");
  }

  @Test
  void asksForSettings() {
    assertThatThrownBy(() -> GlueEntry.command(List.of("--settings", "--JOB_NAME", "j")))
        .hasMessageContaining("Give it the argument --settings");
  }
}
