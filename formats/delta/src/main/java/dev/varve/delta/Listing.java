package dev.varve.delta;

import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.Store;
import dev.varve.internal.base.store.StoredFile;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The files of a table's log at one moment. */
final class Listing {
  static final String FOLDER = "_delta_log";

  private static final Pattern VERSIONED = Pattern.compile("\\.?(\\d{20})\\.(.+)");

  /** Spark writes a large checkpoint in parts, and it counts only once all are there. */
  private static final Pattern CHECKPOINT_PART =
      Pattern.compile("checkpoint\\.\\d{10}\\.(\\d{10})\\.parquet");

  static final Listing EMPTY = new Listing(List.of());

  private final List<StoredFile> files;
  private final NavigableMap<Long, StoredFile> commits = new TreeMap<>();
  private final TreeSet<Long> checkpoints = new TreeSet<>();

  private Listing(List<StoredFile> files) {
    this.files = files.stream().sorted(Comparator.comparing(StoredFile::location)).toList();
    Map<String, Integer> partsSeen = new HashMap<>();
    for (StoredFile file : files) {
      Matcher name = VERSIONED.matcher(file.location().name());
      if (!name.matches() || name.group().startsWith(".")) {
        continue;
      }
      if (name.group(2).equals("json")) {
        commits.put(Long.valueOf(name.group(1)), file);
      } else if (name.group(2).startsWith("checkpoint.")) {
        Matcher part = CHECKPOINT_PART.matcher(name.group(2));
        if (!part.matches()
            || partsSeen.merge(name.group(1) + part.group(1), 1, Integer::sum)
                == Integer.parseInt(part.group(1))) {
          checkpoints.add(Long.valueOf(name.group(1)));
        }
      }
    }
  }

  static Listing of(Store store, Location table) throws IOException {
    return new Listing(store.children(table.child(FOLDER)).files());
  }

  /** Of a commit, a checkpoint, or what other engines keep beside them. */
  static OptionalLong version(StoredFile file) {
    Matcher name = VERSIONED.matcher(file.location().name());
    return name.matches() ? OptionalLong.of(Long.parseLong(name.group(1))) : OptionalLong.empty();
  }

  /** In the order of their names, and so of their versions. */
  List<StoredFile> files() {
    return files;
  }

  NavigableMap<Long, StoredFile> commits() {
    return commits;
  }

  /** The commits that can be read: an unbroken run from a checkpoint, or from the first. */
  NavigableMap<Long, StoredFile> readable() {
    long oldest = commits.lastKey();
    for (long version = oldest; commits.containsKey(version); version--) {
      if (version == 0 || hasCheckpoint(version)) {
        oldest = version;
      }
    }
    return new TreeMap<>(commits.tailMap(oldest, true));
  }

  Optional<StoredFile> find(String name) {
    return files.stream().filter(file -> file.location().name().equals(name)).findFirst();
  }

  boolean hasCheckpoint(long version) {
    return checkpoints.contains(version);
  }

  /** 0 if there is none. */
  long lastCheckpoint() {
    return checkpoints.isEmpty() ? 0 : checkpoints.last();
  }

  long commitsSinceCheckpoint() {
    return commits.lastKey() - lastCheckpoint();
  }
}
