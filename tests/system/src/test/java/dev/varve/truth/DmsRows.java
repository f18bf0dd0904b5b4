package dev.varve.truth;

import static dev.varve.truth.DmsSetting.BEFORE_IMAGE_OF_ALL;
import static dev.varve.truth.DmsSetting.BEFORE_IMAGE_OF_KEY;
import static dev.varve.truth.DmsSetting.CSV_NO_SUP_VALUE;
import static dev.varve.truth.DmsSetting.KEY_ONLY_LOGGING;
import static dev.varve.truth.DmsSetting.PLAIN_NUMBER_KEY;
import static dev.varve.truth.DmsSetting.TIMESTAMP_COLUMN;
import static java.util.Objects.requireNonNull;

import dev.varve.truth.Database.Change;
import dev.varve.truth.Database.Tuple;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The fields that DMS makes of a row or a change, in its order. */
final class DmsRows {
  static final Column OPERATION = new Column("Op", Column.Type.TEXT);
  static final Column STAMP = new Column("committed_at", Column.Type.TEXT);
  static final Column SEQUENCE = new Column("change_seq", Column.Type.TEXT);
  static final String NOT_LOGGED = "not-logged";
  static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss.SSSSSS");

  private static final String BEFORE = "BI_";

  private final DmsEndpoint endpoint;
  private final List<Column> key;

  DmsRows(DmsEndpoint endpoint, List<Column> key) {
    this.endpoint = endpoint;
    this.key = key;
  }

  /** The fields after the operation, for a table with these columns. */
  List<Column> fields(List<Column> columns) {
    List<Column> fields = new ArrayList<>();
    if (endpoint.has(TIMESTAMP_COLUMN)) {
      fields.add(STAMP);
    }
    fields.addAll(columns);
    if (endpoint.hasSequence()) {
      fields.add(SEQUENCE);
    }
    imaged(columns).forEach(column -> fields.add(beforeImageOf(column)));
    return fields;
  }

  Tuple ofLoad(Tuple row, Instant stamp) {
    return stamped(row, "I", stamp);
  }

  Tuple ofChange(Change change, List<Column> columns, Instant stamp, String sequence) {
    Tuple before = change.before();
    Tuple after = change.after();
    Tuple row = after != null ? after : requireNonNull(before);
    if (before != null) {
      for (Column column : columns) {
        boolean set = after != null && !Objects.equals(before.get(column), after.get(column));
        if (!key.contains(column) && !set && !logsUnchanged(after == null)) {
          row = row.with(column, notLogged());
        }
      }
    }
    if (before != null && after != null) {
      for (Column column : imaged(columns)) {
        row = row.with(beforeImageOf(column), oldValue(column, before, after));
      }
    }
    String operation = before == null ? "I" : after == null ? "D" : "U";
    return stamped(row, operation, stamp).with(SEQUENCE, sequence);
  }

  /** AR_H_STREAM_POSITION. */
  String streamPosition(long position) {
    long file = position / 1100;
    return switch (endpoint.engine()) {
      case POSTGRESQL -> "%X/%X".formatted(9, position);
      case MYSQL ->
          "mysql-bin-changelog.%06d:%d:-1:%d:%d:mysql-bin-changelog.%06d:4"
              .formatted(file, position % 1100, position % 1100 + 20, (file << 32) + 4, file);
      case ORACLE ->
          "00000000.%08x.00000001.0000.00.0000:%d.%d.16".formatted(position, file, position % 1100);
      case SQL_SERVER -> "0000002b:%08x:%04x".formatted(position / 64, position % 64);
    };
  }

  private boolean logsUnchanged(boolean delete) {
    return !endpoint.has(KEY_ONLY_LOGGING) && !(delete && endpoint.engine() == Engine.POSTGRESQL);
  }

  /** PostgreSQL logs no old values but the key, and that only if it has changed. */
  private @Nullable Object oldValue(Column column, Tuple before, Tuple after) {
    if (endpoint.engine() == Engine.POSTGRESQL) {
      boolean moved =
          key.stream().anyMatch(part -> !Objects.equals(before.get(part), after.get(part)));
      return moved && key.contains(column) ? before.get(column) : null;
    }
    boolean unchanged = Objects.equals(before.get(column), after.get(column));
    return unchanged && !key.contains(column) && !logsUnchanged(false)
        ? notLogged()
        : before.get(column);
  }

  private @Nullable Object notLogged() {
    return endpoint.has(CSV_NO_SUP_VALUE) ? NOT_LOGGED : null;
  }

  private Tuple stamped(Tuple row, String operation, Instant stamp) {
    Tuple result =
        row.with(OPERATION, operation).with(STAMP, TIME.format(stamp.atZone(endpoint.stampZone())));
    for (Column column : List.of(Column.ID, beforeImageOf(Column.ID))) {
      if (endpoint.has(PLAIN_NUMBER_KEY) && row.get(column) instanceof Long id) {
        result = result.with(column, BigDecimal.valueOf(id).setScale(10));
      }
    }
    return result;
  }

  private List<Column> imaged(List<Column> columns) {
    if (endpoint.has(BEFORE_IMAGE_OF_ALL)) {
      return columns;
    }
    return endpoint.has(BEFORE_IMAGE_OF_KEY) ? key : List.of();
  }

  private static Column beforeImageOf(Column column) {
    return new Column(BEFORE + column.name(), column.type());
  }

  /** In the words that both DuckDB and varve.yaml take. */
  String typeOf(Column field) {
    if (endpoint.has(PLAIN_NUMBER_KEY) && field.name().matches("(" + BEFORE + ")?id")) {
      return "decimal(38,10)";
    }
    return switch (field.type()) {
      case INTEGER -> "int";
      case TEXT -> "string";
      case DECIMAL -> "decimal(10,2)";
      case DATE -> "date";
      case TIMESTAMP -> "timestamp";
    };
  }
}
