package dev.varve.delta;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.store.RemoteReads;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Utf8;
import dev.varve.internal.format.NewFile;
import dev.varve.internal.format.StoredField;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Delta's statistics for flat columns, from the footers of new files. No bound is better than a
 * wrong one.
 */
final class FileStatistics {
  private static final int LONGEST_TEXT = 64;
  private static final String LAST_CHARACTER = Character.toString(Character.MAX_CODE_POINT);
  private static final Pattern NUMBER = Pattern.compile("-?[\\d.]+(e[-+]?\\d+)?");
  private static final Pattern DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");
  private static final Pattern TIMESTAMP =
      Pattern.compile("(\\d{4}-\\d\\d-\\d\\d) ([\\d:.]+)(\\+00)?");
  private static final DateTimeFormatter MILLIS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT);

  /** By field id. A file may lack nested columns, so a position would not tell which one it is. */
  private final Map<Integer, StoredField> columns = new TreeMap<>();

  /** One column of one row group. */
  private record Chunk(
      long values, @Nullable Long nulls, @Nullable String low, @Nullable String high) {}

  FileStatistics(List<StoredField> fields, List<String> partitionColumns) {
    for (StoredField field : fields) {
      if (!field.type().isNested() && !partitionColumns.contains(field.name())) {
        columns.put(field.id(), field);
      }
    }
  }

  Map<NewFile, String> of(Session session, List<NewFile> files) {
    Map<String, Map<Integer, List<Chunk>>> chunks = new HashMap<>();
    List<FileHandle> handles = files.stream().map(NewFile::handle).toList();
    if (!files.isEmpty()) {
      session.forEach(
          Sql.of(
              """
              SELECT file_name, field_id, num_values, stats_null_count, stats_min_value, stats_max_value
              FROM parquet_metadata(%1$s)
              JOIN (SELECT file_name, field_id, row_number() OVER (PARTITION BY file_name ORDER BY s.column_id) - 1 AS column_id
                    FROM parquet_schema(%1$s) s WHERE coalesce(num_children, 0) = 0) USING (file_name, column_id)\
              """,
              RemoteReads.footers(handles)),
          row ->
              chunks
                  .computeIfAbsent(row.getString(1), file -> new HashMap<>())
                  .computeIfAbsent(row.getInt(2), column -> new ArrayList<>())
                  .add(
                      new Chunk(
                          row.getLong(3),
                          (Long) row.getObject(4),
                          row.getString(5),
                          row.getString(6))));
    }
    return files.stream()
        .collect(
            Collectors.toMap(
                file -> file,
                file ->
                    json(
                        file,
                        Objects.requireNonNull(chunks.get(file.handle().path().toString())))));
  }

  private String json(NewFile file, Map<Integer, List<Chunk>> chunks) {
    ObjectNode statistics = Json.object().put("numRecords", file.rows());
    ObjectNode lows = statistics.putObject("minValues");
    ObjectNode highs = statistics.putObject("maxValues");
    ObjectNode nulls = statistics.putObject("nullCount");
    columns.forEach(
        (id, field) -> {
          List<Chunk> all = Objects.requireNonNull(chunks.get(id));
          if (all.stream().allMatch(chunk -> chunk.nulls() != null)) {
            nulls.put(
                field.name(),
                all.stream().mapToLong(chunk -> Objects.requireNonNull(chunk.nulls())).sum());
          }
          List<@Nullable String> ends = new ArrayList<>();
          all.stream()
              .filter(chunk -> !Objects.equals(chunk.nulls(), chunk.values()))
              .forEach(chunk -> Collections.addAll(ends, chunk.low(), chunk.high()));
          if (!ends.isEmpty() && !ends.contains(null)) {
            putBounds(field, ends, lows, highs);
          }
        });
    return statistics.toString();
  }

  /** Infinities, and years beyond four digits, have no spelling that all readers take. */
  private static void putBounds(
      StoredField field, List<String> ends, ObjectNode lows, ObjectNode highs) {
    Type type = field.type();
    String name = field.name();
    if (type == Scalar.STRING) {
      lows.put(name, prefix(Collections.min(ends, Utf8::compare)));
      highs.put(name, above(Collections.max(ends, Utf8::compare)));
    } else if (type == Scalar.DATE && allMatch(ends, DATE)) {
      lows.put(name, Collections.min(ends));
      highs.put(name, Collections.max(ends));
    } else if ((type == Scalar.TIMESTAMP || type == Scalar.TIMESTAMPTZ)
        && allMatch(ends, TIMESTAMP)) {
      List<LocalDateTime> times =
          ends.stream()
              .map(end -> LocalDateTime.parse(TIMESTAMP.matcher(end).replaceFirst("$1T$2")))
              .toList();
      String zone = type == Scalar.TIMESTAMPTZ ? "Z" : "";
      LocalDateTime roundedUp = Collections.max(times).plusNanos(999_999);
      lows.put(name, MILLIS.format(Collections.min(times)) + zone);
      if (roundedUp.getYear() <= 9999) {
        highs.put(name, MILLIS.format(roundedUp) + zone);
      }
    } else if (type != Scalar.BINARY && allMatch(ends, NUMBER)) {
      List<BigDecimal> numbers = ends.stream().map(BigDecimal::new).toList();
      lows.put(name, Collections.min(numbers));
      highs.put(name, Collections.max(numbers));
    }
  }

  private static String prefix(String text) {
    return text.substring(
        0,
        text.offsetByCodePoints(0, Math.min(LONGEST_TEXT, text.codePointCount(0, text.length()))));
  }

  private static String above(String text) {
    String prefix = prefix(text);
    return prefix.equals(text) || text.startsWith(LAST_CHARACTER, prefix.length())
        ? text
        : prefix + LAST_CHARACTER;
  }

  private static boolean allMatch(List<String> texts, Pattern pattern) {
    return texts.stream().allMatch(pattern.asMatchPredicate());
  }
}
