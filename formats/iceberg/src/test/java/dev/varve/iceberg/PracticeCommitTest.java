package dev.varve.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.iceberg.TableMetadataParser;
import org.junit.jupiter.api.Test;

class PracticeCommitTest {
  /** In a run its failure is silent, and only costs time. */
  @Test
  void reachesASnapshotWithRowsAndDeletes() {
    assertThat(TableMetadataParser.fromJson(PracticeCommit.make()).currentSnapshot().summary())
        .containsEntry("added-records", "1")
        .containsEntry("added-position-deletes", "1");
  }
}
