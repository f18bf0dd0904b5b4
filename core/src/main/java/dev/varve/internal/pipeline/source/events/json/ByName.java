package dev.varve.internal.pipeline.source.events.json;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Remembers something for each name of a field. Rows mostly have their fields in the same order, so
 * it tries the name that came next the last time before it looks one up. For one thread.
 */
public final class ByName<T> {
  private static final class Entry<T> {
    private final String name;
    private final T value;
    private @Nullable Entry<T> next;

    Entry(String name, T value) {
      this.name = name;
      this.value = value;
    }
  }

  private final Function<String, T> maker;
  private final Map<String, Entry<T>> entries = new HashMap<>();
  private @Nullable Entry<T> last;
  private @Nullable MemberNames lastNames;
  private final List<T> ofLastNames = new ArrayList<>();

  public ByName(Function<String, T> maker) {
    this.maker = maker;
  }

  /** What is remembered for each of some names, until this is called again. */
  public List<T> getAll(MemberNames names) {
    if (!names.equals(lastNames)) {
      ofLastNames.clear();
      for (int i = 0; i < names.size(); i++) {
        ofLastNames.add(get(names.get(i)));
      }
      lastNames = names;
    }
    return ofLastNames;
  }

  public T get(String name) {
    Entry<T> entry = last == null ? null : last.next;
    if (entry == null || !entry.name.equals(name)) {
      entry = entries.computeIfAbsent(name, unknown -> new Entry<>(unknown, maker.apply(unknown)));
      if (last != null) {
        last.next = entry;
      }
    }
    last = entry;
    return entry.value;
  }
}
