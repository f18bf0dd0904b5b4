package dev.varve.model;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Which of the files in the source folder a run takes. */
final class Intake {
  private final Map<String, InputFile> folder = new TreeMap<>();
  private final List<InputFile> taken = new ArrayList<>();

  void write(InputFile file) {
    folder.put(file.path(), file);
  }

  /** Takes what is new and need not wait, and returns it. */
  List<InputFile> run() {
    int before = taken.size();
    List<InputFile> firstPartsFirst = new ArrayList<>(folder.values());
    firstPartsFirst.sort(Comparator.comparing(file -> !file.isFirstPart()));
    for (InputFile file : firstPartsFirst) {
      if (!taken.contains(file) && !waitsForFirstPart(file, before)) {
        taken.add(file);
      }
    }
    return List.copyOf(taken.subList(before, taken.size()));
  }

  List<InputFile> taken() {
    return List.copyOf(taken);
  }

  /** A later part needs a first part, and does not overwrite a part of the latest load. */
  private boolean waitsForFirstPart(InputFile file, int takenBefore) {
    if (!file.isLoadPart() || file.isFirstPart()) {
      return false;
    }
    InputFile first = latest(part -> part.isFirstPart() && part.lane().equals(file.lane()));
    if (first == null || taken.indexOf(first) >= takenBefore) {
      return first == null;
    }
    InputFile overwritten = latest(part -> part.path().equals(file.path()));
    return Load.among(taken).stream()
        .anyMatch(load -> load.parts().contains(first) && load.parts().contains(overwritten));
  }

  private InputFile latest(Predicate<InputFile> kind) {
    return taken.stream().filter(kind).reduce((earlier, later) -> later).orElse(null);
  }
}
