package dev.varve.internal.pipeline.source.files;

import dev.varve.internal.exec.Size;
import dev.varve.internal.pipeline.source.files.loads.LoadName;
import dev.varve.internal.state.ledger.Origin.Stamp;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.Optional;

/**
 * A file as a listing found it.
 *
 * @param path below the source's folder, with forward slashes
 * @param inTable the part of the path below the table's folder
 * @param tables for a file that several tables share, all of them
 */
public record SourceFile(
    FileLister.Handle handle, String path, String inTable, Stamp stamp, List<String> tables)
    implements Serializable {
  /** Its bytes on this machine, under any name. */
  public Path file() throws IOException {
    return handle.open();
  }

  FileRanges ranges() {
    return new FileRanges(stamp.bytes(), handle::peek);
  }

  public String name() {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  /** Empty, or ending in a slash. */
  String tableFolder() {
    return path.substring(0, path.length() - inTable.length());
  }

  /** Empty for a file of changes. */
  Optional<LoadName> loadName(List<PathMatcher> exports) {
    return LoadName.of(path, inTable, exports);
  }

  /** Whether its name says so. */
  boolean isCsv() {
    return DataNames.isCsv(name());
  }

  /** The path that it had before it was packed, if its name says that it was. */
  Optional<String> unpackedPath() {
    return DataNames.unpacked(path);
  }

  boolean isShared() {
    return !tables.isEmpty();
  }

  /** Starts its download. A shared file is fetched and released once for all its tables. */
  void prefetch() {
    if (!isShared()) {
      handle.prefetch();
    }
  }

  void release() {
    if (!isShared()) {
      handle.release();
    }
  }

  Size size() {
    return Size.ofBytes(stamp.bytes());
  }

  SourceFile at(FileLister.Handle other) {
    return new SourceFile(other, path, inTable, stamp, tables);
  }

  SourceFile sharedBy(List<String> names) {
    return new SourceFile(handle, path, inTable, stamp, names);
  }

  boolean isUnchanged() {
    return handle.isUnchanged(stamp);
  }
}
