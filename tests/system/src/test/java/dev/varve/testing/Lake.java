package dev.varve.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.types.Types.NestedField;

/** Reads a lake with Iceberg's own generic reader and Hadoop's file layer. */
public final class Lake implements Tables {
  private static final Configuration HADOOP = new Configuration();

  private final Path folder;

  public Lake(Path folder) {
    this.folder = folder.toAbsolutePath();
  }

  @Override
  public boolean exists(String table) {
    return inspect(table, Table::name).isPresent();
  }

  @Override
  public List<Row> rows(String table) {
    return rows(table, Expressions.alwaysTrue());
  }

  /** The rows that match a filter, which also puts partition values and statistics to the test. */
  public List<Row> rows(String table, Expression filter) {
    return inspect(table, found -> read(IcebergGenerics.read(found).where(filter)))
        .orElse(List.of());
  }

  /** Each column's Iceberg type, such as {@code decimal(21, 2)}, in the table's order. */
  public Map<String, String> types(String table) {
    Map<String, String> types = new LinkedHashMap<>();
    for (NestedField column : inspect(table, found -> found.schema().columns()).orElse(List.of())) {
      types.put(column.name(), column.type().toString());
    }
    return types;
  }

  @Override
  public List<List<Row>> rowsAtEachCommit(String table) {
    return inspect(table, Lake::readSnapshots).orElse(List.of());
  }

  @Override
  public long dataFiles(String table) {
    return total(table, "total-data-files");
  }

  @Override
  public long deadRows(String table) {
    return total(table, "total-position-deletes");
  }

  /** A figure from the current snapshot's summary. */
  public long total(String table, String name) {
    return inspect(table, found -> Long.parseLong(found.currentSnapshot().summary().get(name)))
        .orElseThrow();
  }

  /** Looks at Iceberg's own view of a table, while its catalog is open. */
  public <T> Optional<T> inspect(String table, Function<Table, T> question) {
    Path database = folder.resolve("catalog.db");
    if (Files.notExists(database)) {
      return Optional.empty();
    }
    try (JdbcCatalog catalog = new JdbcCatalog()) {
      catalog.setConf(HADOOP);
      catalog.initialize(
          "varve", Map.of("uri", "jdbc:sqlite:" + database, "warehouse", folder.toString()));
      return Optional.of(question.apply(catalog.loadTable(TableIdentifier.parse(table))));
    } catch (NoSuchTableException e) {
      return Optional.empty();
    }
  }

  /** Changes a table, which must exist, as another engine would. */
  public void alter(String table, Consumer<Table> change) {
    assertThat(
            inspect(
                table,
                found -> {
                  change.accept(found);
                  return true;
                }))
        .as(table)
        .isPresent();
  }

  private static List<List<Row>> readSnapshots(Table table) {
    List<List<Row>> contents = new ArrayList<>();
    for (Snapshot snapshot : table.snapshots()) {
      contents.add(read(IcebergGenerics.read(table).useSnapshot(snapshot.snapshotId())));
    }
    return contents;
  }

  private static List<Row> read(IcebergGenerics.ScanBuilder scan) {
    List<Row> rows = new ArrayList<>();
    try (CloseableIterable<Record> records = scan.build()) {
      for (Record record : records) {
        Map<String, Object> values = new LinkedHashMap<>();
        for (NestedField field : record.struct().fields()) {
          values.put(field.name(), record.getField(field.name()));
        }
        // The reader adds the position to the rows of files that have deletes.
        values.remove("_pos");
        rows.add(new Row(values));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }
}
