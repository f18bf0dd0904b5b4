package dev.varve.internal.format.parquet;

import static dev.varve.internal.base.sql.Sql.identifier;
import static dev.varve.internal.base.sql.Sql.literal;
import static dev.varve.internal.base.sql.Sql.number;
import static java.util.stream.Collectors.toMap;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.Edit;
import dev.varve.internal.format.FileShape;
import dev.varve.internal.format.NewFile;
import dev.varve.internal.format.Storage;
import dev.varve.internal.format.StoredField;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Has DuckDB write the files of an {@link Edit} to scratch space. */
public final class ParquetWriter {
  /** Whoever reads the file may have less memory than its writer had. */
  private static final long ROW_GROUP_BYTES = 48L << 20;

  /**
   * Beyond so many values a dictionary saves little, and trying for one costs a tenth of a write.
   */
  private static final int DICTIONARY_VALUES = 4096;

  /** How many a table has is not known before its rows are written. */
  private static final int ASSUMED_PARTITIONS = 16;

  private static final Sql PARTITION = identifier("varve partition");
  private static final Sql DEAD_ROW_IDS = Sql.of("{file_path: 2147483546, pos: 2147483545}");

  private final Session session;
  private final FileShape shape;

  public ParquetWriter(Session session, FileShape shape) {
    this.session = session;
    this.shape = shape;
  }

  /** Writes a query whose columns are named as the table's. It may lack some, but not all. */
  public List<NewFile> rows(Sql query, Collection<String> given) {
    Map<String, Sql> columns = given.stream().collect(toMap(name -> name, Sql::identifier));
    return files(
        Sql.of("SELECT %s FROM (%s)", values(shape.fields(), columns), query), shape.fields());
  }

  /** A select list of all the fields, given SQL for some of them by name. */
  public static SelectList values(List<StoredField> fields, Map<String, Sql> given) {
    Map<String, Sql> values = new HashMap<>();
    given.forEach((name, value) -> values.put(Names.fold(name), value));
    SelectList typed = SelectList.of();
    for (StoredField field : fields) {
      typed.with(
          field.name(),
          Sql.of(
              "CAST(%s AS %s)",
              values.getOrDefault(Names.fold(field.name()), Sql.NULL), field.type()));
    }
    return typed;
  }

  /** Writes a query that has exactly the given columns and types. */
  public List<NewFile> files(Sql rows, List<StoredField> fields) {
    List<Sql> partition = shape.partitioning().values(session);
    if (partition.isEmpty()) {
      return copy(rows, fields, Sql.EMPTY);
    }
    if (session.rowSizes().areWide()) {
      RowGroups.flushPartitions(session, fields.size(), ASSUMED_PARTITIONS);
    }
    // The values themselves would make folder names that are too long, or not valid.
    Sql tagged =
        Sql.of("SELECT *, md5(to_json([%s])) AS %s FROM (%s)", asText(partition), PARTITION, rows);
    return withPartitions(
        copy(tagged, fields, Sql.of(", PARTITION_BY (%s)", PARTITION)), partition);
  }

  /**
   * The edit that adds files and kills rows, in the way that the table's {@link Storage} asks for.
   *
   * @param dead a table of (file_no, pos), as a {@link Scan} of {@code files} gave them
   */
  public Edit edit(List<NewFile> added, List<DataFile> files, Sql dead) {
    Sql all = dead;
    if (DeadPositions.any(files)) {
      all =
          Sql.of(
              "(SELECT file_no, pos FROM %1$s UNION FROM (%2$s) WHERE file_no IN (SELECT file_no"
                  + " FROM %1$s))",
              dead, DeadPositions.of(files));
    }
    Sql sorted = session.keep("dead", Sql.of("SELECT file_no, pos FROM %s ORDER BY file_no", all));
    List<DataFile> removed = new ArrayList<>();
    Map<DataFile, Integer> thinned = new LinkedHashMap<>();
    session.forEach(
        Sql.of("SELECT file_no, count(*) FROM %s GROUP BY ALL ORDER BY file_no", sorted),
        row -> {
          DataFile file = files.get(row.getInt(1));
          if (row.getLong(2) == file.rows()) {
            removed.add(file);
          } else {
            thinned.put(file, row.getInt(1));
          }
        });
    List<NewFile> written = new ArrayList<>(added);
    Map<DataFile, FileHandle> deadRows = new LinkedHashMap<>();
    Storage storage = shape.storage();
    long thinnedBytes = DataFile.bytes(thinned.keySet());
    if (storage.mode() == Storage.Mode.COPY_ON_WRITE || thinnedBytes < storage.rewriteBelow()) {
      List<DataFile> sources = new ArrayList<>(thinned.keySet());
      removed.addAll(sources);
      List<DataFile> fresh = added.stream().map(NewFile::staged).toList();
      // A small table stays in one file.
      if (!sources.isEmpty() && thinnedBytes + DataFile.bytes(fresh) < storage.rewriteBelow()) {
        sources.addAll(fresh);
        written.clear();
      }
      written.addAll(new Rewriter(session, shape).survivors(sources, files, sorted));
    } else {
      thinned.forEach(
          (file, fileNumber) -> deadRows.put(file, positions(file, fileNumber, sorted)));
    }
    session.drop(sorted);
    return new Edit(written, removed, deadRows);
  }

