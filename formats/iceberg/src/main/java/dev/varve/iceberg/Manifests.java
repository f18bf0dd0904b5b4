package dev.varve.iceberg;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RewriteManifests;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.util.DeleteFileSet;

/** Rewrites the manifests of a table that has a snapshot. Any other commit conflicts. */
final class Manifests {
  private static final long SMALL_BYTES = 1L << 20;

  private final IcebergTable table;
  private final Snapshot head;

  Manifests(IcebergTable table) {
    this.table = table;
    this.head = requireNonNull(table.snapshot());
  }

  /** The small manifests of data files that have another to be merged with. */
  List<ManifestFile> mergeable() {
    return head.dataManifests(table.io()).stream()
        .filter(manifest -> manifest.length() < SMALL_BYTES)
        .collect(groupingBy(ManifestFile::partitionSpecId))
        .values()
        .stream()
        .filter(sameSpec -> sameSpec.size() > 1)
        .flatMap(List::stream)
        .toList();
  }

  /** Delete files that apply to no data file, as other engines' compactions leave them. */
  List<DeleteFile> danglingDeletes() {
    List<DeleteFile> all = new ArrayList<>();
    head.deleteManifests(table.io()).forEach(manifest -> all.addAll(entries(manifest)));
    if (all.isEmpty()) {
      return all;
    }
    DeleteFileSet applied =
        table.files().stream()
            .flatMap(file -> table.task(file).deletes().stream())
            .collect(toCollection(DeleteFileSet::create));
    return all.stream().filter(file -> !applied.contains(file)).toList();
  }

  /** Both steps are one commit. */
  void tidy(List<DeleteFile> dangling, List<ManifestFile> mergeable) {
    rewrite(CommitKind.INDEX, dangling, mergeable::contains);
  }

  /**
   * A manifest remembers the files that its commit removed, with their least and greatest values.
   */
  void purge() {
    rewrite(CommitKind.PURGE, danglingDeletes(), manifest -> true);
  }

  private void rewrite(CommitKind kind, List<DeleteFile> dangling, Predicate<ManifestFile> chosen) {
    Commits.attempt(
        table.name(),
        () -> {
          Transaction transaction = table.newTransaction();
          Snapshot base = head;
          if (!dangling.isEmpty()) {
            RewriteFiles removal = transaction.newRewrite();
            dangling.forEach(removal::deleteFile);
            CommitKind.INDEX.stamp(removal);
            removal.validateWith(CommitKind.directlyOn(head)).commit();
            base = transaction.table().currentSnapshot();
          }
          RewriteManifests rewrite =
              transaction.rewriteManifests().clusterBy(file -> "").rewriteIf(chosen);
          for (ManifestFile manifest : base.deleteManifests(table.io())) {
            if (manifest.hasDeletedFiles() && chosen.test(manifest)) {
              rewrite.deleteManifest(manifest).addManifest(withoutRemoved(manifest));
            }
          }
          Commits.finish(transaction, rewrite, kind, CommitKind.directlyOn(base), null);
        });
  }

  /** Iceberg rewrites only the manifests of data files itself. */
  private ManifestFile withoutRemoved(ManifestFile manifest) {
    ManifestWriter<DeleteFile> writer =
        ManifestFiles.writeDeleteManifest(
            table.metadata().formatVersion(),
            table.metadata().spec(manifest.partitionSpecId()),
            table.io().newOutputFile(table.metadataLocation(UUID.randomUUID() + "-m0.avro")),
            null);
    try (writer) {
      for (DeleteFile file : entries(manifest)) {
        writer.existing(
            file, manifest.snapshotId(), file.dataSequenceNumber(), file.fileSequenceNumber());
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot copy " + manifest.path(), e);
    }
    return writer.toManifestFile();
  }

  private List<DeleteFile> entries(ManifestFile manifest) {
    List<DeleteFile> files = new ArrayList<>();
    try (ManifestReader<DeleteFile> live =
        ManifestFiles.readDeleteManifest(manifest, table.io(), table.metadata().specsById())) {
      live.forEach(files::add);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + manifest.path(), e);
    }
    return files;
  }
}
