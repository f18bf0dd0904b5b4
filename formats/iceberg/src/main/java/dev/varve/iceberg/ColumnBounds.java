package dev.varve.iceberg;

import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.store.ParquetFooter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * The bounds that a file's footer supports: a column has them only if every row group with values
 * has. DuckDB gives none for a row group with a NaN, or whose greatest text or binary value it
 * cannot shorten. Iceberg alone would take that row group for one of NULLs.
 */
final class ColumnBounds {
  private final ParquetMetadata footer;
  private final Set<Integer> unbounded = new HashSet<>();

  ColumnBounds(ParquetMetadata footer) {
    this.footer = footer;
    for (BlockMetaData group : footer.getBlocks()) {
      for (ColumnChunkMetaData chunk : group.getColumns()) {
        Type.ID id = chunk.getPrimitiveType().getId();
        if (id != null && !isBounded(chunk)) {
          unbounded.add(id.intValue());
        }
      }
    }
  }

  /** Parquet's own file reader needs Hadoop. */
  static ParquetMetadata footer(FileHandle file) throws IOException {
    return new ParquetMetadataConverter().fromParquetMetadata(ParquetFooter.read(file));
  }

  /** For a new file's entry in a manifest. */
  Metrics metrics(MetricsConfig config) {
    Metrics all = ParquetUtil.footerMetrics(footer, Stream.empty(), config);
    return new Metrics(
        all.recordCount(),
        all.columnSizes(),
        all.valueCounts(),
        all.nullValueCounts(),
        all.nanValueCounts(),
        supported(all.lowerBounds()),
        supported(all.upperBounds()));
  }

  /** Other writers take an entry's bounds from the rows, and so may know more than the footer. */
  boolean refutes(ContentFile<?> entry) {
    return String.valueOf(footer.getFileMetaData().getCreatedBy()).startsWith("DuckDB")
        && Stream.of(entry.lowerBounds(), entry.upperBounds())
            .anyMatch(bounds -> bounds != null && unbounded.stream().anyMatch(bounds::containsKey));
  }

  /** An entry's metrics, less the bounds that the footer does not support. */
  Metrics corrected(ContentFile<?> entry) {
    return new Metrics(
        entry.recordCount(),
        entry.columnSizes(),
        entry.valueCounts(),
        entry.nullValueCounts(),
        entry.nanValueCounts(),
        supported(entry.lowerBounds()),
        supported(entry.upperBounds()));
  }

  private Map<Integer, ByteBuffer> supported(@Nullable Map<Integer, ByteBuffer> bounds) {
    Map<Integer, ByteBuffer> kept = new HashMap<>(bounds == null ? Map.of() : bounds);
    kept.keySet().removeAll(unbounded);
    return kept;
  }

  private static boolean isBounded(ColumnChunkMetaData chunk) {
    Statistics<?> values = chunk.getStatistics();
    return values != null
        && (values.hasNonNullValue() || values.getNumNulls() == chunk.getValueCount());
  }
}
