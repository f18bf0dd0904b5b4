package dev.varve.internal.pipeline.privacy;

import dev.varve.internal.base.sql.KeyedHash;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.erasures.NamedField;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a table stores for the keys that a user gives in plain text, as to {@code explain}. */
public final class PlainValues {
  private PlainValues() {}

  /** It fails if the table has hashes that were made with another key, which would find nothing. */
  public static void requireHashKey(Session session, TableLog log, String column) {
    if (isHashed(log, column)) {
      HashKeyCheck.requireSame(session, log.table(), log.state());
    }
  }

  /** The same keys, with a hash for each part that the table hashes. */
  public static List<Map<String, @Nullable String>> stored(
      Session session, TableLog log, List<Map<String, @Nullable String>> keys) {
    List<Map<String, @Nullable String>> stored = new ArrayList<>();
    keys.forEach(key -> stored.add(new LinkedHashMap<>(key)));
    List<String> hashed =
        keys.stream()
            .flatMap(key -> key.keySet().stream())
            .distinct()
            .filter(column -> isHashed(log, column))
            .toList();
    for (String column : hashed) {
      requireHashKey(session, log, column);
      KeyedHash hash = HashKeyCheck.require(session, column);
      Sql given = texts(session, column, keys);
      session.forEach(
          Sql.of(
              "SELECT n, %s FROM %s WHERE text IS NOT NULL",
              field(log, column).textToHash(Sql.of("text")), given),
          row -> stored.get(row.getInt(1)).put(column, hash.of(row.getString(2))));
    }
    return stored;
  }

  /** A table of each key's place {@code n}, from 0, and its {@code text} in a column. */
  static Sql texts(Session session, String column, List<Map<String, @Nullable String>> keys) {
    return session.keep(
        "plain",
        Sql.of("n INTEGER, text VARCHAR"),
        IntStream.range(0, keys.size()).boxed().toList(),
        (row, i) -> row.append(i.intValue()).append(keys.get(i).get(column)));
  }

  private static boolean isHashed(TableLog log, String column) {
    return field(log, column).isHashed();
  }

  private static NamedField field(TableLog log, String column) {
    return new NamedField(column, log.schema(), log.settings());
  }
}
