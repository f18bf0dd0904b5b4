package dev.varve.truth;

import static dev.varve.truth.DmsSetting.DO_NOTHING;
import static dev.varve.truth.DmsSetting.LARGE_TABLE;
import static dev.varve.truth.DmsSetting.SMALL_PARTS;
import static dev.varve.truth.DmsSetting.TASK_START_TIME;

import dev.varve.truth.Database.Tuple;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** DMS's full load. Each segment is read at one moment, and stamped as it is written. */
final class DmsLoader {
  /**
   * One attempt.
   *
   * @param stepBefore the bucket's last step before it began
   * @param segments those that had rows
   * @param oldStamp whether its rows bear the time of an earlier attempt
   */
  record Load(
      int stepBefore,
      int lastStep,
      List<Bucket.File> parts,
      Set<Integer> segments,
      boolean whole,
      boolean oldStamp) {
    boolean isUnderWayAt(int step) {
      return stepBefore < step && step < lastStep;
    }
  }

  private final DmsEndpoint endpoint;
  private final Database database;
  private final DmsRows layout;
  private final DmsFiles files;
  private final Bucket bucket;
  private final Timeline timeline;
  private final Chance chance;
  private final List<Load> loads = new ArrayList<>();
  private Instant taskStart = Instant.EPOCH;
  private boolean taskHasLoaded;

  DmsLoader(
      DmsEndpoint endpoint,
      Database database,
      DmsFiles files,
      Bucket bucket,
      Timeline timeline,
      Chance chance) {
    this.endpoint = endpoint;
    this.database = database;
    this.files = files;
    this.bucket = bucket;
    this.timeline = timeline;
    this.chance = chance;
    layout = new DmsRows(endpoint, database.key());
  }

  List<Load> loads() {
    return loads;
  }

  void startTask() {
    timeline.note("the task starts");
    taskStart = timeline.now();
    taskHasLoaded = false;
  }

  /**
   * @param mostParts it breaks off before it writes more
   * @param betweenSegments how long each waits for the one before
   * @param meanwhile what the database does at each pause
   */
  Load load(int mostParts, Duration betweenSegments, Runnable meanwhile) {
    timeline.note("a load begins");
    int stepBefore = bucket.lastStep();
    if (!endpoint.has(DO_NOTHING) && !loads.isEmpty()) {
      bucket.removeFolder(endpoint.folder());
    }
    List<Bucket.File> parts = new ArrayList<>();
    Set<Integer> segments = new TreeSet<>();
    boolean whole = true;
    for (int segment = 1; segment <= endpoint.segments() && whole; segment++) {
      timeline.pass(segment == 1 ? chance.seconds(1, 20) : betweenSegments);
      meanwhile.run();
      List<Tuple> rows = rowsOf(segment);
      timeline.note("segment %d is read".formatted(segment));
      for (int from = 0; from < rows.size() && whole; from += partRows()) {
        meanwhile.run();
        whole = parts.size() < mostParts;
        if (whole) {
          List<Tuple> some = rows.subList(from, Math.min(rows.size(), from + partRows()));
          parts.add(write(segment, from / partRows() + 1, some));
          segments.add(segment);
        }
      }
    }
    timeline.note(whole ? "the load is done" : "the load breaks off");
    boolean oldStamp = endpoint.has(TASK_START_TIME) && taskHasLoaded;
    taskHasLoaded = true;
    loads.add(new Load(stepBefore, bucket.lastStep(), parts, segments, whole, oldStamp));
    return loads.get(loads.size() - 1);
  }

  private List<Tuple> rowsOf(int segment) {
    return database.state().rows().stream()
        .filter(row -> Application.id(row) % endpoint.segments() == segment - 1)
        .toList();
  }

  /** A large table gets over nine parts, so that their numbers need letters. */
  private int partRows() {
    if (!endpoint.has(SMALL_PARTS)) {
      return Integer.MAX_VALUE / 2;
    }
    return endpoint.has(LARGE_TABLE) ? 36 : 3;
  }

  private Bucket.File write(int segment, int part, List<Tuple> rows) {
    timeline.pass(chance.seconds(1, 90));
    List<Tuple> stamped = new ArrayList<>();
    for (Tuple row : rows) {
      timeline.pass(Duration.ofNanos(17_000));
      stamped.add(layout.ofLoad(row, endpoint.has(TASK_START_TIME) ? taskStart : timeline.now()));
    }
    timeline.pass(chance.seconds(1, 30));
    return files.writePart(segment, part, database.columns(), stamped);
  }
}
