package dev.varve.internal.base.util;

import static java.util.Comparator.comparing;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Names of columns, tables and settings, which match in any letter case. */
public final class Names {
  private Names() {}

  public static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  public static boolean same(String one, String other) {
    return fold(one).equals(fold(other));
  }

  /** The position of a name in a list, or -1. */
  public static int indexOf(List<String> names, String name) {
    for (int i = 0; i < names.size(); i++) {
      if (same(names.get(i), name)) {
        return i;
      }
    }
    return -1;
  }

  public static boolean contains(List<String> names, String name) {
    return indexOf(names, name) >= 0;
  }

  /** A sentence that offers the nearest known name, with a space before it; else nothing. */
  public static String suggestion(String wrong, Collection<String> known) {
    LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
    return known.stream()
        .min(comparing(name -> distance.apply(fold(wrong), fold(name))))
        .map(nearest -> " Did you mean '" + nearest + "'?")
        .orElse("");
  }
}
