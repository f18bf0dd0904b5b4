package dev.varve.model;

import static java.util.stream.Collectors.joining;

import dev.varve.testing.Hashes;
import dev.varve.testing.Row;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Privacy settings, and the files that a source would write if it obeyed them itself.
 *
 * @param leftOut the setting that leaves {@code note} out; empty if it stays
 * @param hashed any of the key's {@code id}, {@code name} and {@code amount}
 * @param computes whether {@code label} is added, from {@code name} as it came
 * @param filters whether rows of one tier, or of none, are outside
 */
record PrivacyRules(String leftOut, List<String> hashed, boolean computes, boolean filters) {
  private static final String LABEL = "label";

  /** A row outside the filter gets a key from here on, under which it meets no other row. */
  private static final int OUTSIDE = 777_000_000;

  static PrivacyRules draw(Dice dice) {
    return new PrivacyRules(
        dice.pick(
            List.of(
                "",
                "exclude_columns: ['no*']",
                "include_columns: [id, region, name, amount, tier, updated_at, label]")),
        Stream.of("id", Values.NAME, Values.AMOUNT).filter(column -> dice.chance(40)).toList(),
        dice.chance(50),
        dice.chance(50));
  }

  String yaml() {
    return "defaults: {%s}"
        .formatted(
            Stream.of(
                    leftOut,
                    "hash_columns: " + hashed,
                    computes ? "compute: {label: \"length(name) || '!'\"}" : "",
                    filters ? "where: tier <> 'c d'" : "")
                .filter(setting -> !setting.isEmpty())
                .collect(joining(", ")));
  }

  /** The file as the source writes it. Each row has its tier, and the rejected ones are inside. */
  InputFile sent(InputFile file) {
    return with(
        file,
        file.columns(),
        row -> {
          Map<String, String> values = new HashMap<>(row.values());
          if (filters
              && (row.isRejected() || InputRow.UNAVAILABLE.equals(values.get(Values.TIER)))) {
            values.put(Values.TIER, "gold");
          }
          return row.withValues(values);
        });
  }

  InputFile obeying(InputFile file) {
    List<String> columns = new ArrayList<>(file.columns());
    if (!leftOut.isEmpty()) {
      columns.remove(Values.NOTE);
    }
    if (computes && columns.contains(Values.NAME)) {
      columns.add(LABEL);
    }
    return with(file, columns, row -> obeying(row, file));
  }

  static boolean isOutside(Row row) {
    return row.line("id").matches("777\\d{6}");
  }

  private InputRow obeying(InputRow row, InputFile file) {
    if (filters
        && row.operation() != Operation.DELETE
        && row.values().getOrDefault(Values.TIER, "c d").equals("c d")) {
      List<String> parts = new ArrayList<>(Collections.nCopies(row.key().parts().size(), "x"));
      parts.set(0, String.valueOf(OUTSIDE + Math.floorMod(row.key().hashCode(), 1_000_000)));
      Key old = hashed(row.oldKey());
      if (file.isLoadPart()) {
        return InputRow.of(row.operation(), new Key(parts), Map.of(), row.stamp());
      }
      return row.oldKey().equals(row.key()) || old.parts().contains(null)
          ? InputRow.of(Operation.DELETE, old, Map.of(), row.stamp())
          : new InputRow(row.operation(), new Key(parts), old, Map.of(), row.stamp());
    }
    Map<String, String> values = new HashMap<>(row.values());
    String name = values.get(Values.NAME);
    if (computes && name != null && file.columns().contains(Values.NAME)) {
      values.put(LABEL, name.equals(InputRow.UNAVAILABLE) ? name : name.length() + "!");
    }
    if (!leftOut.isEmpty()) {
      values.remove(Values.NOTE);
    }
    values.replaceAll(
        (column, text) ->
            hashed.contains(column) && !text.equals(InputRow.UNAVAILABLE)
                ? Hashes.of(
                    text.matches("\\d+\\.\\d+")
                        ? new BigDecimal(text).stripTrailingZeros().toPlainString()
                        : text)
                : text);
    return new InputRow(
        row.operation(), hashed(row.key()), hashed(row.beforeImage()), values, row.stamp());
  }

  private Key hashed(Key key) {
    List<String> parts = new ArrayList<>(key.parts());
    if (hashed.contains("id") && parts.get(0) != null) {
      parts.set(0, Hashes.of(parts.get(0)));
    }
    return new Key(parts);
  }

  private static InputFile with(
      InputFile file, List<String> columns, UnaryOperator<InputRow> rows) {
    return new InputFile(
        file.path(), file.timeInName(), columns, file.rows().stream().map(rows).toList());
  }
}
