package dev.varve.benchmark.plan;

import java.util.List;

/** How a table is stored, and how a merge takes rows out of it. */
public enum Layout {
  ICEBERG("iceberg", "position_deletes", "Iceberg"),
  ICEBERG_REWRITE("iceberg", "copy_on_write", "Iceberg copy-on-write"),
  DELTA("delta", "copy_on_write", "Delta"),
  DELTA_VECTORS("delta", "deletion_vectors", "Delta vectors"),
  HUDI("hudi", "copy_on_write", "Hudi"),
  /** No table format: each job writes a new folder. */
  PARQUET("parquet", "copy_on_write", "plain Parquet"),
  /** No table format: files of rows, and one of dead positions. */
  BARE("bare", "position_deletes", "bare files");

  private final String format;
  private final String writeMode;
  private final String title;

  Layout(String format, String writeMode, String title) {
    this.format = format;
    this.writeMode = writeMode;
    this.title = title;
  }

  /** Those of a format that Varve is timed in, or one written as {@code delta:copy_on_write}. */
  public static List<Layout> named(String text) {
    List<Layout> choices = List.of(ICEBERG, DELTA, DELTA_VECTORS, HUDI);
    List<Layout> found =
        choices.stream()
            .filter(layout -> text.equals(layout.format) || text.equals(layout.id()))
            .toList();
    if (found.isEmpty()) {
      throw new IllegalArgumentException(
          "No format '%s'. Choose from %s."
              .formatted(text, choices.stream().map(Layout::id).toList()));
    }
    return found;
  }

  /** As Varve's --format has it. */
  public String format() {
    return format;
  }

  /** As Varve's write_mode has it. */
  public String writeMode() {
    return writeMode;
  }

  String id() {
    return format + ":" + writeMode;
  }

  String title() {
    return title;
  }
}
