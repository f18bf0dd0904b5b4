package dev.varve.iceberg;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.format.Housekeeping.Action;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.RewriteManifests;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Transaction;

/**
 * Compares the column bounds in a table's manifests with its files' footers, and removes those that
 * are false.
 */
final class FalseBounds {
  /** A live file as its manifest has it, and as it should if that differs. */
  private record Entry(DataFile listed, Optional<DataFile> corrected) {}

  private final IcebergTable table;
  private final TableFiles files;
  private final Snapshot head;

  FalseBounds(IcebergTable table) {
    this.table = table;
    this.files = table.tableFiles();
    this.head = requireNonNull(table.snapshot());
  }

  /** Counts the files with false bounds. */
  Action plan() {
    Map<ManifestFile, List<Entry>> faulty = new LinkedHashMap<>();
    long count = 0;
    for (ManifestFile manifest : head.dataManifests(table.io())) {
      List<Entry> entries = files.lake().transfers().map(liveFiles(manifest), this::check);
      long wrong = entries.stream().filter(entry -> entry.corrected().isPresent()).count();
      if (wrong > 0) {
        faulty.put(manifest, entries);
        count += wrong;
      }
    }
    // A user may have unset the last commit, and then there is none to name.
    Optional<LastCommit> last = LastCommit.of(table.metadata());
    Runnable commit =
        faulty.isEmpty() && last.isPresent()
            ? () -> recordAsChecked(last.get().snapshot())
            : () -> replace(faulty);
    return new Action(count, () -> Commits.attempt(table.name(), commit));
  }

  /** It names the commit that was looked at, so it says nothing of one that comes between. */
  private void recordAsChecked(long last) {
    Transaction transaction = table.newTransaction();
    transaction.updateProperties().set(CheckedBounds.PROPERTY, String.valueOf(last)).commit();
    transaction.commitTransaction();
  }

  private void replace(Map<ManifestFile, List<Entry>> faulty) {
    Transaction transaction = table.newTransaction();
    RewriteManifests rewrite = transaction.rewriteManifests();
    faulty.forEach(
        (manifest, entries) ->
            rewrite.deleteManifest(manifest).addManifest(write(manifest, entries)));
    Commits.finish(transaction, rewrite, CommitKind.INDEX, CommitKind.directlyOn(head), null, true);
  }

  private Entry check(DataFile file) {
    if (file.format() != FileFormat.PARQUET) {
      return new Entry(file, Optional.empty());
    }
    try {
      ColumnBounds bounds =
          new ColumnBounds(
              ColumnBounds.footer(
                  files.handle(table.io(), file.location(), file.fileSizeInBytes())));
      return new Entry(
          file,
          Optional.of(file)
              .filter(bounds::refutes)
              .map(
                  wrong ->
                      DataFiles.builder(table.metadata().spec(wrong.specId()))
                          .copy(wrong)
                          .withMetrics(bounds.corrected(wrong))
                          .build()));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + file.location(), e);
    }
  }

  private List<DataFile> liveFiles(ManifestFile manifest) {
    List<DataFile> live = new ArrayList<>();
    try (ManifestReader<DataFile> reader =
        ManifestFiles.read(manifest, table.io(), table.metadata().specsById())) {
      reader.forEach(live::add);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + manifest.path(), e);
    }
    return live;
  }

  /** Each file keeps its sequence numbers, by which delete files apply to it. */
  private ManifestFile write(ManifestFile manifest, List<Entry> entries) {
    ManifestWriter<DataFile> writer =
        ManifestFiles.write(
            table.metadata().formatVersion(),
            table.metadata().spec(manifest.partitionSpecId()),
            table.io().newOutputFile(table.metadataLocation(UUID.randomUUID() + "-m0.avro")),
            null);
    try (writer) {
      for (Entry entry : entries) {
        DataFile listed = entry.listed();
        writer.existing(
            entry.corrected().orElse(listed),
            manifest.snapshotId(),
            listed.dataSequenceNumber(),
            listed.fileSequenceNumber());
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot copy " + manifest.path(), e);
    }
    return writer.toManifestFile();
  }
}
