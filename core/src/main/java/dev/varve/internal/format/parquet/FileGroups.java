package dev.varve.internal.format.parquet;

import dev.varve.internal.format.DataFile;
import java.util.ArrayList;
import java.util.List;

/** Groups the files of a rewrite, so that each group is one task. */
public final class FileGroups {
  private FileGroups() {}

  /**
   * Runs of neighbours whose live rows fill one file at most, unless a single one is larger. Dead
   * rows must be read too, so with them a run is at most twice that.
   */
  public static List<List<DataFile>> filling(long fileBytes, List<DataFile> files) {
    List<List<DataFile>> groups = new ArrayList<>();
    long filled = 0;
    long read = 0;
    for (DataFile file : files) {
      if (groups.isEmpty()
          || filled + file.liveBytes() > fileBytes
          || read + file.bytes() > 2 * fileBytes) {
        groups.add(new ArrayList<>());
        filled = 0;
        read = 0;
      }
      groups.get(groups.size() - 1).add(file);
      filled += file.liveBytes();
      read += file.bytes();
    }
    return groups;
  }
}
