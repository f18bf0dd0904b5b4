package dev.varve.testing;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table's row. In every format, flat values are those of Iceberg's generic reader, but zoned
 * times are instants.
 */
public record Row(Map<String, @Nullable Object> values) {
  public Row {
    values = new LinkedHashMap<>(values);
    values.replaceAll(
        (column, value) -> value instanceof OffsetDateTime time ? time.toInstant() : value);
    values = Collections.unmodifiableMap(values);
  }

  /** Fails on an unknown column, so that a misspelt name cannot pass for NULL. */
  public @Nullable Object get(String column) {
    if (!values.containsKey(column)) {
      throw new AssertionError("No column '%s' among %s".formatted(column, values.keySet()));
    }
    return values.get(column);
  }

  /** The given columns as text, such as {@code 1 | bolt | NULL | 2024-03-01T00:00:00Z}. */
  public String line(String... columns) {
    return Arrays.stream(columns).map(column -> text(get(column))).collect(joining(" | "));
  }

  private static String text(@Nullable Object value) {
    if (value == null) {
      return "NULL";
    }
    if (value instanceof BigDecimal number) {
      return number.toPlainString();
    }
    if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return HexFormat.of().formatHex(bytes);
    }
    return value.equals("") ? "\"\"" : value.toString();
  }
}
