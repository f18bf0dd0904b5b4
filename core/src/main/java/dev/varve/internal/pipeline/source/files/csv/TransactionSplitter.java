package dev.varve.internal.pipeline.source.files.csv;

import static java.util.Objects.requireNonNullElse;

import dev.varve.internal.base.util.Names;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.config.CsvSettings;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.files.TableSpools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;

/** Cuts a DMS transaction file, whose rows are operation, table, schema and values, by table. */
public final class TransactionSplitter {
  /** DMS does not say where it puts a timestamp column; before the table is one possibility. */
  private static final Pattern TIMESTAMP = Pattern.compile("\\d{4}-\\d\\d-\\d\\d \\d\\d:.*");

  private final TableSpools shares;

  private TransactionSplitter(Scratch scratch) {
    this.shares = new TableSpools(scratch);
  }

  /** Writes each table's rows, without table and schema, and with their line number in front. */
  public static Map<TableName, Path> split(Path path, CsvSettings settings, Scratch scratch)
      throws IOException {
    TransactionSplitter splitter = new TransactionSplitter(scratch);
    new CsvFile(
            path, settings.encoding(), requireNonNullElse(settings.delimiter(), ','), false, false)
        .read(splitter::add);
    return splitter.shares.finish();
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
