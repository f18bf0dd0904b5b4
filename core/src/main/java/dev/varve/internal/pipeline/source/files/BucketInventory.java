package dev.varve.internal.pipeline.source.files;

import dev.varve.VarveException;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.Store;
import dev.varve.internal.base.store.StoreEvents;
import dev.varve.internal.base.store.StoredFile;
import dev.varve.internal.base.store.Transfers;
import dev.varve.internal.base.util.Micros;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an object store holds, as far as a run knows. With a queue of events, folders are listed
 * only now and then. An event says only where to look: the store says what is there.
 */
final class BucketInventory implements AutoCloseable {
  private final Store store;
  private final Transfers transfers;
  private final @Nullable String queueAddress;
  private final long relist;
  private final NavigableMap<Location, StoredFile> files = new TreeMap<>();

  /** When the latest listing of each folder began. */
  private final Map<Location, Long> listedAt = new HashMap<>();

  /** Files that no listing has shown as they are now, so that others beside them may be missing. */
  private final Set<Location> knownOnlyByEvent = new HashSet<>();

  private final Set<Location> toRecheck = ConcurrentHashMap.newKeySet();
  private @Nullable StoreEvents queue;
  private long roundStart;
  private long fullListing;

  BucketInventory(
      Store store, Transfers transfers, @Nullable String queueAddress, Duration relist) {
    this.store = store;
    this.transfers = transfers;
    this.queueAddress = queueAddress;
    this.relist = Micros.of(relist);
  }

  /** Begins a round, and says whether anything may have changed since the last. */
  boolean update(boolean watch) {
    // A single run must list anyway, and leaves the queue to a watch.
    if (watch && queue == null && queueAddress != null) {
      queue = store.arrivals(queueAddress);
    }
    toRecheck.addAll(takeEvents());
    roundStart = Micros.now();
    toRecheck.removeIf(file -> listingOf(file).isEmpty());
    List<Location> due = List.copyOf(toRecheck);
    if (queue == null || listedAt.isEmpty() || roundStart - fullListing >= relist) {
      fullListing = roundStart;
      Stream.of(files.keySet(), listedAt.keySet(), knownOnlyByEvent, toRecheck).forEach(Set::clear);
      return true;
    }
    List<Optional<StoredFile>> found = transfers.map(due, this::look);
    toRecheck.clear();
    boolean changed = false;
    for (int i = 0; i < due.size(); i++) {
      StoredFile now = found.get(i).orElse(null);
      StoredFile before = now == null ? files.remove(due.get(i)) : files.put(due.get(i), now);
      if (!Objects.equals(now, before)) {
        knownOnlyByEvent.add(due.get(i));
        changed = true;
      }
    }
    return changed;
  }

  Collection<StoredFile> below(Location folder) {
    if (listingOf(folder).isEmpty()) {
      list(folder);
    }
    return within(folder).values();
  }

  Optional<StoredFile> find(Location file) {
    return Optional.ofNullable(files.get(file));
  }

  /** Has the next round look at a file again. */
  void recheck(Location file) {
    toRecheck.add(file);
  }

  /**
   * Lists a folder again, unless a listing made since {@code after} has shown the file as it is.
   * Returns whether it did.
   */
  boolean confirm(Location folder, Location file, long after) {
    long listed = listingOf(folder).orElse(Long.MIN_VALUE);
    if (listed >= roundStart || (listed >= after && !knownOnlyByEvent.contains(file))) {
      return false;
    }
    list(folder);
    return true;
  }

  @Override
  public void close() {
    if (queue != null) {
      queue.close();
    }
  }

  private OptionalLong listingOf(Location location) {
    return listedAt.entrySet().stream()
        .filter(listing -> listing.getKey().contains(location))
        .mapToLong(Map.Entry::getValue)
        .max();
  }

  private void list(Location folder) {
    long start = Micros.now();
    List<StoredFile> found = new ArrayList<>();
    try {
      store.list(folder, found::add);
    } catch (IOException e) {
      throw VarveException.causedBy(e, "Cannot list %s: %s.", folder, VarveException.describe(e));
    }
    within(folder).clear();
    found.forEach(file -> files.put(file.location(), file));
    knownOnlyByEvent.removeIf(folder::contains);
    listedAt.put(folder, start);
  }

  /** The files below a folder. In ASCII, '0' follows '/', so it bounds the range. */
  private NavigableMap<Location, StoredFile> within(Location folder) {
    return files.subMap(new Location(folder + "/"), true, new Location(folder + "0"), false);
  }

  private Set<Location> takeEvents() {
    try {
      return queue == null ? Set.of() : queue.take();
    } catch (IOException e) {
      // A queue that is down must not hold up the listing that is due.
      if (Micros.now() - fullListing < relist) {
        throw VarveException.causedBy(
            e, "Cannot read source.queue: %s.", VarveException.describe(e));
      }
      return Set.of();
    }
  }

  private Optional<StoredFile> look(Location file) {
    try {
      return store.find(file);
    } catch (IOException e) {
      throw VarveException.causedBy(e, "Cannot look at %s: %s.", file, VarveException.describe(e));
    }
  }
}
