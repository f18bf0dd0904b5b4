package dev.varve.internal.pipeline.source.files;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.internal.config.Tuning;
import dev.varve.internal.state.ledger.Entry;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Picks the change files that have not been consumed. Names and clocks alone prove nothing. */
final class ChangeIntake {
  /** How many files are on their way while one is being looked at. */
  private static final int LOOK_AHEAD = 64;

  private final Intake intake;
  private final ZoneId zone;
  private final Map<String, List<Entry>> vanishedByName;

  /** Takes the ledger's entries whose files are no longer where they were. */
  ChangeIntake(Intake intake, ZoneId zone, List<Entry> vanished) {
    this.intake = intake;
    this.zone = zone;
    this.vanishedByName =
        vanished.stream()
            .filter(entry -> entry.load() == null && entry.contents().dated())
            .collect(groupingBy(entry -> entry.origin().fileName()));
  }

  /** Returns whether files had to be left for a later batch. */
  boolean pick(List<SourceFile> files, Tuning tuning) {
    List<SourceFile> touched =
        files.stream()
            .filter(file -> !intake.isUntouched(file))
            .sorted(comparing(SourceFile::name).thenComparing(SourceFile::path))
            .toList();
    int expected = 0;
    for (int next = 0; next < touched.size(); next++) {
      if (intake.isFull(tuning)) {
        return true;
      }
      for (; expected < Math.min(touched.size(), next + LOOK_AHEAD); expected++) {
        touched.get(expected).expect();
      }
      SourceFile file = touched.get(next);
      intake
          .repeated(file)
          .or(() -> moved(file))
          .ifPresentOrElse(
              entry -> intake.seenAgain(file, entry),
              () -> intake.take(file, NameTime.inName(file.name(), zone), null, linesTaken(file)));
    }
    return false;
  }

  private Optional<Entry> moved(SourceFile file) {
    List<Entry> candidates = vanishedByName.getOrDefault(file.name(), new ArrayList<>());
    Optional<Entry> found =
        candidates.stream().filter(entry -> intake.checksums().same(file, entry)).findFirst();
    found.ifPresent(candidates::remove);
    return found;
  }

  private long linesTaken(SourceFile file) {
    return intake
        .latest(file)
        .map(earlier -> intake.checksums().linesBeforeGrowth(file, earlier).orElse(0))
        .orElse(0L);
  }
}
