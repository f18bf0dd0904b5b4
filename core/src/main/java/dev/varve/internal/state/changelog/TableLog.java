package dev.varve.internal.state.changelog;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.sql.KeyColumns;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.config.AddedColumn;
import dev.varve.internal.config.From;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.exec.Rows;
import dev.varve.internal.exec.TaskRunner;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.Edit;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.state.ledger.CommittedEntries;
import dev.varve.internal.state.ledger.InputIds;
import dev.varve.internal.state.ledger.InputPart;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Rejects;
import dev.varve.internal.state.ledger.Repeats;
import dev.varve.internal.state.ledger.Retraction;
import dev.varve.internal.state.ledger.Retractions;
import dev.varve.internal.state.loads.LoadTimeline;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a source table has received, up to one batch.
 *
 * @param changelog shows only the rows that count
 * @param entries the input that counts
 * @param taken all input, retracted or not
 * @param rejectedKeys gives (input, key) for the rejects of some inputs
 * @param repeats tells the rows that loads repeat, which {@code changelog} shows only once
 */
public record TableLog(
    TableName table,
    ChangelogMarker state,
    TableSettings settings,
    Changelog changelog,
    List<LedgerEntry> entries,
    LoadTimeline timeline,
    List<LedgerEntry> taken,
    Retractions retractions,
    Function<List<LedgerEntry>, Rows> rejectedKeys,
    RepeatIndex repeats)
    implements Serializable {

  /** The most microseconds between the times of a key change's delete and its insert. */
  public static final long HALVES_APART = Micros.of(Duration.ofMinutes(1));

  /** Takes all the input, and a changelog that shows all of it. */
  public static TableLog of(
      TableName table,
      ChangelogMarker state,
      TableSettings settings,
      Changelog changelog,
      List<LedgerEntry> taken,
      Retractions retractions,
      Function<List<LedgerEntry>, Rows> rejectedKeys,
      RepeatIndex repeats) {
    List<LedgerEntry> counted = retractions.counted(taken);
    return new TableLog(
        table,
        state,
        settings,
        changelog.without(retractions.ofRows()),
        counted,
        LoadTimeline.of(counted),
        taken,
        retractions,
        rejectedKeys,
        repeats);
  }

  /** The log as it is committed, by the settings that it records. */
  public static TableLog read(Session session, Catalog catalog, TableName table, Table changelog) {
    ChangelogMarker state = ChangelogMarker.of(changelog);
    List<LedgerEntry> rows =
        requireNonNull(new Ledger(catalog).read(session, List.of(table)).get(table));
    CommittedEntries committed = CommittedEntries.of(rows, state.attempt());
    return of(
        session,
        catalog,
        table,
        changelog,
        state.known(committed.entries(), committed.retractions()));
  }

  /** As {@link #read}, where the ledger has been read. */
  public static TableLog of(
      Session session, Catalog catalog, TableName table, Table changelog, TableState known) {
    ChangelogMarker state = ChangelogMarker.of(changelog);
    return of(
        table,
        state,
        state.tableSettings(),
        Changelog.of(changelog, state),
        known.entries(),
        known.retractions(),
        inputs -> new Rejects(catalog).keys(inputs, List.of()),
        RepeatIndex.of(session, catalog, table, known.entries()));
  }

  /** The same log, with other records of the same inputs. */
  public TableLog withTaken(List<LedgerEntry> other) {
    return of(table, state, settings, changelog, other, retractions, rejectedKeys, repeats);
  }

  /** The log as it will be once an edit of the changelog's files has been committed. */
  public TableLog edited(ChangelogMarker next, Edit edit) {
    return new TableLog(
        table,
        next,
        settings,
        changelog.edited(next, edit),
        entries,
        timeline,
        taken,
        retractions,
        rejectedKeys,
        repeats);
  }

  /** The log as it will be if its next batch is just a retraction. */
  public TableLog with(@Nullable Retraction next) {
    return next == null
        ? this
        : of(
            table,
            state,
            settings,
            changelog,
            taken,
            retractions.plus(next, batch() + 1),
            rejectedKeys,
            repeats);
  }

  /** Only the rows that count and lie in some parts. They keep their place on the timeline. */
  public TableLog within(List<InputPart> parts) {
    return new TableLog(
        table,
        state,
        settings,
        changelog.only(parts),
        InputPart.entriesOf(parts, entries),
        timeline,
        taken,
        retractions,
        rejectedKeys,
        repeats);
  }

  /** Only the rows that do not count. */
  public TableLog retracted() {
    List<InputPart> parts = retractions.ofRows();
    return new TableLog(
        table,
        state,
        settings,
        changelog.without(List.of()).only(parts),
        InputPart.entriesOf(parts, taken),
        timeline,
        taken,
        retractions,
        rejectedKeys,
        repeats);
  }

  /** The rejects that have been neither tried again nor retracted. */
  public Sql standingRejects(Catalog catalog) {
    return new Rejects(catalog).standing(table, taken, retractions);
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

  /** The columns by which a row is known: the key's, or all in a table without one. */
  public KeyColumns identity() {
    return settings.key().isEmpty() ? KeyColumns.of(schema().aliases()) : key();
  }

  /** Whether a row without a key keeps its version while loads repeat it. */
  public boolean keepsRepeatedRows() {
    return settings.mode() == TableSettings.Mode.REPLACE;
  }

  public boolean has(InputStats.Trait trait) {
    return entries.stream().anyMatch(entry -> entry.contents().has(trait));
  }

  /** The alias of the column that names a row's shard; empty if the table has no shards. */
  public Optional<Sql> shard() {
    int column = state.origins().haveShards() ? schema().indexOf(From.SHARD) : -1;
    return column < 0 ? Optional.empty() : Optional.of(Schema.alias(column));
  }

  /** The names of the Debezium connectors that sent its events. This reads the changelog. */
  public Set<String> connectors(Session session) {
    Set<String> names = new TreeSet<>();
    if (state.events()) {
      Rows rows = changelog.scan(InputIds.of(entries), List.of(), List.of(AddedColumn.SERVER));
      session.forEach(
          TaskRunner.of(session)
              .gather("servers", rows, (task, some) -> some.countedBy("_server"))
              .where(Sql.of("_server NOT IN ('', 'dms')"))
              .query(),
          row -> names.add(row.getString(1).replaceFirst("/\\d+$", "")));
    }
    names.remove("");
    return names;
  }

  public boolean hasImports() {
    return entries.stream().anyMatch(entry -> entry.origin().isImport() && entry.holdsChanges());
  }

  /** The input that counted after a batch. */
  public List<LedgerEntry> upTo(long batch) {
    return retractions.upTo(batch).counted(takenUpTo(batch));
  }

  private List<LedgerEntry> takenUpTo(long batch) {
    return taken.stream().filter(entry -> entry.batch() <= batch).toList();
  }

  /** Whether {@link #asOf} is possible: no summary or replay has blurred that batch. */
  public boolean remembers(long batch) {
    return batch >= state.replayedIn() && taken.stream().noneMatch(entry -> entry.straddles(batch));
  }

  /** The log as it was after an earlier batch, but with today's columns and settings. */
  public TableLog asOf(long batch) {
    return of(
        table,
        state,
        settings,
        changelog,
        takenUpTo(batch),
        retractions.upTo(batch),
        rejectedKeys,
        repeats);
  }

  /**
   * Whether later batches leave one's past alone: no truncate is new, new loads come last, and no
   * load, truncate or possible half of a key change has been retracted or restored.
   */
  public boolean carriesOnFrom(long batch) {
    return timeline.continues(LoadTimeline.of(upTo(batch)), batch)
        && after(batch).stream()
            .noneMatch(entry -> entry.contents().has(InputStats.Trait.TRUNCATES))
        && InputPart.entriesOf(retractions.changedAfter(batch), taken).stream()
            .noneMatch(
                entry ->
                    entry.load() != null
                        || entry.snapshot() != null
                        || entry.contents().has(InputStats.Trait.TRUNCATES)
                        || has(InputStats.Trait.UNPAIRED_INSERTS));
  }

  /**
   * The parts that a batch had taken, and whose rows have since been retracted, restored or moved
   * past a load.
   */
  public List<InputPart> alteredAfter(long batch) {
    List<InputPart> parts = new ArrayList<>(movedAfter(batch));
    if (!retractions.isEmpty()) {
      long next = LedgerEntry.nextId(takenUpTo(batch));
      retractions.changedAfter(batch).stream()
          .filter(part -> !part.onlyRejects() && part.input() < next)
          .forEach(parts::add);
    }
    return parts;
  }

  /** A file that grows may come to end after a load, whose overlap then takes in its old rows. */
  private List<InputPart> movedAfter(long batch) {
    if (timeline.loads().isEmpty()
        || taken.stream().allMatch(entry -> entry.origin().rest() == null)) {
      return List.of();
    }
    Map<Long, InputStats> then =
        upTo(batch).stream().collect(toMap(LedgerEntry::id, LedgerEntry::contents));
    Duration overlap = settings.loads().overlap();
    return entries.stream()
        .filter(
            entry -> {
              InputStats old = then.getOrDefault(entry.id(), entry.contents());
              return old.end() != entry.contents().end()
                  && !timeline
                      .spans(old, overlap)
                      .equals(timeline.spans(entry.contents(), overlap));
            })
        .map(InputPart::whole)
        .toList();
  }

  public List<LedgerEntry> after(long batch) {
    return entries.stream().filter(entry -> entry.batch() > batch).toList();
  }

  /** How many rows some entries have in the changelog's files. */
  public static long storedRows(Collection<LedgerEntry> entries) {
    return rows(entries) - entries.stream().mapToLong(Repeats::in).sum();
  }

  /** How many rows some entries brought, whether or not they are stored. */
  public static long rows(Collection<LedgerEntry> entries) {
    return entries.stream().mapToLong(entry -> entry.contents().logged()).sum();
  }

  public List<LedgerEntry> truncating() {
    return entries.stream()
        .filter(entry -> entry.contents().has(InputStats.Trait.TRUNCATES))
        .toList();
  }

  /** The inputs that may have the other half of a key change in some inputs. */
  public List<LedgerEntry> near(List<LedgerEntry> inputs) {
    return entries.stream()
        .filter(LedgerEntry::holdsChanges)
        .filter(
            entry ->
                inputs.stream()
                    .anyMatch(
                        input ->
                            entry.contents().earliest() <= input.contents().latest() + HALVES_APART
                                && entry.contents().latest()
                                    >= input.contents().earliest() - HALVES_APART))
        .toList();
  }

  /**
   * A task is given its files, and cannot look for others. Only truncates and the halves of key
   * changes concern other keys.
   */
  private Object writeReplace() {
    Function<List<LedgerEntry>, Rows> notInTasks =
        (Function<List<LedgerEntry>, Rows> & Serializable)
            inputs -> {
              throw new IllegalStateException("A task cannot look for rejects");
            };
    List<LedgerEntry> unpaired =
        entries.stream()
            .filter(entry -> entry.contents().has(InputStats.Trait.UNPAIRED_INSERTS))
            .toList();
    return new TableLog(
        table,
        state,
        settings,
        changelog.forTasks(
            InputIds.of(
                Stream.concat(truncating().stream(), near(unpaired).stream()).distinct().toList())),
        entries,
        timeline,
        taken,
        retractions,
        notInTasks,
        RepeatIndex.IN_TASKS);
  }

  /** The aliases of the columns besides the key. */
  public List<Sql> values() {
    List<Sql> key = key().aliases();
    return schema().aliases().stream().filter(alias -> !key.contains(alias)).toList();
  }
}
