package dev.varve.benchmark.check;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import dev.varve.benchmark.measure.BenchmarkFailure;
import dev.varve.benchmark.measure.Folders;
import dev.varve.benchmark.plan.Layout;
import io.delta.kernel.Table;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.actions.DeletionVectorDescriptor;
import io.delta.kernel.internal.deletionvectors.DeletionVectorUtils;
import io.delta.kernel.utils.CloseableIterator;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.common.engine.HoodieLocalEngineContext;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.view.HoodieTableFileSystemView;
import org.apache.hudi.storage.hadoop.HadoopStorageConfiguration;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;

/** Asks each format's own library which files and rows a table has. */
final class LiveFiles {
  private static final Configuration HADOOP = new Configuration();

  private LiveFiles() {}

  static List<LiveFile> of(Layout layout, Path table) throws IOException {
    return switch (layout) {
      case ICEBERG, ICEBERG_REWRITE -> iceberg(table);
      case DELTA, DELTA_VECTORS -> delta(table);
      case HUDI -> hudi(table);
      case PARQUET -> newestFolder(table);
      case BARE -> bare(table);
    };
  }

  private static List<LiveFile> iceberg(Path table) throws IOException {
    // Each catalog begins the name with the version: v3.metadata.json, or 00003-UUID.metadata.json.
    Path newest =
        named(table.resolve("metadata"), "[^.].*\\.metadata\\.json").stream()
            .max(
                comparingLong(
                    file ->
                        Long.parseLong(file.getFileName().toString().replaceAll("^v|[-.].*", ""))))
            .orElseThrow(() -> new BenchmarkFailure("There is no table in " + table + "."));
    List<LiveFile> files = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks =
        new HadoopTables(HADOOP).load(newest.toString()).newScan().planFiles()) {
      for (FileScanTask task : tasks) {
        files.add(
            LiveFile.withDeleteFiles(
                task.file().location(),
                task.deletes().stream().map(DeleteFile::location).toList()));
      }
    }
    return files;
  }

  private static List<LiveFile> delta(Path table) throws IOException {
    Engine engine = DefaultEngine.create(HADOOP);
    List<LiveFile> files = new ArrayList<>();
    try (CloseableIterator<FilteredColumnarBatch> batches =
        Table.forPath(engine, table.toString())
            .getLatestSnapshot(engine)
            .getScanBuilder()
            .build()
            .getScanFiles(engine)) {
      while (batches.hasNext()) {
        for (Row file : batches.next().getRows().toInMemoryList()) {
          String location = InternalScanFileUtils.getAddFileStatus(file).getPath();
          DeletionVectorDescriptor vector =
              InternalScanFileUtils.getDeletionVectorDescriptorFromRow(file);
          files.add(
              vector == null
                  ? LiveFile.whole(location)
                  : LiveFile.withVector(
                      location,
                      DeletionVectorUtils.loadNewDvAndBitmap(engine, table.toString(), vector)
                          ._2
                          .toArray()));
        }
      }
    }
    return files;
  }

  private static List<LiveFile> hudi(Path table) {
    HadoopStorageConfiguration storage = new HadoopStorageConfiguration(HADOOP);
    HoodieTableMetaClient client =
        HoodieTableMetaClient.builder().setConf(storage).setBasePath(table.toString()).build();
    try (HoodieTableFileSystemView view =
        HoodieTableFileSystemView.fileListingBasedFileSystemView(
            new HoodieLocalEngineContext(storage),
            client,
            client.getCommitsTimeline().filterCompletedInstants())) {
      return view.getLatestBaseFiles("").map(file -> LiveFile.whole(file.getPath())).toList();
    }
  }

  private static List<LiveFile> newestFolder(Path table) throws IOException {
    List<Path> all = named(table, "part.*\\.parquet");
    Path newest = requireNonNull(Collections.max(all).getParent());
    return all.stream()
        .filter(file -> file.startsWith(newest))
        .map(file -> LiveFile.whole(file.toString()))
        .toList();
  }

  private static List<LiveFile> bare(Path table) throws IOException {
    List<String> dead = named(table, "dead.*").stream().map(Path::toString).toList();
    return named(table, "rows.*").stream()
        .map(file -> LiveFile.withDeleteFiles(file.toString(), dead))
        .toList();
  }

  private static List<Path> named(Path folder, String pattern) throws IOException {
    return Folders.files(folder).stream()
        .filter(file -> file.getFileName().toString().matches(pattern))
        .toList();
  }
}
