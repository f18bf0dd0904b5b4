package dev.varve.internal.command.erase;

import static dev.varve.internal.base.sql.Sql.identifier;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.VarveException;
import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.TextValues;
import dev.varve.internal.base.schema.Type.Scalar;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.From;
import dev.varve.internal.config.SettingsNode;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.privacy.ComputedValues;
import dev.varve.internal.pipeline.privacy.PlainValues;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.files.ExportFiles;
import dev.varve.internal.pipeline.workspace.OutputTables;
import dev.varve.internal.pipeline.workspace.TableChoice;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.KeyValue;
import dev.varve.internal.state.changelog.TableLog;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads what a user asks to erase. No value enters SQL's text or a message. */
public final class GivenValues {
  private GivenValues() {}

  /** The rows of a file whose header names a table's key, or just one column. */
  public static List<Map<String, @Nullable String>> in(
      Config config, @Nullable String table, Path file) {
    return Workspace.read(
        config,
        (workspace, session) -> {
          List<String> key = List.of();
          Predicate<String> isKey = name -> false;
          if (table != null) {
            TableName name = TableChoice.one(workspace.sourceTables(), table);
            TableSettings settings =
                requireNonNull(OutputTables.load(workspace.catalog(), name).state())
                    .tableSettings();
            key = settings.key();
            isKey = settings::isKey;
          }
          return read(session, file, key, isKey);
        });
  }

  private static List<Map<String, @Nullable String>> read(
      Session session, Path file, List<String> key, Predicate<String> isKey) {
    ObjectNode keyOnly = Json.object().set("key", Json.tree(key));
    ExportFiles files =
        ExportFiles.read(session, file, TableSettings.of(new SettingsNode("", keyOnly)));
    session.forEach(
        Sql.of("%s LIMIT 1", files.malformed()),
        row -> {
          throw VarveException.wrongSettings(
              "Cannot read %s. Nothing was erased.", row.getString(1));
        });
    List<Map<String, @Nullable String>> all = new ArrayList<>();
    for (Slice slice : files.slices()) {
      List<Field> fields = slice.fields();
      List<Integer> parts =
          IntStream.range(0, fields.size())
              .filter(i -> fields.size() == 1 || isKey.test(fields.get(i).name()))
              .boxed()
              .toList();
      if (parts.isEmpty()) {
        throw VarveException.wrongSettings(
            "%s needs a header that names %s.",
            file,
            key.isEmpty()
                ? "just one column"
                : "the key: " + String.join(",", key) + ", or just one other column");
      }
      session.forEach(
          Sql.of(
              "SELECT %s FROM %s",
              Sql.list(parts, i -> Conversion.toText(Slice.alias(i), fields.get(i).type())),
              slice.rows().relation(session)),
          row -> {
            Map<String, @Nullable String> one = new LinkedHashMap<>();
            for (int part : parts) {
              one.put(fields.get(part).name(), row.getString(one.size() + 1));
            }
            all.add(one);
          });
    }
    if (all.isEmpty()) {
      throw VarveException.wrongSettings(
          "%s has no rows below its header. Nothing was erased.", file);
    }
    return all;
  }

  /** Whether some values are meant as a table's keys. Without its shard, a key is incomplete. */
  static boolean areKeys(TableSettings settings, List<Map<String, @Nullable String>> given) {
    List<String> key = settings.key();
    long parts = key.stream().filter(part -> !Names.same(part, From.SHARD)).count();
    return !key.isEmpty()
        && given.stream()
            .anyMatch(
                one ->
                    one.size() != 1
                        || (parts == 1 && one.keySet().stream().allMatch(settings::isKey)));
  }

  /** The one column that all the values are of. */
  static String column(List<Map<String, @Nullable String>> given) {
    String column = given.get(0).keySet().stream().findFirst().orElse("");
    for (Map<String, @Nullable String> one : given) {
      if (one.size() != 1 || !Names.contains(List.copyOf(one.keySet()), column)) {
        throw VarveException.wrongSettings(
            "Name one column to erase by, such as email=VALUE. Nothing was erased.");
      }
      if (one.values().stream().anyMatch(text -> text == null || text.isEmpty())) {
        throw VarveException.wrongSettings(
            "A value to erase is empty, and would match every row without one. Nothing was"
                + " erased.");
      }
    }
    return column;
  }

  /** A table of each value's number {@code n} and its {@code text}. */
  static Sql texts(Session session, List<Map<String, @Nullable String>> given) {
    return session.keep(
        "given",
        Sql.of("n BIGINT, text VARCHAR"),
        IntStream.range(0, given.size()).boxed().toList(),
        (row, i) -> row.append(i + 1L).append(given.get(i).values().iterator().next()));
  }

