package dev.varve.internal.pipeline.source.files.parquet;

import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.TypeParser;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlFailure;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.pipeline.source.RawLayout;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.UnreadableInput;
import dev.varve.internal.pipeline.source.files.FileBytes;
import dev.varve.internal.pipeline.source.files.SelectedFile;
import dev.varve.internal.pipeline.source.files.parquet.ParquetSchemas.Described;
import dev.varve.internal.pipeline.source.files.parquet.ParquetSchemas.Shape;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Presents a batch's Parquet files as slices, one for each schema. DuckDB reads them in place. */
public final class ParquetDecoder {
  private static final Pattern UNSUPPORTED =
      Pattern.compile(
          "(?i)(unsupported|only supported).*(encoding|codec)|encoding.*only supported");

  /** {@code decoded} has the columns, by position, that are read from their bytes. */
  private record Group(Shape shape, Map<Integer, Int96Column> decoded, boolean load) {}

  private final Session session;
  private final Map<Path, Input> inputs = new LinkedHashMap<>();
  private final Map<Long, Long> rowCounts = new HashMap<>();

  public ParquetDecoder(Session session) {
    this.session = session;
  }

  public void add(SelectedFile selected) throws IOException {
    Path file = selected.file().file();
    if (FileBytes.isPacked(file)) {
      Path unpacked = session.scratch().next(".parquet");
      try (InputStream in = FileBytes.open(file)) {
        Files.copy(in, unpacked);
      }
      file = unpacked;
    }
    file = new RowGroupSplitter(session.rowSizes(), session.scratch()).fit(file);
    inputs.put(Retyped.geometry(file, session.scratch()).orElse(file), selected.input());
  }

  /** Adds the files that cannot be read to {@code unreadable}. */
  public DecodedRows finish(Map<String, String> unreadable) {
    Map<Path, Shape> shapes = new HashMap<>();
    readFooters(List.copyOf(inputs.keySet()), shapes, unreadable);
    Map<Group, Map<Path, Input>> groups = new LinkedHashMap<>();
    inputs.forEach(
        (file, input) -> {
          Shape shape = shapes.get(file);
          if (shape != null) {
            Path bytes = Retyped.int96(file, session.scratch()).orElse(null);
            Map<Integer, Int96Column> decoded =
                bytes == null ? Map.of() : extremeTimes(shape, bytes);
            groups
                .computeIfAbsent(
                    new Group(shape, decoded, input.load() != null), group -> new LinkedHashMap<>())
                .put(bytes == null || decoded.isEmpty() ? file : bytes, input);
          }
        });
    List<Slice> slices = new ArrayList<>();
    groups.forEach(
        (group, files) -> {
          try {
            slices.add(slice(group, files));
          } catch (UnreadableInput e) {
            unreadable.putAll(e.reasons());
          }
        });
    return DecodedRows.rows(slices, List.of(), rowCounts);
  }

  /** Reads every value of every file, and says why for those where that fails. */
  public Map<String, String> findDamaged() {
    Map<String, String> damaged = new TreeMap<>();
    inputs.forEach(
        (file, input) -> {
          try {
            session.execute(
                Sql.of(
                    "SELECT max(hash(COLUMNS(*))) FROM read_parquet(%s, hive_partitioning = false)",
                    Sql.files(List.of(file))));
          } catch (SqlFailure e) {
            if (!e.getMessage().contains("Out of Memory")) {
              damaged.put(
                  input.origin().path(),
                  UNSUPPORTED.matcher(e.getMessage()).find()
                      ? unsupported(file, e)
                      : notParquet(e));
            }
          }
        });
    return damaged;
  }

  /** One query serves many files; halving finds the bad ones among them. */
  private void readFooters(
      List<Path> files, Map<Path, Shape> shapes, Map<String, String> unreadable) {
    if (files.isEmpty()) {
      return;
    }
    try {
      Map<Path, Shape> read = ParquetSchemas.read(session, files);
      session.forEach(
          Sql.of("SELECT file_name, num_rows FROM parquet_file_metadata(%s)", Sql.files(files)),
          row -> rowCounts.put(input(Path.of(row.getString(1))).id(), row.getLong(2)));
      shapes.putAll(read);
    } catch (SqlFailure e) {
      if (files.size() == 1) {
        unreadable.put(input(files.get(0)).origin().path(), notParquet(e));
      } else {
        readFooters(files.subList(0, files.size() / 2), shapes, unreadable);
        readFooters(files.subList(files.size() / 2, files.size()), shapes, unreadable);
      }
    }
  }

