package dev.varve.internal.state.changelog;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.ledger.CommittedEntries;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Rejects;
import dev.varve.internal.state.loads.LoadTimeline;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/**
 * Everything that a source table has received, up to one batch.
 *
 * @param rejectedKeys gives (input, key) for the rejects of some inputs
 */
public record TableLog(
    TableName table,
    ChangelogMarker state,
    TableSettings settings,
    Changelog changelog,
    List<LedgerEntry> entries,
    LoadTimeline timeline,
    Function<List<LedgerEntry>, Rows> rejectedKeys)
    implements Serializable {

  /** The log as it is committed, by the settings that it records. */
  public static TableLog read(Session session, Catalog catalog, TableName table, Table changelog) {
    ChangelogMarker state = ChangelogMarker.of(changelog);
    List<LedgerEntry> rows =
        requireNonNull(new Ledger(catalog).read(session, List.of(table)).get(table));
    List<LedgerEntry> entries = CommittedEntries.of(rows, state.attempt()).entries();
    return new TableLog(
        table,
        state,
        state.tableSettings(),
        Changelog.of(changelog, state),
        entries,
        LoadTimeline.of(entries),
        inputs -> new Rejects(catalog).keys(inputs, List.of()));
  }

  public Schema schema() {
    return state.schema();
  }

  public long batch() {
    return state.attempt().batch();
  }

  public Key key() {
    return Key.of(schema(), settings.key());
  }

  public boolean has(InputStats.Trait trait) {
    return entries.stream().anyMatch(entry -> entry.contents().has(trait));
  }

  public List<LedgerEntry> upTo(long batch) {
    return entries.stream().filter(entry -> entry.batch() <= batch).toList();
  }

  /** The log as it was after an earlier batch, but with today's columns and settings. */
  public TableLog asOf(long batch) {
    List<LedgerEntry> then = upTo(batch);
    return new TableLog(
        table, state, settings, changelog, then, LoadTimeline.of(then), rejectedKeys);
  }

  /** Whether later batches leave one's past alone: no truncate is new, and new loads come last. */
  public boolean carriesOnFrom(long batch) {
    return timeline.continues(LoadTimeline.of(upTo(batch)), batch)
        && after(batch).stream()
            .noneMatch(entry -> entry.contents().has(InputStats.Trait.TRUNCATES));
  }

  public List<LedgerEntry> after(long batch) {
    return entries.stream().filter(entry -> entry.batch() > batch).toList();
  }

  public static long rows(Collection<LedgerEntry> entries) {
    return entries.stream().mapToLong(entry -> entry.contents().logged()).sum();
  }

  public List<LedgerEntry> truncating() {
    return entries.stream()
        .filter(entry -> entry.contents().has(InputStats.Trait.TRUNCATES))
        .toList();
  }

  /** A task is given its files, and cannot look for others. Only truncates concern every key. */
  private Object writeReplace() {
    Function<List<LedgerEntry>, Rows> notInTasks =
        (Function<List<LedgerEntry>, Rows> & Serializable)
            inputs -> {
              throw new IllegalStateException("A task cannot look for rejects");
            };
    return new TableLog(
        table,
        state,
        settings,
        changelog.forTasks(InputIds.of(truncating())),
        entries,
        timeline,
        notInTasks);
  }

  /** The aliases of the columns besides the key. */
  public List<Sql> values() {
    List<Sql> key = key().aliases();
    return schema().aliases().stream().filter(alias -> !key.contains(alias)).toList();
  }
}
