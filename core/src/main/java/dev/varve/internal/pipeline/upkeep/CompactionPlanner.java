package dev.varve.internal.pipeline.upkeep;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.varve.internal.format.DataFile;
import dev.varve.internal.format.Storage;
import dev.varve.internal.format.TableStats;
import dev.varve.internal.format.parquet.FileGroups;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;

/**
 * Chooses the files to compact. A file joins a merge once the others in it weigh as much as it
 * does, so a row is rewritten a few times in its life, not at every merge.
 *
 * @param isLog whether the table is only appended to. Its files merge with their neighbours in
 *     time, which keeps their statistics narrow; other tables' merge with those of like size.
 * @param thorough whether to do all that is cheap, rather than only what is pressing
 */
record CompactionPlanner(Storage storage, boolean isLog, boolean thorough) {
  /** A partition with this many small files is cut back to half as many at most. */
  private static final int MANY_FILES = 10;

  /** Below this share of dead rows, skipping them costs readers less than a rewrite would. */
  private static final double WORN = 0.15;

  private static final double FULL = 0.75;
  private static final double TINY = 1.0 / 16;

  /** Whether listing the files may show work. */
  boolean mayFindWork(TableStats stats) {
    return thorough
        || (stats.dataFiles() >= MANY_FILES && stats.commitsSinceCompaction() >= MANY_FILES / 2)
        || stats.deadRows() > WORN * stats.rows()
        || (forbidsDeletes() && stats.deleteFiles() > 0);
  }

  /** Each group is to become about one file. */
  List<List<DataFile>> groups(List<DataFile> files) {
    return files.stream()
        .collect(groupingBy(DataFile::partition, TreeMap::new, toList()))
        .values()
        .stream()
        .flatMap(partition -> FileGroups.filling(storage.fileBytes(), choose(partition)).stream())
        .filter(group -> group.size() > 1 || isWorn(group.get(0)))
        .toList();
  }

  private List<DataFile> choose(List<DataFile> partition) {
    Comparator<DataFile> bySize = comparingLong(DataFile::liveBytes);
    List<DataFile> ordered =
        partition.stream()
            .sorted(
                isLog ? comparingLong(DataFile::commit).reversed().thenComparing(bySize) : bySize)
            .toList();
    List<DataFile> small =
        ordered.stream().filter(file -> file.liveBytes() < FULL * storage.fileBytes()).toList();
    Set<DataFile> merged = new HashSet<>(small.subList(0, mergedCount(small)));
    return ordered.stream().filter(file -> merged.contains(file) || isWorn(file)).toList();
  }

  private int mergedCount(List<DataFile> small) {
    if (!thorough && small.size() < MANY_FILES) {
      return 0;
    }
    int least = small.size() < MANY_FILES ? 1 : small.size() - MANY_FILES / 2 + 1;
    int count = 0;
    long bytes = 0;
    for (DataFile next : small) {
      if (count >= least && next.liveBytes() > bytes && !isCheap(next)) {
        break;
      }
      count++;
      bytes += next.liveBytes();
    }
    return count > 1 ? count : 0;
  }

  private boolean isWorn(DataFile file) {
    return !file.deletes().isEmpty()
        && (file.deadShare() > WORN || forbidsDeletes() || isCheap(file));
  }

  private boolean isCheap(DataFile file) {
    return thorough && file.bytes() < TINY * storage.fileBytes();
  }

  private boolean forbidsDeletes() {
    return storage.mode() == Storage.Mode.COPY_ON_WRITE;
  }
}
