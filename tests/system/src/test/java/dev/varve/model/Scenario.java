package dev.varve.model;

import dev.varve.testing.Format;
import java.util.List;
import java.util.Set;

/** Settings, and the files that arrive before each run. The seed decides all of it. */
record Scenario(long seed, Set<Feature> features, TableSetup setup, List<List<InputFile>> runs) {
  static Scenario of(long seed) {
    Dice dice = new Dice(seed);
    TableSetup setup = TableSetup.draw(dice);
    List<InputFile> files = Capture.files(dice, setup);
    return new Scenario(seed, dice.features(), setup, Deliveries.plan(dice, files));
  }

  Scenario in(Format format) {
    return new Scenario(seed, features, setup.in(format), runs);
  }

  Scenario withoutShortcuts() {
    return new Scenario(seed, features, setup.withoutShortcuts(), runs);
  }

  String textOf(InputFile file) {
    return new Csv(setup, file).text();
  }

  /** All that is needed to repeat the first runs by hand. */
  String describe(int runCount) {
    StringBuilder text = new StringBuilder("== varve.yaml\n").append(setup.yaml());
    for (List<InputFile> run : runs.subList(0, runCount)) {
      for (InputFile file : run) {
        text.append("== ").append(TableSetup.FOLDER).append(file.path()).append('\n');
        text.append(textOf(file));
      }
      text.append("== run\n");
    }
    return text.toString();
  }
}