  /** The INT96 columns of a file, if DuckDB may misread any. If not, the copy is removed. */
  private Map<Integer, Int96Column> extremeTimes(Shape shape, Path copy) {
    List<Described> asBytes =
        requireNonNull(ParquetSchemas.read(session, List.of(copy)).get(copy)).columns();
    Map<Integer, Int96Column> columns = new TreeMap<>();
    try {
      for (int i = 0; i < asBytes.size(); i++) {
        Described column = shape.columns().get(i);
        if (!column.equals(asBytes.get(i))) {
          columns.put(
              i,
              new Int96Column(
                  column.name(),
                  stored(i),
                  TypeParser.ofDuckDb(column.type(), false),
                  TypeParser.ofDuckDb(asBytes.get(i).type(), false)));
        }
      }
    } catch (IllegalArgumentException e) {
      // The file is refused for that type when its slice is made.
      columns.clear();
    }
    Sql extreme = Sql.any(columns.values(), Int96Column::isExtreme);
    if (session.count(Sql.of("%s WHERE %s", read(List.of(copy), asBytes.size()), extreme)) > 0) {
      return columns;
    }
    Scratch.remove(copy);
    return Map.of();
  }

  private static Sql read(Collection<Path> files, int columns) {
    return Sql.of(
        "read_parquet(%s, hive_partitioning = false) t(%s)",
        Sql.files(files),
        Sql.list(IntStream.range(0, columns).mapToObj(ParquetDecoder::stored).toList()));
  }

  /** The alias of a column as the file has it. */
  private static Sql stored(int column) {
    return Sql.of("p%s", Sql.number(column));
  }

  private Slice slice(Group group, Map<Path, Input> files) {
    Shape shape = group.shape();
    List<Input> members = List.copyOf(files.values());
    if (shape.lossy() != null) {
      throw UnreadableInput.all(
          members,
          "its column '" + shape.lossy() + "' has more than 38 digits. Export that column as text");
    }
    List<Described> columns = shape.columns();
    Sql read = read(files.keySet(), columns.size());
    List<Field> fields = new ArrayList<>();
    SelectList values =
        SelectList.of()
            .with(
                "input",
                Sql.of(
                    "[%s][file_index::BIGINT + 1]::BIGINT",
                    Sql.list(Input.ids(members), Sql::number)))
            .with("row_no", Sql.of("file_row_number + 1"));
    List<Sql> raw = new ArrayList<>();
    for (Described column : columns) {
      Sql alias = Slice.alias(fields.size());
      Int96Column times = group.decoded().get(fields.size());
      Sql value = times == null ? stored(fields.size()) : times.timestamps();
      Type type = lakeType(column, value, read, members);
      fields.add(new Field(column.name(), type));
      values.with(alias, Sql.of("CAST(%s AS %s)", value, type));
      Sql text = type.isNested() ? alias : Conversion.toText(alias, type);
      if (times != null) {
        values.and(times.value().name());
        text = times.texts();
      }
      raw.add(Sql.of("%s, %s", literal(column.name()), text));
    }
    Relation relation = Relation.ofQuery(Sql.of("SELECT %s FROM %s", values, read), values.names());
    return new Slice(
        Rows.in(relation),
        fields,
        Slice.Form.TYPED,
        Map.of(),
        Sql.of("json_object(%s)::VARCHAR", Sql.list(raw)),
        RawLayout.json(Field.names(fields)),
        members,
        group.decoded().values().stream().map(Int96Column::problem).toList(),
        Map.of(),
        List.of(),
        Set.of());
  }

  private Type lakeType(Described column, Sql value, Sql read, List<Input> members) {
    try {
      Type micros = TypeParser.ofDuckDb(column.type(), false);
      Type exact = TypeParser.ofDuckDb(column.type(), true);
      boolean fits =
          micros.equals(exact)
              || session.count(
                      Sql.of(
                          "%1$s WHERE cast_to_type(CAST(%2$s AS %3$s), %2$s) IS DISTINCT FROM %2$s",
                          read, value, micros))
                  == 0;
      return fits ? micros : exact;
    } catch (IllegalArgumentException e) {
      throw UnreadableInput.all(
          members, "its column '%s' cannot be stored: %s".formatted(column.name(), e.getMessage()));
    }
  }

  private Input input(Path file) {
    return requireNonNull(inputs.get(file));
  }

  private String unsupported(Path file, SqlFailure failure) {
    List<String> split =
        session.list(
            Sql.of(
                """
                SELECT DISTINCT path_in_schema FROM parquet_metadata(%s)
                WHERE type = 'FIXED_LEN_BYTE_ARRAY' AND contains(encodings, 'BYTE_STREAM_SPLIT') ORDER BY 1\
                """,
                Sql.files(List.of(file))),
            row -> row.getString(1));
    return split.isEmpty()
        ? "it has an encoding or compression that Varve cannot read (%s). Write it again with the writer's defaults"
            .formatted(failure.getMessage())
        : "its fixed-length column '%s' has the encoding BYTE_STREAM_SPLIT, which Varve reads only for floats and integers. Write it again without that encoding"
            .formatted(split.get(0));
  }

  private static String notParquet(SqlFailure e) {
    return "it is damaged, cut short or not Parquet (" + e.getMessage() + "). Replace or remove it";
  }
}
