package dev.varve.internal.pipeline.source.files.loads;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.state.ledger.LoadRole;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;

/**
 * What a file's path says of its place in a full load.
 *
 * @param lane where successive loads appear: the folder and any prefix before {@code LOAD}; for an
 *     export, the path that the {@code loads} pattern matched
 * @param series the lane and any suffix after the part number
 * @param number DMS's part number; 0 for an export
 */
public record LoadName(String lane, String series, long number) {
  private static final Pattern DMS =
      Pattern.compile("(.*?)(?<![A-Za-z])LOAD([0-9A-Fa-f]{8})([^.]*)(\\..*)?");

  /**
   * Empty for a file of changes.
   *
   * @param inTable the end of {@code path} that lies below the table's folder
   */
  public static Optional<LoadName> of(String path, String inTable, List<PathMatcher> exports) {
    String folder = path.substring(0, path.length() - inTable.length());
    Path relative = Path.of(inTable);
    for (int depth = 1; depth <= relative.getNameCount(); depth++) {
      Path unit = relative.subpath(0, depth);
      if (exports.stream()
          .anyMatch(m -> m.matches(unit) || m.matches(requireNonNull(unit.getFileName())))) {
        String lane = folder + FilenameUtils.separatorsToUnix(unit.toString());
        return Optional.of(new LoadName(lane, lane, 0));
      }
    }
    Matcher dms = DMS.matcher(path.substring(path.lastIndexOf('/') + 1));
    if (!dms.matches()) {
      return Optional.empty();
    }
    String lane = FilenameUtils.getPath(path) + dms.group(1);
    return Optional.of(
        new LoadName(lane, lane + "*" + dms.group(3), Long.parseLong(dms.group(2), 16)));
  }

  /** Whether a file of another lane has this one's number. */
  public boolean clashesWith(LoadRole role, String path) {
    return !role.lane().equals(lane)
        && of(path, path, List.of()).filter(other -> other.number == number).isPresent();
  }

  /** The first of DMS's parts that is missing between some. Other tools count in decimal. */
  public static Optional<String> firstMissing(List<String> paths) {
    List<LoadName> names =
        paths.stream()
            .flatMap(path -> of(path, path, List.of()).stream())
            .distinct()
            .sorted(comparingLong(LoadName::number))
            .toList();
    for (int i = 1; i < names.size(); i++) {
      long last = names.get(i - 1).number();
      long next = names.get(i).number();
      if (next > last + 1 && !followsInDecimal(Long.toHexString(last), Long.toHexString(next))) {
        return Optional.of("%sLOAD%08X".formatted(names.get(i).lane(), last + 1));
      }
    }
    return Optional.empty();
  }

  private static boolean followsInDecimal(String last, String next) {
    return (last + next).matches("\\d+") && Long.parseLong(last) + 1 == Long.parseLong(next);
  }

  public boolean isExport() {
    return lane.equals(series);
  }

  public boolean isFirstPart() {
    return number == 1;
  }

  /** The role of a file of this name in the load that the input {@code firstPart} began. */
  public LoadRole role(long firstPart, @Nullable Long replaces, boolean unread) {
    return new LoadRole(lane, series, isExport(), firstPart, replaces, unread);
  }
}
