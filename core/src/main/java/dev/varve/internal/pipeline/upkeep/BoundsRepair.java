package dev.varve.internal.pipeline.upkeep;

import static dev.varve.internal.base.sql.Sql.number;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.config.Output;
import dev.varve.internal.format.Bounds;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.CommitConflict;
import dev.varve.internal.format.Housekeeping.Action;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.format.parquet.Scan;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.OutputMarker;
import dev.varve.internal.state.ledger.Ledger;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Repairs the column bounds (the least and greatest values in a table's metadata) of tables that
 * {@linkplain Table#hasUncheckedBounds may have false ones}.
 *
 * <p>A merge finds files by the bounds of the key's first column, so false ones leave wrong rows.
 * Those outlast the file that had the bounds, and so it is the changelog that is asked whether a
 * table can have any. Such a table stays unchecked until the commit that makes it anew.
 */
public final class BoundsRepair {
  private static final Logger LOG = LoggerFactory.getLogger(BoundsRepair.class);

  /** DuckDB shortens a longer maximum by raising an ASCII character, and without one drops it. */
  private static final int LONGEST_BOUND_BYTES = 256;

  private static final String FIRST_UNRAISABLE = Character.toString(0x7f);
  private static final String LAST_TEXT =
      Character.toString(Character.MAX_CODE_POINT).repeat(LONGEST_BOUND_BYTES);

  private final Catalog catalog;
  private final Supplier<Session> sessions;
  private final boolean dryRun;
  private final Consumer<String> notes;

  public BoundsRepair(
      Catalog catalog, Supplier<Session> sessions, boolean dryRun, Consumer<String> notes) {
    this.catalog = catalog;
    this.sessions = sessions;
    this.dryRun = dryRun;
    this.notes = notes;
  }

  /** Repairs the lake's own tables. The ledger goes last, so it alone shows whether any is due. */
  public void ofSystemTables() {
    try {
      if (catalog.load(Ledger.NAME).filter(BoundsRepair::isDue).isPresent()) {
        catalog.tables().stream()
            .filter(Upkeep::isShared)
            .sorted(comparing(Ledger.NAME::equals))
            .forEach(this::ofSystemTable);
      }
    } catch (VarveException e) {
      // Whatever needs the table reports this, and a run then still accounts for each source table.
      LOG.debug("Cannot open the lake's own tables", e);
    }
  }

  /** Repairs one of the lake's own tables. */
  public void ofSystemTable(TableName name) {
    catalog.load(name).filter(BoundsRepair::isDue).ifPresent(this::repair);
  }

  /**
   * Repairs a source table's tables, but for those that it returns: they may have wrong rows, and
   * must be made anew. The changelog must have been loaded after the others.
   */
  public Set<Output> ofSource(Table changelog, Map<Output, Table> derived) {
    ChangelogMarker state = ChangelogMarker.of(changelog);
    List<Output> due =
        state.tableSettings().derived().stream()
            .filter(output -> derived.containsKey(output) && isDue(derived.get(output)))
            .toList();
    boolean misled = !due.isEmpty() && mayHaveMisledMerges(changelog, state);
    Set<Output> doubtful = EnumSet.noneOf(Output.class);
    for (Output output : due) {
      Table table = requireNonNull(derived.get(output));
      // The first batch is merged with nothing.
      if (misled && OutputMarker.of(table).batch() > 1) {
        doubtful.add(output);
      } else if (!table.hasUnseenCommits()) {
        repair(table);
      }
    }
    if (isDue(changelog)) {
      repair(changelog);
    }
    return doubtful;
  }

  /** A commit would hide a foreign change, which is dealt with first. */
  private static boolean isDue(Table table) {
    return table.hasUncheckedBounds()
        && (!UpkeepTarget.isGuarded(table) || table.foreignChange().isEmpty());
  }

  /** A table that cannot be repaired stays unchecked, which is safe, and is tried again. */
  private void repair(Table table) {
    try {
      Action action = catalog.housekeeping(table).repairBounds();
      if (!dryRun) {
        action.work().run();
      }
      if (action.count() > 0) {
        notes.accept(
            "%s the false column bounds of %s in %s, by which other engines' filters could miss rows."
                .formatted(
                    dryRun ? "Would remove" : "Removed",
                    Words.count(action.count(), "file"),
                    table.name()));
      }
    } catch (CommitConflict e) {
      LOG.debug("Left the bounds of {} to the next run", table.name(), e);
    } catch (RuntimeException e) {
      LOG.debug("Cannot check the bounds of {}", table.name(), e);
      notes.accept(
          "Cannot check the column bounds of %s: %s. The next run tries again."
              .formatted(table.name(), VarveException.describe(e)));
    }
  }

  /** Whether some key can have left a row group without bounds. An erased one cannot be seen. */
  private boolean mayHaveMisledMerges(Table changelog, ChangelogMarker state) {
    Optional<Column> first =
        state.tableSettings().key().stream().findFirst().flatMap(state.schema()::column);
    List<Field> texts =
        first.stream()
            .flatMap(column -> column.slots().stream())
            .filter(slot -> slot.type() == Type.Scalar.STRING)
            .toList();
    return texts.stream().anyMatch(slot -> state.erasures() || hasUnboundedText(changelog, slot));
  }

  /** Of row groups whose values all begin in ASCII, only the footer is read. */
  private boolean hasUnboundedText(Table changelog, Field slot) {
    Scan scan =
        new Scan(changelog.fields(), changelog.files())
            .column(Sql.of("part"), slot)
            .within(List.of(new Bounds(slot.name(), FIRST_UNRAISABLE, LAST_TEXT)));
    try (Session session = sessions.get()) {
      return session.count(
              Sql.of(
                  "(FROM %s WHERE strlen(part) > %s LIMIT 1)",
                  scan.relation(), number(LONGEST_BOUND_BYTES)))
          > 0;
    }
  }
}
