package dev.varve.internal.pipeline.source.files;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.store.FileHandle;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.state.ledger.Origin.Stamp;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/** A source on this machine. Its files are read in place. */
record DiskLister(Location lake) implements FileLister {
  private static final boolean UNIX =
      FileSystems.getDefault().supportedFileAttributeViews().contains("unix");

  static Stamp stampOf(Path file) throws IOException {
    // Copying tools can restore a modification time, but not the time of the inode's change.
    Map<String, Object> found =
        Files.readAttributes(
            file, UNIX ? "unix:size,lastModifiedTime,ctime" : "size,lastModifiedTime");
    FileTime modified = (FileTime) requireNonNull(found.get("lastModifiedTime"));
    FileTime changed = (FileTime) found.getOrDefault("ctime", modified);
    return new Stamp(
        (Long) requireNonNull(found.get("size")),
        modified.to(TimeUnit.MICROSECONDS),
        Long.toString(changed.to(TimeUnit.NANOSECONDS), Character.MAX_RADIX));
  }

  @Override
  public boolean isFolder(Location folder) {
    return Files.isDirectory(folder.path());
  }

  @Override
  public List<Item> list(Location folder, List<String> problems) {
    Path root = folder.path();
    List<Item> items = new ArrayList<>();
    Listing.of(root, lake.isLocal() ? lake.path() : root, problems)
        .forEach(
            (file, stamp) ->
                items.add(new Item(root.relativize(file).toString(), stamp, new InPlace(file))));
    return items;
  }

  record InPlace(Path file) implements Handle {
    @Override
    public Path open() {
      return file;
    }

    @Override
    public InputStream peek(long from, long length) throws IOException {
      return new FileHandle.Local(file).read(from, length);
    }

    @Override
    public boolean isUnchanged(Stamp stamp) {
      try {
        return stampOf(file).equals(stamp);
      } catch (IOException e) {
        return false;
      }
    }

    @Override
    public OptionalLong modifiedBeside(String name) {
      try {
        return OptionalLong.of(stampOf(file.resolveSibling(name)).modified());
      } catch (IOException e) {
        return OptionalLong.empty();
      }
    }
  }
}
