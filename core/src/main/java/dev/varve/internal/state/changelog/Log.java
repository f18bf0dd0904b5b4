package dev.varve.internal.state.changelog;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.ledger.Contents;
import dev.varve.internal.state.ledger.Entry;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.Recorded;
import dev.varve.internal.state.ledger.Rejects;
import dev.varve.internal.state.loads.Timeline;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/**
 * Everything that a source table has received, up to one batch.
 *
 * @param rejectedKeys gives (input, key) for the rejects of some inputs
 */
public record Log(
    TableName table,
    LogState state,
    TableSettings settings,
    Changelog changelog,
    List<Entry> entries,
    Timeline timeline,
    Function<List<Entry>, Rows> rejectedKeys)
    implements Serializable {

  /** The log as it is committed, by the settings that it records. */
  public static Log read(Session session, Catalog catalog, TableName table, Table changelog) {
    LogState state = LogState.of(changelog);
    List<Entry> rows = requireNonNull(new Ledger(catalog).read(session, List.of(table)).get(table));
    List<Entry> entries = Recorded.of(rows, state.attempt()).entries();
    return new Log(
        table,
        state,
        state.tableSettings(),
        Changelog.of(changelog, state),
        entries,
        Timeline.of(entries),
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

  public boolean has(Contents.Trait trait) {
    return entries.stream().anyMatch(entry -> entry.contents().has(trait));
  }

  public List<Entry> upTo(long batch) {
    return entries.stream().filter(entry -> entry.batch() <= batch).toList();
  }

  /** The log as it was after an earlier batch, but with today's columns and settings. */
  public Log asOf(long batch) {
    List<Entry> then = upTo(batch);
    return new Log(table, state, settings, changelog, then, Timeline.of(then), rejectedKeys);
  }

  /** Whether later batches leave one's past alone: no truncate is new, and new loads come last. */
  public boolean carriesOnFrom(long batch) {
    return timeline.continues(Timeline.of(upTo(batch)), batch)
        && after(batch).stream().noneMatch(entry -> entry.contents().has(Contents.Trait.TRUNCATES));
  }

  public List<Entry> after(long batch) {
    return entries.stream().filter(entry -> entry.batch() > batch).toList();
  }

  public static long rows(Collection<Entry> entries) {
    return entries.stream().mapToLong(entry -> entry.contents().logged()).sum();
  }

  public List<Entry> truncating() {
    return entries.stream()
        .filter(entry -> entry.contents().has(Contents.Trait.TRUNCATES))
        .toList();
  }

  /** A task is given its files, and cannot look for others. Only truncates concern every key. */
  private Object writeReplace() {
    Function<List<Entry>, Rows> notInTasks =
        (Function<List<Entry>, Rows> & Serializable)
            inputs -> {
              throw new IllegalStateException("A task cannot look for rejects");
            };
    return new Log(
        table,
        state,
        settings,
        changelog.forTasks(Entry.ids(truncating())),
        entries,
        timeline,
        notInTasks);
  }

  /** The aliases of the columns besides the key. */
  public List<String> values() {
    List<String> key = key().aliases();
    return schema().aliases().stream().filter(alias -> !key.contains(alias)).toList();
  }
}
