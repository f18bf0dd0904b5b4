package dev.varve.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A key's parts as they are written. NULL equals NULL. */
record Key(List<@Nullable String> parts) {
  static Key of(@Nullable String... parts) {
    return new Key(Arrays.asList(parts));
  }

  static Key allNull(int size) {
    return new Key(Collections.nCopies(size, null));
  }

  boolean isAllNull() {
    return parts.stream().allMatch(Objects::isNull);
  }

  /** This key with its NULL parts taken from another. */
  Key filledFrom(Key other) {
    List<@Nullable String> filled = new ArrayList<>();
    for (int i = 0; i < parts.size(); i++) {
      filled.add(parts.get(i) != null ? parts.get(i) : other.parts.get(i));
    }
    return new Key(filled);
  }
}
