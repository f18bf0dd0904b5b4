package dev.varve.upkeep;

import static dev.varve.upkeep.Items.MIRROR;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.Storage;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.format.Write;
import dev.varve.internal.format.parquet.Rewriter;
import dev.varve.internal.format.parquet.Scan;
import dev.varve.testing.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Taking rows off the disk for good. */
@Execution(CONCURRENT)
@Tag("slow")
class PurgeTest {
  private static final TableName NAME = TableName.parse(MIRROR);
  private static final String SECRET = "zz-secret";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"position_deletes", "copy_on_write", "deletion_vectors"})
  void leavesNoTraceOfLiveOrDeadRows(String mode) throws IOException {
    Items items =
        new Items(
                folder,
                "rewrite_below: 0, properties: {write.parquet.compression-codec: uncompressed},"
                    + " write_mode: "
                    + mode)
            .load(50)
            .change(-1)
            .change(-2);
    String header = "Op,ts,id,name\n";
    StringBuilder others = new StringBuilder();
    IntStream.range(100, 120)
        .forEach(id -> others.append("U,2024-04-01 00:00:00," + id + ",other\n"));
    items
        .pipeline()
        .write("items/x.csv", header + others + "U,2024-04-01 00:00:00,99," + SECRET + "1\n");
    items.run();
    items.pipeline().write("items/y.csv", header + "U,2024-04-02 00:00:00,99," + SECRET + "2\n");
    items.run();
    Path home = items.pipeline().lakeFolder().resolve("main/items");
    Folders.write(home.resolve("data/lost-a-race.parquet"), SECRET);
    List<String> rest =
        items.lake().lines(MIRROR, "id", "name").stream()
            .filter(row -> !row.contains(SECRET))
            .toList();
    assertThat(holders(home)).anyMatch(file -> file.endsWith(".avro"));

    items.inLake(
        (catalog, session) -> {
          Table table = catalog.load(NAME).orElseThrow();
          List<DataFile> files = table.files();
          Scan onDisk =
              new Scan(table.fields(), files.stream().map(DataFile::withDeadRowsShown).toList())
                  .column(Sql.of("id"), new Field("id", Type.Scalar.LONG));
          Sql dead =
              session.keep(
                  "dead", Sql.of("SELECT file_no, pos FROM %s WHERE id = 99", onDisk.relation()));
          Write write = catalog.begin(table, Storage.DEFAULT);
          write.commit(
              new Rewriter(session, write.shape()).without(files, dead),
              table.marker().orElseThrow());
          catalog.purge(NAME);
        });

    assertThat(holders(home)).isEmpty();
    assertThat(Disk.files(home)).filteredOn(file -> file.toString().endsWith(".json")).hasSize(1);
    assertThat(items.snapshots(MIRROR)).isOne();
    assertThat(items.lake().lines(MIRROR, "id", "name")).isEqualTo(rest);
    assertThat(items.deliver(IntStream.of(-3)).run()).isEmpty();
    assertThat(items.lake().rows(MIRROR)).hasSize(rest.size() - 1);
  }

  @Test
  void refusesWhileATagKeepsOldRows() {
    Items items = new Items(folder, "").load(5);
    items.alter(
        MIRROR,
        table ->
            table
                .manageSnapshots()
                .createTag("audit", table.currentSnapshot().snapshotId())
                .commit());

    assertThatThrownBy(() -> items.inLake((catalog, session) -> catalog.purge(NAME)))
        .hasMessageContaining("[audit]");
  }

  private static List<String> holders(Path home) throws IOException {
    List<String> holders = new ArrayList<>();
    for (Path file : Disk.files(home)) {
      StringBuilder text = new StringBuilder(Files.readString(file, ISO_8859_1));
      if (file.toString().endsWith(".avro")) {
        try (var records = new DataFileReader<>(file.toFile(), new GenericDatumReader<>())) {
          records.forEach(text::append);
        }
      }
      if (text.indexOf(SECRET) >= 0) {
        holders.add(file.toString());
      }
    }
    return holders;
  }
}
