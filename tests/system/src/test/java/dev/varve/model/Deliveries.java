package dev.varve.model;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Decides which files arrive before each run. */
final class Deliveries {
  private static final int MOST_RUNS = 5;

  private Deliveries() {}

  /** Leaves out plans that would stop the table, since the model has no such outcome. */
  static List<List<InputFile>> plan(Dice dice, List<InputFile> files) {
    while (true) {
      List<InputFile> arrivals = withRepeats(dice, reordered(dice, files));
      int longest = Math.max(2, 2 * arrivals.size() / dice.between(2, MOST_RUNS));
      List<List<InputFile>> runs = dice.cut(arrivals, dice.chance(20) ? 1 : longest);
      if (!mixesLoads(runs)) {
        return runs;
      }
    }
  }

  private static List<InputFile> reordered(Dice dice, List<InputFile> files) {
    if (dice.chance(Feature.LATE_FILES, 50)) {
      return dice.shuffled(files);
    }
    List<InputFile> arrivals = new ArrayList<>(files);
    for (int late = dice.has(Feature.LATE_FILES) ? dice.between(1, 2) : 0; late > 0; late--) {
      int due = dice.between(0, arrivals.size() - 1);
      InputFile file = arrivals.remove(due);
      arrivals.add(dice.between(due, arrivals.size()), file);
    }
    return arrivals;
  }

  /** Writes some files again as they are, and some change files under another name as well. */
  private static List<InputFile> withRepeats(Dice dice, List<InputFile> files) {
    List<InputFile> arrivals = new ArrayList<>();
    Map<String, InputFile> folder = new HashMap<>();
    for (InputFile file : files) {
      arrivals.add(file);
      folder.put(file.path(), file);
      if (dice.chance(Feature.REPEATED_FILES, 35)) {
        InputFile again = folder.get(dice.pick(arrivals).path());
        InputFile repeat = again.isLoadPart() || dice.chance(50) ? again : again.resent();
        arrivals.add(repeat);
        folder.put(repeat.path(), repeat);
      }
    }
    return arrivals;
  }

  /**
   * A part that overtakes its first part, or a segment that overtakes its own older version, is
   * taken for a part of the load before.
   */
  private static boolean mixesLoads(List<List<InputFile>> runs) {
    Intake intake = new Intake();
    for (List<InputFile> run : runs) {
      run.forEach(intake::write);
      intake.run();
      if (Load.among(intake.taken()).stream()
          .anyMatch(load -> load.hasDifferentRowsUnderOneKey() || load.hasSegmentsFarApart())) {
        return true;
      }
    }
    return false;
  }
}
