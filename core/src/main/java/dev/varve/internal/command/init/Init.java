package dev.varve.internal.command.init;

import static java.util.stream.Collectors.toSet;

import dev.varve.Draft;
import dev.varve.InitOptions;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.DuckDb;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.RemoteReads;
import dev.varve.internal.base.store.Transfers;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.command.init.definitions.Definition;
import dev.varve.internal.command.init.definitions.Definitions;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.exec.TaskRunners;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.files.SourceSamples;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The init command: drafts settings from a sample of the source. It writes nothing, and does not
 * open the lake.
 */
public final class Init {
  private Init() {}

  public static Draft execute(Config config, InitOptions options) {
    if (!config.sourceKind().equals("path")) {
      throw VarveException.wrongSettings(
          "init looks at files. A source of the kind '%s' names its tables and keys itself.",
          config.sourceKind());
    }
    List<String> warnings = new ArrayList<>();
    Definitions definitions = Definitions.read(options, warnings::add);
    Map<TableName, TableSamples> tables = sample(config, definitions, warnings);
    if (tables.isEmpty()) {
      throw VarveException.wrongSettings(
          "There are no data files in %s. Point --from at the folder that holds them.",
          config.sourceFolder());
    }
    addTablesWithoutFiles(tables, definitions);
    List<TablePlan> plans =
        plan(
            tables,
            definitions,
            CaptureConventions.of(plan(tables, definitions, CaptureConventions.UNKNOWN)));
    return new Draft(
        plans.stream().map(TablePlan::report).toList(),
        warnings,
        SettingsText.of(config, Location.of(options.folder()), plans));
  }

  private static Map<TableName, TableSamples> sample(
      Config config, Definitions definitions, List<String> warnings) {
    Map<TableName, TableSamples> tables = new TreeMap<>();
    Tuning tuning = config.tuning();
    try (Scratch scratch = Scratch.under(Path.of(System.getProperty("java.io.tmpdir")));
        Transfers transfers = new Transfers();
        DuckDb database =
            new DuckDb(
                tuning.databaseMemory(),
                tuning.threads(),
                scratch.next(".spill"),
                0,
                new RemoteReads(scratch.newFolder(), 0, transfers))) {
      List<Map<TableName, TableSamples>> folders =
          SourceSamples.look(
              config,
              scratch,
              transfers,
              warnings,
              folder -> {
                try (Session session =
                    TaskRunners.localSession(database, scratch, tuning, tuning.databaseMemory())) {
                  return Sampler.read(folder, session, columnsOf(folder.table(), definitions));
                }
              });
      for (Map<TableName, TableSamples> folder : folders) {
        folder.forEach(
            (table, seen) ->
                tables.computeIfAbsent(table, name -> new TableSamples()).addAll(seen));
      }
    }
    return tables;
  }

  private static Set<String> columnsOf(TableName table, Definitions definitions) {
    return definitions.of(table, Set.of()).stream()
        .flatMap(definition -> definition.columns().stream())
        .map(column -> Names.fold(column.name()))
        .collect(toSet());
  }

  /** DMS makes no folder for an empty table, whose first change would then lack a key. */
  private static void addTablesWithoutFiles(
      Map<TableName, TableSamples> tables, Definitions definitions) {
    Set<String> namespaces = namespaces(tables);
    Set<String> found =
        tables.keySet().stream().map(table -> Names.fold(table.toString())).collect(toSet());
    for (Definition definition : definitions.all()) {
      TableName name = new TableName(definition.schema(), definition.name());
      if (!definition.key().isEmpty()
          && namespaces.contains(Names.fold(name.namespace()))
          && !found.contains(Names.fold(name.toString()))) {
        tables.put(name, new TableSamples());
      }
    }
  }

  private static List<TablePlan> plan(
      Map<TableName, TableSamples> tables,
      Definitions definitions,
      CaptureConventions conventions) {
    Set<String> namespaces = namespaces(tables);
    return tables.entrySet().stream()
        .map(
            table ->
                TablePlan.of(
                    table.getKey(),
                    table.getValue(),
                    definitions.of(table.getKey(), namespaces),
                    conventions))
        .toList();
  }

  private static Set<String> namespaces(Map<TableName, TableSamples> tables) {
    return tables.keySet().stream().map(table -> Names.fold(table.namespace())).collect(toSet());
  }
}
