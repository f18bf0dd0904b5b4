package dev.varve.model;

import dev.varve.testing.Format;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;

/** A scenario's settings. Partitions, tuning and storage must make no difference to any row. */
record TableSetup(
    List<String> key,
    boolean hasTime,
    boolean hasSequence,
    HistoryRules history,
    List<String> outputs,
    List<String> partitionBy,
    List<String> tuning,
    List<String> storage) {
  static final String FOLDER = "items/";
  static final String TABLE = "main.items";
  static final String TIME = "ts";
  static final String SEQUENCE = "seq";
  private static final int BATCH_FILES = 2;

  static TableSetup draw(Dice dice) {
    return new TableSetup(
        dice.has(Feature.COMPOSITE_KEY) ? List.of("id", "region") : List.of("id"),
        dice.has(Feature.LOADS) || !dice.chance(Feature.TIMES_FROM_NAMES, 50),
        dice.has(Feature.SEQUENCES),
        new HistoryRules(
            dice.has(Feature.IGNORED_COLUMN) ? List.of(Values.AMOUNT) : List.of(),
            dice.has(Feature.DELETE_ROWS),
            dice.has(Feature.ROW_TIME) ? Values.UPDATED_AT : null,
            dice.has(Feature.OPEN_END) ? LocalDate.of(2250, 1, 1) : null),
        dice.chance(55)
            ? List.of("mirror", "history")
            : List.of(dice.chance(65) ? "mirror" : "history"),
        dice.has(Feature.PARTITIONS) ? drawPartitions(dice) : List.of(),
        List.of(
                "batch_files: " + BATCH_FILES,
                "task_rows: 5",
                "compare_rows: 0, test_shortcuts: {small_load_rows: 0}")
            .stream()
            .filter(setting -> dice.chance(40))
            .toList(),
        drawStorage(dice));
  }

  /** Left alone, tables this small would only ever be rewritten. */
  private static List<String> drawStorage(Dice dice) {
    List<String> modes =
        List.of("position_deletes", "position_deletes", "copy_on_write", "deletion_vectors");
    List<String> storage = new ArrayList<>(List.of("write_mode: " + dice.pick(modes)));
    addIf(storage, dice.chance(75), "rewrite_below: 0");
    addIf(storage, dice.chance(30), "upkeep: {keep_commits: 1}");
    return storage;
  }

  private static List<String> drawPartitions(Dice dice) {
    List<String> choices =
        List.of(Values.TIER, "day(" + Values.UPDATED_AT + ")", "bucket(3, id)", "id");
    List<String> chosen = new ArrayList<>(List.of(dice.pick(choices)));
    if (!chosen.contains(Values.TIER) && dice.chance(30)) {
      chosen.add(Values.TIER);
    }
    return chosen;
  }

  /** A format that lacks the write mode gets its usual one. */
  TableSetup in(Format format) {
    List<String> known =
        storage.stream()
            .filter(
                setting ->
                    !setting.startsWith("write_mode")
                        || setting.endsWith("copy_on_write")
                        || format.markingModes().stream().anyMatch(setting::endsWith))
            .toList();
    return new TableSetup(key, hasTime, hasSequence, history, outputs, partitionBy, tuning, known);
  }

  boolean takesInOneBatch(int files) {
    return files <= BATCH_FILES || !tuning.contains("batch_files: " + BATCH_FILES);
  }

  TableSetup withoutShortcuts() {
    List<String> plain = List.of("test_shortcuts: {off: all}");
    return new TableSetup(key, hasTime, hasSequence, history, outputs, partitionBy, plain, storage);
  }

  String yaml() {
    List<String> table = new ArrayList<>(List.of("key: " + key, "outputs: " + outputs));
    table.addAll(storage);
    addIf(table, hasTime, "time: " + TIME);
    addIf(table, hasSequence, "sequence: [" + SEQUENCE + "]");
    addIf(table, history.rowTime() != null, "row_time: " + history.rowTime());
    addIf(
        table,
        !partitionBy.isEmpty(),
        "partition_by: ['" + String.join("', '", partitionBy) + "']");

    List<String> rules = new ArrayList<>();
    addIf(rules, !history.ignored().isEmpty(), "ignore: " + history.ignored());
    addIf(rules, history.recordsDeletes(), "deletes: record");
    addIf(rules, history.openEnd() != null, "open_end: " + history.openEnd());
    addIf(table, !rules.isEmpty(), "history: {" + String.join(", ", rules) + "}");

    return """
    tuning: {%s}
    tables:
      %s:
        %s
    """
        .formatted(String.join(", ", tuning), TABLE, String.join("\n    ", table));
  }

  private static void addIf(List<String> settings, boolean wanted, String setting) {
    if (wanted) {
      settings.add(setting);
    }
  }
}
