package dev.varve.hudi;

import static org.apache.hudi.common.table.timeline.HoodieTimeline.CLEAN_ACTION;
import static org.apache.hudi.common.table.timeline.HoodieTimeline.COMMIT_ACTION;
import static org.apache.hudi.common.table.timeline.HoodieTimeline.REPLACE_COMMIT_ACTION;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hudi.avro.model.HoodieCleanMetadata;
import org.apache.hudi.avro.model.HoodieRequestedReplaceMetadata;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieReplaceCommitMetadata;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.model.WriteOperationType;
import org.apache.hudi.common.table.HoodieTableVersion;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.TimelineLayout;
import org.jspecify.annotations.Nullable;

/** Writes the instants that Hudi's readers go by, with Hudi's own names and serialisers. */
final class Timeline {
  private static final String MARKER = "varve.marker";
  private static final int CLEAN_METADATA_VERSION = 2;

  private final TableFolder folder;
  private final TableVersion version;
  private final TimelineLayout layout;

  Timeline(TableFolder folder, TableVersion version) {
    this.folder = folder;
    this.version = version;
    this.layout =
        TimelineLayout.fromVersion(
            HoodieTableVersion.fromVersionCode(version.code()).getTimelineLayoutVersion());
  }

  /** Readers need only the last of an instant's three files; Hudi's tools need them all. */
  void commit(State state) {
    boolean replaces = !state.effects().replaced().isEmpty();
    String action = replaces ? REPLACE_COMMIT_ACTION : COMMIT_ACTION;
    folder.create(
        path(HoodieInstant.State.REQUESTED, action, state.instant(), null),
        replaces ? bytes(new HoodieRequestedReplaceMetadata()) : new byte[0]);
    folder.create(path(HoodieInstant.State.INFLIGHT, action, state.instant(), null), new byte[0]);

    HoodieCommitMetadata metadata = metadata(action, state.shape());
    state.added().forEach(file -> metadata.addWriteStat(file.name().partition(), statistics(file)));
    if (metadata instanceof HoodieReplaceCommitMetadata replacing) {
      replacing.setPartitionToReplaceFileIds(new LinkedHashMap<>(state.effects().replaced()));
    }
    if (state.marker() != null) {
      metadata.addMetadata(MARKER, state.marker());
    }
    folder.create(
        path(HoodieInstant.State.COMPLETED, action, state.instant(), state.commit().completed()),
        bytes(metadata));
  }

  /** Makes readers refuse to travel to before a commit, where they would find only some files. */
  void clean(String instant, String earliestToRetain) {
    HoodieCleanMetadata metadata = new HoodieCleanMetadata();
    metadata.setStartCleanTime(instant);
    metadata.setEarliestCommitToRetain(earliestToRetain);
    metadata.setLastCompletedCommitTimestamp(earliestToRetain);
    metadata.setPartitionMetadata(Map.of());
    metadata.setVersion(CLEAN_METADATA_VERSION);
    folder.create(
        path(HoodieInstant.State.COMPLETED, CLEAN_ACTION, instant, instant), bytes(metadata));
  }

  /** Keeps a completed commit's place on the timeline, but nothing about its files. */
  void blank(MetaListing.Step commit, Shape shape) {
    folder.write(commit.path(), bytes(metadata(commit.action(), shape)));
  }

  private HoodieCommitMetadata metadata(String action, Shape shape) {
    boolean replaces = action.equals(REPLACE_COMMIT_ACTION);
    HoodieCommitMetadata metadata =
        replaces ? new HoodieReplaceCommitMetadata() : new HoodieCommitMetadata();
    metadata.setOperationType(
        replaces ? WriteOperationType.INSERT_OVERWRITE : WriteOperationType.BULK_INSERT);
    metadata.addMetadata(HoodieCommitMetadata.SCHEMA_KEY, AvroSchemas.of(folder.name(), shape));
    return metadata;
  }

  private static HoodieWriteStat statistics(BaseFile file) {
    HoodieWriteStat stat = new HoodieWriteStat();
    stat.setFileId(file.name().group());
    stat.setPartitionPath(file.name().partition());
    stat.setPath(file.name().path());
    stat.setPrevCommit(HoodieWriteStat.NULL_COMMIT);
    stat.setNumWrites(file.rows());
    stat.setNumInserts(file.rows());
    stat.setTotalWriteBytes(file.bytes());
    stat.setFileSizeInBytes(file.bytes());
    return stat;
  }

  private String path(
      HoodieInstant.State state, String action, String instant, @Nullable String completed) {
    return version.timeline()
        + layout
            .getInstantFileNameGenerator()
            .getFileName(
                layout.getInstantGenerator().createNewInstant(state, action, instant, completed));
  }

  private byte[] bytes(Object metadata) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try {
      layout.getCommitMetadataSerDe().getInstantWriter(metadata).get().writeToStream(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }
}
