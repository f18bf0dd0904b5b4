package dev.varve.model;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A value that has been erased from a column. The tables are those of all the input, less the
 * versions that have the value.
 */
record ErasedValue(String column, String value) {
  /** No column has an empty name. */
  static final ErasedValue NONE = new ErasedValue("", "");

  /**
   * What later updates can take from a row. A partial update of an erased row is erased too, unless
   * it names somebody else.
   */
  Map<String, String> left(
      InputRow row, @Nullable Map<String, String> previous, Map<String, String> filled) {
    boolean buildsOnIt =
        previous != null
            && isIn(previous)
            && row.values().containsValue(InputRow.UNAVAILABLE)
            && List.of("", InputRow.UNAVAILABLE).contains(row.values().getOrDefault(column, ""));
    return buildsOnIt || isIn(filled) ? new HashMap<>(Map.of(column, value)) : filled;
  }

  State shown(State state) {
    return isIn(state.values()) ? new State(state.time(), State.Cause.DELETE, Map.of()) : state;
  }

  private boolean isIn(Map<String, String> values) {
    return value.equals(values.get(column));
  }
}