  /** Writes a query that has exactly the given columns and types to one file, however large. */
  public Path oneFile(Sql rows, List<StoredField> fields) {
    return oneFile(
        rows,
        fields,
        RowGroups.limits(
            session, fields.size(), FileShape.USUAL_ROW_GROUP, ROW_GROUP_BYTES, DICTIONARY_VALUES));
  }

  /** As {@link #oneFile}, for rows that have been seen to fit in one row group. */
  Path oneRowGroup(Sql rows, List<StoredField> fields) {
    return oneFile(
        rows,
        fields,
        Sql.of(
            "ROW_GROUP_SIZE %s, %s",
            number(Integer.MAX_VALUE),
            RowGroups.dictionaryLimit(session, fields.size(), DICTIONARY_VALUES)));
  }

  private Path oneFile(Sql rows, List<StoredField> fields, Sql rowGroups) {
    Path path = session.scratch().next(".parquet");
    session.execute(
        SqlTemplate.of("COPY (${rows}) TO ${path} (${format}, ${rowGroups}, FIELD_IDS ${ids})")
            .with("rows", rows)
            .with("path", literal(path.toString()))
            .with("format", format())
            .with("rowGroups", rowGroups)
            .with("ids", FieldIds.toWrite(fields)));
    return path;
  }

  private FileHandle positions(DataFile file, int fileNumber, Sql dead) {
    Path path = session.scratch().next(".parquet");
    session.execute(
        SqlTemplate.of(
                """
                COPY (SELECT ${location} AS file_path, pos FROM ${dead} WHERE file_no = ${file} ORDER BY pos)
                TO ${path} (${format}, ${dictionary}, FIELD_IDS ${ids})\
                """)
            .with("location", literal(file.location()))
            .with("dead", dead)
            .with("file", fileNumber)
            .with("path", literal(path.toString()))
            .with("format", format())
            .with("dictionary", RowGroups.dictionaryLimit(session, 2, DICTIONARY_VALUES))
            .with("ids", DEAD_ROW_IDS));
    return new FileHandle.Local(path);
  }

  private Sql format() {
    String codec = shape.storage().compression();
    return Sql.of(
        "FORMAT parquet, COMPRESSION %s%s",
        literal(codec), codec.equals("zstd") ? Sql.of(", COMPRESSION_LEVEL 1") : Sql.EMPTY);
  }

  private List<NewFile> copy(Sql query, List<StoredField> fields, Sql partitioning) {
    long fileBytes = shape.storage().fileBytes();
    Sql sql =
        SqlTemplate.of(
                """
                COPY (${query}) TO ${folder} (
                  ${format}, ${limits},
                  FILE_SIZE_BYTES ${fileBytes}, FIELD_IDS ${ids}, RETURN_STATS${partitioning})\
                """)
            .with("query", query)
            .with("folder", literal(session.scratch().next("").toString()))
            .with("format", format())
            .with(
                "limits",
                RowGroups.limits(
                    session,
                    fields.size(),
                    shape.rowGroupRows(),
                    Math.min(ROW_GROUP_BYTES, fileBytes),
                    DICTIONARY_VALUES))
            .with("fileBytes", fileBytes)
            .with("ids", FieldIds.toWrite(fields))
            .with("partitioning", partitioning)
            .sql();
    return session
        .list(
            sql,
            row ->
                new NewFile(
                    new FileHandle.Local(Path.of(row.getString(1))),
                    row.getLong(2),
                    row.getLong(3),
                    List.of()))
        .stream()
        .filter(file -> file.rows() > 0)
        .toList();
  }

  private List<NewFile> withPartitions(List<NewFile> files, List<Sql> partition) {
    if (files.isEmpty()) {
      return files;
    }
    Scan scan = new Scan(shape.fields(), files.stream().map(NewFile::staged).toList());
    shape
        .fields()
        .forEach(field -> scan.column(Scan.alias(field), new Field(field.name(), field.type())));
    Sql sql =
        SqlTemplate.of(
                """
                SELECT ${file}, ${values}
                FROM (SELECT file_no AS ${file}, ${columns} FROM ${rows} WHERE pos = 0)\
                """)
            .with("file", PARTITION)
            .with("values", asText(partition))
            .with("columns", Scan.underOwnNames(shape.fields()))
            .with("rows", scan.relation())
            .sql();
    return session.list(
        sql,
        row -> {
          List<@Nullable String> values = new ArrayList<>();
          for (int i = 0; i < partition.size(); i++) {
            values.add(row.getString(i + 2));
          }
          NewFile file = files.get(row.getInt(1));
          return new NewFile(file.handle(), file.rows(), file.bytes(), values);
        });
  }

  private static Sql asText(List<Sql> values) {
    return Sql.list(values, value -> Sql.of("CAST(%s AS VARCHAR)", value));
  }
}
