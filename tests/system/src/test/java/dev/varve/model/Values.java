package dev.varve.model;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Invents keys, columns and values, from sets so small that they often meet again. */
record Values(Dice dice) {
  static final String NAME = "name";
  static final String AMOUNT = "amount";
  static final String TIER = "tier";
  static final String UPDATED_AT = "updated_at";
  static final String NOTE = "note";

  private static final List<String> COLUMNS = List.of(NAME, AMOUNT, TIER, UPDATED_AT, NOTE);

  /** With few rows to a task, the long one has the fold carry references in place of values. */
  private static final List<String> TEXTS =
      List.of("oak", "elm".repeat(600), "", "NULL", "a, \"b\"", "Åsa");

  private static final List<String> INTEGERS = List.of("1", "2", "-3", "9000000000");
  private static final List<String> DECIMALS = List.of("1.0", "1.5", "1.50", "2.125");
  private static final List<String> NOT_NUMBERS = List.of("n/a", "007");

  List<Key> keys() {
    List<Key> keys = new ArrayList<>();
    if (dice.has(Feature.COMPOSITE_KEY)) {
      keys.addAll(
          List.of(Key.of("1", null), Key.of("1", ""), Key.of(null, "x"), Key.of("2", null)));
      keys.addAll(
          List.of(Key.of("1", "2x"), Key.of("12", "x"), Key.of("1", "x"), Key.of("2", "x")));
    } else {
      for (String id : List.of("0", "1", "2", "3", "10", "11", "-4", "9000000000")) {
        keys.add(Key.of(id));
      }
    }
    keys = new ArrayList<>(dice.shuffled(keys).subList(0, dice.between(2, keys.size())));
    if (dice.chance(Feature.CHANGING_TYPES, 30)) {
      keys.add(dice.has(Feature.COMPOSITE_KEY) ? Key.of("k1", "x") : Key.of("k1"));
    }
    return keys;
  }

  /** The data columns of one file. Those that partition or date the rows are in all of them. */
  List<String> columns() {
    if (!dice.has(Feature.CHANGING_COLUMNS)) {
      return List.of(NAME, AMOUNT, TIER, UPDATED_AT);
    }
    return dice.shuffled(COLUMNS).stream()
        .filter(column -> column.equals(TIER) || column.equals(UPDATED_AT) || dice.chance(65))
        .toList();
  }

  Map<String, String> newRow(Instant now) {
    Map<String, String> row = new HashMap<>();
    COLUMNS.forEach(column -> redraw(row, column, now));
    return row;
  }

  /** Often differs in one column only, or not at all. */
  Map<String, String> edited(Map<String, String> before, Instant now) {
    Map<String, String> row = new HashMap<>(before);
    for (int edits = dice.pick(List.of(0, 1, 1, 2, 4)); edits > 0; edits--) {
      redraw(row, dice.pick(List.of(NAME, AMOUNT, AMOUNT, TIER, UPDATED_AT, NOTE)), now);
    }
    if (dice.chance(Feature.ROW_TIME, 50)) {
      redraw(row, UPDATED_AT, now);
    }
    return row;
  }

  private void redraw(Map<String, String> row, String column, Instant now) {
    if (dice.chance(12)) {
      row.remove(column);
      return;
    }
    row.put(
        column,
        switch (column) {
          case AMOUNT -> amount();
          case TIER -> dice.pick(List.of("gold", "a/b", "c d"));
          case UPDATED_AT -> Csv.timestamp(now.plusSeconds(rowTimeOffset()));
          default -> dice.pick(TEXTS);
        });
  }

  private int rowTimeOffset() {
    return dice.pick(List.of(0, -1, -60, -600, -3600, -86_400, 60));
  }

  private String amount() {
    if (dice.chance(Feature.CHANGING_TYPES, 7)) {
      return dice.pick(NOT_NUMBERS);
    }
    return dice.pick(dice.chance(Feature.CHANGING_TYPES, 30) ? DECIMALS : INTEGERS);
  }
}