  /**
   * A table of the keys in the table's types, so that 007 finds the number 7. Each has its {@code
   * n}.
   */
  static Sql keys(
      Session session,
      Catalog catalog,
      TableLog log,
      Map<Long, Map<String, @Nullable String>> keys) {
    ComputedValues computed = new ComputedValues(session, catalog, log);
    List<Map<String, @Nullable String>> given = new ArrayList<>(keys.values());
    // The earlier forms stay among them, since the table may stop normalising or hashing its key.
    Set<List<Map<String, @Nullable String>>> forms = new LinkedHashSet<>();
    forms.add(computed.of(given));
    if (log.key().columns().stream().allMatch(part -> holdsSourceValues(part, computed))) {
      forms.add(given);
    }
    List.copyOf(forms).forEach(plain -> forms.add(PlainValues.stored(session, log, plain)));
    List<Sql> tables = new ArrayList<>();
    for (List<Map<String, @Nullable String>> form : forms) {
      Map<Long, Map<String, @Nullable String>> numbered = new TreeMap<>();
      keys.keySet().forEach(number -> numbered.put(number, form.get(numbered.size())));
      tables.add(Sql.of("FROM %s", typed(session, log, numbered)));
    }
    return session.keep("keys", Sql.unionAll(tables));
  }

  /** Whether a source's value fits a column, and cannot be another row's computed one. */
  private static boolean holdsSourceValues(Column column, ComputedValues computed) {
    return switch (computed.kindOf(column.name())) {
      case NOT_COMPUTED, OTHER -> true;
      case NORMALISED -> column.type() == Scalar.STRING;
      case WHOLE_KEY -> false;
    };
  }

  private static Sql typed(
      Session session, TableLog log, Map<Long, Map<String, @Nullable String>> keys) {
    keys.values().stream()
        .map(Map::keySet)
        .distinct()
        .forEach(names -> requireWholeKey(session, log, names));
    if (keys.values().stream()
        .anyMatch(values -> values.values().stream().allMatch(Objects::isNull))) {
      throw VarveException.wrongSettings("A key to erase is empty. Nothing was erased.");
    }
    Key key = log.key();
    Sql given =
        session.keep(
            "given",
            Sql.of(
                "n BIGINT, %s",
                Sql.list(key.aliases(), alias -> Sql.of("%s VARCHAR", asGiven(alias)))),
            keys.entrySet(),
            (row, numbered) -> {
              Map<Sql, @Nullable String> byAlias = new HashMap<>();
              numbered
                  .getValue()
                  .forEach(
                      (column, text) ->
                          byAlias.put(Schema.alias(log.schema().indexOf(column)), text));
              row.append(numbered.getKey().longValue());
              for (Sql alias : key.aliases()) {
                row.append(byAlias.get(alias));
              }
            });
    List<Sql> typed = new ArrayList<>();
    for (Column column : key.columns()) {
      Sql alias = key.aliases().get(typed.size());
      typed.add(
          Sql.of(
              "%s AS %s",
              TextValues.parse(
                  asGiven(alias), column.type().stored(), log.settings().capture().times()),
              alias));
    }
    Sql rows = Sql.of("(SELECT *, %s FROM %s)", Sql.list(typed), given);
    for (Column column : key.columns()) {
      Sql alias = key.aliases().get(key.columns().indexOf(column));
      session.forEach(
          Sql.of(
              "SELECT n FROM %s WHERE %s IS NOT NULL AND %s IS NULL ORDER BY n LIMIT 1",
              rows, asGiven(alias), alias),
          row -> {
            throw VarveException.wrongSettings(
                "%s cannot be a value of '%s', which is of type %s. Nothing was erased.",
                keys.size() == 1 ? "That" : "Entry " + row.getLong(1),
                column.name(),
                column.type().spelling());
          });
    }
    return session.keep("keys", Sql.of("SELECT n, %s FROM %s", key, rows));
  }

  /** It fails with the message that explain gives. */
  private static void requireWholeKey(Session session, TableLog log, Set<String> names) {
    Map<String, @Nullable String> blank = new LinkedHashMap<>();
    names.forEach(name -> blank.put(name, null));
    KeyValue.of(session, log, blank);
  }

  /** The column that holds a part of the key as the user wrote it. */
  private static Sql asGiven(Sql alias) {
    return identifier("g" + alias.text());
  }
}
