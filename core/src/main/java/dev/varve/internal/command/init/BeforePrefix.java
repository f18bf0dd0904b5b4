package dev.varve.internal.command.init;

import dev.varve.internal.command.init.definitions.Definition;
import org.jspecify.annotations.Nullable;

/** The prefix of before-images, which must not make one of a table's own columns look like one. */
final class BeforePrefix {
  static final String USUAL = "BI_";

  private BeforePrefix() {}

  static String of(@Nullable Definition definition) {
    String prefix = USUAL;
    while (definition != null && isTaken(prefix, definition)) {
      prefix = "DMS_" + prefix;
    }
    return prefix;
  }

  private static boolean isTaken(String prefix, Definition definition) {
    return definition.kind() != Definition.Kind.FILES
        && definition.columns().stream()
            .anyMatch(column -> definition.column(prefix + column.name()).isPresent());
  }
}
