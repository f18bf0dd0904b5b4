package dev.varve.upkeep;

import static dev.varve.upkeep.Items.CHANGELOG;
import static dev.varve.upkeep.Items.HISTORY;
import static dev.varve.upkeep.Items.MIRROR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.varve.ExitStatus;
import dev.varve.MaintainReport;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Another engine works on Varve's tables between runs. */
@Execution(CONCURRENT)
@Tag("slow")
class SharingTest {
  private static final String REBUILT = "again from the changelog";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {MIRROR, CHANGELOG, "varve.ledger"})
  void carriesOnAfterCompactionsWhoseSnapshotsHaveExpired(String table) {
    Items items = twoBatches();
    items.alter(table, OtherEngine::compact);
    items.alter(table, found -> found.rewriteManifests().clusterBy(file -> "").commit());
    items.alter(table, OtherEngine::expireAll);

    assertThat(items.deliver(IntStream.of(1, 5)).run()).noneMatch(note -> note.contains(REBUILT));
    items.maintain();

    items.assertRows();
    assertThat(items.total(MIRROR, "total-delete-files")).isZero();
  }

  @Test
  void saysSoWhenOnlyTheCountOfAChangelogCanBeChecked() {
    Items items = twoBatches();
    items.alter(CHANGELOG, OtherEngine::compact);
    items.alter(CHANGELOG, OtherEngine::compact);
    items.alter(CHANGELOG, OtherEngine::expireAll);

    assertThat(items.deliver(IntStream.of(1)).run())
        .anyMatch(note -> note.contains("expired before"));

    items.assertRows();
    assertThat(items.run()).isEmpty();
  }

  @Test
  void appliesEqualityDeletesAndThenRepairsTheTable() {
    Items items = twoBatches();
    items.alter(MIRROR, table -> OtherEngine.deleteWhere(table, "id", 7L));

    assertThat(items.query())
        .isEqualTo(items.lake().lines(MIRROR, "id", "name"))
        .noneMatch(row -> row.startsWith("7 "));
    assertThat(items.maintain().tables())
        .filteredOn(table -> table.problem() != null)
        .map(MaintainReport.Table::table)
        .containsExactly(MIRROR);
    assertThat(items.run()).anyMatch(note -> note.contains(REBUILT));

    items.change(7).assertRows();
    assertThat(items.query()).isEqualTo(items.expected());
  }

  @Test
  void appliesVectorsThatShareAFile() {
    Items items = new Items(folder, "write_mode: deletion_vectors").load(5).change(6, 7, 8);
    items.alter(MIRROR, OtherEngine::deleteFirstRows);

    assertThat(items.query()).hasSize(6).isEqualTo(items.lake().lines(MIRROR, "id", "name"));

    items.run();
    items.assertRows();
  }

  @ParameterizedTest
  @ValueSource(strings = {"rollback", "delete"})
  void seesAChangeThatCompactionAndExpiryHaveBuried(String change) {
    Items items = twoBatches();
    for (String table : List.of(MIRROR, HISTORY)) {
      items.alter(
          table,
          change.equals("rollback")
              ? OtherEngine::rollBack
              : found -> OtherEngine.deleteWhere(found, "id", 7L));
      items.alter(table, OtherEngine::compact);
      items.alter(table, OtherEngine::compact);
      items.alter(table, OtherEngine::expireAll);
    }

    assertThat(items.run()).filteredOn(note -> note.contains(REBUILT)).hasSize(2);

    items.assertRows();
  }

  @ParameterizedTest
  @ValueSource(strings = {CHANGELOG, "varve.ledger"})
  void stopsAtAChangeToARecordUntilItIsUndone(String table) {
    Items items = twoBatches();
    long ours = items.ask(table, found -> found.currentSnapshot().snapshotId());
    items.alter(
        table,
        found -> OtherEngine.deleteWhere(found, table.equals(CHANGELOG) ? "id" : "input", 1L));
    items.deliver(IntStream.of(3));

    assertThat(items.pipeline().run().tables().get(0).problems())
        .singleElement()
        .asString()
        .contains(table, "snapshot " + ours);
    assertThat(items.maintain().exitStatus()).isEqualTo(ExitStatus.FAILED);

    items.alter(table, found -> found.manageSnapshots().setCurrentSnapshot(ours).commit());
    items.run();
    items.assertRows();
  }

  @Test
  void changeToTheLedgerCanBeAccepted() {
    Items items = twoBatches();
    items.alter("varve.ledger", table -> OtherEngine.deleteWhere(table, "table_name", "main.gone"));

    items.alter(
        "varve.ledger", table -> table.updateProperties().remove("varve.last-commit").commit());

    items.change(3).assertRows();
  }

  @Test
  void fillsAColumnAgainThatWasDropped() {
    Items items = twoBatches();
    items.alter(MIRROR, table -> table.updateSchema().deleteColumn("name").commit());

    assertThat(items.run()).anyMatch(note -> note.contains("dropped its column 'name'"));

    items.assertRows();
  }

  @Test
  void keepsColumnsThatWereWidenedOrAdded() {
    Items items = new Items(folder, "columns: {id: int}").load(5);
    for (String name : List.of(MIRROR, CHANGELOG)) {
      items.alter(
          name,
          table ->
              table
                  .updateSchema()
                  .updateColumn("id", Types.LongType.get())
                  .addColumn("remark", Types.StringType.get())
                  .addColumn("token", Types.UUIDType.get())
                  .commit());
    }

    items.change(1, 6).maintain();

    items.assertRows();
    assertThat(items.lake().types(MIRROR))
        .containsAllEntriesOf(Map.of("id", "long", "remark", "string", "token", "uuid"));
  }

  private Items twoBatches() {
    return new Items(folder, "rewrite_below: 0").load(20).change(1, 2);
  }
}
