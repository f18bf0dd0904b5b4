package dev.varve.internal.pipeline.source.files;

import static dev.varve.internal.base.sql.Sql.literal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.SettingsNode;
import dev.varve.internal.config.Shortcuts;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.UnreadableInput;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.LoadRole;
import dev.varve.internal.state.ledger.Origin;
import dev.varve.internal.state.ledger.Origin.Stamp;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A file or folder that holds one whole table, decoded as a load would be, but never logged.
 *
 * @param malformed a query whose column {@code subject} names each row that could not be decoded
 */
public record ExportFiles(List<Slice> slices, Sql malformed, long rows) {
  private static final List<String> TABLE_METADATA = List.of("_delta_log", ".hoodie");

  private static final String ICEBERG_METADATA = ".metadata.json";

  /** The table's settings name the fields of a file without a header. */
  public static ExportFiles read(Session session, Path path, TableSettings table) {
    return read(session, path, table, UnaryOperator.identity());
  }

  /** The same, with one more step for the rows once they are decoded. */
  public static ExportFiles read(
      Session session, Path path, TableSettings table, UnaryOperator<DecodedRows> step) {
    List<SelectedFile> selectedFiles = new ArrayList<>();
    list(path)
        .forEach((file, stamp) -> selectedFiles.add(asLoad(selectedFiles.size() + 1, file, stamp)));
    // Another tool wrote these files, so the source's dialect says nothing about them.
    ObjectNode settings = table.tree().deepCopy();
    settings.remove(List.of("delimiter", "encoding"));
    FileDecoder decoder =
        new FileDecoder(
            session,
            TableSettings.of(new SettingsNode("", settings)),
            Shortcuts.ALL,
            TableState.NOTHING,
            Map.of(),
            selectedFiles.size() + 1L);
    DecodedRows rows;
    try {
      rows = step.apply(decoder.decode(selectedFiles, new Remarks()));
    } catch (UnreadableInput e) {
      throw VarveException.wrongSettings("Cannot read %s.", e.summary());
    }
    return new ExportFiles(
        rows.slices(),
        Sql.of(
            "SELECT [%s][input] || ' row ' || row_no || ': ' || reason AS subject FROM %s",
            Sql.list(selectedFiles, selected -> literal(selected.file().name())),
            rows.allMalformed().relation(session)),
        rows.rowsRead().values().stream().mapToLong(Long::longValue).sum());
  }

  private static Map<Path, Stamp> list(Path path) {
    if (!Files.exists(path)) {
      throw VarveException.wrongSettings("There is no file or folder %s to compare with.", path);
    }
    List<String> problems = new ArrayList<>();
    Map<Path, Stamp> files = Listing.of(path, path, problems);
    if (!problems.isEmpty()) {
      throw VarveException.wrongSettings("%s", problems.get(0));
    }
    if (files.isEmpty()) {
      throw VarveException.wrongSettings("Found no CSV or Parquet files in %s.", path);
    }
    if (Files.isDirectory(path) && liesInTable(path.toAbsolutePath().normalize(), files.keySet())) {
      throw VarveException.wrongSettings(
          "%s, and compare with that.", tableAdvice(path.toString()));
    }
    return files;
  }

  static String tableAdvice(String folder) {
    return folder
        + " belongs to an Iceberg, Delta or Hudi table, whose files also hold dead rows. Export its"
        + " live rows as Parquet or CSV (UNLOAD in Athena, df.write in Spark)";
  }

  /** Takes a path with forward slashes. */
  static boolean isTableMetadata(String path) {
    return path.endsWith(ICEBERG_METADATA)
        || TABLE_METADATA.stream().anyMatch(name -> ("/" + path).contains("/" + name + "/"));
  }

  static boolean liesInTable(Path folder, Collection<Path> files) {
    return files.stream().anyMatch(ExportFiles::isIcebergMetadata)
        || Stream.iterate(folder, Objects::nonNull, Path::getParent).anyMatch(ExportFiles::isTable);
  }

  private static boolean isTable(Path folder) {
    Path metadata = folder.resolve("metadata");
    return TABLE_METADATA.stream().anyMatch(name -> Files.isDirectory(folder.resolve(name)))
        || (Files.isDirectory(metadata)
            && Listing.of(metadata, metadata, new ArrayList<>()).keySet().stream()
                .anyMatch(ExportFiles::isIcebergMetadata));
  }

  private static boolean isIcebergMetadata(Path file) {
    return file.toString().endsWith(ICEBERG_METADATA);
  }

  private static SelectedFile asLoad(long id, Path file, Stamp stamp) {
    String path = file.toString();
    Origin origin = new Origin(path, stamp.modified(), stamp, "", List.of(), List.of());
    LoadRole role = new LoadRole("", "", true, id, null, false);
    return new SelectedFile(
        new Input(id, origin, null, role, null),
        new SourceFile(new DiskLister.InPlace(file), path, path, stamp, List.of()));
  }
}
