package dev.varve.internal.pipeline.source.events.json;

import java.util.AbstractList;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** An object's members as a map that cannot change, and that has no table of names of its own. */
public abstract class MemberMap<V extends @Nullable Object> extends AbstractMap<String, V> {
  private final MemberNames names;

  public MemberMap(MemberNames names) {
    this.names = names;
  }

  /** Takes the array over. */
  public static MemberMap<@Nullable Object> of(MemberNames names, @Nullable Object[] values) {
    return new MemberMap<@Nullable Object>(names) {
      @Override
      public @Nullable Object valueAt(int position) {
        return values[position];
      }

      @Override
      public boolean containsValue(@Nullable Object wanted) {
        for (Object value : values) {
          if (wanted == null ? value == null : wanted.equals(value)) {
            return true;
          }
        }
        return false;
      }
    };
  }

  public abstract @Nullable V valueAt(int position);

  public final MemberNames names() {
    return names;
  }

  @Override
  public final int size() {
    return names.size();
  }

  @Override
  public final boolean containsKey(@Nullable Object name) {
    return names.positionOf(name) >= 0;
  }

  @Override
  public final @Nullable V get(@Nullable Object name) {
    int position = names.positionOf(name);
    return position < 0 ? null : valueAt(position);
  }

  @Override
  public final void forEach(BiConsumer<? super String, ? super V> action) {
    for (int i = 0; i < names.size(); i++) {
      action.accept(names.get(i), valueAt(i));
    }
  }

  @Override
  public final List<V> values() {
    return new AbstractList<>() {
      @Override
      public int size() {
        return names.size();
      }

      @Override
      public @Nullable V get(int position) {
        return valueAt(Objects.checkIndex(position, names.size()));
      }
    };
  }

  @Override
  public final Set<Map.Entry<String, V>> entrySet() {
    return new AbstractSet<>() {
      @Override
      public int size() {
        return names.size();
      }

      @Override
      public Iterator<Map.Entry<String, V>> iterator() {
        return new Iterator<>() {
          private int next;

          @Override
          public boolean hasNext() {
            return next < names.size();
          }

          @Override
          public Map.Entry<String, V> next() {
            if (!hasNext()) {
              throw new NoSuchElementException();
            }
            return new SimpleImmutableEntry<>(names.get(next), valueAt(next++));
          }
        };
      }
    };
  }
}
