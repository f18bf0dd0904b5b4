package dev.varve.internal.pipeline.retention;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.KeyedHash;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.base.util.StoredJson;
import dev.varve.internal.base.util.Words;
import dev.varve.internal.config.KeepHistory;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.config.UpkeepSettings;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.Edit;
import dev.varve.internal.format.StaleRead;
import dev.varve.internal.format.Table;
import dev.varve.internal.format.TableName;
import dev.varve.internal.format.Write;
import dev.varve.internal.pipeline.erase.Purge;
import dev.varve.internal.pipeline.merge.CatchUp;
import dev.varve.internal.pipeline.merge.PlannedCommit;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.workspace.OutputTables;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.changelog.ChangelogMarker;
import dev.varve.internal.state.changelog.Horizon;
import dev.varve.internal.state.changelog.OutputMarker;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.expiries.Expiries;
import dev.varve.internal.state.ledger.InputStats;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Applies {@code keep_history} to one source table.
 *
 * <p>The changelog's commit makes a removal count. Its marker then says that the removal is
 * unfinished, until rejects are gone and the purge of old commits has been requested. A mirror or
 * history that a crash leaves behind is made again from the changelog.
 */
public final class Retention {
  /** A run leaves a reject alone for this long, so that it does not report one and remove it. */
  private static final Duration TIME_TO_SEE_REJECTS = Duration.ofDays(7);

  private final Session session;
  private final Workspace workspace;
  private final Catalog catalog;
  private final TableName name;
  private final Expiries expiries;
  private final boolean asked;

  /** {@code asked} is true for {@code maintain}, and false for the upkeep of a run. */
  public Retention(Session session, Workspace workspace, TableName name, boolean asked) {
    this.session = session;
    this.workspace = workspace;
    this.catalog = workspace.catalog();
    this.name = name;
    this.expiries = new Expiries(session, catalog, name);
    this.asked = asked;
  }

  /**
   * Whether a run has anything to do. The changelog's marker alone tells.
   *
   * @param waiting whether input is held back, which may be older than some that came late
   */
  public static boolean isDue(ChangelogMarker state, boolean waiting) {
    Horizon last = state.horizon();
    if (last != null && last.unfinished()) {
      return true;
    }
    return state.settings().has("keep_history")
        && isHorizonDue(state.tableSettings(), last, waiting);
  }

  private static boolean isHorizonDue(
      TableSettings settings, @Nullable Horizon last, boolean waiting) {
    KeepHistory keep = settings.keepHistory();
    return keep != null
        && settings.upkeep().when() == UpkeepSettings.When.AUTO
        && ((last != null && last.late() && !waiting)
            || hasMovedOn(last, keep.horizonAt(Instant.now()), keep.delay()));
  }

  private static boolean hasMovedOn(@Nullable Horizon last, long horizon, Duration delay) {
    return last == null || horizon - last.time() >= Micros.of(delay);
  }

  /** What to say of new settings that would have kept what has been removed already. */
  public static Optional<String> onLonger(ChangelogMarker state, TableSettings settings) {
    Horizon.Removal removal = state.removal();
    KeepHistory keep = settings.keepHistory();
    if (removal == null
        || Objects.equals(keep, state.tableSettings().keepHistory())
        || (keep != null && keep.horizonAt(Instant.now()) >= removal.before())) {
      return Optional.empty();
    }
    return Optional.of(
        "keep_history is now %s, but the versions that ended before %s are gone, and stay gone."
            .formatted(
                keep == null ? "forever" : keep, Words.time(Micros.toInstant(removal.before()))));
  }

  /** Does what is due after a run, by the settings that the lake records. */
  public Expired afterRun() {
    return StaleRead.retrying(
        () -> {
          TableLog log = finishEarlier();
          return isDue(log.state(), false)
              ? remove(requireNonNull(log.settings().keepHistory()).horizonAt(Instant.now()))
              : Expired.NOTHING;
        });
  }

  /**
   * Removes all that has expired. In a workspace that is read-only, it only counts.
   *
   * @param horizon in microseconds; empty if all history is kept
   */
  @CanIgnoreReturnValue
  public Expired apply(OptionalLong horizon) {
    return StaleRead.retrying(
        () -> {
          if (!workspace.isReadOnly() && finishEarlier().state().removal() != null) {
            new Purge(session, workspace, name).finish();
          }
          return horizon.isPresent() ? remove(horizon.getAsLong()) : Expired.NOTHING;
        });
  }

  private Expired remove(long horizon) {
    OutputTables tables = OutputTables.load(catalog, name);
    TableLog log = tables.soundLog(session, catalog, name);
    requireHashKey(log.state().horizon());
    Write write = begin(tables);
    Aged aged = new Aged(log, horizon);
    Optional<RemovalPlanner.Plan> plan =
        CatchUp.isPossible(log.schema(), log.settings())
            ? new RemovalPlanner(session, log, horizon).plan(aged, write.shape())
            : Optional.empty();
    if (plan.isEmpty() && rejects(log, horizon).find(expiries::keptStates).isEmpty()) {
      // The commit only spares later upkeep the same look, so it is made seldom.
      Horizon last = log.state().horizon();
      KeepHistory keep = log.settings().keepHistory();
      if (!workspace.isReadOnly()
          && ((last != null && last.late())
              || hasMovedOn(
                  last, horizon, keep == null ? KeepHistory.LONGEST_DELAY : keep.delay()))) {
        Horizon applied = Horizon.of(session, horizon, log.batch(), log.state().removal());
        write.commit(Edit.adding(List.of()), StoredJson.write(log.state().with(applied)));
      }
      return Expired.NOTHING;
    }
    if (!workspace.isReadOnly() && catchUp(tables, log)) {
      tables = new OutputTables(tables.changelog(), tables.state(), caughtUp(log));
    }
    return carryOut(
        tables,
        write,
        aged,
        plan.orElseGet(() -> new RemovalPlanner(session, log, horizon).ofNoRows()));
  }

