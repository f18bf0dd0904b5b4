package dev.varve.hudi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hudi.common.model.HoodiePartitionMetadata;

/**
 * Makes a commit that the {@link Journal} has accepted visible to Hudi's readers. Every step is
 * safe to repeat.
 */
final class Publisher {
  /** Readers take a folder for a partition only if it holds this file. */
  static final String PARTITION_MARK = HoodiePartitionMetadata.HOODIE_PARTITION_METAFILE_PREFIX;

  private final TableFolder folder;

  Publisher(TableFolder folder) {
    this.folder = folder;
  }

  static String markOf(String partition) {
    return TableFolder.join(partition, PARTITION_MARK);
  }

  /** The partitions that have a mark among some paths. */
  static List<String> marked(Collection<String> paths) {
    return paths.stream()
        .filter(path -> !path.startsWith(TableFolder.META + "/"))
        .map(path -> Map.entry(path, TableFolder.partitionOf(path)))
        .filter(file -> file.getKey().equals(markOf(file.getValue())))
        .map(Map.Entry::getValue)
        .toList();
  }

  void publish(State state, MetaListing listing) {
    Timeline timeline = new Timeline(folder, state.shape().version());
    if (!state.effects().retired().isEmpty()) {
      timeline.clean(state.commit().completed(), state.instant());
      folder.delete(state.effects().retired().stream().map(Publisher::markOf).toList());
    }
    if (state.effects().reconfigures()) {
      folder.write(TableFolder.PROPERTIES, TableProperties.of(folder.name(), state.shape()));
      // Readers would trust it, and it would never learn of Varve's files.
      folder.delete(listing.metadataTable());
    }
    mark(state.added().stream().map(file -> file.name().partition()).collect(toSet()), state);
    timeline.commit(state);
  }

  void mark(Set<String> partitions, State state) {
    byte[] contents =
        "commitTime=%s\npartitionDepth=%s\n"
            .formatted(state.instant(), state.shape().partitioning().size())
            .getBytes(UTF_8);
    folder
        .lake()
        .transfers()
        .map(
            partitions.stream().map(Publisher::markOf).toList(),
            mark -> folder.exists(mark) || folder.create(mark, contents));
  }
}
