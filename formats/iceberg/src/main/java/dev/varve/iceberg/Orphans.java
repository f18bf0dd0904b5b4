package dev.varve.iceberg;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.varve.VarveException;
import dev.varve.internal.format.FileIds;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.util.LocationUtil;

/**
 * Finds the files in a table's folder that nothing uses. That the table does not use a file is not
 * enough: the folder may hold an earlier table, or commits that the catalog has forgotten.
 */
final class Orphans {
  private static final Pattern TABLE_FILE =
      Pattern.compile(".*(\\.parquet|\\.avro|\\.puffin|\\.stats|\\.metadata\\.json|\\.pending)");

  private static final String MANIFEST_OR_MARK =
      "metadata/(snap-\\d+-\\d+-[\\da-f-]{36}|[\\da-f-]{36}-m\\d+)\\.avro|metadata/\\d+\\.pending";

  private final IcebergTable table;
  private final Supplier<Stream<TableMetadata>> everyTable;

  Orphans(IcebergTable table, Supplier<Stream<TableMetadata>> everyTable) {
    this.table = table;
    this.everyTable = everyTable;
  }

  static boolean isWithin(String location, String folder) {
    return withoutScheme(location)
        .startsWith(withoutScheme(LocationUtil.stripTrailingSlash(folder)) + "/");
  }

  /** Takes a path within a table's folder. */
  static boolean isManifestOrMark(String path) {
    return path.matches(MANIFEST_OR_MARK);
  }

  boolean canList() {
    return table.io() instanceof SupportsPrefixOperations;
  }

  /** The files of the kinds that tables have, in the folders where they have them. */
  List<FileInfo> list() {
    List<FileInfo> files = new ArrayList<>();
    for (String part : List.of("data", MetadataFolder.NAME)) {
      ((SupportsPrefixOperations) table.io()).listPrefix(folder(part) + "/").forEach(files::add);
    }
    return files.stream().filter(file -> TABLE_FILE.matcher(file.location()).matches()).toList();
  }

  /**
   * The old files that can be shown to be this table's leftovers, in an order in which they can be
   * deleted. It judges by the table as it is after the listing, so that a commit in between loses
   * nothing.
   */
  List<String> leftovers(List<FileInfo> listed, Instant writtenBefore) {
    List<String> old =
        listed.stream()
            .filter(file -> Instant.ofEpochMilli(file.createdAtMillis()).isBefore(writtenBefore))
            .map(FileInfo::location)
            .toList();
    if (old.isEmpty()) {
      return old;
    }
    TableMetadata current = table.reload().metadata();
    UsedFiles used = new UsedFiles(table.io());
    used.addTableAndLog(current);
    MetadataFolder folder = metadataFolder(listed);
    for (TableMetadata stray : folder.commits(name -> !used.contains(name))) {
      if (folder.mayHoldOtherRows(stray, current)
          || !(stray.uuid().equals(current.uuid()) || folder.isPending(stray))) {
        used.add(stray.metadataFileLocation());
        used.addStatistics(stray);
        used.addSnapshots(
            stray, stray.snapshots().stream().filter(s -> !folder.isGone(s)).toList());
      }
    }
    folder.unreadable().forEach(used::add);
    Pattern own = ownNames(new FileIds(UUID.fromString(current.uuid())));
    List<String> unused = old.stream().filter(file -> !used.contains(file)).toList();
    // A commit goes before its files and its mark, so that none is ever found half there.
    return Stream.concat(
            unused.stream()
                .filter(
                    file ->
                        MetadataFolder.isCommit(file)
                            && MetadataFolder.number(file) >= 0
                            && isWithin(file, folder(MetadataFolder.NAME))),
            unused.stream().filter(file -> own.matcher(file).matches()))
        .toList();
  }

  /** The exact names of data files, delete files, vectors, manifests, their lists, and marks. */
  private static Pattern ownNames(FileIds ids) {
    return Pattern.compile(
        String.join(
            "|",
            ".*/" + ids.pattern() + "(-deletes)?\\.parquet",
            ".*/\\d{5}-\\d+-" + ids.pattern() + "-\\d{5}-deletes\\.puffin",
            ".*/(" + MANIFEST_OR_MARK + ")"),
        Pattern.DOTALL);
  }

  /**
   * All the listed files that neither this table's present commit nor another table in the catalog
   * uses, whoever wrote them.
   *
   * @throws VarveException if some are of a table that the catalog has lost
   */
  List<String> allUnused(List<FileInfo> listed) {
    TableMetadata current = table.reload().metadata();
    UsedFiles used = new UsedFiles(table.io());
    used.addTable(current);
    MetadataFolder folder = metadataFolder(listed);
    List<TableMetadata> strays =
        folder.commits(name -> !used.contains(name)).stream()
            .filter(stray -> folder.mayHoldOtherRows(stray, current))
            .toList();
    if (!strays.isEmpty()) {
      // A table that was renamed stays in its folder, and Varve then makes a new one there.
      List<TableMetadata> others =
          everyTable
              .get()
              .filter(other -> !other.uuid().equals(current.uuid()))
              .filter(other -> isWithin(other.location() + "/", current.location()))
              .toList();
      others.forEach(used::addTableAndLog);
      Set<String> known = others.stream().map(TableMetadata::uuid).collect(toSet());
      requireNoLostTable(
          strays.stream().filter(stray -> !known.contains(stray.uuid())).toList(), current);
    }
    return listed.stream().map(FileInfo::location).filter(file -> !used.contains(file)).toList();
  }

  /** A lone commit of this table has failed. One that has a successor had taken effect. */
  private void requireNoLostTable(List<TableMetadata> strays, TableMetadata current) {
    boolean lost =
        strays.stream()
            .anyMatch(
                stray ->
                    !stray.uuid().equals(current.uuid())
                        || strays.stream().anyMatch(next -> MetadataFolder.descends(next, stray)));
    if (lost) {
      throw VarveException.failed(
          "Cannot purge %s: its folder also holds rows that the catalog does not list, as after a"
              + " table was dropped or a catalog was lost. To keep them, move a copy of the folder"
              + " out of the lake. Then delete these files from %s, and try again: %s.",
          table.name(),
          folder(MetadataFolder.NAME),
          strays.stream()
              .map(stray -> MetadataFolder.fileName(stray.metadataFileLocation()))
              .collect(joining(" ")));
    }
  }

  private MetadataFolder metadataFolder(List<FileInfo> listed) {
    return new MetadataFolder(
        table.io(),
        folder(MetadataFolder.NAME),
        listed.stream().map(file -> MetadataFolder.fileName(file.location())).toList());
  }

  private String folder(String part) {
    return LocationUtil.stripTrailingSlash(table.metadata().location()) + "/" + part;
  }

  private static String withoutScheme(String location) {
    return location.replaceFirst("^(\\w+:)?/*", "");
  }
}
