package dev.varve.model;

import static java.time.ZoneOffset.UTC;
import static java.util.Comparator.comparing;

import dev.varve.model.InputRow.Stamp;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Cuts a stream of changes into files. */
final class ChangeFiles {
  private static final DateTimeFormatter NAME =
      DateTimeFormatter.ofPattern("yyyyMMdd-HHmmssSSS").withZone(UTC);
  private static final DateTimeFormatter DATE_FOLDER =
      DateTimeFormatter.ofPattern("yyyy/MM/dd/").withZone(UTC);

  private final Dice dice;
  private final TableSetup setup;
  private final boolean timesInNames;
  private final Set<Instant> usedTimes = new HashSet<>();

  ChangeFiles(Dice dice, TableSetup setup) {
    this.dice = dice;
    this.setup = setup;
    this.timesInNames = dice.has(Feature.TIMES_FROM_NAMES) || dice.chance(60);
  }

  List<InputFile> cut(List<InputRow> changes) {
    List<InputFile> files = new ArrayList<>();
    for (List<InputRow> rows : dice.cut(changes, 7)) {
      files.add(file(dice.chance(Feature.TIMES_OUT_OF_ORDER, 30) ? dice.shuffled(rows) : rows));
    }
    return files;
  }

  private InputFile file(List<InputRow> changes) {
    InputRow latest = Collections.max(changes, comparing(row -> row.stamp().time()));
    Instant closed = unusedTimeNear(latest.stamp().time());
    List<String> columns = new Values(dice).columns();
    List<InputRow> rows = new ArrayList<>();
    for (InputRow change : changes) {
      boolean stamped = setup.hasTime() && !dice.chance(Feature.TIMES_FROM_NAMES, 40);
      Map<String, String> values = new HashMap<>(change.values());
      values.keySet().retainAll(columns);
      rows.add(change.withValues(values).withTime(stamped ? change.stamp().time() : null));
    }
    if (dice.chance(Feature.REJECTED_ROWS, 35)) {
      rows.add(dice.between(0, rows.size()), badRow(latest.key(), rows.get(0).stamp().time()));
    }
    if (!timesInNames) {
      // The letter makes names sort in another order than the files were written in.
      String name = "%c%d.csv".formatted('a' + dice.between(0, 2), usedTimes.size());
      return new InputFile(name, null, columns, rows);
    }
    String folder = dice.chance(30) ? DATE_FOLDER.format(closed) : "";
    return new InputFile(folder + NAME.format(closed) + ".csv", closed, columns, rows);
  }

  private InputRow badRow(Key key, @Nullable Instant time) {
    return setup.hasTime() && dice.chance(50)
        ? InputRow.of(Operation.DELETE, key, Map.of(), Stamp.GARBLED)
        : InputRow.of(
            Operation.UPDATE, Key.allNull(key.parts().size()), Map.of(), Stamp.of(time, null));
  }

  /** A capture names its file a little after the last change, or after an earlier one. */
  private Instant unusedTimeNear(Instant latest) {
    Instant time =
        latest.truncatedTo(ChronoUnit.MILLIS).plusSeconds(dice.pick(List.of(-60, 0, 60, 600, 900)));
    while (!usedTimes.add(time)) {
      time = time.plusMillis(1);
    }
    return time;
  }
}
