package dev.varve.internal.pipeline.merge;

import dev.varve.KeyCounts;
import dev.varve.internal.base.sql.SelectList;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.Output;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.pipeline.fold.Versions;
import dev.varve.internal.state.changelog.TableLog;
import java.util.List;
import java.util.stream.Stream;

/**
 * The rows that some keys add to mirror and history, and those that they remove. A plan adds up the
 * changes of its parts, and {@link Merge} writes them.
 *
 * @param newVersions the history's new {@linkplain VersionRow rows}
 * @param oldVersions the {@code file_no} and {@code pos} of the history's rows to remove
 * @param newRows the mirror's new rows: the source's columns and {@code t}
 * @param oldRows the key of each mirror row to remove, with its {@code file_no} and {@code pos} in
 *     the table that was read, which may be the history
 * @param counts what became of the keys; it has no commits
 */
record RowChanges(
    List<Rows> newVersions,
    List<Rows> oldVersions,
    List<Rows> newRows,
    List<Rows> oldRows,
    MergeResult counts) {
  static final RowChanges NONE =
      new RowChanges(List.of(), List.of(), List.of(), List.of(), MergeResult.NONE);

  /** Rows, each with its {@code t}, of so many keys that the tables lack. */
  static RowChanges inserting(TableLog log, Rows rows, long keys) {
    return beginning(log, rows, new KeyCounts(keys, 0, 0, 0, 0));
  }

  /** Rows, each with its {@code t}, that become their keys' live ones. */
  static RowChanges beginning(TableLog log, Rows rows, KeyCounts counts) {
    return new RowChanges(
        List.of(rows.map(asVersions(log))),
        List.of(),
        List.of(rows),
        List.of(),
        MergeResult.of(counts));
  }

  /**
   * Stored rows that stop being live, each with the time at which it {@code ends} and the {@code
   * cause}. If they are a history's, each is replaced by its closed version.
   */
  static RowChanges ending(TableLog log, Output readFrom, Rows rows) {
    if (readFrom == Output.MIRROR) {
      return new RowChanges(List.of(), List.of(), List.of(), List.of(rows), MergeResult.NONE);
    }
    Rows closed =
        rows.select(
            SelectList.ofAliases(log.schema().aliases())
                .and("valid_from")
                .with("valid_to", Sql.of("ends"))
                .with("ended_by", Sql.of("cause"))
                .and("is_deleted"));
    return new RowChanges(
        List.of(closed), List.of(rows), List.of(), List.of(rows), MergeResult.NONE);
  }

  /** Turns rows with a {@code t} into the open versions that begin then. */
  static Rows.Step asVersions(TableLog log) {
    return (task, rows) -> new Versions(log, log.settings().history()).ofSoleStates(rows);
  }

  /** With the changes of other keys. */
  RowChanges plus(RowChanges other) {
    return new RowChanges(
        both(newVersions, other.newVersions),
        both(oldVersions, other.oldVersions),
        both(newRows, other.newRows),
        both(oldRows, other.oldRows),
        counts.plus(other.counts));
  }

  private static List<Rows> both(List<Rows> first, List<Rows> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
