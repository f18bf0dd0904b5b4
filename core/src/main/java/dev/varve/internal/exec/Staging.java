package dev.varve.internal.exec;

import static java.util.Objects.requireNonNullElse;

import dev.varve.VarveException;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.Store;
import dev.varve.internal.base.store.StoredFile;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.base.util.Scratch;
import dev.varve.internal.config.Config;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The folder through which the driver and the tasks pass files to each other. Each run has a folder
 * of its own within it.
 */
public record Staging(Store store, Location folder) {
  private static final Logger LOG = LoggerFactory.getLogger(Staging.class);

  /** A run that has written nothing for this long is dead. */
  private static final Duration ABANDONED = Duration.ofDays(1);

  /** A folder that the settings name may hold other things, which must never be swept. */
  public static Location of(Config config) {
    Location named = config.spark().staging();
    Location lake = config.lakeFolder();
    if (named != null && !named.scheme().equals(lake.scheme())) {
      throw VarveException.wrongSettings(
          "spark.staging (%s) must lie in the same kind of store as the lake (%s).", named, lake);
    }
    return requireNonNullElse(named, lake).child(".staging");
  }

  /** Removes what dead runs have left. */
  void sweep() {
    long horizon = Micros.now() - Micros.of(ABANDONED);
    try {
      for (Location run : store.children(folder).folders()) {
        List<StoredFile> files = new ArrayList<>();
        store.list(run, files::add);
        if (!files.isEmpty() && files.stream().allMatch(file -> file.modified() < horizon)) {
          new Staging(store, run).clear();
        }
      }
    } catch (IOException e) {
      LOG.warn("Cannot sweep {}: {}", folder, VarveException.describe(e));
    }
  }

  public void clear() throws IOException {
    List<Location> files = new ArrayList<>();
    store.list(folder, file -> files.add(file.location()));
    store.delete(files);
    if (folder.isLocal()) {
      Scratch.remove(folder.path());
    }
  }

  /** Deletes what a versioned bucket keeps of the files that have been removed. */
  void removeOldVersions() {
    try {
      store.removeOldVersions(folder, Instant.now());
    } catch (VarveException e) {
      LOG.warn("Working files may hold values that the privacy settings hide. {}", e.getMessage());
    }
  }

  /** A failure only leaves litter for {@link #sweep}. */
  void tidy() {
    try {
      clear();
    } catch (IOException e) {
      LOG.warn("Cannot remove the working files in {}: {}", folder, VarveException.describe(e));
    }
  }
}
