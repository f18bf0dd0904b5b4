package dev.varve.internal.command.dbt;

import dev.varve.DbtOptions;
import dev.varve.DbtSources;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Config;
import dev.varve.internal.format.Naming;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.workspace.OutputTables;
import dev.varve.internal.pipeline.workspace.TableChoice;
import dev.varve.internal.pipeline.workspace.Workspace;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/** Writes a {@code sources.yml}: one source for each namespace. Reads metadata only. */
public final class SourcesFile {
  private SourcesFile() {}

  public static DbtSources of(Config config, DbtOptions options) {
    return Workspace.read(
        config, (workspace, session) -> describe(workspace, session, config.naming(), options));
  }

  private static DbtSources describe(
      Workspace workspace, Session session, Naming naming, DbtOptions options) {
    DbtText text = DbtText.of(session);
    Map<String, List<Object>> namespaces = new TreeMap<>();
    List<String> described = new ArrayList<>();
    for (TableName source : TableChoice.matching(workspace.sourceTables(), options.tables())) {
      for (SourceTable table :
          SourceTable.of(OutputTables.load(workspace.catalog(), source), naming)) {
        namespaces
            .computeIfAbsent(source.namespace(), name -> new ArrayList<>())
            .add(table.entry(text, options));
        described.add(naming.namespace(source) + "." + table.table().name().name());
      }
    }
    List<Object> sources = new ArrayList<>();
    namespaces.forEach(
        (namespace, tables) -> {
          Map<String, Object> source = new LinkedHashMap<>();
          source.put("name", DbtText.plain(namespace));
          if (options.database() != null) {
            source.put("database", options.database());
          }
          source.put("schema", DbtText.plain(naming.namespace(new TableName(namespace, ""))));
          source.put("loader", "varve");
          source.put("tables", tables);
          sources.add(source);
        });
    return new DbtSources(
        described, DbtSources.HEADING + "\nversion: 2\n\n" + yaml(Map.of("sources", sources)));
  }

  private static String yaml(Object document) {
    DumperOptions style = new DumperOptions();
    style.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
    style.setIndicatorIndent(2);
    style.setIndentWithIndicator(true);
    style.setSplitLines(false);
    style.setDereferenceAliases(true);
    style.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
    return new Yaml(style).dump(document);
  }
}
