package dev.varve.model;

import static java.util.Comparator.comparing;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The parts that together state the whole table at one time.
 *
 * @param expected the segments that the loads before it had
 */
record Load(List<InputFile> parts, Set<String> expected) {
  private static final Duration PARALLEL_WINDOW = Duration.ofMinutes(15);

  /** The loads that some files make up, oldest first. Left-over parts belong to none. */
  static List<Load> among(List<InputFile> files) {
    List<InputFile> firstParts =
        files.stream()
            .filter(InputFile::isFirstPart)
            .sorted(comparing(InputFile::earliestTime).thenComparing(InputFile::path))
            .toList();
    List<Load> loads = new ArrayList<>();
    Set<String> segments = new HashSet<>();
    for (InputFile first : firstParts) {
      if (loads.isEmpty() || loads.get(loads.size() - 1).has(first.segment())) {
        loads.add(new Load(new ArrayList<>(), Set.copyOf(segments)));
      }
      segments.add(first.segment());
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

  /**
   * A rejected row stands for its key or, if it has none, for any key. So does a missing segment.
   */
  boolean provesAbsent(Key key) {
    return expected.stream().allMatch(this::has)
        && parts.stream()
            .flatMap(part -> part.rows().stream())
            .noneMatch(row -> row.key().equals(key) || row.key().isAllNull());
  }

  boolean hasDifferentRowsUnderOneKey() {
    Map<Key, Map<String, String>> seen = new HashMap<>();
    return acceptedRows().stream()
        .anyMatch(
            row -> !seen.computeIfAbsent(row.key(), key -> row.values()).equals(row.values()));
  }

  /** The capture starts a load's segments together, so others come from different loads. */
  boolean hasSegmentsFarApart() {
    return parts.stream()
        .anyMatch(
            part ->
                part.isFirstPart() && part.earliestTime().isAfter(time().plus(PARALLEL_WINDOW)));
  }

  private boolean has(String segment) {
    return parts.stream().anyMatch(part -> part.segment().equals(segment));
  }

  private static Optional<Load> ownerOf(InputFile part, List<Load> loads) {
    return loads.stream()
        .filter(load -> load.parts.stream().anyMatch(first -> canBegin(first, part)))
        .reduce((earlier, later) -> later);
  }

  private static boolean canBegin(InputFile first, InputFile part) {
    return first.isFirstPart()
        && first.lane().equals(part.lane())
        && !first.earliestTime().isAfter(part.earliestTime());
  }
}
