package dev.varve.testing;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.base.util.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.RewriteManifests;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/** Leaves an Iceberg lake as release 0.1.0 would. */
public final class FirstRelease {
  /** DuckDB gives no bounds to a row group in which this is the greatest text. */
  public static final String LONG_TEXT = "中".repeat(90);

  public static final List<String> TABLES =
      List.of("main.items", "main.items__history", "main.items__changes");

  private static final String LAST_COMMIT = "varve.last-commit";

  private final Pipeline pipeline;

  public FirstRelease(Pipeline pipeline) {
    this.pipeline = pipeline;
  }

  /** Loads the keys a, b, c and {@link #LONG_TEXT}, with false bounds. */
  public void load() {
    pipeline.write(
        "items/1.csv",
        "Op,ts,id,v\nI,2024-03-01,a,0\nI,2024-03-01,b,0\nI,2024-03-01,c,0\nI,2024-03-01,%s,0\n"
            .formatted(LONG_TEXT));
    pipeline.run();
    TABLES.forEach(this::falsifyBounds);
  }

  /** Updates a and deletes b. Right after {@link #load}, the merge goes by the false bounds. */
  public void merge() {
    pipeline.write("items/2.csv", "Op,ts,id,v\nU,2024-03-02,a,1\nD,2024-03-02,b,0\n").run();
  }

  /**
   * Gives each text column that lacks bounds those of another row group, k to m. Varve takes this
   * for another engine's compaction, and trusts the table as much as before.
   */
  public void falsifyBounds(String name) {
    pipeline
        .lake()
        .alter(
            name,
            table -> {
              RewriteManifests rewrite = table.rewriteManifests();
              for (ManifestFile manifest : table.currentSnapshot().dataManifests(table.io())) {
                rewrite.deleteManifest(manifest).addManifest(falsified(table, manifest));
              }
              rewrite.commit();
            });
  }

  /** Makes the latest commit of each table one of that release, which changes no rows. */
  public void commitTo(List<String> names) {
    names.forEach(name -> pipeline.lake().alter(name, FirstRelease::commit));
  }

  private static void commit(Table table) {
    Transaction transaction = table.newTransaction();
    transaction.rewriteManifests().set("varve.commit", "index").commit();
    Snapshot made = transaction.table().currentSnapshot();
    ObjectNode last = Json.read(table.properties().get(LAST_COMMIT), ObjectNode.class);
    last.put("snapshot", made.snapshotId()).put("sequence", made.sequenceNumber());
    transaction.updateProperties().set(LAST_COMMIT, last.toString()).commit();
    transaction.commitTransaction();
  }

  private static ManifestFile falsified(Table table, ManifestFile manifest) {
    ManifestWriter<DataFile> writer =
        ManifestFiles.write(
            TableUtil.formatVersion(table),
            table.spec(),
            table.io().newOutputFile(table.location() + "/metadata/" + UUID.randomUUID() + ".avro"),
            null);
    try (writer;
        ManifestReader<DataFile> files = ManifestFiles.read(manifest, table.io(), table.specs())) {
      for (DataFile file : files) {
        Metrics metrics =
            new Metrics(
                file.recordCount(),
                file.columnSizes(),
                file.valueCounts(),
                file.nullValueCounts(),
                null,
                filled(table, file, file.lowerBounds(), "k"),
                filled(table, file, file.upperBounds(), "m"));
        writer.existing(
            DataFiles.builder(table.spec()).copy(file).withMetrics(metrics).build(),
            manifest.snapshotId(),
            file.dataSequenceNumber(),
            file.fileSequenceNumber());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return writer.toManifestFile();
  }

  private static Map<Integer, ByteBuffer> filled(
      Table table, DataFile file, Map<Integer, ByteBuffer> bounds, String text) {
    Map<Integer, ByteBuffer> all = new HashMap<>(bounds);
    Types.StringType type = Types.StringType.get();
    file.valueCounts()
        .forEach(
            (id, values) -> {
              if (type.equals(table.schema().findType(id))
                  && !values.equals(file.nullValueCounts().get(id))) {
                all.putIfAbsent(id, Conversions.toByteBuffer(type, text));
              }
            });
    return all;
  }
}
