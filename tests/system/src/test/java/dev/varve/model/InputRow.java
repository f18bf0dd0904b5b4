package dev.varve.model;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One row of input, before any file format.
 *
 * @param beforeImage the old key, in which a NULL part means unchanged
 * @param values the data columns outside the key, as written; NULLs are left out
 */
record InputRow(
    Operation operation, Key key, Key beforeImage, Map<String, String> values, Stamp stamp) {
  static final String UNAVAILABLE = "__debezium_unavailable_value";

  /** What the capture adds to a row. A garbled stamp has a time that cannot be read. */
  record Stamp(@Nullable Instant time, @Nullable String sequence, boolean garbled) {
    static final Stamp GARBLED = new Stamp(null, null, true);

    static Stamp of(@Nullable Instant time, @Nullable String sequence) {
      return new Stamp(time, sequence, false);
    }
  }

  static InputRow of(Operation operation, Key key, Map<String, String> values, Stamp stamp) {
    return new InputRow(operation, key, Key.allNull(key.parts().size()), values, stamp);
  }

  InputRow withValues(Map<String, String> newValues) {
    return new InputRow(operation, key, beforeImage, newValues, stamp);
  }

  InputRow withTime(@Nullable Instant time) {
    Stamp newStamp = new Stamp(time, stamp.sequence(), stamp.garbled());
    return new InputRow(operation, key, beforeImage, values, newStamp);
  }

  boolean isRejected() {
    return key.isAllNull() || stamp.garbled();
  }

  /** Whether the row changes its key, and leaves values unavailable. */
  boolean inherits() {
    return operation != Operation.DELETE
        && !oldKey().equals(key)
        && values.containsValue(UNAVAILABLE);
  }

  /** The same as {@link #key} unless the row changes its key. */
  Key oldKey() {
    return beforeImage.filledFrom(key);
  }
}
