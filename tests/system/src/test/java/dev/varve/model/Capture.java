package dev.varve.model;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Follows an imagined database, and writes the files that a capture would. */
final class Capture {
  /** Longer than the window of a parallel load, so that two loads are never taken for one. */
  private static final Duration BETWEEN_LOADS = Duration.ofMinutes(17);

  /** Seconds from the last change to a load: both sides of the overlap, and its very edge. */
  private static final List<Integer> BEFORE_LOAD = List.of(0, 1, 60, 600, 601, 3600);

  private Capture() {}

  /** The files in the order in which they were finished. */
  static List<InputFile> files(Dice dice, TableSetup setup) {
    SourceDatabase database = new SourceDatabase(dice);
    LoadFiles loadFiles = new LoadFiles(dice);
    List<InputFile> files = new ArrayList<>();
    List<InputRow> changes = new ArrayList<>();
    Instant nextLoad = Instant.MIN;
    for (int left = dice.between(4, 28); left > 0; left--) {
      boolean loadIsDue = dice.chance(Feature.LOADS, changes.isEmpty() ? 70 : 18);
      if (loadIsDue && database.now().isAfter(nextLoad)) {
        database.advance(Duration.ofSeconds(dice.pick(BEFORE_LOAD)));
        files.addAll(loadFiles.load(database.contents(), database.now()));
        nextLoad = database.now().plus(BETWEEN_LOADS);
      }
      changes.add(database.nextChange());
    }
    files.addAll(new ChangeFiles(dice, setup).cut(changes));
    files.sort(Comparator.comparing(InputFile::earliestTime));
    return files;
  }
}
