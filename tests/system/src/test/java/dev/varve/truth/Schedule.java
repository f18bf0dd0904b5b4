package dev.varve.truth;

import dev.varve.truth.Bucket.File;
import dev.varve.truth.Bucket.View;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Picks the moments at which Varve runs, and what a slow copy of the bucket shows it then. */
final class Schedule {
  private final Bucket bucket;
  private final Chance chance;
  private final Timeline timeline;
  private final Set<Incident> incidents;
  private final SortedSet<Integer> steps = new TreeSet<>();
  private final Set<Integer> undisturbed = new TreeSet<>();

  /** It adds to the incidents those that it brings about. */
  Schedule(Bucket bucket, Chance chance, Timeline timeline, Set<Incident> incidents) {
    this.bucket = bucket;
    this.chance = chance;
    this.timeline = timeline;
    this.incidents = incidents;
  }

  /** Has a run find all that has been written so far. */
  void runNow() {
    steps.add(bucket.lastStep());
    undisturbed.add(bucket.lastStep());
  }

  /** The last view is of the whole bucket. Runs are what a story costs, so there are few. */
  List<View> views() {
    runNow();
    List<Integer> withFiles =
        IntStream.range(1, bucket.lastStep())
            .filter(step -> !bucket.after(step).files().isEmpty())
            .boxed()
            .toList();
    int wanted = chance.oneOf(1, 2, 2, 2, 2, 3, 3, 3);
    for (int more = wanted - steps.size(); more > 0 && !withFiles.isEmpty(); more--) {
      // A first run has nothing to lose where there are no files; a later one may have.
      int first = withFiles.get(0);
      boolean hasRun = steps.first() < bucket.lastStep();
      steps.add(
          hasRun && chance.percent(50)
              ? chance.between(Math.max(first, steps.first()), bucket.lastStep() - 1)
              : chance.among(withFiles));
    }
    List<Integer> ordered = List.copyOf(steps);
    List<View> views = new ArrayList<>();
    for (int i = 0; i < ordered.size(); i++) {
      View view = bucket.after(ordered.get(i));
      if (!undisturbed.contains(view.step()) && chance.percent(35)) {
        View before = i == 0 ? bucket.after(0) : views.get(i - 1);
        view = inMidCopy(before, view, bucket.after(ordered.get(i + 1)));
      }
      views.add(view);
    }
    return views;
  }

  /** Holds back, or cuts short, a new file that the next run will find whole. */
  private View inMidCopy(View before, View view, View next) {
    List<File> fresh =
        view.files().values().stream()
            .filter(file -> file.step() > before.step() && next.shows(file))
            .toList();
    if (fresh.size() < 2) {
      return view;
    }
    File file = chance.among(fresh);
    Map<String, File> files = new TreeMap<>(view.files());
    if (chance.percent(50)) {
      incidents.add(Incident.LATE_FILE);
      timeline.note("the run after step %d lacks %s".formatted(view.step(), file.path()));
      files.compute(file.path(), (path, late) -> before.files().get(path));
    } else {
      incidents.add(Incident.FILE_IN_MID_COPY);
      int percent = chance.between(0, 99);
      timeline.note(
          "the run after step %d finds %d%% of %s".formatted(view.step(), percent, file.path()));
      files.put(
          file.path(),
          new File(file.path(), file.step(), file.written(), () -> start(file, percent)));
    }
    return new View(view.step(), files, true);
  }

  private static byte[] start(File file, int percent) {
    byte[] whole = file.bytes().get();
    return Arrays.copyOf(whole, whole.length * percent / 100);
  }
}
