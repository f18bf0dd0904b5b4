package dev.varve.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.varve.testing.Folders;
import dev.varve.testing.Pipeline;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Lets real writes fail, also those of DuckDB and SQLite, which no wrapper can see. */
@EnabledOnOs(OS.LINUX)
@Tag("slow")
class FullDiskTest {
  @ParameterizedTest(name = "no file beyond {0} bytes")
  @ValueSource(ints = {2_000, 24_000})
  @Execution(CONCURRENT)
  void runFailsAndTheNextEndsInTheSameTables(int limit, @TempDir Path folder) throws Exception {
    Pipeline pipeline = Backlog.writeTo(Pipeline.in(folder));
    Trial trial = new Trial(pipeline);

    try (ChildRun child = ChildRun.withFileSizeLimit(pipeline, limit)) {
      ChildRun.Exit exit = child.await();

      assertThat(exit.status()).as(exit.output()).isEqualTo(1);
      assertThat(exit.output())
          .containsPattern("The disk is full|disk I/O error")
          .doesNotContain("\tat ");
    }
    trial.assertRecovers(false);
  }

  @Test
  void failedWriteOfDuckDbSaysWhatToDo(@TempDir Path folder) throws Exception {
    Pipeline pipeline = Pipeline.in(folder).settings("defaults: {key: id}");
    Folders.create(pipeline.sourceFolder().resolve("items"));
    try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duckDb.createStatement()) {
      statement.execute(
          "COPY (SELECT range AS id, md5(range::VARCHAR) AS name FROM range(20000)) TO '%s'"
              .formatted(pipeline.sourceFolder().resolve("items/a.parquet")));
    }

    try (ChildRun child = ChildRun.withFileSizeLimit(pipeline, 100_000)) {
      assertThat(child.await().output())
          .contains("File too large", ".scratch", "The disk is full", "scratch.path")
          .doesNotContain("exception_type", "errno");
    }
    pipeline.run();
    assertThat(pipeline.tables().rows("main.items")).hasSize(20_000);
  }
}
