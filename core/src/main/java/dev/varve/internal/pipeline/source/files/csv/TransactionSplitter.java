package dev.varve.internal.pipeline.source.files.csv;

import dev.varve.internal.base.util.Names;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.config.CsvSettings;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.files.FileBytes;
import dev.varve.internal.pipeline.source.files.TableSpools;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Cuts a DMS transaction file, whose rows are operation, table, schema and values, by table. */
public final class TransactionSplitter {
  /** DMS does not say where it puts a timestamp column; before the table is one possibility. */
  private static final Pattern TIMESTAMP = Pattern.compile("\\d{4}-\\d\\d-\\d\\d \\d\\d:.*");

  private record Layout(List<String> declared, int width) {}

  private final TableSpools shares;

  private TransactionSplitter(Scratch scratch) {
    this.shares = new TableSpools(scratch);
  }

  /** Writes each table's rows, without table and schema, and with their line number in front. */
  public static Map<TableName, Path> split(Path path, CsvSettings settings, Scratch scratch)
      throws IOException {
    TransactionSplitter splitter = new TransactionSplitter(scratch);
    char delimiter = settings.delimiter() != null ? settings.delimiter() : delimiterOf(path);
    new CsvFile(path, settings.encoding(), delimiter, false, false).read(splitter::add);
    return splitter.shares.finish();
  }

  /** It follows the letter of the first row's operation. */
  private static char delimiterOf(Path path) throws IOException {
    try (InputStream bytes = FileBytes.open(path)) {
      byte[] start = bytes.readNBytes(2);
      return start.length == 2 && "\t;|".indexOf(start[1]) >= 0 ? (char) start[1] : ',';
    }
  }

  /**
   * Cuts one table's rows where their layout changes, since a transaction file goes on after an
   * ALTER TABLE.
   */
  static List<Path> byLayout(Path share, Input input, TableSettings settings, Scratch scratch)
      throws IOException {
    List<String> today = settings.columns().names();
    Function<CsvRow, Layout> layoutOf =
        row ->
            new Layout(
                settings.columns().earlier().isEmpty()
                    ? today
                    : DeclaredFields.of(row.fields(), input, settings).names(),
                row.width());
    CsvFile file = CsvFile.ofShare(share);
    Set<Layout> layouts = new LinkedHashSet<>();
    file.read(
        row -> {
          Layout layout = layoutOf.apply(row);
          if (layouts.add(layout)
              && layouts.stream()
                  .anyMatch(
                      other ->
                          other.declared.equals(layout.declared) && other.width > layout.width)) {
            throw new IOException(
                "line %s has fewer fields than the table's rows before it. If the source has dropped a column, list the former fields in 'earlier_columns', under the time of that change"
                    .formatted(row.line()));
          }
          return true;
        });
    if (layouts.size() < 2) {
      return List.of(share);
    }
    List<Path> parts = new ArrayList<>();
    for (Layout layout : layouts) {
      Path part = scratch.next(".csv");
      try (Writer out = Files.newBufferedWriter(part)) {
        file.read(
            row -> {
              if (layoutOf.apply(row).equals(layout)) {
                out.write(row.line() + "," + row.raw(',') + "\n");
              }
              return true;
            });
      }
      parts.add(part);
    }
    return parts;
  }

  private boolean add(CsvRow row) throws IOException {
    int table = row.width() > 1 && TIMESTAMP.matcher(row.field(1)).matches() ? 2 : 1;
    if (row.width() < table + 3 || row.isEmpty(table)) {
      throw new IOException(
          "line %s does not hold an operation, a table, a schema and values".formatted(row.line()));
    }
    TableName name =
        new TableName(
            row.isEmpty(table + 1) ? TableName.MAIN : row.field(table + 1), row.field(table));
    if (Names.fold(name.name()).startsWith("awsdms_")) {
      return true;
    }
    StringBuilder out = new StringBuilder().append(row.line());
    for (int field = 0; field < row.width(); field++) {
      if (field != table && field != table + 1) {
        row.appendField(out.append(','), field, row.field(field).contains(","));
      }
    }
    shares.append(name, out.append('\n'));
    return true;
  }
}
