package dev.varve.internal.base.schema;

import dev.varve.internal.base.util.Names;
import java.util.regex.Pattern;

/** Under {@code split}, a field's odd values go to siblings named for their kind: price__string. */
public final class Siblings {
  private static final Pattern KIND =
      Pattern.compile(
          "__(boolean|int|long|float|double|decimal|date|time|timestamp|timestamptz|string|binary|struct|list|map)");

  private Siblings() {}

  public static String name(String field, String kind) {
    return field + "__" + kind;
  }

  /** The field that a column is named for. */
  public static String baseOf(String name) {
    return stemOf(Names.fold(name));
  }

  /** Likewise, in its own letter case. */
  public static String stemOf(String name) {
    return name.contains("__") ? name.replaceFirst(KIND.pattern() + "$", "") : name;
  }

  /** Whether a name is that of a field, or of one of its siblings. */
  public static boolean isFamily(String field, String name) {
    String folded = Names.fold(name);
    String stem = Names.fold(field);
    return folded.equals(stem)
        || (folded.startsWith(stem) && KIND.matcher(folded.substring(stem.length())).matches());
  }
}
