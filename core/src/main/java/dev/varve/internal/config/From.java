package dev.varve.internal.config;

import dev.varve.internal.base.util.Names;
import dev.varve.internal.format.TableName;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;

/** The setting {@code from}: the origins that feed a table, and the shard that each of them is. */
public record From(List<OriginPattern> patterns) implements Serializable {
  /** The column that tells a table's shards apart. It is part of the key. */
  public static final String SHARD = "_shard";

  /**
   * One item of the setting.
   *
   * @param connector null if any will do
   */
  public record OriginPattern(@Nullable String connector, String path) implements Serializable {
    /** The last colon counts, since a server's name may end in its port. */
    static OriginPattern parse(String text) {
      int colon = text.lastIndexOf(':');
      return new OriginPattern(
          colon < 0 ? null : text.substring(0, colon), text.substring(colon + 1));
    }

    boolean matches(TableOrigin origin) {
      return (connector == null || fits(origin.connector(), connector))
          && (fits(origin.path(), path)
              || (origin.namespace().isEmpty() && fits(origin.tableName().toString(), path)));
    }

    private String database() {
      return path.substring(0, Math.max(0, path.indexOf('.')));
    }

    private String schema() {
      int first = path.indexOf('.');
      return path.substring(first + 1, Math.max(first + 1, path.lastIndexOf('.')));
    }

    private String table() {
      return path.substring(path.lastIndexOf('.') + 1);
    }

    private static boolean fits(String name, String pattern) {
      return FilenameUtils.wildcardMatch(Names.fold(name), Names.fold(pattern));
    }

    @Override
    public String toString() {
      return connector == null ? path : connector + ":" + path;
    }
  }

  static From of(SettingsNode node) {
    List<OriginPattern> patterns = node.names().stream().map(OriginPattern::parse).toList();
    if (patterns.stream().anyMatch(pattern -> pattern.table().isBlank())) {
      throw node.wrong("must name tables, as in shop.public.orders or eu_*.public.orders");
    }
    return new From(patterns);
  }

  public boolean isSet() {
    return !patterns.isEmpty();
  }

  /** Whether it can match several origins. */
  public boolean makesShards() {
    return patterns.size() > 1
        || patterns.stream().anyMatch(pattern -> Config.isPattern(pattern.toString()));
  }

  public boolean matches(TableOrigin origin) {
    return patterns.stream().anyMatch(pattern -> pattern.matches(origin));
  }

  /**
   * Whether two origins of one shard are not the same table. A table without {@code from} may be
   * fed by several of one database, but a setting that is pointed at another name says nothing of
   * that.
   */
  public boolean separates(TableOrigin held, TableOrigin next, String shard) {
    // A router's shard that has had only tombstones is known by its name alone.
    boolean named = !held.path().equals(shard);
    return held.isApartFrom(next)
        || (named && matches(next) && !matches(held) && !held.mayBe(next) && !next.mayBe(held));
  }

  /** Words for input that it does not match, but that has its table's own name. */
  public static String unmatched(TableOrigin origin) {
    return "It has input from %s, which its 'from' does not match. Add that origin to 'from', or name it in the 'from' of another table."
        .formatted(origin);
  }

  /** Whether it can match an origin that would otherwise feed the table of some name. */
  public boolean mayMatch(TableName name) {
    return patterns.stream()
        .anyMatch(
            pattern ->
                Stream.of(pattern.path(), pattern.path().substring(pattern.path().indexOf('.') + 1))
                    .anyMatch(name::matches));
  }

  /**
   * The database's name. The connector's comes before it if the pattern names connectors. Where one
   * database may have several of the shards, the schema's or the table's follows.
   */
  public String shardOf(TableOrigin origin) {
    OriginPattern own =
        patterns.stream()
            .filter(pattern -> pattern.matches(origin))
            .findFirst()
            .orElse(new OriginPattern(null, origin.path()));
    List<String> parts = new ArrayList<>(List.of(origin.database()));
    if (origin.database().isEmpty() || varies(own, OriginPattern::schema)) {
      parts.add(origin.schema());
    }
    if (origin.namespace().isEmpty() || varies(own, OriginPattern::table)) {
      parts.add(origin.table());
    }
    parts.removeIf(String::isEmpty);
    return (own.connector() == null ? "" : origin.connector() + ":") + String.join(".", parts);
  }

  private boolean varies(OriginPattern own, Function<OriginPattern, String> part) {
    return Config.isPattern(part.apply(own))
        || patterns.stream()
            .anyMatch(
                other ->
                    Objects.equals(other.connector(), own.connector())
                        && other.database().equals(own.database())
                        && !part.apply(other).equals(part.apply(own)));
  }

  @Override
  public String toString() {
    return patterns.toString();
  }
}
