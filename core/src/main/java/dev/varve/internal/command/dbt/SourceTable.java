package dev.varve.internal.command.dbt;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.varve.DbtOptions;
import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.OutputSettings;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.Naming;
import dev.varve.internal.format.StoredField;
import dev.varve.internal.format.Table;
import dev.varve.internal.pipeline.workspace.OutputTables;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.Key;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * One of the three tables, as an entry of a dbt source.
 *
 * @param unique the columns that tell its rows apart; empty if none do
 * @param loadedAt the column that says when a row was written
 */
record SourceTable(Output output, Table table, List<String> unique, String loadedAt) {
  /** The mirror, history and changelog, as far as they exist and are kept up. */
  static List<SourceTable> of(OutputTables tables, Naming naming) {
    ChangelogMarker state = tables.state();
    if (state == null) {
      return List.of();
    }
    TableSettings settings = state.tableSettings();
    List<SourceTable> found = new ArrayList<>();
    for (Output output : List.of(Output.MIRROR, Output.HISTORY)) {
      Table table = tables.derived().get(output);
      if (table != null && settings.derived().contains(output)) {
        OutputSettings layout = settings.layout(output);
        List<String> unique =
            new ArrayList<>(
                Key.of(state.schema(), settings.key()).columns().stream()
                    .map(Column::name)
                    .toList());
        if (output == Output.HISTORY && !unique.isEmpty()) {
          unique.add(layout.name(AddedColumn.VALID_FROM));
        }
        found.add(
            new SourceTable(
                output,
                table,
                unique.stream().map(naming::name).toList(),
                naming.name(layout.name(AddedColumn.APPLIED_AT))));
      }
    }
    found.add(
        new SourceTable(
            Output.CHANGELOG,
            requireNonNull(tables.changelog()),
            List.of(),
            naming.name(state.field(AddedColumn.INGESTED_AT).name())));
    return found;
  }

  Map<String, Object> entry(DbtText text, DbtOptions options) {
    Map<String, Object> entry = new LinkedHashMap<>();
    entry.put("name", DbtText.plain(table.name().name()));
    entry.put("description", description());
    entry.put("config", freshness(text, options));
    if (unique.size() > 1) {
      // A row value needs no package, and unlike joined text it cannot confuse two keys.
      String row = unique.stream().map(text::sql).collect(joining(", ", "(", ")"));
      entry.put(
          "data_tests", List.of(Map.of("unique", Map.of("arguments", Map.of("column_name", row)))));
    }
    entry.put("columns", table.shownFields().stream().map(field -> column(field, text)).toList());
    return entry;
  }

  private String description() {
    return switch (output) {
      case MIRROR -> "The source table as it is now.";
      case HISTORY -> "Each state that a row of the source table has held, and when.";
      case CHANGELOG -> "Every change received, repeats included.";
    };
  }

  private Map<String, Object> column(StoredField field, DbtText text) {
    Map<String, Object> column = new LinkedHashMap<>();
    column.put("name", DbtText.plain(field.name()));
    column.put("data_type", DbtText.plain(field.type().spelling()));
    if (text.needsQuotes(field.name())) {
      column.put("quote", true);
    }
    // A part of a compound key may be NULL.
    if (unique.size() == 1 && Names.contains(unique, field.name())) {
      column.put("data_tests", List.of("unique", "not_null"));
    }
    return column;
  }

  private Map<String, Object> freshness(DbtText text, DbtOptions options) {
    Map<String, Object> limits = new LinkedHashMap<>();
    Optional.ofNullable(options.warnAfter()).ifPresent(age -> limits.put("warn_after", age(age)));
    Optional.ofNullable(options.errorAfter()).ifPresent(age -> limits.put("error_after", age(age)));
    Map<String, Object> config = new LinkedHashMap<>();
    config.put("loaded_at_field", DbtText.plain(text.sql(loadedAt)));
    if (!limits.isEmpty()) {
      config.put("freshness", limits);
    }
    return config;
  }

  private static Map<String, Object> age(Duration age) {
    boolean hours = age.toMinutesPart() == 0;
    return new TreeMap<>(
        Map.of(
            "count", hours ? age.toHours() : age.toMinutes(), "period", hours ? "hour" : "minute"));
  }
}
