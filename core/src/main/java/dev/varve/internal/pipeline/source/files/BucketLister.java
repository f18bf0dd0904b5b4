package dev.varve.internal.pipeline.source.files;

import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.Store;
import dev.varve.internal.base.store.StoredFile;
import dev.varve.internal.base.store.Transfers;
import dev.varve.internal.state.ledger.Origin.Stamp;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A source in an object store. Its files are copied to scratch space for as long as a batch needs
 * them.
 */
final class BucketLister implements FileLister, AutoCloseable {

  private final Store store;
  private final Location lake;
  private final Transfers transfers = new Transfers();
  private final BucketInventory inventory;
  private final Downloads downloads;

  /** Without a queue, every round lists in full. */
  BucketLister(Store store, Location lake, @Nullable String queue, Duration relist) {
    this.store = store;
    this.lake = lake;
    this.inventory = new BucketInventory(store, transfers, queue, relist);
    this.downloads = new Downloads(store, transfers);
  }

  BucketInventory inventory() {
    return inventory;
  }

  Downloads downloads() {
    return downloads;
  }

  Transfers transfers() {
    return transfers;
  }

  /** A prefix that nothing has yet is an empty folder. */
  @Override
  public boolean isFolder(Location folder) {
    return true;
  }

  @Override
  public List<Item> list(Location folder, List<String> problems) {
    List<Item> items = new ArrayList<>();
    for (StoredFile file : inventory.below(folder)) {
      String path = folder.pathTo(file.location());
      if (DataNames.isPath(path) && !lake.contains(file.location())) {
        items.add(
            new Item(
                path,
                new Stamp(file.bytes(), file.modified(), file.version()),
                new Stored(this, file)));
      }
    }
    return items;
  }

  @Override
  public void close() {
    try (store;
        transfers) {
      inventory.close();
    }
  }

  record Stored(BucketLister bucket, StoredFile file) implements Handle {
    private Object writeReplace() {
      return FileFetcher.RemoteHandle.of(file, bucket.downloads.failureOf(file));
    }

    @Override
    public Path open() throws IOException {
      return bucket.downloads.open(file);
    }

    @Override
    public InputStream peek(long from, long length) throws IOException {
      return bucket.downloads.peek(file, from, length);
    }

    /** A copy is of the listed version or fails, so there is no need to look again. */
    @Override
    public boolean isUnchanged(Stamp stamp) {
      if (!bucket.downloads.hasChanged(file)) {
        return true;
      }
      bucket.inventory.recheck(file.location());
      return false;
    }

    @Override
    public OptionalLong modifiedBeside(String name) {
      return bucket.inventory.find(file.location().parent().child(name)).stream()
          .mapToLong(StoredFile::modified)
          .findFirst();
    }

    @Override
    public boolean isAtomic() {
      return true;
    }

    @Override
    public void prefetch() {
      bucket.downloads.prefetch(file);
    }

    @Override
    public void release() {
      bucket.downloads.release(file);
    }
  }
}
