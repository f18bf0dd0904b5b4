package dev.varve.internal.pipeline.source.files.csv;

import static dev.varve.internal.base.sql.Sql.literal;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingLong;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.RowSizes;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.PlainPage;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.text.ScannedField;
import dev.varve.internal.pipeline.source.text.TextForms;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The well-formed records of files with one layout, as Parquet files in scratch space, with each
 * record's input and line. DuckDB reads them in parallel, however the files were saved, and a
 * statement pays only for the fields that it uses.
 */
final class CsvSpool {
  /** No vector of DuckDB's spans two parts, so this also bounds the vectors of wide rows. */
  private static final long PART_BYTES = 6L << 20;

  /** Parts of whole vectors give row groups of one length, which are cheapest to splice. */
  private static final int VECTOR_ROWS = 2048;

  /** A file of rows, and the place of its last. */
  private record Part(Path file, int rows, long input, long line) {}

  private final CsvLayout layout;
  private final List<Type> parsedAs;
  private final Scratch scratch;
  private final byte @Nullable [] nullWord;
  private final byte[] marker;
  private final TableSettings settings;
  private final List<Input> inputs = new ArrayList<>();
  private final List<Writer> writers = new ArrayList<>();

  /**
   * @param first the forms of each field's first values; empty to parse none
   */
  CsvSpool(CsvLayout layout, List<TextForms> first, Scratch scratch, TableSettings settings) {
    this.layout = layout;
    this.parsedAs =
        IntStream.range(0, layout.names().size())
            .mapToObj(
                i ->
                    first.isEmpty()
                        ? Type.Scalar.STRING
                        : expected(layout.names().get(i), first.get(i), settings))
            .toList();
    this.scratch = scratch;
    this.settings = settings;
    this.marker = settings.capture().unavailable().getBytes(UTF_8);
    this.nullWord = settings.csv().nullWord();
  }

  /** The time of a change is read as a time, whatever its column is declared as. */
  private static Type expected(String name, TextForms first, TableSettings settings) {
    String time = settings.capture().time();
    return SpoolColumn.expected(
        first,
        time != null && Names.same(time, name)
            ? null
            : settings.columns().typeOf(name).orElse(null));
  }

  private boolean staysText(String name) {
    return settings.isKey(name)
        || settings.columns().typeOf(name).filter(Type.Scalar.STRING::equals).isPresent();
  }

  /** Counts a file in, even one without rows: its header still tells the table its columns. */
  void include(Input input) {
    if (inputs.isEmpty() || inputs.get(inputs.size() - 1).id() != input.id()) {
      inputs.add(input);
    }
  }

  /** For one thread. */
  Writer writer() {
    Writer writer = new Writer();
    writers.add(writer);
    return writer;
  }

  /** Adds rows. Failures to write are unchecked: they are the machine's fault, not the file's. */
  final class Writer {
    private final PlainPage inputIds = new PlainPage("input", Type.Scalar.LONG);
    private final PlainPage lines = new PlainPage("row_no", Type.Scalar.LONG);
    private final SpoolColumn[] columns =
        IntStream.range(0, parsedAs.size())
            .mapToObj(
                i ->
                    new SpoolColumn(
                        i, parsedAs.get(i), staysText(layout.names().get(i)), marker, nullWord))
            .toArray(SpoolColumn[]::new);
    private final RowBlock block = new RowBlock(columns.length);
    private final long[] usual = new long[RowBlock.MOST_ROWS];
    private final List<Part> parts = new ArrayList<>();
    private int rows;
    private long bytes;
    private long lastInput;
    private long lastLine;

    void add(long input, long line, CsvRow row) {
      if (!block.hasRoomFor(row)) {
        addBlock();
      }
      block.add(row);
      inputIds.add(rows, input);
      lines.add(rows, line);
      lastInput = input;
      lastLine = line;
      rows++;
      bytes += row.length() + (long) Integer.BYTES * (columns.length + 4);
      if (bytes >= PART_BYTES && (rows % VECTOR_ROWS == 0 || bytes >= 2 * PART_BYTES)) {
        writePart();
      } else if (block.isFull()) {
        addBlock();
      }
    }

    private void addBlock() {
      for (SpoolColumn column : columns) {
        column.addAll(block, rows - block.rows(), usual);
      }
      block.clear();
    }

    /** Writes the rows that are in memory, and frees it. */
    void finish() {
      if (rows > 0) {
        writePart();
      }
      pages().forEach(PlainPage::free);
    }

    private void writePart() {
      addBlock();
      Path file = scratch.next(".parquet");
      try {
        PlainPage.write(pages(), rows, file);
      } catch (IOException e) {
        throw Scratch.cannotWrite(file, e);
      }
      parts.add(new Part(file, rows, lastInput, lastLine));
      rows = 0;
      bytes = 0;
    }

    private List<PlainPage> pages() {
      return Stream.concat(
              Stream.of(inputIds, lines),
              Stream.of(columns).flatMap(column -> column.pages().stream()))
          .toList();
    }
  }

  /**
   * @param scanned whether to tell what was found in the fields, or to leave it all to SQL
   */
  Slice slice(boolean scanned, RowSizes sizes) {
    writers.forEach(Writer::finish);
    for (Writer writer : writers) {
      writer.parts.forEach(part -> sizes.addPlain(part.file, part.rows, parsedAs.size()));
    }
    if (files().isEmpty()) {
      // DuckDB still needs a file to learn the columns from.
      writers.get(0).writePart();
    }
    long rows = parts().mapToLong(Part::rows).sum();
    List<Field> fields = new ArrayList<>();
    List<ScannedField> found = new ArrayList<>();
    SelectList stored = SelectList.of("input", "row_no");
    SelectList texts = SelectList.of();
    for (int i = 0; i < layout.names().size(); i++) {
      int field = i;
      String name = layout.names().get(field);
      List<SpoolColumn> shares = writers.stream().map(writer -> writer.columns[field]).toList();
      if (!name.isEmpty() || shares.stream().anyMatch(SpoolColumn::isUsed)) {
        ScannedField values = SpoolColumn.scanned(field, shares, rows);
        shares.get(0).pages().forEach(page -> stored.and(page.name()));
        texts.with(Slice.alias(fields.size()), values.asText());
        found.add(values);
        fields.add(new Field(name.isEmpty() ? "column" + (field + 1) : name, Type.Scalar.STRING));
      }
    }
    Sql read =
        Sql.of(
            "SELECT %s FROM read_parquet(%s, hive_partitioning = false)",
            stored, Sql.files(files()));
    return new Slice(
        Rows.in(Relation.ofQuery(read, stored.names())).with(texts),
        fields,
        Slice.Form.TEXT,
        Map.of(),
        raw(fields.size()),
        layout.raw(Field.names(fields)),
        inputs,
        List.of(),
        Map.of(),
        scanned ? found : List.of(),
        Set.of());
  }

  /** In the order of the source, so that a table's files have narrow ranges of inputs and keys. */
  private List<Path> files() {
    return parts()
        .sorted(comparingLong(Part::input).thenComparingLong(Part::line))
        .map(Part::file)
        .toList();
  }

  private Stream<Part> parts() {
    return writers.stream().flatMap(writer -> writer.parts.stream());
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
