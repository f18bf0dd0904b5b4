package dev.varve.internal.pipeline.merge;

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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Plans the commits that bring a source table's mirror and history up to its log. */
public final class CatchUp {
  private static final Logger LOG = LoggerFactory.getLogger(CatchUp.class);
  private static final String FALSE_BOUNDS =
      "release 0.1.0 may have merged it by false column bounds, which doubles rows and loses"
          + " deletes";

  private final Session session;
  private final Catalog catalog;
  private final Tuning tuning;
  private final Remarks remarks;

  /** A dry run's remarks tell each merge plan. */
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
          remarks.verb("Made ", "make ")
              + log.settings().derived().stream().map(Output::word).collect(joining(" and "))
              + " again from the changelog.");
    }
    // The tables that are furthest ahead say what became of the keys.
    List<MergeResult> results = new ArrayList<>();
    for (List<OutputTable> group : groups.descendingMap().values()) {
      boolean oldRowsTrusted = !anew && !doubtful.contains(group.get(0).output());
      results.add(catchUp(log, group, results.isEmpty() ? guarded : List.of(), oldRowsTrusted));
    }
    return results.stream()
        .reduce((first, next) -> first.and(next.commits()))
        .orElse(MergeResult.NONE);
  }

  /**
   * Whether a log has shown enough to derive tables from: its columns, and a key if it needs one.
   */
  public static boolean isPossible(Schema schema, TableSettings settings) {
    return !schema.columns().isEmpty()
        && (settings.mode() != TableSettings.Mode.MERGE || !settings.key().isEmpty());
  }

  private MergeResult catchUp(
      TableLog log, List<OutputTable> group, List<Load> guarded, boolean oldRowsTrusted) {
    Merge merge =
        new Merge(session, log, group, guarded, remarks.isDryRun() || LOG.isDebugEnabled());
    MergeFacts facts = MergeFacts.of(log, merge.basis(), oldRowsTrusted);
    MergePlan plan = MergePlanner.choose(facts, tuning.shortcuts(), tuning.compareRows());
    LOG.debug("{}: chose {} from {}", log.table(), plan, facts);
    MergePlan.Outcome outcome = plan.run(merge);
    LOG.debug("{}: ready to {}", log.table(), outcome.description());
    if (remarks.isDryRun()) {
      remarks.note("Would " + outcome.description() + ".");
    }
    return outcome.result();
  }

  /** The batch that a table can carry on from; 0 if it has to be made anew. */
  private long reached(TableLog log, Output output, Table table, boolean doubtful) {
    OutputMarker marker = OutputMarker.of(table);
    if (!marker.log().equals(log.state().attempt().log()) || marker.batch() > log.batch()) {
      throw VarveException.internal(
          "%s holds input that the changelog %s lacks. Restore the changelog, or start again"
              + " from the source with 'varve drop %s'.",
          table.name(), Output.CHANGELOG.of(log.table()), log.table());
    }
    List<String> changed = marker.changedRules(log, output);
    if (!changed.isEmpty()) {
      throw VarveException.failed(
          "%s was made with other settings for: %s. Change them back, or apply them to all rows"
              + " with 'varve rebuild %s'.",
          table.name(), String.join(", ", changed), log.table());
    }
    if (!log.remembers(marker.batch()) || marker.precedesRemovalIn(log.state())) {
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
                .or(() -> rewriteReason(marker, log.schema()));
    reason.ifPresent(
        why ->
            remarks.note(
                "%s %s again from the changelog: %s."
                    .formatted(remarks.verb("Wrote", "write"), table.name(), why)));
    return reason.isPresent() ? 0 : marker.batch();
  }

  private Optional<String> rewriteReason(OutputMarker marker, Schema schema) {
    return marker.columns().stream()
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
