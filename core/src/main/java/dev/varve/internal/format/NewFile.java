package dev.varve.internal.format;

import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.store.LocalStore;
import dev.varve.internal.base.util.Scratch;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A Parquet file in scratch space or a cluster's staging folder, which a commit moves into its
 * table.
 *
 * @param partition the text of each of its {@linkplain FileShape.Partitioning partition values}
 */
public record NewFile(FileHandle handle, long rows, long bytes, List<@Nullable String> partition)
    implements Serializable {
  private static final long LARGE_BYTES = 32L << 20;

  /** The file as a reader needs it, before its commit. */
  public DataFile staged() {
    return new DataFile(handle.toString(), handle, rows, bytes, List.of(), 0, "", Long.MAX_VALUE);
  }

  /** Starts to write large local files to the disk, which their commit would otherwise wait for. */
  public static CompletableFuture<Void> flush(List<NewFile> files) {
    List<Path> large =
        files.stream()
            .filter(file -> file.handle instanceof FileHandle.Local && file.bytes > LARGE_BYTES)
            .map(file -> file.handle.path())
            .toList();
    return large.isEmpty()
        ? CompletableFuture.completedFuture(null)
        : CompletableFuture.runAsync(() -> large.forEach(NewFile::sync));
  }

  private static void sync(Path file) {
    try {
      LocalStore.sync(file);
    } catch (IOException e) {
      throw Scratch.cannotWrite(file, e);
    }
  }
}
