package dev.varve.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.ExitStatus;
import dev.varve.VarveException;
import dev.varve.internal.base.store.Location;
import dev.varve.internal.base.store.StoredFile;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.format.LakeAccess;
import dev.varve.internal.format.TableName;
import io.delta.kernel.Snapshot;
import io.delta.kernel.TableManager;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One table's log, from which its versions are loaded. */
final class DeltaLog {
  private static final int TRIES = 5;
  private static final Pattern RECORDED_TIME =
      Pattern.compile("\\{\"commitInfo\":\\{[^{}]*\"timestamp\":(\\d{1,18})[,}]");

  private final LakeAccess lake;
  private final TableName name;
  private final Vectors vectors;
  private volatile SoftReference<@Nullable DeltaTable> newest = new SoftReference<>(null);

  /** What one commit did to files. */
  record Changes(List<FileEntry> added, List<FileEntry> removed, boolean changesRows) {}

  /** Work on a table's files. */
  interface Work<T> {
    T run() throws IOException;
  }

  /** The same, without a result. */
  interface Step {
    void take() throws IOException;
  }

  DeltaLog(LakeAccess lake, TableName name, Vectors vectors) {
    this.lake = lake;
    this.name = name;
    this.vectors = vectors;
  }

  LakeAccess lake() {
    return lake;
  }

  TableName name() {
    return name;
  }

  Vectors vectors() {
    return vectors;
  }

  Location folder() {
    return lake.folder(name);
  }

  Listing list() {
    return attempt("list", () -> Listing.of(lake.store(), folder()));
  }

  /** Another run may commit or clean up meanwhile, so a load that fails is tried on the new log. */
  Optional<DeltaTable> latest() {
    Listing listing = list();
    for (int tries = 1; !listing.commits().isEmpty(); tries++) {
      DeltaTable known = newest.get();
      if (known != null && known.listing().files().equals(listing.files())) {
        return Optional.of(known);
      }
      try {
        DeltaTable table = load(listing, listing.commits().lastKey(), known);
        newest = new SoftReference<>(table);
        return Optional.of(table);
      } catch (VarveException e) {
        Listing later = list();
        if (tries == TRIES || later.files().equals(listing.files())) {
          throw e;
        }
        listing = later;
      }
    }
    return Optional.empty();
  }

  DeltaTable load(Listing listing, long version, @Nullable DeltaTable near) {
    LogEngine engine = engine(listing, near);
    return attempt(
        "read",
        () -> {
          Snapshot snapshot =
              TableManager.loadSnapshot(Kernel.TABLE).atVersion(version).build(engine);
          return new DeltaTable(this, listing, engine, snapshot, Kernel.files(engine, snapshot));
        });
  }

  LogEngine engine(Listing listing, @Nullable DeltaTable near) {
    return new LogEngine(
        new LogFiles(lake.store(), folder(), listing, near == null ? null : near.engine().files()),
        lake.sessions());
  }

  List<Changes> changes(Collection<StoredFile> commits) {
    return lake.transfers().map(commits, commit -> attempt("read", () -> changes(commit)));
  }

  /** The time that a commit's writer put at its start; the greatest of all if there is none. */
  long recordedMillis(StoredFile commit) {
    return attempt(
        "read",
        () -> {
          try (InputStream in = lake.store().read(commit.location(), 0, 1024)) {
            Matcher time = RECORDED_TIME.matcher(new String(in.readAllBytes(), UTF_8));
            return time.lookingAt() ? Long.parseLong(time.group(1)) : Long.MAX_VALUE;
          }
        });
  }

  void delete(List<Location> files) {
    run("tidy", () -> lake.store().delete(files));
  }

  void run(String verb, Step step) {
    attempt(
        verb,
        () -> {
          step.take();
          return true;
        });
  }

  /** Gives any failure a message that names the table, and the real place of its files. */
  @CanIgnoreReturnValue
  <T> T attempt(String verb, Work<T> work) {
    try {
      return work.run();
    } catch (VarveException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      String reason =
          VarveException.describe(e)
              .replaceAll(
                  "(?<![^\\s`'(])" + Kernel.TABLE + "\\b",
                  Matcher.quoteReplacement(folder().text()));
      throw new VarveException(
          ExitStatus.FAILED, "Cannot %s the Delta table %s: %s".formatted(verb, name, reason), e);
    }
  }

  private Changes changes(StoredFile commit) throws IOException {
    List<FileEntry> added = new ArrayList<>();
    List<FileEntry> removed = new ArrayList<>();
    boolean changesRows = false;
    try (InputStream in = lake.store().read(commit.location())) {
      for (String line :
          new String(in.readAllBytes(), UTF_8).lines().filter(text -> !text.isBlank()).toList()) {
        JsonNode action = Json.read(line, JsonNode.class);
        JsonNode file = action.hasNonNull("add") ? action.path("add") : action.path("remove");
        if (file.isObject()) {
          (action.hasNonNull("add") ? added : removed).add(FileEntry.parse(file.toString()));
          changesRows |= file.path("dataChange").asBoolean(true);
        }
      }
    }
    return new Changes(added, removed, changesRows);
  }
}
