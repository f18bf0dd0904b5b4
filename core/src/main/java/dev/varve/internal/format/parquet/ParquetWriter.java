package dev.varve.internal.format.parquet;

import static dev.varve.internal.base.sql.Sql.identifier;
import static dev.varve.internal.base.sql.Sql.literal;
import static java.util.stream.Collectors.toMap;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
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
  /** Each thread buffers a whole row group, so wide rows need a bound in bytes. */
  private static final long ROW_GROUP_BYTES = 48L << 20;

  /**
   * Beyond so many values a dictionary saves little, and trying for one costs a tenth of a write.
   */
  private static final int DICTIONARY_VALUES = 4096;

  private static final String PARTITION = "varve partition";
  private static final String DEAD_ROW_IDS = "{file_path: 2147483546, pos: 2147483545}";

  private final Session session;
  private final FileShape shape;

  public ParquetWriter(Session session, FileShape shape) {
    this.session = session;
    this.shape = shape;
  }

  /** Writes a query whose columns are named as the table's. It may lack some, but not all. */
  public List<NewFile> rows(String query, Collection<String> given) {
    Map<String, String> columns = given.stream().collect(toMap(name -> name, Sql::identifier));
    return files(
        "SELECT " + values(shape.fields(), columns) + " FROM (" + query + ")", shape.fields());
  }

  /** A select list of all the fields, given SQL for some of them by name. */
  public static String values(List<StoredField> fields, Map<String, String> given) {
    Map<String, String> values = new HashMap<>();
    given.forEach((name, value) -> values.put(Names.fold(name), value));
    return Sql.list(
        fields,
        field ->
            "CAST(%s AS %s) AS %s"
                .formatted(
                    values.getOrDefault(Names.fold(field.name()), "NULL"),
                    field.type().sql(),
                    identifier(field.name())));
  }

  /** Writes a query that has exactly the given columns and types. */
  public List<NewFile> files(String rows, List<StoredField> fields) {
    List<String> partition = shape.partitioning().values(session);
    if (partition.isEmpty()) {
      return copy(rows, fields, "");
    }
    // The values themselves would make folder names that are too long, or not valid.
    String tagged =
        "SELECT *, md5(to_json([%s])) AS %s FROM (%s)"
            .formatted(asText(partition), identifier(PARTITION), rows);
    return withPartitions(
        copy(tagged, fields, ", PARTITION_BY (" + identifier(PARTITION) + ")"), partition);
  }

  /**
   * The edit that adds files and kills rows, in the way that the table's {@link Storage} asks for.
   *
   * @param dead a table of (file_no, pos), as a {@link Scan} of {@code files} gave them
   */
  public Edit edit(List<NewFile> added, List<DataFile> files, String dead) {
    String all = dead;
    if (DeadPositions.any(files)) {
      all =
          "(SELECT file_no, pos FROM %1$s UNION FROM (%2$s) WHERE file_no IN (SELECT file_no FROM %1$s))"
              .formatted(dead, DeadPositions.of(files));
    }
    String sorted = session.keep("dead", "SELECT file_no, pos FROM " + all + " ORDER BY file_no");
    List<DataFile> removed = new ArrayList<>();
    Map<DataFile, Integer> thinned = new LinkedHashMap<>();
    session.forEach(
        "SELECT file_no, count(*) FROM " + sorted + " GROUP BY ALL ORDER BY file_no",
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
          (file, number) ->
              deadRows.put(file, positions(file, sorted + " WHERE file_no = " + number)));
    }
    session.drop(sorted);
    return new Edit(written, removed, deadRows);
  }

  /** Writes a query that has exactly the given columns and types to one file, however large. */
  public Path oneFile(String rows, List<StoredField> fields) {
    return oneFile(rows, fields, "ROW_GROUP_SIZE_BYTES " + ROW_GROUP_BYTES);
  }

  /** As {@link #oneFile}, for rows that have been seen to fit in one row group. */
  Path oneRowGroup(String rows, List<StoredField> fields) {
    return oneFile(rows, fields, "ROW_GROUP_SIZE " + Integer.MAX_VALUE);
  }

  private Path oneFile(String rows, List<StoredField> fields, String rowGroups) {
    Path path = session.scratch().next(".parquet");
    session.execute(
        "COPY (%s) TO %s (%s, %s, FIELD_IDS %s)"
            .formatted(
                rows, literal(path.toString()), format(), rowGroups, FieldIds.toWrite(fields)));
    return path;
  }

  private FileHandle positions(DataFile file, String rows) {
    Path path = session.scratch().next(".parquet");
    session.execute(
        "COPY (SELECT %s AS file_path, pos FROM %s ORDER BY pos) TO %s (%s, FIELD_IDS %s)"
            .formatted(
                literal(file.location()), rows, literal(path.toString()), format(), DEAD_ROW_IDS));
    return new FileHandle.Local(path);
  }

  private String format() {
    String codec = shape.storage().compression();
    return "FORMAT parquet, DICTIONARY_SIZE_LIMIT "
        + DICTIONARY_VALUES
        + ", COMPRESSION "
        + literal(codec)
        + (codec.equals("zstd") ? ", COMPRESSION_LEVEL 1" : "");
  }

  private List<NewFile> copy(String query, List<StoredField> fields, String partitioning) {
    long fileBytes = shape.storage().fileBytes();
    String sql =
        "COPY (%s) TO %s (%s, ROW_GROUP_SIZE %d, ROW_GROUP_SIZE_BYTES %d, FILE_SIZE_BYTES %d, FIELD_IDS %s, RETURN_STATS%s)"
            .formatted(
                query,
                literal(session.scratch().next("").toString()),
                format(),
                shape.rowGroupRows(),
                Math.min(ROW_GROUP_BYTES, fileBytes),
                fileBytes,
                FieldIds.toWrite(fields),
                partitioning);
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

  private List<NewFile> withPartitions(List<NewFile> files, List<String> partition) {
    if (files.isEmpty()) {
      return files;
    }
    Scan scan = new Scan(shape.fields(), files.stream().map(NewFile::staged).toList());
    shape
        .fields()
        .forEach(field -> scan.column("s" + field.id(), new Field(field.name(), field.type())));
    String sql =
        "SELECT %s, %s FROM (SELECT file_no AS %s, %s FROM %s WHERE pos = 0)"
            .formatted(
                identifier(PARTITION),
                asText(partition),
                identifier(PARTITION),
                Sql.list(
                    shape.fields(), field -> "s" + field.id() + " AS " + identifier(field.name())),
                scan.relation());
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

  private static String asText(List<String> values) {
    return Sql.list(values, value -> "CAST(" + value + " AS VARCHAR)");
  }
}
