package dev.varve.database.postgres;

import dev.varve.database.postgres.PgTable.Column;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.LiveSource;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.Slice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;

/** The keys of one table's rows in flight; whole rows, if it has no key. */
final class UnreadKeys implements LiveSource.Rows {
  private static final int BUFFERED_CHARACTERS = 1 << 16;

  private final List<Column> columns;
  private final Path file;
  private final StringBuilder lines = new StringBuilder();
  private long rows;
  private int longest;

  UnreadKeys(PgTable table, TableSettings settings, Scratch scratch) {
    this.columns =
        table.captured().stream()
            .filter(column -> settings.key().isEmpty() || settings.isKey(column.name()))
            .toList();
    this.file = scratch.next(".csv");
  }

  void add(Map<String, String> row) {
    write(TextRows.ROW, row);
  }

  void truncate() {
    write(TextRows.TRUNCATE, Map.of());
  }

  @Override
  public DecodedRows decode(Session session, Input input, Remarks remarks) {
    flush();
    TextRows text = new TextRows(session, columns);
    text.add(new SharedSnapshot.Chunk(file, rows, longest));
    return text.decoded(input, Slice.Form.SPARSE_EVENTS);
  }

  private void write(String op, Map<String, String> row) {
    int start = lines.length();
    lines.append(op);
    for (Column column : columns) {
      String value = row.get(column.name());
      lines.append(value == null ? "," : ",\"" + value.replace("\"", "\"\"") + '"');
    }
    lines.append('\n');
    rows++;
    // A character takes up to three bytes.
    longest = Math.max(longest, 3 * (lines.length() - start));
    if (lines.length() > BUFFERED_CHARACTERS) {
      flush();
    }
  }

  private void flush() {
    try {
      Files.writeString(file, lines, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
      lines.setLength(0);
    } catch (IOException e) {
      throw Scratch.cannotWrite(file, e);
    }
  }
}
