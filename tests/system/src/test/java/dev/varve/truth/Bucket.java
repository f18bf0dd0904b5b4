package dev.varve.truth;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/** The files that a capture tool has written, as they stood after each of its steps. */
final class Bucket {
  /**
   * One version of a file.
   *
   * @param step the one that wrote it
   * @param bytes made only for files that a run gets to see
   */
  record File(String path, int step, Instant written, Supplier<byte[]> bytes) {}

  /**
   * The files that one run finds, by path.
   *
   * @param copying whether a file is late or cut short
   */
  record View(int step, Map<String, File> files, boolean copying) {
    boolean shows(File file) {
      return file.equals(files.get(file.path()));
    }
  }

  private final Timeline timeline;
  private final List<Map<String, File>> steps = new ArrayList<>(List.of(Map.of()));

  Bucket(Timeline timeline) {
    this.timeline = timeline;
  }

  int lastStep() {
    return steps.size() - 1;
  }

  View after(int step) {
    return new View(step, steps.get(step), false);
  }

  File write(String path, Supplier<byte[]> bytes, String description) {
    File file = new File(path, steps.size(), timeline.now(), bytes);
    Map<String, File> files = new TreeMap<>(steps.get(lastStep()));
    files.put(path, file);
    steps.add(files);
    timeline.note(
        "step %d writes %s\n%s".formatted(lastStep(), path, description.indent(6).stripTrailing()));
    return file;
  }

  void removeFolder(String folder) {
    Map<String, File> files = new TreeMap<>(steps.get(lastStep()));
    files.keySet().removeIf(path -> path.startsWith(folder + "/"));
    steps.add(files);
    timeline.note("step %d removes %s".formatted(lastStep(), folder));
  }
}
