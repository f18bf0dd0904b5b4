package dev.varve.internal.format;

import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.format.parquet.Scan;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A live Parquet file of a table.
 *
 * @param location exactly as the table names it
 * @param rows in the file, dead ones too
 * @param deadRows exact, unless another engine has marked them
 * @param partition text that is the same for the files of one partition
 * @param commit greater for files that were added later
 * @param constants the text of partition columns that the file leaves out, by their names in files
 */
public record DataFile(
    String location,
    FileHandle handle,
    long rows,
    long bytes,
    List<DeadRows> deletes,
    long deadRows,
    String partition,
    long commit,
    Map<String, String> constants)
    implements Serializable {
  public DataFile {
    deletes = List.copyOf(deletes);
  }

  /** One that holds all its columns itself. */
  public DataFile(
      String location,
      FileHandle handle,
      long rows,
      long bytes,
      List<DeadRows> deletes,
      long deadRows,
      String partition,
      long commit) {
    this(location, handle, rows, bytes, deletes, deadRows, partition, commit, Map.of());
  }

  public static long rows(Collection<DataFile> files) {
    return files.stream().mapToLong(DataFile::rows).sum();
  }

  public static long bytes(Collection<DataFile> files) {
    return files.stream().mapToLong(DataFile::bytes).sum();
  }

  public static List<FileHandle> handles(Collection<DataFile> files) {
    return files.stream().map(DataFile::handle).toList();
  }

  public List<FileHandle> deadRowFiles() {
    return deletes.stream().map(DeadRows::file).toList();
  }

  /** The file itself, and those that say which of its rows are dead. */
  public Stream<FileHandle> withDeadRowFiles() {
    return Stream.concat(Stream.of(handle), deadRowFiles().stream());
  }

  public double deadShare() {
    return Math.min(1, (double) deadRows / Math.max(1, rows));
  }

  /** About what the file would take without its dead rows. */
  public long liveBytes() {
    return (long) (bytes * (1 - deadShare()));
  }

  /** The file as it lies on disk, so that a {@link Scan} shows its dead rows too. */
  public DataFile withDeadRowsShown() {
    return new DataFile(location, handle, rows, bytes, List.of(), 0, partition, commit, constants);
  }
}
