package dev.varve.internal.exec;

import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A record as its components, so that plain values need not all declare that they may travel. */
record SentRecord(Class<?> type, List<@Nullable Object> components) implements Serializable {
  private record Members(Constructor<?> constructor, List<Method> accessors) {}

  private static final ClassValue<Members> MEMBERS =
      new ClassValue<>() {
        @Override
        protected Members computeValue(Class<?> type) {
          RecordComponent[] parts = type.getRecordComponents();
          try {
            Constructor<?> constructor =
                type.getDeclaredConstructor(
                    Stream.of(parts).map(RecordComponent::getType).toArray(Class<?>[]::new));
            List<Method> accessors = Stream.of(parts).map(RecordComponent::getAccessor).toList();
            constructor.setAccessible(true);
            accessors.forEach(accessor -> accessor.setAccessible(true));
            return new Members(constructor, accessors);
          } catch (NoSuchMethodException e) {
            throw new IllegalStateException(e);
          }
        }
      };

  static SentRecord of(Record value) {
    List<@Nullable Object> components = new ArrayList<>();
    try {
      for (Method accessor : MEMBERS.get(value.getClass()).accessors) {
        components.add(accessor.invoke(value));
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
    return new SentRecord(value.getClass(), components);
  }

  Object restore() {
    try {
      return MEMBERS.get(type).constructor.newInstance(components.toArray());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
