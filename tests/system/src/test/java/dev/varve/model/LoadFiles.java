package dev.varve.model;

import dev.varve.model.InputRow.Stamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes the table's contents as the parts of a load, in one of the layouts that DMS uses. */
final class LoadFiles {
  /** How one load's files are told from another's. */
  private enum Naming {
    OVERWRITING,
    SUFFIX,
    FOLDER
  }

  private final Dice dice;
  private final Naming naming;
  private final List<String> segments;
  private int loads;

  LoadFiles(Dice dice) {
    this.dice = dice;
    naming = dice.pick(List.of(Naming.values()));
    segments =
        dice.has(Feature.PARALLEL_LOADS)
            ? dice.pick(List.of(List.of("SEGMENT1_", "SEGMENT2_"), List.of("p1/", "p2/")))
            : List.of("");
  }

  List<InputFile> load(Map<Key, Map<String, String>> contents, Instant start) {
    loads++;
    List<String> columns = new Values(dice).columns();
    List<Key> keys = dice.shuffled(List.copyOf(contents.keySet()));
    List<InputFile> files = new ArrayList<>();
    for (String segment : segments) {
      List<InputRow> rows = new ArrayList<>();
      // The second segment may be empty, so only the first can show that a load has begun.
      Instant copied =
          start.plusSeconds(
              segments.size() == 1 ? 0 : dice.pick(List.of(0, 1, 60)) * segments.indexOf(segment));
      for (int i = segments.indexOf(segment); i < keys.size(); i += segments.size()) {
        Map<String, String> values = new HashMap<>(contents.get(keys.get(i)));
        values.keySet().retainAll(columns);
        rows.add(InputRow.of(Operation.LOAD, keys.get(i), values, Stamp.of(copied, null)));
        copied = copied.plusSeconds(dice.pick(List.of(0, 1, 30)));
      }
      List<List<InputRow>> parts =
          dice.has(Feature.LOADS_IN_PARTS) || rows.isEmpty() ? dice.cut(rows, 3) : List.of(rows);
      for (int i = 0; i < parts.size(); i++) {
        files.add(new InputFile(path(segment, i + 1), null, columns, spoiled(parts.get(i))));
      }
    }
    return files;
  }

  /** The first row stays good, so that every part has a time. */
  private List<InputRow> spoiled(List<InputRow> part) {
    List<InputRow> rows = new ArrayList<>(part);
    InputRow last = part.get(part.size() - 1);
    if (part.size() > 1 && dice.chance(Feature.REJECTED_ROWS, 45)) {
      rows.set(part.size() - 1, InputRow.of(Operation.LOAD, last.key(), Map.of(), Stamp.GARBLED));
    }
    if (dice.chance(Feature.REJECTED_ROWS, 15)) {
      Key none = Key.allNull(last.key().parts().size());
      rows.add(InputRow.of(Operation.LOAD, none, Map.of(), last.stamp()));
    }
    if (dice.chance(10)) {
      rows.add(part.get(0));
    }
    return rows;
  }

  private String path(String segment, int part) {
    String name = "%sLOAD%08X".formatted(segment, part);
    return switch (naming) {
      case OVERWRITING -> name + ".csv";
      case SUFFIX -> "%s_take%d.csv".formatted(name, loads);
      case FOLDER -> "2024-01-%02d/%s.csv".formatted(loads, name);
    };
  }
}
