package dev.varve.internal.pipeline.source.events;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Remembers something for each name of a field. Rows mostly have their fields in the same order, so
 * it tries the name that came next the last time before it looks one up. For one thread.
 */
final class ByName<T> {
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

  ByName(Function<String, T> maker) {
    this.maker = maker;
  }

  T get(String name) {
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
