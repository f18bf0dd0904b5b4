package dev.varve.truth;

import static dev.varve.truth.DmsSetting.ADD_COLUMN_NAME;
import static dev.varve.truth.DmsSetting.BAR;
import static dev.varve.truth.DmsSetting.CRLF;
import static dev.varve.truth.DmsSetting.DECLARED_TYPES;
import static dev.varve.truth.DmsSetting.GZIP;
import static dev.varve.truth.DmsSetting.INCLUDE_OP_FOR_FULL_LOAD;
import static dev.varve.truth.DmsSetting.NULL_WORD;
import static dev.varve.truth.DmsSetting.PRESERVE_TRANSACTIONS;
import static dev.varve.truth.DmsSetting.SEMICOLON;
import static dev.varve.truth.DmsSetting.TAB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.varve.truth.Database.Tuple;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Writes DMS's rows to the bucket, as CSV or Parquet. */
final class DmsFiles {
  private static final Column TABLE = new Column("table", Column.Type.TEXT);
  private static final Column SCHEMA = new Column("schema", Column.Type.TEXT);
  private static final int LINES_IN_TIMELINE = 16;

  private final DmsEndpoint endpoint;
  private final DmsRows layout;
  private final Bucket bucket;
  private final ParquetWriter parquet;

  DmsFiles(DmsEndpoint endpoint, DmsRows layout, Bucket bucket, ParquetWriter parquet) {
    this.endpoint = endpoint;
    this.layout = layout;
    this.bucket = bucket;
    this.parquet = parquet;
  }

  Bucket.File writePart(int segment, int part, List<Column> columns, List<Tuple> rows) {
    List<Column> fields = layout.fields(columns);
    if (endpoint.has(INCLUDE_OP_FOR_FULL_LOAD)) {
      fields.add(0, DmsRows.OPERATION);
    }
    return write(endpoint.loadPath(segment, part), fields, rows, "");
  }

  Bucket.File writeChanges(Instant committed, Instant now, List<Column> columns, List<Tuple> rows) {
    String path = endpoint.changePath(committed, now);
    List<Column> fields = layout.fields(columns);
    fields.add(0, DmsRows.OPERATION);
    if (!endpoint.has(PRESERVE_TRANSACTIONS)) {
      return write(path, fields, rows, "");
    }
    fields.addAll(1, List.of(TABLE, SCHEMA));
    Map<Column, Object> names = Map.of(TABLE, Trial.OTHER_TABLE, SCHEMA, DmsEndpoint.SCHEMA);
    Tuple other = new Tuple(names).with(DmsRows.OPERATION, "I").with(Column.ID, 1L);
    return write(
        path,
        fields,
        rows.stream()
            .map(row -> row.with(TABLE, endpoint.table()).with(SCHEMA, DmsEndpoint.SCHEMA))
            .toList(),
        line(List.of(DmsRows.OPERATION, TABLE, SCHEMA, Column.ID), other));
  }

  private Bucket.File write(String path, List<Column> fields, List<Tuple> rows, String lastLine) {
    List<String> lines = new ArrayList<>();
    if (endpoint.has(ADD_COLUMN_NAME)) {
      lines.add(fields.stream().map(Column::name).collect(joining(delimiter(), "", lineEnd())));
    }
    rows.forEach(row -> lines.add(line(fields, row)));
    lines.add(lastLine);
    return bucket.write(
        path,
        () -> path.endsWith(".parquet") ? asParquet(fields, rows) : pack(String.join("", lines)),
        lines.stream().limit(LINES_IN_TIMELINE).collect(joining()));
  }

  private String line(List<Column> fields, Tuple row) {
    return fields.stream()
        .map(field -> csv(field, row.get(field)))
        .collect(joining(delimiter(), "", lineEnd()));
  }

  /**
   * MySQL's zero dates and SQL Server's seventh digit come only with declared types. Without those,
   * the column is rightly kept as text.
   */
  private String csv(Column field, @Nullable Object value) {
    boolean declared = endpoint.has(DECLARED_TYPES);
    if (value == null) {
      if (declared && endpoint.engine() == Engine.MYSQL && field.equals(Column.DUE)) {
        return "0000-00-00";
      }
      return endpoint.has(NULL_WORD) ? "NULL" : "";
    }
    String text = text(value);
    if (declared && endpoint.engine() == Engine.SQL_SERVER && value instanceof LocalDateTime) {
      return text + "7";
    }
    return StringUtils.containsAny(text, "\",\r\n" + delimiter())
        ? '"' + text.replace("\"", "\"\"") + '"'
        : text;
  }

  private byte[] asParquet(List<Column> fields, List<Tuple> rows) {
    String columns =
        fields.stream()
            .map(
                field -> "\"%1$s\"::%2$s AS \"%1$s\"".formatted(field.name(), layout.typeOf(field)))
            .collect(joining(", "));
    String values =
        rows.stream()
            .map(
                row ->
                    fields.stream()
                        .map(f -> literal(f, row.get(f)))
                        .collect(joining(",", "(", ")")))
            .collect(joining(","));
    String names = fields.stream().map(field -> '"' + field.name() + '"').collect(joining(","));
    return parquet.write(
        "SELECT %s FROM (VALUES %s) t(%s)".formatted(columns, values, names),
        endpoint.has(GZIP) ? "gzip" : "uncompressed");
  }

  private static String literal(Column field, @Nullable Object value) {
    if (value == null) {
      return field.equals(DmsRows.SEQUENCE) ? "''" : "NULL";
    }
    return "'" + text(value).replace("'", "''") + "'";
  }

  private static String text(Object value) {
    if (value instanceof LocalDateTime time) {
      return DmsRows.TIME.format(time);
    }
    return value instanceof BigDecimal number ? number.toPlainString() : value.toString();
  }

  private byte[] pack(String text) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = endpoint.has(GZIP) ? new GZIPOutputStream(bytes) : bytes) {
      out.write(text.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private String delimiter() {
    return endpoint.has(SEMICOLON) ? ";" : endpoint.has(BAR) ? "|" : endpoint.has(TAB) ? "\t" : ",";
  }

  private String lineEnd() {
    return endpoint.has(CRLF) ? "\r\n" : "\n";
  }
}
