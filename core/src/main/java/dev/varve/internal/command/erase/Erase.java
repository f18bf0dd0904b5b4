package dev.varve.internal.command.erase;

import static dev.varve.internal.base.sql.Sql.identifier;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.Erasure;
import dev.varve.Erasure.OtherTable;
import dev.varve.ErasurePending;
import dev.varve.VarveException;
import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Conversion;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.TextValues;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.SettingsNode;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.erase.Eraser;
import dev.varve.internal.pipeline.erase.ErasureReport;
import dev.varve.internal.pipeline.source.Slice;
import dev.varve.internal.pipeline.source.files.ExportFiles;
import dev.varve.internal.pipeline.workspace.OutputTables;
import dev.varve.internal.pipeline.workspace.TableChoice;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.changelog.Key;
import dev.varve.internal.state.changelog.KeyValue;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.erasures.ErasedKeys;
import dev.varve.internal.state.erasures.Erasures;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The {@code erase} command. */
public final class Erase {
  private Erase() {}

  /** Without keys it only finishes an erasure that was interrupted. */
  public static Erasure execute(
      Config config, String table, List<Map<String, @Nullable String>> keys) {
    return Workspace.change(
        config,
        (workspace, session) -> {
          Catalog catalog = workspace.catalog();
          TableName name = TableChoice.one(workspace.sourceTables(), table);
          Erasures erasures = new Erasures(session, catalog);
          List<OtherTable> others = otherHolders(session, catalog, name, keys);
          if (!keys.isEmpty()) {
            TableLog log =
                TableLog.read(
                    session, catalog, name, catalog.load(Output.CHANGELOG.of(name)).orElseThrow());
            erasures.request(log, typed(session, log, keys));
          }
          List<String> requests = erasures.unfinished().get(name);
          Eraser eraser = new Eraser(session, workspace, name);
          if (requests == null) {
            eraser.requireNoFilesLeft(new Erasure(name.toString(), 0, 0, 0, List.of(), 0));
            throw VarveException.wrongSettings(
                "Name a key to erase, such as id=7. No erasure in %s is unfinished.", name);
          }
          try {
            return eraser.carryOut(requests, keys.size()).withOtherTables(others);
          } catch (ErasurePending pending) {
            throw new ErasurePending(
                pending.erasure().withOtherTables(others), requireNonNull(pending.getMessage()));
          }
        });
  }

  public static Erasure preview(
      Config config, String table, List<Map<String, @Nullable String>> keys) {
    if (keys.isEmpty()) {
      throw VarveException.wrongSettings("Name a key to erase, such as id=7.");
    }
    return Workspace.read(
        config,
        (workspace, session) -> {
          Catalog catalog = workspace.catalog();
          TableName name = TableChoice.one(workspace.sourceTables(), table);
          return preview(session, catalog, name, keys)
              .withOtherTables(otherHolders(session, catalog, name, keys));
        });
  }

  private static Erasure preview(
      Session session, Catalog catalog, TableName name, List<Map<String, @Nullable String>> keys) {
    TableLog log = OutputTables.load(catalog, name).soundLog(session, catalog, name);
    ErasedKeys erased = new Erasures(session, catalog).ifRequested(log, typed(session, log, keys));
    return ErasureReport.preview(session, catalog, log, erased, keys.size());
  }

  private static List<OtherTable> otherHolders(
      Session session, Catalog catalog, TableName name, List<Map<String, @Nullable String>> keys) {
    return RelatedTables.of(catalog, name, keys).stream()
        .filter(other -> mayHold(session, catalog, other))
        .toList();
  }

  private static boolean mayHold(Session session, Catalog catalog, OtherTable other) {
    try {
      Erasure there = preview(session, catalog, TableName.parse(other.table()), other.keys());
      return there.changelogRows() + there.rejects() > 0;
    } catch (VarveException e) {
      // It has another key, or is damaged. That must not hold up this table's erasure.
      return true;
    }
  }

  public static List<Map<String, @Nullable String>> keysIn(Config config, String table, Path file) {
    return Workspace.read(
        config,
        (workspace, session) -> {
          TableName name = TableChoice.one(workspace.sourceTables(), table);
          TableSettings settings =
              requireNonNull(OutputTables.load(workspace.catalog(), name).state()).tableSettings();
          ObjectNode keyOnly = Json.object().set("key", Json.tree(settings.key()));
          ExportFiles files =
              ExportFiles.read(session, file, TableSettings.of(new SettingsNode("", keyOnly)));
          session.forEach(
              Sql.of("%s LIMIT 1", files.malformed()),
              row -> {
                throw VarveException.wrongSettings(
                    "Cannot read %s. Nothing was erased.", row.getString(1));
              });
          List<Map<String, @Nullable String>> keys = new ArrayList<>();
          for (Slice slice : files.slices()) {
            List<Integer> parts =
                IntStream.range(0, slice.fields().size())
                    .filter(i -> settings.isKey(slice.fields().get(i).name()))
                    .boxed()
                    .toList();
            if (parts.isEmpty()) {
              throw VarveException.wrongSettings(
                  "%s needs a header that names the key: %s.",
                  file, String.join(",", settings.key()));
            }
            session.forEach(
                Sql.of(
                    "SELECT %s FROM %s",
                    Sql.list(
                        parts,
                        i -> Conversion.toText(Slice.alias(i), slice.fields().get(i).type())),
                    slice.rows().relation(session)),
                row -> {
                  Map<String, @Nullable String> key = new LinkedHashMap<>();
                  for (int part : parts) {
                    key.put(slice.fields().get(part).name(), row.getString(key.size() + 1));
                  }
                  keys.add(key);
                });
          }
          return keys;
        });
  }

  /** A table of the keys in the table's types, so that 007 finds the number 7. */
  private static Sql typed(
      Session session, TableLog log, List<Map<String, @Nullable String>> keys) {
    // This checks the columns' names, with the message that explain gives.
    keys.stream()
        .collect(toMap(Map::keySet, key -> key, (first, next) -> first))
        .values()
        .forEach(key -> KeyValue.of(session, log, key));
    if (keys.stream().anyMatch(values -> values.values().stream().allMatch(Objects::isNull))) {
      throw VarveException.wrongSettings("A key to erase is empty. Nothing was erased.");
    }
    Key key = log.key();
    Sql given =
        session.keep(
            "given",
            Sql.list(key.aliases(), alias -> Sql.of("%s VARCHAR", asGiven(alias))),
            keys,
            (row, values) -> {
              Map<Sql, @Nullable String> byAlias = new HashMap<>();
              values.forEach(
                  (column, text) -> byAlias.put(Schema.alias(log.schema().indexOf(column)), text));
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
    for (Sql alias : key.aliases()) {
      session.forEach(
          Sql.of(
              "SELECT %1$s FROM %2$s WHERE %1$s IS NOT NULL AND %3$s IS NULL LIMIT 1",
              asGiven(alias), rows, alias),
          row -> {
            throw VarveException.wrongSettings(
                "'%s' cannot be a value of the key of %s. Nothing was erased.",
                row.getString(1), log.table());
          });
    }
    return session.keep("keys", Sql.of("SELECT %s FROM %s", key, rows));
  }

  /** The column that holds a part of the key as the user wrote it. */
  private static Sql asGiven(Sql alias) {
    return identifier("g" + alias.text());
  }
}
