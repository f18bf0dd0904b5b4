package dev.varve.internal.pipeline.source.events.json;

import dev.varve.internal.base.util.Names;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The names of an object's members, in order. Objects that have the same ones share it. */
public final class MemberNames {
  private static final int SEVERAL = -1;

  private final String[] names;
  private final Map<String, Integer> positions;

  /**
   * By a name's hash: its position plus one, or 0 if none has that hash. Decoding an event asks for
   * dozens of names, and this answers most of them sooner than the map.
   */
  private final int[] slots;

  private @Nullable Boolean differBeyondCase;

  public MemberNames(String[] names) {
    this.names = names;
    this.positions = new HashMap<>(2 * names.length);
    this.slots = new int[8 * Integer.highestOneBit(names.length + 1)];
    for (int i = 0; i < names.length; i++) {
      positions.put(names[i], i);
      int slot = slotOf(names[i]);
      slots[slot] = slots[slot] == 0 ? i + 1 : SEVERAL;
    }
  }

  int size() {
    return names.length;
  }

  public String get(int position) {
    return names[position];
  }

  /** -1 for a name that is not among them. */
  int positionOf(@Nullable Object name) {
    int found = name instanceof String text ? slots[slotOf(text)] : 0;
    if (found == SEVERAL) {
      return positions.getOrDefault(name, -1);
    }
    return found > 0 && names[found - 1].equals(name) ? found - 1 : -1;
  }

  private int slotOf(String name) {
    return name.hashCode() & (slots.length - 1);
  }

  boolean hasRepeats() {
    return positions.size() < names.length;
  }

  /** The first name with capitals that another matches in all but letter case. */
  public static Optional<String> caseTwinAmong(Set<String> names) {
    List<String> withCapitals =
        names.stream().filter(name -> !Names.fold(name).equals(name)).toList();
    if (withCapitals.isEmpty()) {
      return Optional.empty();
    }
    Map<String, Integer> counts = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    names.forEach(name -> counts.merge(name, 1, Integer::sum));
    return withCapitals.stream().filter(name -> counts.getOrDefault(name, 0) > 1).findFirst();
  }

  /** Whether no two of them are the same but for letter case. */
  public boolean differBeyondCase() {
    Boolean known = differBeyondCase;
    if (known == null) {
      known = caseTwinAmong(positions.keySet()).isEmpty();
      differBeyondCase = known;
    }
    return known;
  }
}
