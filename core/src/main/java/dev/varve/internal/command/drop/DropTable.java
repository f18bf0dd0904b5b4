package dev.varve.internal.command.drop;

import dev.varve.Drop;
import dev.varve.DropOptions;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.Output;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.drop.Dropper;
import dev.varve.internal.pipeline.workspace.TableChoice;
import dev.varve.internal.pipeline.workspace.Workspace;
import dev.varve.internal.state.drops.Drops;
import dev.varve.internal.state.runs.Runs;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The {@code drop} command. */
public final class DropTable {
  private DropTable() {}

  public static Drop execute(Config config, String table, DropOptions options) {
    // Opening a lake to write can publish commits, which a wrong argument must not bring about.
    Drop plan = Workspace.read(config, (workspace, session) -> plan(workspace, session, table));
    if (options.dryRun()) {
      return plan;
    }
    return Workspace.change(
        config,
        (workspace, session) -> {
          TableName name = TableName.parse(plan.table());
          new Dropper(session, workspace, name)
              .carryOut(
                  workspace.drops().stream()
                      .filter(request -> request.table().equals(name) && !request.finished())
                      .map(Drops.Request::id)
                      .toList());
          return new Drop(
              plan.table(),
              false,
              plan.tables(),
              plan.files(),
              plan.bytes(),
              plan.ledgerRows(),
              plan.rejects(),
              plan.notes());
        });
  }

  private static Drop plan(Workspace workspace, Session session, String table) {
    Set<TableName> recorded = new TreeSet<>();
    Runs.latest(session, new Runs(workspace.catalog()).table().relation())
        .keySet()
        .forEach(name -> recorded.add(TableName.parse(name)));
    workspace.drops().forEach(request -> recorded.add(request.table()));
    TableName name = choose(workspace, recorded, table);
    Drop plan = new Dropper(session, workspace, name).preview();
    if (plan.tables().isEmpty() && plan.ledgerRows() == 0 && !recorded.contains(name)) {
      throw VarveException.wrongSettings(
          "Varve did not make %s, and drops only its own tables. Nothing was dropped.", name);
    }
    return plan;
  }

  /** A mirror or history counts even if its changelog is gone. */
  private static TableName choose(Workspace workspace, Set<TableName> recorded, String wanted) {
    List<TableName> listed =
        workspace.catalog().tables().stream()
            .filter(table -> !table.namespace().equals(TableName.VARVE))
            .toList();
    Set<TableName> known = new TreeSet<>(recorded);
    listed.forEach(table -> known.add(sourceOf(table)));
    // Names that differ only in letter case stop each other, and one may be dropped for that.
    List<TableName> exact = known.stream().filter(table -> isCalled(table, wanted)).toList();
    for (TableName table : listed) {
      if (exact.isEmpty() && isCalled(table, wanted)) {
        throw VarveException.wrongSettings(
            "%s is one of the three tables of %s, which are dropped together. To drop them all,"
                + " name %2$s. Nothing was dropped.",
            table, sourceOf(table));
      }
    }
    return TableChoice.one(exact.size() == 1 ? exact : known, wanted);
  }

  private static boolean isCalled(TableName table, String name) {
    return table.toString().equals(name) || table.name().equals(name);
  }

  private static TableName sourceOf(TableName table) {
    return Output.CHANGELOG.sourceOf(table).or(() -> Output.HISTORY.sourceOf(table)).orElse(table);
  }
}
