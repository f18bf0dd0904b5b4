package dev.varve.truth;

import static dev.varve.truth.DebeziumSetting.NO_SCHEMAS;
import static dev.varve.truth.DebeziumSetting.SHARDS_BY_FROM;
import static dev.varve.truth.DebeziumSetting.SHARDS_BY_ROUTER;
import static dev.varve.truth.DebeziumSetting.SHARDS_UNANNOUNCED;
import static dev.varve.truth.DebeziumSetting.VALUES_ONLY;

import dev.varve.truth.Bucket.View;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Writes the settings that the manual gives for a table of events, and answers truly. */
final class DebeziumOperator implements Operator {
  private final DebeziumSetup setup;
  private final List<Column> columns;

  private final int lastStep;
  private boolean namesShards;

  DebeziumOperator(DebeziumSetup setup, List<Column> columns, int lastStep) {
    this.setup = setup;
    this.columns = columns;

    this.lastStep = lastStep;
    namesShards = setup.has(SHARDS_BY_FROM);
  }

  String firstTable() {
    return setup.has(SHARDS_BY_FROM) || setup.has(SHARDS_BY_ROUTER)
        ? mergedTable()
        : setup.qualifiedTable(setup.shards().get(0));
  }

  @Override
  public Map<String, Object> settings(View view) {
    Map<String, Object> settings = new LinkedHashMap<>();
    if (setup.has(VALUES_ONLY)) {
      settings.put("key", Column.ID.name());
    }
    if (setup.has(NO_SCHEMAS) && columns.contains(Column.TOTAL)) {
      settings.put("columns", Map.of(Column.TOTAL.name(), "decimal(8,2)"));
      settings.put("decimal_encoding", "base64");
    }
    if (setup.has(NO_SCHEMAS) && columns.contains(Column.DUE)) {
      settings.put("columns", Map.of(Column.DUE.name(), "date"));
    }
    if (setup.has(SHARDS_BY_ROUTER)) {
      settings.put("path", "raw/" + setup.routedTopic());
    }
    if (namesShards) {
      String schema = setup.connector().schema();
      String databases =
          setup.shardsShareDatabaseName()
              ? "*:shop."
              : schema.isEmpty() ? "*." : "*." + schema + ".";
      settings.put("from", List.of(databases + setup.table()));
    }
    return settings;
  }

  @Override
  public Optional<Answer> answer(String message, View view) {
    if (setup.has(SHARDS_UNANNOUNCED) && !namesShards && message.contains("from")) {
      namesShards = true;
      return Optional.of(new NewTable(mergedTable()));
    }
    if (view.step() < lastStep) {
      return Optional.of(new Wait());
    }
    return Optional.empty();
  }

  private String mergedTable() {
    return "merged." + setup.table();
  }
}
