package dev.varve.internal.pipeline.merge;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.varve.VarveException;
import dev.varve.internal.base.schema.Column;
import dev.varve.internal.base.schema.Schema;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.schema.Widening;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.Table;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.changelog.OutputMarker;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.loads.Load;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Plans the commits that bring a source table's mirror and history up to its log. */
public final class CatchUp {
  private static final String FALSE_BOUNDS =
      "release 0.1.0 may have merged it by false column bounds, which doubles rows and loses"
          + " deletes";

  private final Session session;
  private final Catalog catalog;
  private final Tuning tuning;
  private final Remarks remarks;

  public CatchUp(Session session, Catalog catalog, Tuning tuning, Remarks remarks) {
    this.session = session;
    this.catalog = catalog;
    this.tuning = tuning;
    this.remarks = remarks;
  }

  /**
   * Tables that have reached the same batch share one fold.
   *
   * @param existing the derived tables that exist
   * @param doubtful those of them whose rows false bounds may have made wrong
   * @param guarded loads whose impact is to be counted
   * @param anew whether to make the tables from the changelog alone, whatever they hold
   */
  public MergeResult plan(
      TableLog log,
      Map<Output, Table> existing,
      Set<Output> doubtful,
      List<Load> guarded,
      boolean anew) {
    if (!isPossible(log.schema(), log.settings())) {
      return MergeResult.NONE;
    }
    NavigableMap<Long, List<OutputTable>> groups = new TreeMap<>();
    for (Output output : log.settings().derived()) {
      Table table = existing.get(output);
      long reached =
          table == null || anew ? 0 : reached(log, output, table, doubtful.contains(output));
      groups
          .computeIfAbsent(reached, batch -> new ArrayList<>())
          .add(new OutputTable(catalog, log, output, table, reached));
    }
    if (anew) {
      remarks.note(
          "Made "
              + log.settings().derived().stream().map(Output::word).collect(joining(" and "))
              + " again from the changelog.");
    }
    MergeResult outcome = null;
    for (List<OutputTable> group : groups.descendingMap().values()) {
      boolean compareWithOld = !anew && !doubtful.contains(group.get(0).output());
      MergeResult own = catchUp(log, group, outcome == null ? guarded : List.of(), compareWithOld);
      outcome = outcome == null ? own : outcome.and(own.commits());
    }
    return requireNonNullElse(outcome, MergeResult.NONE);
  }

  /**
   * Whether a log has shown enough to derive tables from: its columns, and a key if it needs one.
   */
  public static boolean isPossible(Schema schema, TableSettings settings) {
    return !schema.columns().isEmpty()
        && (settings.mode() != TableSettings.Mode.MERGE || !settings.key().isEmpty());
  }

  private MergeResult catchUp(
      TableLog log, List<OutputTable> group, List<Load> guarded, boolean compareWithOld) {
    if (group.get(0).reached() == log.batch()) {
      return MergeResult.NONE.and(
          group.stream().flatMap(table -> table.restate().stream()).toList());
    }
    if (log.settings().key().isEmpty()) {
      return KeylessMerge.plan(session, log, group, guarded);
    }
    return new Merge(session, log, tuning, group, guarded).plan(compareWithOld);
  }

  /** The batch that a table can carry on from; 0 if it has to be made anew. */
  private long reached(TableLog log, Output output, Table table, boolean doubtful) {
    OutputMarker progress = OutputMarker.of(table);
    if (!progress.log().equals(log.state().attempt().log()) || progress.batch() > log.batch()) {
      throw VarveException.failed(
          "%s holds input that the changelog %s lacks. Restore the changelog, or drop %1$s to start"
              + " again from the source.",
          table.name(), Output.CHANGELOG.of(log.table()));
    }
    List<String> changed = progress.changedRules(log, output);
    if (!changed.isEmpty()) {
      throw VarveException.failed(
          "%s was made with other settings for: %s. Change them back, or apply them to all rows"
              + " with 'varve rebuild %s'.",
          table.name(), String.join(", ", changed), log.table());
    }
    if (log.entries().stream().anyMatch(entry -> entry.straddles(progress.batch()))) {
      return 0;
    }
    Optional<String> reason =
        table.hasUnseenCommits()
            ? Optional.of("another engine's commits expired before Varve could check them")
            : table
                .foreignChange()
                .or(
                    () ->
                        Optional.of(FALSE_BOUNDS)
                            .filter(why -> doubtful && table.hasUncheckedBounds()))
                .or(() -> rewriteReason(progress, log.schema()));
    reason.ifPresent(
        why -> remarks.note("Wrote %s again from the changelog: %s.".formatted(table.name(), why)));
    return reason.isPresent() ? 0 : progress.batch();
  }

  private Optional<String> rewriteReason(OutputMarker progress, Schema schema) {
    return progress.columns().stream()
        .filter(
            old -> {
              Column now = schema.column(old.name()).orElse(null);
              return now == null
                  || !now.name().equals(old.name())
                  || (old.type() != Type.Scalar.UNKNOWN
                      && !Widening.extendsTo(old.type(), now.type(), catalog::widensInPlace));
            })
        .findFirst()
        .map(old -> "the column '" + old.name() + "' cannot change in place");
  }
}
