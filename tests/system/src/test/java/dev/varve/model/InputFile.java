package dev.varve.model;

import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A file of changes, or a part of a load.
 *
 * @param path below the table's folder
 * @param columns the data columns outside the key
 */
record InputFile(
    String path, @Nullable Instant timeInName, List<String> columns, List<InputRow> rows) {
  private static final String LOAD = "LOAD";
  private static final String FIRST_PART = "LOAD00000001";

  String name() {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  boolean isLoadPart() {
    return name().contains(LOAD);
  }

  boolean isFirstPart() {
    return name().contains(FIRST_PART);
  }

  /** A load part's folder and prefix. */
  String lane() {
    return path.substring(0, path.lastIndexOf(LOAD));
  }

  /** The same for each load's version of a segment. */
  String segment() {
    return lane().replaceFirst("^\\d{4}-\\d\\d-\\d\\d/", "");
  }

  List<InputRow> acceptedRows() {
    return rows.stream().filter(row -> !row.isRejected()).toList();
  }

  Instant timeOf(InputRow row) {
    return Objects.requireNonNullElse(row.stamp().time(), timeInName);
  }

  Instant earliestTime() {
    return acceptedRows().stream().map(this::timeOf).min(Instant::compareTo).orElseThrow();
  }

  /** Whether the file's name or its last row shows that it was still being written after a time. */
  boolean endsAfter(Instant time) {
    List<InputRow> accepted = acceptedRows();
    // A row without a time tells no more than the name does.
    InputRow last =
        accepted.stream()
            .filter(row -> row.stamp().time() != null)
            .reduce((earlier, later) -> later)
            .orElse(accepted.get(0));
    return (timeInName != null && timeInName.isAfter(time)) || timeOf(last).isAfter(time);
  }

  /** The same contents under a name that sorts just after this one. */
  InputFile resent() {
    return new InputFile(path.replace(".csv", "_again.csv"), timeInName, columns, rows);
  }
}