  /**
   * A command that is given only the lake must not leave hashes that a guess could be tested on.
   */
  private void requireHashKey(@Nullable Horizon last) {
    if (asked && last != null && last.hashKey() != null && KeyedHash.of(session).isEmpty()) {
      throw VarveException.failed(
          "keep_history needs lake.hash_key, as the table's runs have it. Use the settings file.");
    }
  }

  private Expired carryOut(OutputTables tables, Write write, Aged aged, RemovalPlanner.Plan plan) {
    TableLog after = plan.after();
    ChangelogMarker before = requireNonNull(tables.state());
    Horizon horizon = requireNonNull(after.state().horizon());
    String id = requireNonNull(horizon.removal()).id();
    Map<Long, Long> lost = expiries.lostRows(before);
    plan.lost().forEach((input, rows) -> lost.merge(input, rows, Long::sum));
    // Loads and truncates have ended versions, and need not have lost a row for it.
    Stream.concat(
            aged.oldLoads().stream().flatMap(load -> load.parts().stream()),
            aged.old().stream().filter(entry -> entry.contents().has(InputStats.Trait.TRUNCATES)))
        .filter(any -> plan.changes() > 0)
        .forEach(entry -> lost.putIfAbsent(entry.id(), 0L));
    Optional<Sql> rejects =
        rejects(after, horizon.time())
            .find(
                () -> expiries.keptStatesWith(expiries.stage(after, id, plan.losing(), Map.of())));
    rejects.ifPresent(
        found ->
            session.forEach(
                Sql.of("SELECT DISTINCT input FROM %s", found),
                row -> lost.putIfAbsent(row.getLong(1), 0L)));
    Expired expired =
        new Expired(
            horizon.time(),
            plan.versions(),
            plan.changes(),
            rejects.map(session::count).orElse(0L),
            plan.spared(),
            tables.derived().entrySet().stream()
                .filter(each -> !after.settings().derived().contains(each.getKey()))
                .map(each -> each.getValue().name())
                .toList());
    if (workspace.isReadOnly()) {
      return expired;
    }
    expiries.append(expiries.stage(after, id, plan.losing(), lost));
    write.commit(plan.edit(), StoredJson.write(after.state()));
    try {
      for (Output output : after.settings().derived()) {
        Table table = tables.derived().get(output);
        if (table != null) {
          OutputEdit.commit(session, catalog, after, output, table, plan.losing());
        }
      }
      Horizon.Removal earlier = before.removal();
      if (earlier != null) {
        expiries.supersede(earlier.id(), id);
      }
    } catch (RuntimeException e) {
      if (!StaleRead.mayExplain(e)) {
        throw e;
      }
    }
    StaleRead.retrying(this::finishEarlier);
    return expired;
  }

  /** Finishes the latest removal, if that needs it. Returns the log as it then is. */
  @CanIgnoreReturnValue
  private TableLog finishEarlier() {
    OutputTables tables = OutputTables.load(catalog, name);
    TableLog log = tables.soundLog(session, catalog, name);
    Horizon horizon = log.state().horizon();
    if (horizon == null || !horizon.unfinished()) {
      return log;
    }
    catchUp(tables, log);
    ExpiredRejects rejects = rejects(log, horizon.time());
    rejects.find(expiries::keptStates).ifPresent(rejects::remove);
    Purge purge = new Purge(session, workspace, name);
    purge.request(0);
    begin(tables)
        .commit(
            Edit.adding(List.of()),
            StoredJson.write(log.state().with(horizon.withUnfinished(false))));
    purge.finish();
    return OutputTables.load(catalog, name).soundLog(session, catalog, name);
  }

  /** Brings mirror and history up to a log. Returns whether either needed it. */
  @CanIgnoreReturnValue
  private boolean catchUp(OutputTables tables, TableLog log) {
    List<PlannedCommit> commits =
        new CatchUp(session, catalog, workspace.tuning(), new Remarks(false))
            .plan(log, tables.derived(), Set.of(), List.of(), false)
            .commits();
    commits.forEach(PlannedCommit::make);
    return !commits.isEmpty();
  }

  /** Mirror and history as they are now, unless another run has taken them past a log. */
  private Map<Output, Table> caughtUp(TableLog log) {
    Map<Output, Table> derived = new EnumMap<>(Output.class);
    derived.putAll(OutputTables.load(catalog, name).derived());
    derived
        .entrySet()
        .removeIf(
            each ->
                log.settings().derived().contains(each.getKey())
                    && !OutputMarker.of(each.getValue()).isUpToDate(log, each.getKey()));
    return derived;
  }

  private ExpiredRejects rejects(TableLog log, long horizon) {
    Instant now = Instant.now();
    return new ExpiredRejects(
        session, catalog, log, horizon, asked ? now : now.minus(TIME_TO_SEE_REJECTS));
  }

  private Write begin(OutputTables tables) {
    return catalog.begin(
        requireNonNull(tables.changelog()),
        requireNonNull(tables.state()).tableSettings().layout(Output.CHANGELOG).storage());
  }
}
