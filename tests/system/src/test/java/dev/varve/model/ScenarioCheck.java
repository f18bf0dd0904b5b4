package dev.varve.model;

import static dev.varve.model.RowComparison.assertSameRows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunOptions;
import dev.varve.RunReport;
import dev.varve.testing.Pipeline;
import dev.varve.testing.Row;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Plays a scenario to Varve and to the model, and compares them after every run. */
final class ScenarioCheck {
  private final Scenario scenario;
  private final TableSetup setup;
  private final Pipeline pipeline;
  private final Intake intake = new Intake();
  private final Map<String, List<Row>> previousRows = new HashMap<>();
  private Set<Key> liveKeys = Set.of();

  ScenarioCheck(Scenario scenario, Pipeline pipeline) {
    this.scenario = scenario;
    this.setup = scenario.setup();
    this.pipeline = pipeline.settings(setup.yaml());
  }

  void assertVarveAgreesWithModel() {
    play(() -> {});
  }

  /**
   * As {@link #assertVarveAgreesWithModel}. Returns the notes of a dry run before each run, and
   * after the last.
   */
  List<String> assertAgreementWithDryRuns() {
    List<String> notes = new ArrayList<>();
    Runnable dryRun =
        () ->
            pipeline
                .run(RunOptions.defaults().withDryRun(true))
                .tables()
                .forEach(table -> notes.addAll(table.notes()));
    play(dryRun);
    dryRun.run();
    return notes;
  }

  private void play(Runnable dryRun) {
    for (int run = 1; run <= scenario.runs().size(); run++) {
      try {
        deliverAndCompare(scenario.runs().get(run - 1), dryRun);
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError(
            "Seed %d, run %d: %s%nRepeat with -Dvarve.firstSeed=%1$d -Dvarve.seeds=1%n%s"
                .formatted(scenario.seed(), run, e.getMessage(), scenario.describe(run)),
            e);
      }
    }
  }

  private void deliverAndCompare(List<InputFile> arrivals, Runnable dryRun) {
    for (InputFile file : arrivals) {
      pipeline.write(TableSetup.FOLDER + file.path(), scenario.textOf(file));
      intake.write(file);
    }
    // A dry run takes all files in one batch, so it foretells only a run that does too.
    if (setup.takesInOneBatch(arrivals.size())) {
      dryRun.run();
    }
    RunReport report = pipeline.run();
    List<InputFile> fresh = intake.run();
    Model model = new Model(setup.key(), setup.history(), intake.taken());

    assertThat(report.tables()).flatMap(table -> table.problems()).as("problems").isEmpty();
    Accounting.assertEachRowListedOnce(pipeline.tables(), intake.taken());
    compareOutput("mirror", TableSetup.TABLE, List.copyOf(model.mirror().values()));
    compareOutput("history", TableSetup.TABLE + "__history", model.history());
    Accounting.assertRowCounts(report, fresh);
    Accounting.assertKeyCounts(report, liveKeys, model.mirror().keySet());
    liveKeys = model.mirror().keySet();
  }

  private void compareOutput(String output, String table, List<Row> expected) {
    if (!setup.outputs().contains(output)) {
      assertThat(pipeline.tables().exists(table)).as("%s exists", table).isFalse();
      return;
    }
    List<Row> rows = pipeline.tables().rows(table);
    assertSameRows("The " + output, rows, expected);
    assertChangedRowsAreStampedAnew(previousRows.getOrDefault(table, List.of()), rows);
    previousRows.put(table, rows);
  }

  /** An incremental reader takes only rows stamped after all that it has seen. */
  private static void assertChangedRowsAreStampedAnew(List<Row> before, List<Row> after) {
    Instant seen =
        before.stream().map(ScenarioCheck::appliedAt).max(Instant::compareTo).orElse(Instant.MIN);
    List<List<String>> known = before.stream().map(ScenarioCheck::valuesInAnyType).toList();
    assertThat(after)
        .filteredOn(row -> !appliedAt(row).isAfter(seen) && !known.contains(valuesInAnyType(row)))
        .as("changed rows whose _applied_at did not move")
        .isEmpty();
  }

  private static Instant appliedAt(Row row) {
    return (Instant) Objects.requireNonNull(row.get("_applied_at"));
  }

  /** A new column or a wider type gives no row other contents. */
  private static List<String> valuesInAnyType(Row row) {
    return row.values().keySet().stream()
        .filter(column -> row.get(column) != null && !column.matches("_applied_at|_changed_at"))
        .map(column -> column + "=" + row.line(column).replaceAll("\\.0+$|(\\.\\d*[1-9])0+$", "$1"))
        .sorted()
        .toList();
  }
}
