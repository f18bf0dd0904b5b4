package dev.varve.testing;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;

/** A table format, as the tests that every format must pass know it. */
@SuppressWarnings("ImmutableEnumChecker") // A constructor reference and an unmodifiable list.
public enum Format {
  ICEBERG(Lake::new, "position_deletes", "deletion_vectors"),
  DELTA(DeltaLake::new, "deletion_vectors"),
  HUDI(HudiLake::new);

  private static final boolean FULL = Boolean.getBoolean("varve.fullSweep");

  private final Function<Path, Tables> reader;
  private final List<String> markingModes;

  Format(Function<Path, Tables> reader, String... markingModes) {
    this.reader = reader;
    this.markingModes = List.of(markingModes);
  }

  /** All, or those of {@code -Dvarve.formats=delta,hudi}. */
  public static List<Format> chosen() {
    String names = System.getProperty("varve.formats");
    return names == null
        ? List.of(values())
        : Stream.of(names.split(",", -1))
            .map(name -> valueOf(name.toUpperCase(Locale.ROOT)))
            .toList();
  }

  public Tables tables(Path lake) {
    return reader.apply(lake);
  }

  /** The place for a file such as a commit that failed would leave in a table's folder. */
  public Path strayFile(Path table) {
    if (this == HUDI) {
      return table.resolve(".lost.tmp");
    }
    String tableId = table.resolve("data").toFile().list()[0].substring(0, 8);
    return table.resolve("data/" + tableId + "-0000-4000-8000-000000000000.parquet");
  }

  /** The write modes that mark rows dead. Every format also has copy_on_write. */
  public List<String> markingModes() {
    return markingModes;
  }

  /**
   * Whether to try only a sample of the seeds, calls and commits. Iceberg's turn tries the shared
   * code in depth, and {@code -Dvarve.fullSweep} asks for that in every format.
   */
  public boolean isSampled() {
    return this != ICEBERG && !FULL;
  }

  /** From one commit to kill to the next, in a command that makes dozens of them. */
  public int commitStride() {
    return FULL ? 1 : isSampled() ? 6 : 2;
  }

  /** As {@code lake.format} has it. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
