package dev.varve.internal.pipeline.run;

import dev.varve.RunOptions;
import dev.varve.RunReport;
import dev.varve.TableReport;
import dev.varve.internal.config.Config;
import dev.varve.internal.pipeline.source.RoundDeadline;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Applies what is new in the source to every table, and ends. */
public final class Run {
  private Run() {}

  public static RunReport execute(Config config, RunOptions options) {
    long start = System.nanoTime();
    return Rounds.with(
        config,
        options,
        rounds -> {
          Map<String, TableReport> tables = new TreeMap<>();
          Set<String> problems = new LinkedHashSet<>();
          RoundDeadline deadline = RoundDeadline.once();
          do {
            RunReport round = rounds.next(deadline);
            round.tables().forEach(table -> tables.merge(table.table(), table, TableReport::plus));
            problems.addAll(round.problems());
          } while (rounds.hasMore() && !options.dryRun());
          rounds.requireKnownNames();
          return new RunReport(
              options.dryRun(),
              Rounds.secondsSince(start),
              List.copyOf(tables.values()),
              List.copyOf(problems));
        });
  }
}
