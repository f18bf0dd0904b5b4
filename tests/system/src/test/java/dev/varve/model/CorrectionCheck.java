package dev.varve.model;

import static dev.varve.model.RowComparison.assertSameRows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ExitStatus;
import dev.varve.QueryOptions;
import dev.varve.RetractOptions;
import dev.varve.RunReport;
import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.VerifyOptions;
import dev.varve.internal.state.changelog.RepeatedRows;
import dev.varve.testing.Pipeline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Plays a scenario with mistakes: files that a run meets in mid-copy, stray files, and retractions
 * that come and go. The tables must always be the model's for the whole files that count, which is
 * what a lake that never had the others holds.
 */
final class CorrectionCheck {
  private static final String STRAY_COLUMN = "stray";

  private final Scenario scenario;
  private final TableSetup setup;
  private final Pipeline pipeline;
  private final Dice dice;
  private final Intake intake = new Intake();
  private final Set<String> written = new HashSet<>();
  private final List<InputFile> retracted = new ArrayList<>();
  private final StringBuilder story = new StringBuilder();

  CorrectionCheck(Scenario scenario, Pipeline pipeline) {
    this.scenario = scenario;
    this.setup = scenario.setup();
    this.pipeline = pipeline.settings(setup.yaml());
    this.dice = new Dice(-scenario.seed());
  }

  void assertVarveAgreesWithModel() {
    try {
      for (List<InputFile> arrivals : scenario.runs()) {
        deliver(withStray(arrivals));
        correct();
      }
      retractLastLoad();
      assertThat(varve().verify(VerifyOptions.defaults()).findings()).isEmpty();
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(
          "Seed %d: %s%nRepeat with -Dvarve.firstSeed=%1$d -Dvarve.seeds=1%n== varve.yaml%n%s%s"
              .formatted(scenario.seed(), e.getMessage(), setup.yaml(), story),
          e);
    }
  }

  private void deliver(List<InputFile> arrivals) {
    List<InputFile> unseen =
        arrivals.stream().filter(file -> !written.contains(file.path())).toList();
    InputFile cut = !unseen.isEmpty() && dice.chance(60) ? dice.pick(unseen) : null;
    Map<String, InputFile> folder = new TreeMap<>();
    arrivals.forEach(file -> folder.put(file.path(), file));
    folder.values().forEach(intake::write);
    for (InputFile file : folder.values()) {
      String text = scenario.textOf(file);
      write(file, file.equals(cut) ? text.substring(0, dice.between(1, text.length() - 1)) : text);
    }
    if (cut != null && cut.equals(folder.get(cut.path()))) {
      // What it makes of half a file is its own affair, as long as none of that stays.
      story.append("== run\n");
      RunReport unused = pipeline.run();
      write(cut, scenario.textOf(cut));
    }
    story.append("== run\n");
    RunReport report = pipeline.run();
    intake.run();
    compare(report);
  }

  private void write(InputFile file, String text) {
    story
        .append("== ")
        .append(TableSetup.FOLDER)
        .append(file.path())
        .append('\n')
        .append(text)
        .append(text.endsWith("\n") ? "" : " (cut)\n");
    pipeline.write(TableSetup.FOLDER + file.path(), text);
    written.add(file.path());
  }

  /** A stray file repeats some changes with words for numbers, and with a column of its own. */
  private List<InputFile> withStray(List<InputFile> arrivals) {
    List<InputFile> changes = arrivals.stream().filter(file -> !file.isLoadPart()).toList();
    if (changes.isEmpty() || !dice.chance(40)) {
      return arrivals;
    }
    InputFile like = dice.pick(changes);
    InputFile stray =
        new InputFile(
            like.path().replace(".csv", "_stray.csv"),
            like.timeInName(),
            Stream.concat(like.columns().stream(), Stream.of(STRAY_COLUMN)).toList(),
            like.rows().stream().map(CorrectionCheck::spoilt).toList());
    return Stream.concat(arrivals.stream(), Stream.of(stray)).toList();
  }

  private static InputRow spoilt(InputRow row) {
    Map<String, String> values = new HashMap<>(row.values());
    values.computeIfPresent(Values.AMOUNT, (column, amount) -> "n/a");
    values.put(STRAY_COLUMN, "x");
    return row.withValues(values);
  }

