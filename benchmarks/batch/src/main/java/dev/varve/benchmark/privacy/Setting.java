package dev.varve.benchmark.privacy;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;

import dev.varve.benchmark.data.Column;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/** What a load does with its two personal columns. */
enum Setting {
  NONE(""),
  EXCLUDE("exclude_columns"),
  HASH("hash_columns");

  private static final List<String> PERSONAL = List.of("email", "note");
  private static final String KEY = "the-benchmarks-key";

  private final String name;

  Setting(String name) {
    this.name = name;
  }

  String title() {
    return this == NONE ? "None" : "`%s: %s`".formatted(name, PERSONAL);
  }

  String yaml() {
    return """
    source: {path: raw}
    lake: {path: lake, hash_key: %s}
    defaults: {key: id, time: ts, %s}
    """
        .formatted(KEY, this == NONE ? "" : name + ": " + PERSONAL);
  }

  /** A query that gives 0 if a table has the source's rows as this setting leaves them. */
  String difference(List<Column> columns, String table, String source) {
    List<Column> kept =
        columns.stream()
            .filter(column -> this != EXCLUDE || !PERSONAL.contains(column.name()))
            .toList();
    return """
    SELECT abs((SELECT sum(hash(%s)) FROM %s) - (SELECT sum(hash(%s)) FROM %s))
      + (SELECT count(*) FROM (DESCRIBE FROM %2$s) WHERE %s AND column_name IN ('%s'))\
    """
        .formatted(
            values(kept, false),
            table,
            values(kept, this == HASH),
            source,
            this == EXCLUDE,
            String.join("', '", PERSONAL));
  }

  private static String values(List<Column> columns, boolean hashing) {
    return columns.stream()
        .map(
            column ->
                hashing && PERSONAL.contains(column.name())
                    ? hmac(column.name())
                    : "%s::VARCHAR::%s".formatted(column.name(), column.type()))
        .collect(joining(", "));
  }

  /** As RFC 2104 builds it from SHA-256, so that the check shares nothing with Varve. */
  private static String hmac(String text) {
    return "sha256(%s || unhex(sha256(%s || encode(%s))))".formatted(pad(0x5c), pad(0x36), text);
  }

  private static String pad(int with) {
    byte[] block = Arrays.copyOf(KEY.getBytes(US_ASCII), 64);
    for (int i = 0; i < block.length; i++) {
      block[i] = (byte) (block[i] ^ with);
    }
    return "unhex('%s')".formatted(HexFormat.of().formatHex(block));
  }
}
