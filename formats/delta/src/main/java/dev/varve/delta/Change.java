package dev.varve.delta;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.base.util.StoredJson;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One commit, with its files in place. A file that gets a deletion vector is removed and added.
 *
 * @param id by which a writer knows its own commit
 * @param marker null to leave the table's as it is
 */
record Change(
    String id,
    Kind kind,
    Definition layout,
    List<FileEntry> removed,
    List<FileEntry> added,
    @Nullable String marker) {
  /** What a commit does, and so which others it can follow. */
  enum Kind {
    /** Adds rows, whatever the table holds. */
    APPEND,
    /** Relies on the rows that it has read. */
    EDIT,
    /** Relies only on the files that it replaces. */
    COMPACTION,
    /** Changes nothing, but no commit that was planned before can follow it. */
    PURGE
  }

  Change(
      Kind kind,
      Definition layout,
      List<FileEntry> removed,
      List<FileEntry> added,
      @Nullable String marker) {
    this(
        HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits()),
        kind,
        layout,
        removed,
        added,
        marker);
  }

  List<ObjectNode> actions() {
    boolean changesRows = kind != Kind.COMPACTION;
    return Stream.concat(
            removed.stream().map(file -> file.toRemove(changesRows)),
            added.stream().map(file -> file.toAdd(changesRows)))
        .toList();
  }

  /** The table's definition once this has followed a version. */
  Definition definitionAfter(@Nullable DeltaTable table) {
    LastCommit last = table == null ? LastCommit.NONE : table.lastCommit().orElse(LastCommit.NONE);
    return layout
        .with(
            DeltaTable.MARKER,
            marker != null || table == null ? marker : table.marker().orElse(null))
        .with(LastCommit.PROPERTY, StoredJson.write(last.after(this, table)));
  }

  /** Whether this, which was planned on one version, is just as right on a later one. */
  boolean canFollow(DeltaTable planned, DeltaTable now) {
    LastCommit then = planned.lastCommit().orElse(LastCommit.NONE);
    LastCommit last = now.lastCommit().orElse(LastCommit.NONE);
    boolean reliesOnRows = kind == Kind.EDIT || kind == Kind.PURGE;
    return Kernel.tableId(now.snapshot()).equals(Kernel.tableId(planned.snapshot()))
        && now.definition().layout().equals(planned.definition().layout())
        && last.purged() == then.purged()
        && (!reliesOnRows || last.changed() == then.changed())
        && now.foreignChange().isEmpty()
        && !now.hasUnseenCommits()
        && now.entries().stream()
            .map(FileEntry::identity)
            .collect(Collectors.toSet())
            .containsAll(removed.stream().map(FileEntry::identity).toList());
  }
}
