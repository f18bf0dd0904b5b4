package dev.varve.iceberg;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Types;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A warm-up commit to a table in memory, made on a spare core while the first real commit's rows
 * are being worked out. A process's first commit would otherwise spend most of its time loading
 * classes.
 */
final class PracticeCommit {
  private static final Logger LOG = LoggerFactory.getLogger(PracticeCommit.class);
  private static final String NAME = "practice";

  private static @Nullable CompletableFuture<Void> practice;

  private PracticeCommit() {}

  static synchronized void startOnce() {
    if (practice == null && Runtime.getRuntime().availableProcessors() > 1) {
      practice =
          CompletableFuture.runAsync(PracticeCommit::make)
              .exceptionally(
                  failure -> {
                    LOG.debug("The practice commit failed", failure);
                    return null;
                  });
    }
  }

  /** Two threads that initialize the same classes from different ends could lock each other. */
  static synchronized void awaitEnd() {
    if (practice != null) {
      practice.join();
    }
  }

  /** Returns the metadata of the table that results. */
  @CanIgnoreReturnValue
  static String make() {
    try (InMemoryCatalog catalog = new InMemoryCatalog()) {
      catalog.initialize(
          NAME,
          Map.of(CatalogProperties.METRICS_REPORTER_IMPL, IcebergFormat.Silence.class.getName()));
      Schema schema = new Schema(Types.NestedField.optional(1, NAME, Types.LongType.get()));
      Transaction transaction =
          catalog.newCreateTableTransaction(TableIdentifier.of(NAME, NAME), schema);
      Table table = transaction.table();
      Metrics metrics =
          ParquetUtil.footerMetrics(footer(), Stream.empty(), MetricsConfig.forTable(table));
      RowDelta delta = transaction.newRowDelta();
      delta.addRows(
          DataFiles.builder(table.spec())
              .withPath("rows.parquet")
              .withFileSizeInBytes(1)
              .withMetrics(metrics)
              .build());
      delta.addDeletes(
          FileMetadata.deleteFileBuilder(table.spec())
              .ofPositionDeletes()
              .withPath("deletes.parquet")
              .withFileSizeInBytes(1)
              .withMetrics(metrics)
              .build());
      ManifestThreads.useCaller(delta);
      delta.commit();
      return TableMetadataParser.toJson(((HasTableOperations) table).operations().current());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** That of a file with one number in it. */
  private static ParquetMetadata footer() throws IOException {
    List<SchemaElement> schema =
        List.of(
            new SchemaElement(NAME).setNum_children(1),
            new SchemaElement(NAME)
                .setType(Type.INT64)
                .setRepetition_type(FieldRepetitionType.OPTIONAL)
                .setField_id(1));
    byte[] zero = new byte[Long.BYTES];
    ColumnMetaData column =
        new ColumnMetaData(
                Type.INT64,
                List.of(Encoding.PLAIN),
                List.of(NAME),
                CompressionCodec.ZSTD,
                1,
                1,
                1,
                4)
            .setStatistics(new Statistics().setMin_value(zero).setMax_value(zero).setNull_count(0));
    RowGroup rows = new RowGroup(List.of(new ColumnChunk(4).setMeta_data(column)), 1, 1);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Util.writeFileMetaData(new FileMetaData(1, schema, 1, List.of(rows)), bytes);
    return new ParquetMetadataConverter()
        .fromParquetMetadata(Util.readFileMetaData(new ByteArrayInputStream(bytes.toByteArray())));
  }
}
