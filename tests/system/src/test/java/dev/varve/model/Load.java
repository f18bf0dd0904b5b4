package dev.varve.model;

import static java.util.Comparator.comparing;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The parts that together state the whole table at one time. */
record Load(List<InputFile> parts) {
  private static final Duration PARALLEL_WINDOW = Duration.ofMinutes(15);

  /** The loads that some files make up, oldest first. Left-over parts belong to none. */
  static List<Load> among(List<InputFile> files) {
    List<InputFile> firstParts =
        files.stream()
            .filter(InputFile::isFirstPart)
            .sorted(comparing(InputFile::earliestTime))
            .toList();
    List<Load> loads = new ArrayList<>();
    for (InputFile first : firstParts) {
      if (loads.isEmpty() || !loads.get(loads.size() - 1).isParallelTo(first)) {
        loads.add(new Load(new ArrayList<>()));
      }
      loads.get(loads.size() - 1).parts.add(first);
    }
    for (InputFile file : files) {
      if (file.isLoadPart() && !file.isFirstPart()) {
        ownerOf(file, loads).ifPresent(load -> load.parts.add(file));
      }
    }
    return loads;
  }

  Instant time() {
    return parts.stream().map(InputFile::earliestTime).min(Instant::compareTo).orElseThrow();
  }

  List<InputRow> acceptedRows() {
    return parts.stream().flatMap(part -> part.acceptedRows().stream()).toList();
  }

  /** A rejected row stands for its key or, if it has none, for any key. */
  boolean provesAbsent(Key key) {
    return parts.stream()
        .flatMap(part -> part.rows().stream())
        .noneMatch(row -> row.key().equals(key) || row.key().isAllNull());
  }

  boolean hasDifferentRowsUnderOneKey() {
    Map<Key, Map<String, String>> seen = new HashMap<>();
    return acceptedRows().stream()
        .anyMatch(
            row -> !seen.computeIfAbsent(row.key(), key -> row.values()).equals(row.values()));
  }

  private boolean isParallelTo(InputFile first) {
    List<Key> keys = first.acceptedRows().stream().map(InputRow::key).toList();
    return !first.earliestTime().isAfter(time().plus(PARALLEL_WINDOW))
        && parts.stream().noneMatch(part -> part.segment().equals(first.segment()))
        && acceptedRows().stream().noneMatch(row -> keys.contains(row.key()));
  }

  private static Optional<Load> ownerOf(InputFile part, List<Load> loads) {
    return loads.stream()
        .filter(load -> load.parts.stream().anyMatch(first -> canBegin(first, part)))
        .reduce((earlier, later) -> later);
  }

  private static boolean canBegin(InputFile first, InputFile part) {
    return first.isFirstPart()
        && first.segment().equals(part.segment())
        && !first.earliestTime().isAfter(part.earliestTime());
  }
}
