package dev.varve.internal.config;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.RowExpression;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Names;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What of a table's input may reach the lake, and in which form.
 *
 * @param include names and patterns, as are {@code exclude} and {@code hash}; empty for all columns
 * @param compute the SQL of each column that is replaced or added
 * @param where SQL; null for all rows
 * @param earlier for stored rows, the rule that has acted on them; null for the source's. What it
 *     has hashed is not hashed again, and goes unless {@code hash} still names it
 */
public record PrivacySettings(
    List<String> include,
    List<String> exclude,
    List<String> hash,
    Map<String, String> compute,
    @Nullable String where,
    @Nullable FieldRule earlier)
    implements Serializable {
  public static final PrivacySettings NONE =
      new PrivacySettings(List.of(), List.of(), List.of(), Map.of(), null);

  public static final List<String> SETTINGS =
      List.of("include_columns", "exclude_columns", "hash_columns", "compute", "where");

  /** Begins an entry that takes back one of a more general layer of the settings. */
  private static final String BUT_NOT = "!";

  /** For rows as the source sends them. */
  public PrivacySettings(
      List<String> include,
      List<String> exclude,
      List<String> hash,
      Map<String, String> compute,
      @Nullable String where) {
    this(include, exclude, hash, compute, where, null);
  }

  static PrivacySettings of(SettingsNode node) {
    Map<String, String> compute = new LinkedHashMap<>();
    node.get("compute")
        .entries()
        .forEach(
            (column, sql) -> {
              if (Names.contains(List.copyOf(compute.keySet()), column)) {
                throw node.get("compute").wrong("must name each column once");
              }
              fixed(sql).text().ifPresent(text -> compute.put(column, text));
            });
    return new PrivacySettings(
        names(node.get("include_columns")),
        names(node.get("exclude_columns")),
        names(node.get("hash_columns")),
        compute,
        fixed(node.get("where")).text().orElse(null));
  }

  /**
   * Checks what {@link #of} leaves out. It takes DuckDB, which the settings that a lake has
   * recorded can do without.
   */
  static void check(SettingsNode node, boolean hasHashKey) {
    if (!hasHashKey && !names(node.get("hash_columns")).isEmpty()) {
      throw node.get("hash_columns")
          .wrong("needs lake.hash_key, a secret such as '${VARVE_HASH_KEY}'");
    }
    Stream.concat(Stream.of(node.get("where")), node.get("compute").entries().values().stream())
        .forEach(
            sql -> {
              try {
                sql.text().ifPresent(RowExpression::parse);
              } catch (IllegalArgumentException e) {
                throw sql.wrong("is wrong: " + e.getMessage());
              }
            });
  }

  /** Whether a table's own list adds to that of the defaults. To replace it would store secrets. */
  static boolean addsUp(String setting) {
    return setting.equals("exclude_columns") || setting.equals("hash_columns");
  }

  /** The list of two layers together. An empty one takes back all of the earlier. */
  static JsonNode addedUp(SettingsNode earlier, SettingsNode later) {
    List<String> added = fixed(later).names();
    List<String> all = new ArrayList<>(added.isEmpty() ? List.of() : names(earlier));
    for (String name : added) {
      String plain = name.startsWith(BUT_NOT) ? name.substring(BUT_NOT.length()) : name;
      boolean known = all.removeIf(old -> Names.same(old, plain));
      if (plain.equals(name)) {
        all.add(name);
      } else if (!known) {
        throw later.wrong(
            "has '%s', but no more general setting lists '%s'".formatted(name, plain));
      }
    }
    ArrayNode list = Json.object().arrayNode();
    all.forEach(name -> list.add(SettingsNode.quoted(name)));
    return list;
  }

  private static List<String> names(SettingsNode node) {
    return fixed(node).names().stream().filter(name -> !name.startsWith(BUT_NOT)).toList();
  }

  /** The lake records these settings as they are written, and must notice when they change. */
  private static SettingsNode fixed(SettingsNode node) {
    if (node.hasVariable()) {
      throw node.wrong("cannot take a value from the environment. Write the value itself");
    }
    return node;
  }

  /** Whether input is stored as it comes. */
  public boolean isEmpty() {
    return equals(NONE);
  }

  /**
   * A table's columns as a decoder may go by them. It must not fit the source's values to a type
   * that these settings made, so such a type is unknown.
   */
  public Schema sourceColumns(Schema stored) {
    if (isEmpty()) {
      return stored;
    }
    FieldRule row = FieldRule.ofRow(this, stored.renames());
    List<Column> columns = new ArrayList<>();
    for (Column column : stored.columns()) {
      boolean computed =
          column.allNames().stream()
              .anyMatch(name -> Names.contains(List.copyOf(compute.keySet()), name));
      Type type =
          computed ? Type.Scalar.UNKNOWN : row.member(column.name()).beforeHashing(column.type());
      columns.add(new Column(column.name(), type, column.slots(), column.formerNames()));
    }
    return new Schema(columns, stored.renames());
  }

  /** The source's columns of which a key is made: its own, but for those that are computed. */
  public List<String> sourceKey(List<String> key) {
    List<String> computed = List.copyOf(compute.keySet());
    Map<String, String> parts = new LinkedHashMap<>();
    for (String part : key) {
      int own = Names.indexOf(computed, part);
      (own < 0
              ? List.of(part)
              : RowExpression.parse(requireNonNull(compute.get(computed.get(own)))).reads())
          .forEach(column -> parts.putIfAbsent(Names.fold(column), column));
    }
    return parts.isEmpty() ? key : List.copyOf(parts.values());
  }

  /**
   * The rule that tells what these settings have hashed in a stored row; null if nothing.
   *
   * @param plain the columns that have been given plain values again
   */
  public @Nullable FieldRule hashesBut(Collection<String> plain, Renames renames) {
    List<String> others =
        plain.stream().flatMap(column -> Stream.of(column, column + ".*")).toList();
    return hash.isEmpty()
        ? null
        : FieldRule.ofRow(new PrivacySettings(List.of(), others, hash, Map.of(), null), renames);
  }

  public Optional<RowExpression> filter() {
    return Optional.ofNullable(where).map(RowExpression::parse);
  }

  /** By column, in the order of the settings. */
  public Map<String, RowExpression> expressions() {
    Map<String, RowExpression> all = new LinkedHashMap<>();
    compute.forEach((column, sql) -> all.put(column, RowExpression.parse(sql)));
    return all;
  }
}
