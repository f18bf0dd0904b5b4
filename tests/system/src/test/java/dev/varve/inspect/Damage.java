package dev.varve.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Pipeline;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;

/** Harms a lake's tables behind Varve's back. */
final class Damage {
  private final Pipeline pipeline;

  Damage(Pipeline pipeline) {
    this.pipeline = pipeline;
  }

  /** Replaces a table's rows with what an edit makes of them. */
  void edit(String name, Consumer<List<Record>> edit) {
    assertThat(pipeline.lake().inspect(name, table -> overwrite(table, edit))).isPresent();
  }

  List<Path> dataFiles(String name) {
    return tasks(name).stream().map(task -> local(task.file().location())).toList();
  }

  List<Path> deleteFiles(String name) {
    return tasks(name).stream()
        .flatMap(task -> task.deletes().stream())
        .map(file -> local(file.location()))
        .toList();
  }

  /** Whatever is done in between never reaches the table, as if a crash came before its commit. */
  void withoutCommitsTo(String name, Runnable work) throws SQLException, IOException {
    Path before = metadata(name);
    work.run();
    // A commit that stayed in the folder would show the catalog to be outdated.
    Files.delete(metadata(name));
    try (Connection catalog =
            DriverManager.getConnection(
                "jdbc:sqlite:" + pipeline.lakeFolder().resolve("catalog.db"));
        PreparedStatement update =
            catalog.prepareStatement(
                "UPDATE iceberg_tables SET metadata_location = ? WHERE table_namespace || '.' ||"
                    + " table_name = ?")) {
      update.setString(1, before.toString());
      update.setString(2, name);
      update.executeUpdate();
    }
  }

  Path metadata(String name) {
    return local(
        pipeline
            .lake()
            .inspect(
                name,
                table -> ((HasTableOperations) table).operations().current().metadataFileLocation())
            .orElseThrow());
  }

  private List<FileScanTask> tasks(String name) {
    return pipeline.lake().inspect(name, table -> all(table.newScan().planFiles())).orElseThrow();
  }

  private static DataFile overwrite(Table table, Consumer<List<Record>> edit) {
    List<Record> rows = new ArrayList<>();
    for (Record read : all(IcebergGenerics.read(table).build())) {
      Record row = GenericRecord.create(table.schema());
      table
          .schema()
          .columns()
          .forEach(column -> row.setField(column.name(), read.getField(column.name())));
      rows.add(row);
    }
    edit.accept(rows);
    try {
      DataWriter<Record> writer =
          Parquet.writeData(
                  table
                      .io()
                      .newOutputFile(table.location() + "/data/" + UUID.randomUUID() + ".parquet"))
              .forTable(table)
              .createWriterFunc(GenericParquetWriter::create)
              .build();
      try (writer) {
        rows.forEach(writer::write);
      }
      table
          .newOverwrite()
          .overwriteByRowFilter(Expressions.alwaysTrue())
          .addFile(writer.toDataFile())
          .commit();
      return writer.toDataFile();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static <T> List<T> all(CloseableIterable<T> items) {
    try (items) {
      List<T> list = new ArrayList<>();
      items.forEach(list::add);
      return list;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Path local(String location) {
    return Path.of(location.replaceFirst("^file:", ""));
  }
}
