package dev.varve;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Settings that {@link Varve#init} proposes.
 *
 * @param warnings about the source or the definitions as a whole
 * @param yaml the text of a {@code varve.yaml}
 */
public record Draft(List<Table> tables, List<String> warnings, String yaml) {
  public Draft {
    tables = List.copyOf(tables);
    warnings = List.copyOf(warnings);
  }

  /**
   * What was found of one table.
   *
   * @param key the declared one; empty if there is none
   * @param proposedKey a guess, which the settings hold only as a comment
   * @param todo what a person must decide before the table runs as it should
   * @param personalColumns those whose names look personal. The settings suggest what to do
   */
  public record Table(
      String name,
      long files,
      List<String> columns,
      List<String> key,
      List<String> proposedKey,
      @Nullable String time,
      List<String> sequence,
      List<String> todo,
      List<String> personalColumns) {
    public Table(
        String name,
        long files,
        List<String> columns,
        List<String> key,
        List<String> proposedKey,
        @Nullable String time,
        List<String> sequence,
        List<String> todo) {
      this(name, files, columns, key, proposedKey, time, sequence, todo, List.of());
    }
  }
}
