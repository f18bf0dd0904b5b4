package dev.varve.internal.lake;

import dev.varve.internal.store.FileHandle;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A Parquet file in scratch space or a cluster's staging folder, which a commit moves into its
 * table.
 *
 * @param partition the text of each of its {@linkplain FileShape.Partitioning partition values}
 */
public record NewFile(FileHandle handle, long rows, long bytes, List<@Nullable String> partition) {

  /** The file as a reader needs it, before its commit. */
  public DataFile staged() {
    return new DataFile(handle.toString(), handle, rows, bytes, List.of(), 0, "", Long.MAX_VALUE);
  }
}
