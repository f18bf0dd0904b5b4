package dev.varve.engines;

import static dev.varve.engines.Filters.assertFiltersAgree;
import static dev.varve.engines.Rows.assertSameRows;
import static dev.varve.engines.Rows.row;
import static dev.varve.engines.TableAssertions.assertAllTables;
import static dev.varve.engines.TableAssertions.assertHasOnlyPositionDeletes;
import static dev.varve.engines.TableAssertions.assertHistory;
import static dev.varve.engines.TableAssertions.assertMirror;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Three merges mark rows dead in the same data files, of tables too large to be rewritten. */
class PositionDeletesTest {
  private static final int ROWS = 200_000;

  private static Spark spark;
  private static SourceTable plain;
  private static SourceTable mirrorOnly;
  private static SourceTable repartitioned;

  @BeforeAll
  static void writeLake(@TempDir Path temp) throws Exception {
    TestLake lake = new TestLake(temp);
    spark = lake.spark();
    plain = accounts(lake, "plain");
    mirrorOnly = accounts(lake, "mirror_only");
    lake.configure("mirror_only", "outputs: [mirror]");
    repartitioned = accounts(lake, "repartitioned");
    lake.partitionBy("repartitioned", "region");
    lake.run();
    for (int round = 1; round <= 3; round++) {
      if (round == 2) {
        // From here on, deletes for the loaded files belong to a spec that is no longer current.
        lake.partitionBy("repartitioned", "'bucket(2, id)'");
      }
      merge(plain, round);
      merge(mirrorOnly, round);
      merge(repartitioned, round);
      lake.run();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "plain",
        "plain__history",
        "mirror_only",
        "repartitioned",
        "repartitioned__history"
      })
  void mergesLeavePositionDeletes(String table) {
    assertHasOnlyPositionDeletes(spark, table);
  }

  @Test
  void deadRowsStayDead() {
    assertAllTables(spark, plain);
  }

  @Test
  void deadRowsStayDeadInAMirrorWithoutHistory() {
    assertMirror(spark, mirrorOnly);
  }

  @Test
  void deadRowsStayDeadInPartitionsOfAnOlderSpec() {
    assertThat(spark.count("(SELECT DISTINCT spec_id FROM main.repartitioned.data_files)"))
        .isEqualTo(2);
    assertMirror(spark, repartitioned);
    assertHistory(spark, repartitioned);
  }

  @Test
  void deletesApplyUnderFilters() {
    assertFiltersAgree(spark, plain, "revision");
    assertFiltersAgree(spark, repartitioned, "region");
  }

  @Test
  void positionsHoldWhenEarlierRowsAreSkipped() {
    long from = ROWS - 1000;
    assertSameRows(
        "the last keys",
        spark.query("SELECT id, region, revision FROM main.plain WHERE id >= " + from),
        plain.mirror().stream().filter(row -> (long) row.get(0) >= from).toList());
  }

  @Test
  void countLeavesOutDeadRows() {
    assertThat(spark.count("main.plain")).isEqualTo(plain.mirror().size());
  }

  @Test
  void firstSnapshotStillHoldsTheLoad() {
    Object first =
        spark
            .query("SELECT min_by(snapshot_id, committed_at) FROM main.plain.snapshots")
            .get(0)
            .get(0);
    assertThat(spark.count("main.plain VERSION AS OF " + first + " WHERE revision = 0"))
        .isEqualTo(ROWS);
  }

  private static SourceTable accounts(TestLake lake, String name) throws Exception {
    SourceTable table =
        new SourceTable(lake, name, "id BIGINT", "region VARCHAR", "revision INTEGER");
    table.load(LongStream.range(0, ROWS).mapToObj(id -> account(id, 0)).toList());
    return table;
  }

  /** Updates new keys and the same ones again, deletes some, and brings the last round's back. */
  private static void merge(SourceTable table, int round) throws Exception {
    table.change(
        LongStream.range(0, ROWS + 1000)
            .filter(id -> id % 500 == 0 || id % 500 == round || id % 500 == 500 - round + 1)
            .mapToObj(id -> account(id, round))
            .toList(),
        LongStream.range(0, ROWS).filter(id -> id % 500 == 500 - round).boxed().toList());
  }

  /** Every revision moves the account to the other region. */
  private static List<Object> account(long id, int revision) {
    return row(id, (id / 7 + revision) % 2 == 0 ? "north/east" : "south west", revision);
  }
}
