package dev.varve.benchmark.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.benchmark.data.Column;
import dev.varve.benchmark.data.DuckDb;
import dev.varve.benchmark.data.Output;
import dev.varve.benchmark.plan.Layout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RefereeTest {
  @TempDir Path lake;

  @Test
  void aDeleteCountsOnlyIfItSpellsItsFileExactly() throws IOException {
    Path table = Files.createDirectories(Output.MIRROR.folder(lake));
    Path rows = table.resolve("rows.parquet");
    try (DuckDb duckDb = new DuckDb(lake)) {
      duckDb.execute("COPY (SELECT range AS id FROM range(5)) TO '%s'".formatted(rows));
      duckDb.execute(
          "COPY (FROM (VALUES ('%1$s', 1), ('file:%1$s', 2)) t(file_path, pos)) TO '%2$s'"
              .formatted(rows, table.resolve("dead.parquet")));
      List<Column> columns = List.of(new Column("id", "BIGINT"));

      assertThat(Referee.fingerprint(Layout.BARE, Output.MIRROR, columns, lake))
          .isEqualTo(
              duckDb
                  .rows(Output.MIRROR.fingerprint(columns, "range(5) t(id) WHERE id <> 1"))
                  .get(0));
    }
  }
}
