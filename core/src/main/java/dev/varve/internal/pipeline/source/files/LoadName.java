package dev.varve.internal.pipeline.source.files;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;

/**
 * What a file's path says of its place in a full load.
 *
 * @param lane its folder and any prefix; for an export, the path that matched
 * @param series the lane and any suffix
 * @param number DMS's part number; 0 for an export
 */
record LoadName(String lane, String series, long number) {
  private static final Pattern DMS =
      Pattern.compile("(.*?)(?<![A-Za-z])LOAD([0-9A-Fa-f]{8})([^.]*)(\\..*)?");

  /** Empty for a file of changes. */
  static Optional<LoadName> of(SourceFile file, List<PathMatcher> exports) {
    String folder = file.path().substring(0, file.path().length() - file.inTable().length());
    Path path = Path.of(file.inTable());
    for (int depth = 1; depth <= path.getNameCount(); depth++) {
      Path unit = path.subpath(0, depth);
      if (exports.stream()
          .anyMatch(m -> m.matches(unit) || m.matches(requireNonNull(unit.getFileName())))) {
        String lane = folder + FilenameUtils.separatorsToUnix(unit.toString());
        return Optional.of(new LoadName(lane, lane, 0));
      }
    }
    Matcher dms = DMS.matcher(file.name());
    if (!dms.matches()) {
      return Optional.empty();
    }
    String lane = FilenameUtils.getPath(file.path()) + dms.group(1);
    return Optional.of(
        new LoadName(lane, lane + "*" + dms.group(3), Long.parseLong(dms.group(2), 16)));
  }

  boolean isExport() {
    return lane.equals(series);
  }

  boolean isFirstPart() {
    return number == 1;
  }

  @Nullable Long time(SourceFile file, ZoneId zone) {
    Long named = NameTime.inName(isExport() ? FilenameUtils.getName(lane) : file.name(), zone);
    return named != null ? named : NameTime.inFolders(file.inTable(), zone);
  }
}
