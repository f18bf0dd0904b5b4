package dev.varve.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.internal.base.store.StoredFile;
import java.util.Collection;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The record of Varve's latest commit, kept in a table property. Every later version carries it, so
 * a conflicting commit or another engine's change is detected even where the log between has been
 * cleaned up.
 *
 * @param changed the version of the latest commit that was no compaction
 * @param compacted that of the latest compaction, or -1
 * @param purged that of the latest purge, or -1
 * @param rows those alive
 * @param files a digest of the live files
 * @param recent the ids of Varve's latest commits, by version
 */
record LastCommit(
    @JsonProperty("version") long version,
    @JsonProperty("changed") long changed,
    @JsonProperty("compacted") long compacted,
    @JsonProperty("purged") long purged,
    @JsonProperty("rows") long rows,
    @JsonProperty("files") long files,
    @JsonProperty("recent") NavigableMap<Long, String> recent) {
  static final String PROPERTY = "varve.last-commit";
  static final LastCommit NONE = new LastCommit(-1, -1, -1, -1, 0, 0, new TreeMap<>());

  private static final int REMEMBERED = 32;

  /** What has happened to the rows since. */
  enum Finding {
    UNCHANGED,
    ROLLED_BACK,
    CHANGED,
    UNKNOWN
  }

  /** The record of a change that follows a table's version, which has this record. */
  LastCommit after(Change change, @Nullable DeltaTable table) {
    long next = table == null ? 0 : table.version() + 1;
    NavigableMap<Long, String> ids = new TreeMap<>(recent);
    ids.put(next, change.id());
    if (ids.size() > REMEMBERED) {
      ids.pollFirstEntry();
    }
    boolean compacts = change.kind() == Change.Kind.COMPACTION;
    long rowsBefore = table == null ? 0 : table.liveRows() - table.liveRows(change.removed());
    return new LastCommit(
        next,
        compacts ? changed : next,
        compacts ? next : compacted,
        change.kind() == Change.Kind.PURGE ? next : purged,
        rowsBefore
            + change.added().stream()
                .mapToLong(file -> file.statistics().path("numRecords").asLong() - file.deadRows())
                .sum(),
        (table == null ? 0 : digest(table.entries()))
            ^ digest(change.removed())
            ^ digest(change.added()),
        ids);
  }

  /** Whether {@link #recent} would still have a commit of that version. */
  boolean remembers(long earlier) {
    return version >= earlier && (recent.size() < REMEMBERED || recent.firstKey() <= earlier);
  }

  Finding check(DeltaTable table) {
    if (table.version() == version) {
      return Finding.UNCHANGED;
    }
    if (table.ownVersion().orElse(version) != version) {
      return Finding.ROLLED_BACK;
    }
    if (digest(table.entries()) == files) {
      return Finding.UNCHANGED;
    }
    Collection<StoredFile> since =
        table
            .listing()
            .commits()
            .subMap(version, false, Math.max(version, table.version()), true)
            .values();
    if (table.liveRows() != rows
        || table.log().changes(since).stream().anyMatch(DeltaLog.Changes::changesRows)) {
      return Finding.CHANGED;
    }
    return since.size() == table.version() - version ? Finding.UNCHANGED : Finding.UNKNOWN;
  }

  private static long digest(Collection<FileEntry> files) {
    return files.stream()
        .mapToLong(
            file ->
                UUID.nameUUIDFromBytes(file.identity().getBytes(UTF_8)).getLeastSignificantBits())
        .reduce(0, (one, other) -> one ^ other);
  }
}
