package dev.varve.engines;

import static dev.varve.engines.Rows.assertSameRows;
import static dev.varve.engines.Rows.row;
import static dev.varve.engines.TableAssertions.assertAllTables;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Spark maintains, alters and changes tables between Varve's runs. */
class SharingWithSparkTest {
  private static final String REBUILT = "again from the changelog";

  @TempDir Path temp;
  private TestLake lake;
  private SourceTable items;

  @ParameterizedTest
  @ValueSource(strings = {"position_deletes", "deletion_vectors"})
  void carriesOnAfterCompactionAndExpiry(String mode) throws Exception {
    start("write_mode: " + mode);
    for (String table :
        List.of("main.items", "main.items__history", "main.items__changes", "varve.ledger")) {
      call("rewrite_data_files('%s', options => map('rewrite-all', 'true'))", table);
      call("rewrite_manifests('%s', false)", table);
      expireAll(table);
    }

    items.change(List.of(row(2L, "third"), row(3L, "third")), List.of(4L));

    assertThat(lake.varve("run")).doesNotContain(REBUILT);
    assertAllTables(lake.spark(), items);
    lake.varve("maintain");
    assertAllTables(lake.spark(), items);
  }

  @Test
  void repairsAnUpdateWhoseSnapshotHasExpired() throws Exception {
    start("");
    lake.spark().query("UPDATE main.items SET name = 'tampered' WHERE id = 7");
    call("rewrite_data_files('%s', options => map('rewrite-all', 'true'))", "main.items");
    expireAll("main.items");

    assertThat(lake.varve("run")).contains(REBUILT);

    assertAllTables(lake.spark(), items);
  }

  /** The two members trade names, so that a reader that went by names would swap their values. */
  @Test
  void followsRenamedColumnsAndMembersThroughSparksCompaction() throws Exception {
    lake = new TestLake(temp);
    items =
        new SourceTable(
            lake, "items", "id BIGINT", "name VARCHAR", "size STRUCT(w INTEGER, h INTEGER)");
    items.load(List.of(row(1L, "a", "{'w': 1, 'h': 10}"), row(2L, "b", "{'w': 2, 'h': 20}")));
    lake.run();
    for (String change :
        List.of(
            "RENAME COLUMN id TO item_id",
            "RENAME COLUMN size.w TO spare",
            "RENAME COLUMN size.h TO w",
            "RENAME COLUMN size.spare TO h",
            "ADD COLUMNS (remark STRING, size.depth INT)")) {
      lake.spark().query("ALTER TABLE main.items " + change);
    }
    call("rewrite_data_files('%s', options => map('rewrite-all', 'true'))", "main.items");
    items.change(List.of(row(2L, "c", "{'w': 3, 'h': 30}")), List.of());

    assertThat(lake.varve("run")).doesNotContain(REBUILT);
    lake.varve("maintain");

    String query =
        "SELECT item_id, name, i.size.h, i.size.w, i.size.depth, remark FROM main.items i ORDER BY"
            + " 1";
    assertSameRows(
        "items",
        lake.spark().query(query),
        List.of(row(1L, "a", 1, 10, null, null), row(2L, "c", 3, 30, null, null)));
    assertThat(lake.varve("query", "--output", "csv", query).lines().skip(1))
        .containsExactly("1,a,1,10,,", "2,c,3,30,,");
  }

  @Test
  void compactionKeepsTheLineageOfRowsInFormat3() throws Exception {
    start("write_mode: deletion_vectors");
    String query = "SELECT id, _row_id, _last_updated_sequence_number FROM main.items";
    List<List<Object>> before = lake.spark().query(query);

    assertThat(lake.varve("maintain")).contains("main.items: compacted 2 files");

    assertThat(before).allSatisfy(values -> assertThat(values).doesNotContainNull());
    assertSameRows("lineage", lake.spark().query(query), before);
  }

  private void start(String settings) throws Exception {
    lake = new TestLake(temp);
    lake.configure("items", settings);
    items = new SourceTable(lake, "items", "id BIGINT", "name VARCHAR");
    items.load(LongStream.range(0, 20).mapToObj(id -> row(id, "first")).toList());
    lake.run();
    items.change(List.of(row(1L, "second"), row(2L, "second")), List.of(0L));
    lake.run();
  }

  private void expireAll(String table) {
    call("expire_snapshots('%s', TIMESTAMP '2999-01-01 00:00:00', 1)", table);
  }

  private void call(String procedure, String table) {
    lake.spark()
        .query(
            "CALL varve.system."
                + procedure.replace("%s", table.replace("varve.", "varve.varve.")));
  }
}
