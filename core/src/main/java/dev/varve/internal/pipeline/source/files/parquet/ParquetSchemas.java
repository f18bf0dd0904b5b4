package dev.varve.internal.pipeline.source.files.parquet;

import static java.util.stream.Collectors.toMap;

import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The columns of Parquet files, as their footers give them. */
final class ParquetSchemas {
  /** A top-level column, with its type in DuckDB's words. */
  record Described(String name, String type) {}

  /** A file's columns; {@code lossy} names one that DuckDB could only read by rounding. */
  record Shape(List<Described> columns, @Nullable String lossy) {}

  private record Element(String name, String type, long children, long precision) {}

  private ParquetSchemas() {}

  /** Fails as a whole if one file is unreadable. */
  static Map<Path, Shape> read(Session session, List<Path> files) {
    Map<String, List<Element>> elements = new HashMap<>();
    session.forEach(
        Sql.of(
            """
            SELECT file_name, name, duckdb_type, num_children, precision FROM parquet_schema(%s) WHERE column_id > 0
            ORDER BY column_id\
            """,
            Sql.files(files)),
        row ->
            elements
                .computeIfAbsent(row.getString(1), file -> new ArrayList<>())
                .add(
                    new Element(
                        row.getString(2), row.getString(3), row.getLong(4), row.getLong(5))));
    return files.stream()
        .collect(
            toMap(file -> file, file -> shape(elements.getOrDefault(file.toString(), List.of()))));
  }

  /** The elements are a tree laid out depth first. */
  private static Shape shape(List<Element> elements) {
    List<Described> columns = new ArrayList<>();
    String lossy = null;
    long descendants = 0;
    for (Element element : elements) {
      if (descendants == 0) {
        columns.add(new Described(element.name(), element.type()));
      } else {
        descendants--;
      }
      descendants += element.children();
      lossy = element.precision() > Type.Decimal.MAX_PRECISION ? element.name() : lossy;
    }
    return new Shape(columns, lossy);
  }
}
