package dev.varve.internal.pipeline.source.files;

import dev.varve.internal.base.util.Names;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Which files and folders of a source may hold data. */
public final class DataNames {
  /** Hidden files, markers, files still being copied, and documents. */
  private static final Pattern NOT_DATA =
      Pattern.compile(
          "(\\.|~\\$).*|_[^.]*|.*(~|_\\$folder\\$)|(readme|license|notice)(\\.txt)?|thumbs\\.db|desktop\\.ini"
              + "|.*\\.(tmp|temp|part|partial|crdownload|inprogress|crc|md|ya?ml|sql|log|html|pdf)",
          Pattern.CASE_INSENSITIVE);

  private static final Pattern NOT_A_TABLE =
      Pattern.compile("\\..*|_temporary|__MACOSX|awsdms_.*", Pattern.CASE_INSENSITIVE);

  private static final List<String> PACKED_ENDINGS =
      List.of(".gz", ".gzip", ".zst", ".zstd", ".bz2", ".zip", ".snappy", ".sz");

  private DataNames() {}

  public static boolean isFile(String name) {
    return !NOT_DATA.matcher(name).matches();
  }

  public static boolean isCsv(String name) {
    return extension(name).equals("csv") || extension(name).equals("tsv");
  }

  /** In lower case, and without the dot. That of a packed file is the one before its packing's. */
  public static String extension(String name) {
    String folded = Names.fold(name);
    return StringUtils.substringAfterLast(unpacked(folded).orElse(folded), '.');
  }

  /** The path that a file had before it was packed, if its name says that it was. */
  public static Optional<String> unpacked(String path) {
    return PACKED_ENDINGS.stream()
        .filter(path::endsWith)
        .findFirst()
        .map(ending -> path.substring(0, path.length() - ending.length()));
  }

  /** Whether a file is among some paths, as it was or packed. */
  public static boolean isListed(String path, Set<String> listed) {
    return listed.contains(path)
        || PACKED_ENDINGS.stream().anyMatch(ending -> listed.contains(path + ending));
  }

  public static boolean isFolder(String name) {
    return !NOT_A_TABLE.matcher(name).matches();
  }

  /** Takes a file's path below the source, with forward slashes. */
  public static boolean isPath(String path) {
    List<String> names = List.of(StringUtils.split(path, '/'));
    return !names.isEmpty()
        && isFile(names.get(names.size() - 1))
        && names.subList(0, names.size() - 1).stream().allMatch(DataNames::isFolder);
  }
}
