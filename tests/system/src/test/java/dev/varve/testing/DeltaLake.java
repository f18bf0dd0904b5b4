package dev.varve.testing;

import io.delta.kernel.Scan;
import io.delta.kernel.Snapshot;
import io.delta.kernel.TableManager;
import io.delta.kernel.data.ArrayValue;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.MapValue;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.data.ScanStateRow;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.BinaryType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DateType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampNTZType;
import io.delta.kernel.types.TimestampType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;

/**
 * Reads Delta tables with Kernel's default engine, whose Parquet and file layers Varve does not
 * use.
 */
public final class DeltaLake implements Tables {
  private static final Engine ENGINE = DefaultEngine.create(new Configuration());

  private final Path folder;

  public DeltaLake(Path folder) {
    this.folder = folder.toAbsolutePath();
  }

  @Override
  public boolean exists(String table) {
    return !versions(table).isEmpty();
  }

  @Override
  public List<Row> rows(String table) {
    return exists(table) ? read(snapshot(table)) : List.of();
  }

  @Override
  public List<List<Row>> rowsAtEachCommit(String table) {
    return versions(table).stream()
        .map(
            version ->
                read(
                    TableManager.loadSnapshot(folder(table).toString())
                        .atVersion(version)
                        .build(ENGINE)))
        .toList();
  }

  @Override
  public long dataFiles(String table) {
    return files(snapshot(table).getScanBuilder().build()).size();
  }

  @Override
  public long deadRows(String table) {
    return files(snapshot(table).getScanBuilder().build()).stream()
        .map(InternalScanFileUtils::getDeletionVectorDescriptorFromRow)
        .mapToLong(vector -> vector == null ? 0 : vector.getCardinality())
        .sum();
  }

  public Snapshot snapshot(String table) {
    return TableManager.loadSnapshot(folder(table).toString()).build(ENGINE);
  }

  public Path folder(String table) {
    return folder.resolve(table.replaceFirst("\\.", "/"));
  }

  public List<Long> versions(String table) {
    return Stream.ofNullable(folder(table).resolve("_delta_log").toFile().list())
        .flatMap(Stream::of)
        .filter(name -> name.matches("\\d{20}\\.json"))
        .map(name -> Long.valueOf(name.substring(0, 20)))
        .sorted()
        .toList();
  }

  private static List<io.delta.kernel.data.Row> files(Scan scan) {
    return Utils.intoRows(scan.getScanFiles(ENGINE)).toInMemoryList();
  }

  private static List<Row> read(Snapshot snapshot) {
    Scan scan = snapshot.getScanBuilder().build();
    var state = scan.getScanState(ENGINE);
    List<Row> rows = new ArrayList<>();
    try {
      for (var file : files(scan)) {
        var stored =
            ENGINE
                .getParquetHandler()
                .readParquetFiles(
                    Utils.singletonCloseableIterator(InternalScanFileUtils.getAddFileStatus(file)),
                    ScanStateRow.getPhysicalDataReadSchema(state),
                    Optional.empty())
                .map(FileReadResult::getData);
        Scan.transformPhysicalData(ENGINE, state, file, stored)
            .toInMemoryList()
            .forEach(batch -> addRows(batch, rows));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }

  private static void addRows(FilteredColumnarBatch batch, List<Row> rows) {
    for (int i = 0; i < batch.getData().getSize(); i++) {
      int row = i;
      if (batch.getSelectionVector().map(live -> live.getBoolean(row)).orElse(true)) {
        rows.add(
            new Row(members(batch.getData().getSchema(), batch.getData()::getColumnVector, row)));
      }
    }
  }

  private static Map<String, Object> members(
      StructType type, IntFunction<ColumnVector> columns, int row) {
    Map<String, Object> values = new LinkedHashMap<>();
    for (int i = 0; i < type.length(); i++) {
      values.put(type.at(i).getName(), value(columns.apply(i), type.at(i).getDataType(), row));
    }
    return values;
  }

  private static Object value(ColumnVector column, DataType type, int row) {
    if (column.isNullAt(row)) {
      return null;
    }
    if (type instanceof StructType struct) {
      return members(struct, column::getChild, row);
    }
    if (type instanceof ArrayType list) {
      ArrayValue items = column.getArray(row);
      return IntStream.range(0, items.getSize())
          .mapToObj(i -> value(items.getElements(), list.getElementType(), i))
          .toList();
    }
    if (type instanceof MapType map) {
      MapValue entries = column.getMap(row);
      Map<Object, Object> values = new LinkedHashMap<>();
      for (int i = 0; i < entries.getSize(); i++) {
        values.put(
            value(entries.getKeys(), map.getKeyType(), i),
            value(entries.getValues(), map.getValueType(), i));
      }
      return values;
    }
    if (type instanceof TimestampType || type instanceof TimestampNTZType) {
      Instant time = Instant.EPOCH.plus(column.getLong(row), ChronoUnit.MICROS);
      return type instanceof TimestampType ? time : LocalDateTime.ofInstant(time, ZoneOffset.UTC);
    }
    if (type instanceof DateType) {
      return LocalDate.ofEpochDay(column.getInt(row));
    }
    return type instanceof BinaryType
        ? ByteBuffer.wrap(column.getBinary(row))
        : VectorUtils.getValueAsObject(column, type, row);
  }
}
