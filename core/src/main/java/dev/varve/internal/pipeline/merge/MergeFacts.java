package dev.varve.internal.pipeline.merge;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.base.schema.Column;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.pipeline.fold.Fold;
import dev.varve.internal.pipeline.fold.KeptDates;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.InputStats;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.loads.Load;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * All that {@link MergePlanner} knows of a merge. It comes from the ledger, the settings and the
 * tables' metadata: no row is read for it.
 *
 * @param holding the facts that are true
 * @param newLoads how many loads have a part that the tables lack
 * @param loadRows the rows of all loads
 * @param changeRows the rows of all changes
 * @param mirrorRows the rows of a mirror that catches up without a history; otherwise 0
 */
record MergeFacts(
    Set<Fact> holding, long newLoads, long loadRows, long changeRows, long mirrorRows) {

  enum Fact {
    /** The tables have every batch of the changelog. */
    UP_TO_DATE,
    /** The source table has no key. */
    KEYLESS,
    /** The tables are made from the changelog alone: they are new, or are written again. */
    MADE_ANEW,
    /** They are written again, and their old rows can be trusted to count what changes. */
    OLD_ROWS_COUNT,
    /** New input alters what the tables show of the past: it has a truncate, or a late load. */
    PAST_ALTERED,
    /**
     * The changelog has exactly one load, which has all its own rows and is no Debezium snapshot.
     * Retention has marked none of them with a date.
     */
    SOLE_LOAD,
    /** Some load may have a key twice. */
    DUPLICATES,
    /** The changelog has changes, and not only loads. */
    CHANGES,
    /** The changelog has a truncate. */
    TRUNCATES,
    /** Some change of key left values unavailable, which the old key must supply. */
    LINKED_KEYS,
    /** Some new change leaves values as they were, without stating them. */
    PARTIAL_CHANGES,
    /** Versions are dated by a column of the row. */
    ROW_TIME,
    /** History ignores changes to some columns. */
    IGNORED_COLUMNS,
    /** History has a row for each delete. */
    RECORDED_DELETES,
    /** The changelog's files are split by partition. */
    PARTITIONED_CHANGELOG,
    /** The changelog stores some column in another type than it has today, or in several. */
    CONVERTED_COLUMNS
  }

  /** {@code oldRowsTrusted} is false for a rebuild, and for tables that may hold wrong rows. */
  static MergeFacts of(TableLog log, OutputTable basis, boolean oldRowsTrusted) {
    long reached = basis.reached();
    if (reached == log.batch()) {
      return new MergeFacts(Set.of(Fact.UP_TO_DATE), 0, 0, 0, 0);
    }
    List<Load> loads = log.timeline().loads();
    Set<Fact> holding = EnumSet.noneOf(Fact.class);
    for (Fact fact : Fact.values()) {
      if (holds(fact, log, basis, oldRowsTrusted)) {
        holding.add(fact);
      }
    }
    return new MergeFacts(
        holding,
        loads.stream().filter(load -> load.hasPartAfter(reached)).count(),
        loads.stream().mapToLong(load -> TableLog.rows(load.parts())).sum(),
        TableLog.rows(log.entries().stream().filter(LedgerEntry::holdsChanges).toList()),
        basis.output() == Output.MIRROR && reached > 0
            ? requireNonNull(basis.base()).stats().rows()
            : 0);
  }

  boolean has(Fact fact) {
    return holding.contains(fact);
  }

  boolean hasNone(Fact... facts) {
    return Stream.of(facts).noneMatch(holding::contains);
  }

  private static boolean holds(Fact fact, TableLog log, OutputTable basis, boolean oldRowsTrusted) {
    long reached = basis.reached();
    TableSettings settings = log.settings();
    List<Load> loads = log.timeline().loads();
    return switch (fact) {
      case UP_TO_DATE -> reached == log.batch();
      case KEYLESS -> settings.key().isEmpty();
      case MADE_ANEW -> reached == 0;
      case OLD_ROWS_COUNT -> reached == 0 && oldRowsTrusted && basis.hasOwnOldRows();
      case PAST_ALTERED -> reached > 0 && !log.carriesOnFrom(reached);
      case SOLE_LOAD ->
          loads.size() == 1
              && !loads.get(0).isSnapshot()
              && !(KeptDates.mayExist(log)
                  && (settings.rowTime() != null || !loads.get(0).lateStarts().isEmpty()))
              && TableLog.storedRows(loads.get(0).parts()) == TableLog.rows(loads.get(0).parts());
      case DUPLICATES -> loads.stream().anyMatch(Load::hasDuplicates);
      case CHANGES -> log.entries().stream().anyMatch(LedgerEntry::holdsChanges);
      case TRUNCATES -> log.has(InputStats.Trait.TRUNCATES);
      case LINKED_KEYS -> log.entries().stream().anyMatch(Fold::linksKeys);
      case PARTIAL_CHANGES ->
          log.after(reached).stream().anyMatch(entry -> entry.contents().hasGaps());
      case ROW_TIME -> settings.rowTime() != null;
      case IGNORED_COLUMNS -> !settings.history().ignored().isEmpty();
      case RECORDED_DELETES -> settings.history().recordDeletes();
      case PARTITIONED_CHANGELOG -> !settings.layout(Output.CHANGELOG).partitioning().isEmpty();
      case CONVERTED_COLUMNS -> log.schema().columns().stream().anyMatch(Column::needsConversion);
    };
  }
}
