package dev.varve.internal.pipeline.source.files;

import dev.varve.internal.base.util.Names;
import java.util.List;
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

  private DataNames() {}

  public static boolean isFile(String name) {
    return !NOT_DATA.matcher(name).matches();
  }

  public static boolean isCsv(String name) {
    return Names.fold(name).matches(".*\\.[ct]sv(\\.gz)?");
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
