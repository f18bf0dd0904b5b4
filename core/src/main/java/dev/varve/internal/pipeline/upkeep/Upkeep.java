package dev.varve.internal.pipeline.upkeep;

import dev.varve.MaintainReport;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.config.Config;
import dev.varve.internal.config.Output;
import dev.varve.internal.config.UpkeepSettings;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs upkeep on a lake's tables: compaction, expiry of old commits and removal of unused files.
 * Tables take turns, so that each rewrite has all the threads and memory.
 */
public final class Upkeep {
  private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);

  private final Config config;
  private final Catalog catalog;
  private final Supplier<Session> sessions;

  public Upkeep(Config config, Catalog catalog, Supplier<Session> sessions) {
    this.config = config;
    this.catalog = catalog;
    this.sessions = sessions;
  }

  /**
   * Does what is due for source tables that a run has committed to, and for the lake's own tables.
   * The run's work is safe by now, so a failure here is only a warning.
   */
  public void afterRun(Collection<TableName> committed, Instant runStart) {
    if (committed.isEmpty()) {
      return;
    }
    try {
      List<TableName> tables = new ArrayList<>(committed);
      catalog.tables().stream().filter(Upkeep::isShared).forEach(tables::add);
      keep(tables, new UpkeepTrigger(runStart, false, config.runsOnSpark())).stream()
          .filter(table -> table.problem() != null)
          .forEach(table -> LOG.warn("Upkeep of {}: {}", table.table(), table.problem()));
    } catch (RuntimeException e) {
      LOG.warn("Upkeep: {}", VarveException.describe(e));
    }
  }

  /** The source tables, and the lake's own. */
  public List<TableName> tables() {
    return catalog.tables().stream()
        .flatMap(
            name -> isShared(name) ? Stream.of(name) : Output.CHANGELOG.sourceOf(name).stream())
        .sorted()
        .toList();
  }

  /** Does all that is worth doing, due or not. */
  public MaintainReport maintain(List<TableName> tables, boolean dryRun) {
    return new MaintainReport(
        dryRun, keep(tables, new UpkeepTrigger(null, dryRun, config.runsOnSpark())));
  }

  private List<MaintainReport.Table> keep(List<TableName> tables, UpkeepTrigger trigger) {
    List<MaintainReport.Table> reports = new ArrayList<>();
    for (TableName name : tables) {
      try {
        List<UpkeepTarget> targets =
            isShared(name)
                ? UpkeepTarget.ofShared(catalog, config, name)
                : UpkeepTarget.ofSource(catalog, config, name);
        for (UpkeepTarget target : targets) {
          TableUpkeep upkeep = new TableUpkeep(catalog, sessions, target, trigger);
          if (trigger.isThorough() || target.settings().when() == UpkeepSettings.When.AUTO) {
            reports.add(upkeep.run());
          } else if (catalog.housekeeping(target.table()).fileService().isPresent()) {
            reports.add(upkeep.capCommits());
          }
        }
      } catch (RuntimeException | OutOfMemoryError e) {
        reports.add(
            new MaintainReport.Table(
                name.toString(), 0, 0, 0, 0, 0, 0, VarveException.describe(e)));
      }
    }
    return reports;
  }

  public static boolean isShared(TableName name) {
    return name.namespace().equals(TableName.VARVE);
  }
}
