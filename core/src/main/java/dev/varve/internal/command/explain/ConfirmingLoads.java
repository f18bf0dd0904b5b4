package dev.varve.internal.command.explain;

import dev.varve.Explanation.Confirmations;
import dev.varve.Explanation.Fate;
import dev.varve.Explanation.Step;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.pipeline.source.Operations;
import dev.varve.internal.state.changelog.TableLog;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Repeats;
import dev.varve.internal.state.loads.Load;
import java.util.ArrayList;
import java.util.List;

/** Tells of the loads that only repeat a key's row, most of which are no events of the fold. */
final class ConfirmingLoads {
  private ConfirmingLoads() {}

  /** How a load brought a row whose place in its files is not kept. */
  static KeyEvent.Receipt receipt(Load load) {
    LedgerEntry part =
        load.parts().stream().filter(each -> Repeats.in(each) > 0).findFirst().orElse(load.head());
    Repeats repeats = Repeats.of(part);
    return new KeyEvent.Receipt(
        Operations.LOAD,
        null,
        load.toString(),
        repeats == null ? part.batch() : repeats.batch(),
        part.id(),
        0,
        null);
  }

  /**
   * A step for each load that repeats the row of one of a key's events, and has no event itself.
   */
  static List<Step> withoutEvents(Session session, TableLog log, Relation events) {
    return session.list(
        Sql.of(
            """
            SELECT unnest(range(period + 1, last_period + 1)) AS period FROM %1$s
            EXCEPT SELECT period FROM %1$s WHERE tier = 0 AND op = 'U'\
            """,
            events),
        row -> {
          Load load = log.timeline().loads().get(row.getInt(1) - 1);
          return new KeyEvent(load.time(), "U", false, "", List.of(), receipt(load))
              .step(Fate.UNCHANGED, false);
        });
  }

  /** Makes one step of each run of confirmations. */
  static List<Step> summedUp(List<Step> steps) {
    List<Step> summed = new ArrayList<>();
    for (Step step : steps) {
      Step last = summed.isEmpty() ? null : summed.get(summed.size() - 1);
      if (last == null || !confirms(last) || !confirms(step)) {
        summed.add(step);
      } else {
        int loads = last.confirmations() == null ? 1 : last.confirmations().loads();
        summed.set(summed.size() - 1, with(last, new Confirmations(loads + 1, step.time())));
      }
    }
    return summed;
  }

  private static boolean confirms(Step step) {
    return step.fate() == Fate.UNCHANGED && step.operation().equals(Operations.LOAD);
  }

  private static Step with(Step step, Confirmations confirmations) {
    return new Step(
        step.time(),
        step.operation(),
        step.sequence(),
        step.origin(),
        step.batch(),
        step.fate(),
        step.late(),
        step.changes(),
        step.otherKey(),
        confirmations);
  }
}
