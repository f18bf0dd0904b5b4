package dev.varve.iceberg;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;

/**
 * A growing set of files that must not be deleted. Engines spell one location in several ways, so
 * it goes by the file's name alone, which errs toward keeping.
 */
final class UsedFiles {
  private final FileIO io;
  private final Map<String, String> byName = new LinkedHashMap<>();

  UsedFiles(FileIO io) {
    this.io = io;
  }

  boolean contains(String location) {
    return byName.containsKey(MetadataFolder.fileName(location));
  }

  /** Everything but the table's earlier metadata files. */
  void addTable(TableMetadata metadata) {
    add(metadata.metadataFileLocation());
    addStatistics(metadata);
    addSnapshots(metadata, metadata.snapshots());
  }

  void addTableAndLog(TableMetadata metadata) {
    addTable(metadata);
    metadata.previousFiles().forEach(entry -> add(entry.file()));
  }

  void addSnapshots(TableMetadata metadata, List<Snapshot> snapshots) {
    for (Snapshot snapshot : snapshots) {
      add(snapshot.manifestListLocation());
      for (ManifestFile manifest : snapshot.allManifests(io)) {
        if (!contains(manifest.path())) {
          add(manifest.path());
          addEntries(metadata, manifest);
        }
      }
    }
  }

  void addStatistics(TableMetadata metadata) {
    metadata.statisticsFiles().forEach(file -> add(file.path()));
    metadata.partitionStatisticsFiles().forEach(file -> add(file.path()));
  }

  void add(String location) {
    byName.putIfAbsent(MetadataFolder.fileName(location), location);
  }

  /** The locations that were added after the first {@code count}. */
  List<String> after(int count) {
    return byName.values().stream().skip(count).toList();
  }

  int size() {
    return byName.size();
  }

  private void addEntries(TableMetadata metadata, ManifestFile manifest) {
    try (ManifestReader<? extends org.apache.iceberg.ContentFile<?>> live =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, io, metadata.specsById())
            : ManifestFiles.readDeleteManifest(manifest, io, metadata.specsById())) {
      live.select(List.of("file_path")).forEach(file -> add(file.location()));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + manifest.path(), e);
    }
  }
}
