package dev.varve.internal.pipeline.source.events;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The names of an object's members, in order. Objects that have the same ones share it. */
final class MemberNames {
  private final String[] names;
  private final Map<String, Integer> positions;
  private @Nullable Boolean differBeyondCase;

  MemberNames(String[] names) {
    this.names = names;
    this.positions = new HashMap<>(2 * names.length);
    for (int i = 0; i < names.length; i++) {
      positions.put(names[i], i);
    }
  }

  int size() {
    return names.length;
  }

  String get(int position) {
    return names[position];
  }

  /** -1 for a name that is not among them. */
  int positionOf(@Nullable Object name) {
    Integer position = positions.get(name);
    return position == null ? -1 : position;
  }

  boolean hasRepeats() {
    return positions.size() < names.length;
  }

  /** Whether no two of them are the same but for letter case. */
  boolean differBeyondCase() {
    Boolean known = differBeyondCase;
    if (known == null) {
      known = Values.caseTwinAmong(positions.keySet()).isEmpty();
      differBeyondCase = known;
    }
    return known;
  }
}
