package dev.varve.internal.pipeline.source.files.csv;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.Slice;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The well-formed records of files with one layout, rewritten in one plain dialect with their
 * origin in front. DuckDB then reads any number of files, however they were saved, in one go.
 */
final class CsvSpool {
  private static final int LEAST_LINE_BYTES = 1 << 20;

  private final CsvLayout layout;
  private final Path file;
  private final @Nullable String nullValue;
  private final List<Input> inputs = new ArrayList<>();
  private final BitSet used = new BitSet();
  private final StringBuilder line = new StringBuilder();
  private @Nullable Writer out;
  private int longestLine;
  private boolean spansLines;

  CsvSpool(CsvLayout layout, Path file, @Nullable String nullValue) {
    this.layout = layout;
    this.file = file;
    this.nullValue = nullValue;
  }

  /** Failures to write are unchecked: they are the machine's fault, not the source file's. */
  void add(Input input, long lineNumber, CsvRow row) {
    line.setLength(0);
    line.append(input.id()).append(',').append(lineNumber);
    for (int field = 0; field < layout.names().size(); field++) {
      line.append(',');
      if (field < row.width()
          && (nullValue == null || row.isQuoted(field) || !row.equalsText(field, nullValue))) {
        row.appendField(line, field, true);
        used.set(field, used.get(field) || !row.isEmpty(field));
      }
    }
    longestLine = Math.max(longestLine, line.length());
    spansLines |= row.spansLines();
    try {
      if (out == null) {
        out = Files.newBufferedWriter(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
      }
      out.append(line.append('\n'));
    } catch (IOException e) {
      throw Scratch.cannotWrite(file, e);
    }
  }

  /** Gives the file handle back; more can be added later. */
  void pause() {
    try {
      if (out != null) {
        out.close();
      }
    } catch (IOException e) {
      throw Scratch.cannotWrite(file, e);
    } finally {
      out = null;
    }
  }

  /** Counts a file in, even one without rows: its header still tells the table its columns. */
  void include(Input input) {
    if (inputs.isEmpty() || inputs.get(inputs.size() - 1).id() != input.id()) {
      inputs.add(input);
    }
  }

  Slice slice(Session session) {
    pause();
    List<Field> fields = new ArrayList<>();
    List<Sql> columns = new ArrayList<>(List.of(Sql.of("input"), Sql.of("row_no")));
    for (int i = 0; i < layout.names().size(); i++) {
      String name = layout.names().get(i);
      if (!name.isEmpty() || used.get(i)) {
        columns.add(Sql.of("%s AS %s", spooled(i), Slice.alias(fields.size())));
        fields.add(new Field(name.isEmpty() ? "column" + (i + 1) : name, Type.Scalar.STRING));
      }
    }
    Relation table =
        session.keep(
            "text",
            Slice.shape(fields.size(), false)
                .of(Sql.of("SELECT %s FROM %s", Sql.list(columns), read())));
    Scratch.remove(file);
    return new Slice(
        table,
        fields,
        Slice.Form.TEXT,
        Map.of(),
        raw(fields.size()),
        layout.raw(Field.names(fields)),
        inputs);
  }

  private Sql read() {
    List<Integer> positions = IntStream.range(0, layout.names().size()).boxed().toList();
    if (!Files.exists(file)) {
      return Sql.of(
          "(SELECT 0::BIGINT AS input, 0::BIGINT AS row_no, %s WHERE false)",
          Sql.list(positions, i -> Sql.of("NULL::VARCHAR AS %s", spooled(i))));
    }
    long lineBytes = Math.max(LEAST_LINE_BYTES, 3L * longestLine + 1);
    // Threads find their first record by guessing, which line breaks within values can defeat.
    return SqlTemplate.of(
            """
            read_csv(${file}, columns = {input: 'BIGINT', row_no: 'BIGINT', ${columns}}, auto_detect = false,
              header = false, delim = ',', quote = '"', escape = '"', new_line = '\\n', allow_quoted_nulls = false,
              hive_partitioning = false, max_line_size = ${line}, buffer_size = ${buffer}, parallel = ${parallel})\
            """)
        .with("file", Sql.files(List.of(file)))
        .with("columns", Sql.list(positions, i -> Sql.of("%s: 'VARCHAR'", spooled(i))))
        .with("line", lineBytes)
        .with("buffer", lineBytes + 2 * LEAST_LINE_BYTES)
        .with("parallel", Sql.bool(!spansLines))
        .sql();
  }

  /** The alias of a field as the spool has it. */
  private static Sql spooled(int field) {
    return Sql.of("s%s", Sql.number(field));
  }

  private Sql raw(int width) {
    Sql delimiter = literal(String.valueOf(layout.delimiter()));
    return SqlTemplate.of(
            """
            array_to_string(list_transform([${fields}], lambda v: CASE WHEN v IS NULL THEN ''
              WHEN v = '' OR contains(v, ${delimiter}) OR regexp_matches(v, '["\\r\\n]')
              THEN '"' || replace(v, '"', '""') || '"' ELSE v END), ${delimiter})\
            """)
        .with("fields", Sql.list(IntStream.range(0, width).mapToObj(Slice::alias).toList()))
        .with("delimiter", delimiter)
        .sql();
  }
}
