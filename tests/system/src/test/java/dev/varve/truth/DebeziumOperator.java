package dev.varve.truth;

import static dev.varve.truth.DebeziumSetting.NO_SCHEMAS;
import static dev.varve.truth.DebeziumSetting.SHARDS_BY_FROM;
import static dev.varve.truth.DebeziumSetting.SHARDS_BY_ROUTER;
import static dev.varve.truth.DebeziumSetting.SHARDS_UNANNOUNCED;
import static dev.varve.truth.DebeziumSetting.VALUES_ONLY;

import dev.varve.truth.Bucket.View;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Writes the settings that the manual gives for a table of events, and answers truly. */
final class DebeziumOperator implements Operator {
  private final DebeziumSetup setup;
  private final List<Column> columns;

  private final Set<String> ofFiltered = new HashSet<>();
  private final Set<String> ofRepairs = new HashSet<>();
  private int lastStep;

  /** The files of the last run that went through, and of the present one unless it has to wait. */
  private Set<String> taken = Set.of();

  private Set<String> offered = Set.of();
  private int step = -1;
  private boolean callsSnapshotsPartial;
  private boolean namesShards;

  DebeziumOperator(DebeziumSetup setup, List<Column> columns) {
    this.setup = setup;
    this.columns = columns;

    namesShards = setup.has(SHARDS_BY_FROM);
  }

  void learnOfFilteredSnapshot(Set<String> files) {
    ofFiltered.addAll(files);
  }

  /** One that alone shows which rows have been deleted. */
  void learnOfRepairingSnapshot(Set<String> files) {
    ofRepairs.addAll(files);
  }

  void learnOfEnd(int step) {
    lastStep = step;
  }

  String firstTable() {
    return setup.has(SHARDS_BY_FROM) || setup.has(SHARDS_BY_ROUTER)
        ? mergedTable()
        : setup.qualifiedTable(setup.shards().get(0));
  }

  @Override
  public Map<String, Object> settings(View view) {
    if (view.step() != step) {
      step = view.step();
      taken = offered;
      offered = view.files().keySet();
      callsSnapshotsPartial = false;
    }
    Map<String, Object> settings = new LinkedHashMap<>();
    if (callsSnapshotsPartial) {
      settings.put("snapshots", "partial");
    }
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
    boolean isFiltered = ofFiltered.stream().anyMatch(message::contains);
    // The setting holds for all snapshots that a run reads.
    boolean readsRepair =
        ofRepairs.stream()
            .anyMatch(file -> view.files().containsKey(file) && !taken.contains(file));
    if (message.contains("snapshots: partial") && isFiltered && !readsRepair) {
      callsSnapshotsPartial = true;
      return Optional.of(new NewSettings());
    }
    if (view.step() < lastStep) {
      offered = taken;
      return Optional.of(new Wait());
    }
    return message.contains("--accept-load") && !isFiltered
        ? Optional.of(new Flag("--accept-load"))
        : Optional.empty();
  }

  private String mergedTable() {
    return "merged." + setup.table();
  }
}