  private void correct() {
    List<InputFile> changes = counting().stream().filter(file -> !file.isLoadPart()).toList();
    List<InputFile> strays =
        changes.stream().filter(file -> file.columns().contains(STRAY_COLUMN)).toList();
    if (!changes.isEmpty() && counting().size() > 1 && dice.chance(65)) {
      InputFile file = dice.pick(strays.isEmpty() || dice.chance(25) ? changes : strays);
      retract(file, List.of(file));
    }
    if (!retracted.isEmpty() && dice.chance(35)) {
      InputFile file = dice.pick(retracted);
      undo(file, List.of(file));
    }
  }

  private void retractLastLoad() {
    InputFile first =
        counting().stream()
            .filter(InputFile::isFirstPart)
            .reduce((earlier, later) -> later)
            .orElse(null);
    if (first == null) {
      return;
    }
    List<InputFile> parts =
        Load.among(counting()).stream()
            .filter(load -> load.parts().contains(first))
            .flatMap(load -> load.parts().stream())
            .filter(part -> part.segment().equals(first.segment()))
            .toList();
    List<InputFile> rest = counting().stream().filter(file -> !parts.contains(file)).toList();
    if (!rest.isEmpty() && Load.among(rest).stream().noneMatch(Load::hasSegmentsFarApart)) {
      retract(first, parts);
      undo(first, parts);
    }
  }

  private void retract(InputFile named, List<InputFile> files) {
    story.append("== retract ").append(named.path()).append('\n');
    retracted.addAll(files);
    compare(varve().retract(TableSetup.TABLE, RetractOptions.of(TableSetup.FOLDER + named.path())));
  }

  private void undo(InputFile named, List<InputFile> files) {
    story.append("== undo ").append(named.path()).append('\n');
    retracted.removeAll(files);
    compare(
        varve()
            .retract(
                TableSetup.TABLE,
                RetractOptions.of(TableSetup.FOLDER + named.path()).withUndo(true)));
  }

  private List<InputFile> counting() {
    return intake.taken().stream().filter(file -> !retracted.contains(file)).toList();
  }

  private void compare(RunReport report) {
    assertThat(report.exitStatus()).as("%s", report).isNotEqualTo(ExitStatus.FAILED);
    if (counting().isEmpty()) {
      return;
    }
    Model model = new Model(setup.key(), setup.history(), counting());
    if (setup.outputs().contains("mirror")) {
      assertSameRows(
          "The mirror",
          pipeline.tables().rows(TableSetup.TABLE),
          List.copyOf(model.mirror().values()));
    }
    if (setup.outputs().contains("history")) {
      assertSameRows(
          "The history", pipeline.tables().rows(TableSetup.TABLE + "__history"), model.history());
    }
    List<String> shown = new ArrayList<>();
    varve()
        .query(
            "select _source_file, _row from items__changes union all select file, row from"
                + " varve.rejects",
            QueryOptions.now(),
            values -> shown.add(String.join(" ", values)));
    List<String> missing = new ArrayList<>();
    Set<String> repeats = new HashSet<>();
    for (InputFile file : counting()) {
      for (int i = 0; i < file.rows().size(); i++) {
        String place = TableSetup.FOLDER + file.path() + " " + Csv.lineOf(i);
        if (file.isLoadPart()
            && Accounting.isInAnotherPart(file.rows().get(i), file, intake.taken())) {
          repeats.add(place);
        }
        if (!shown.remove(place)) {
          missing.add(place);
        }
      }
    }
    assertThat(missing)
        .as("rows neither in the changelog nor among the rejects")
        .isSubsetOf(repeats);
    // A repeated row that a replay had to store has no line.
    assertThat(shown)
        .as("other rows there")
        .allMatch(place -> Long.parseLong(place.replaceAll(".* ", "")) >= RepeatedRows.UNNUMBERED)
        .hasSizeLessThanOrEqualTo(missing.size());
  }

  private Varve varve() {
    return Varve.open(Settings.load(pipeline.settingsFile()));
  }
}
