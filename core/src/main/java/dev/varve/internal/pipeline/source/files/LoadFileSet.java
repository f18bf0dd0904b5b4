package dev.varve.internal.pipeline.source.files;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.util.Micros;
import dev.varve.internal.pipeline.source.files.loads.LoadName;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * The listed files of one series, which successive loads overwrite: DMS's parts with one prefix and
 * suffix, or the files of one export. They are in order of name.
 */
record LoadFileSet(LoadName name, Map<SourceFile, LoadName> parts) {
  static List<LoadFileSet> of(Map<SourceFile, LoadName> files) {
    Map<String, Map<SourceFile, LoadName>> grouped = new TreeMap<>();
    files.forEach(
        (file, name) ->
            grouped
                .computeIfAbsent(name.series(), s -> new TreeMap<>(comparing(SourceFile::path)))
                .put(file, name));
    // Sets with a first part come first, so that parts under another suffix find theirs.
    return grouped.values().stream()
        .map(parts -> new LoadFileSet(parts.values().iterator().next(), parts))
        .sorted(comparing(set -> !set.name().isExport() && !set.hasFirstPart()))
        .toList();
  }

  List<SourceFile> files() {
    return List.copyOf(parts.keySet());
  }

  /** Any file of an export may begin a load. */
  boolean mayBegin(SourceFile file) {
    return name.isExport() || requireNonNull(parts.get(file)).isFirstPart();
  }

  /** Empty if no file is left. */
  Optional<LoadFileSet> without(Set<SourceFile> files) {
    Map<SourceFile, LoadName> left = new LinkedHashMap<>(parts);
    left.keySet().removeAll(files);
    return left.isEmpty() ? Optional.empty() : Optional.of(new LoadFileSet(name, left));
  }

  private boolean hasFirstPart() {
    return parts.values().stream().anyMatch(LoadName::isFirstPart);
  }

  /** Whether no more parts are to be expected. */
  boolean isComplete(Duration settle) {
    long newest = files().stream().mapToLong(file -> file.stamp().modified()).max().orElseThrow();
    if (settle.isZero() || newest <= Micros.now() - Micros.of(settle)) {
      return true;
    }
    // A marker older than the parts is left over from the load before.
    return files().get(0).handle().modifiedBeside("_SUCCESS").orElse(Long.MIN_VALUE) / 1000
        >= newest / 1000;
  }
}
