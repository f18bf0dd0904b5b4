package dev.varve;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.varve.internal.base.util.Names;
import java.io.Serializable;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Something that a check found wrong.
 *
 * @param count of rows, keys or files, as the message says
 * @param columns for rows that differ, how many do so in each column
 * @param examples the first few
 */
public record Finding(
    Check check, String message, long count, Map<String, Long> columns, List<Example> examples)
    implements Serializable {
  public Finding {
    columns = Collections.unmodifiableMap(new LinkedHashMap<>(columns));
    examples = List.copyOf(examples);
  }

  /** What should hold. */
  public enum Check {
    /** Every table and file is there, and can be read. */
    FILES,
    /** Only Varve has written to the changelog, and the ledger counts its rows. */
    LEDGER,
    /** Mirror and history follow this changelog, by its settings. */
    PROGRESS,
    UNIQUE_KEYS,
    /** No version is empty or overlaps another. */
    INTERVALS,
    /** The open versions equal the mirror. */
    OPEN_VERSIONS,
    /** The mirror is what the changelog gives. */
    MIRROR,
    /** The history is what the changelog gives. */
    HISTORY,
    /** The export equals the live rows. */
    AGAINST,
    /** The mirror equals the live database, but for rows in flight. */
    SOURCE;

    @JsonValue
    String word() {
      return Names.fold(name());
    }
  }

  /** A key or a file, with the values that differ, if that is the fault. */
  public record Example(String subject, List<Difference> differences) implements Serializable {
    public Example {
      differences = List.copyOf(differences);
    }
  }

  /** One column's two values, as exact text. NULL is null. */
  public record Difference(String column, @Nullable String expected, @Nullable String found)
      implements Serializable {}
}
