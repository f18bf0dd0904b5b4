package dev.varve.iceberg;

import dev.varve.internal.base.store.LocalStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.slf4j.LoggerFactory;

/**
 * Keeps an empty file in the metadata folder from before a commit until the catalog has taken it.
 * Iceberg writes a commit's metadata file first, so without this mark a commit that failed would
 * look just like one that the catalog has forgotten.
 */
record PendingCommits(TableOperations table) implements ForwardingOperations {
  static final String SUFFIX = ".pending";

  /** The mark's name. The metadata file's own is not known until the catalog has written it. */
  static String markOf(TableMetadata commit) {
    return commit.lastUpdatedMillis() + SUFFIX;
  }

  /** The mark needs no sync of its own: that of the metadata file covers their folder. */
  @Override
  public void commit(TableMetadata base, TableMetadata next) {
    Path mark = LocalFileIO.path(table.temp(next).metadataFileLocation(markOf(next)));
    if (!mark.isAbsolute()) {
      table.commit(base, next);
      return;
    }
    try {
      LocalStore.createFolder(mark.resolveSibling(""));
      Files.write(mark, new byte[0]);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + mark, e);
    }
    table.commit(base, next);
    try {
      Files.deleteIfExists(mark);
    } catch (IOException e) {
      LoggerFactory.getLogger(PendingCommits.class).debug("Cannot delete {}", mark, e);
    }
  }
}
