package dev.varve.truth;

import static dev.varve.truth.DmsSetting.STREAM_POSITION;
import static dev.varve.truth.DmsSetting.TIMESTAMP_COLUMN;

import dev.varve.truth.Database.Change;
import dev.varve.truth.Database.Commit;
import dev.varve.truth.Database.Tuple;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.List;

/** DMS's change capture: it follows the database's log, and writes it out in files. */
final class DmsChanges {
  private static final DateTimeFormatter HUNDREDTHS =
      DateTimeFormatter.ofPattern("yyyyMMddHHmmssSS").withZone(ZoneOffset.UTC);

  private final DmsEndpoint endpoint;
  private final Database database;
  private final DmsRows layout;
  private final DmsFiles files;
  private final Timeline timeline;
  private final Evidence evidence;

  /** The number of commits that have been dealt with. */
  private int read;

  /** A restart goes back no further than this. */
  private int checkpoint;

  /** The number of commits that the evidence has. */
  private int told;

  private long counter = 100;
  private Instant sequenceTime = Instant.EPOCH;

  DmsChanges(
      DmsEndpoint endpoint,
      Database database,
      DmsFiles files,
      Timeline timeline,
      Evidence evidence) {
    this.endpoint = endpoint;
    this.database = database;
    this.files = files;
    this.timeline = timeline;
    this.evidence = evidence;
    layout = new DmsRows(endpoint, database.key());
  }

  /** Passes over all that has not been written. */
  void skip() {
    List<Commit> log = database.log();
    log.subList(told, log.size()).forEach(commit -> evidence.blur(commit.stamp(), commit.stamp()));
    told = log.size();
    read = told;
    saveCheckpoint();
  }

  void saveCheckpoint() {
    checkpoint = read;
  }

  /**
   * Goes back by some transactions. AR_H_CHANGE_SEQ counts anew, so their copies have other
   * numbers.
   *
   * @param keepsSequenceRising whether those are above all earlier ones, or else below the
   *     originals
   */
  void restart(int transactions, boolean keepsSequenceRising) {
    timeline.note("the task restarts");
    read = Math.max(checkpoint, read - transactions);
    if (endpoint.hasSequence() && !endpoint.has(TIMESTAMP_COLUMN)) {
      // Each position will have two times, those of the original's file and of the copy's.
      evidence.blur(database.log().get(read).stamp().minusSeconds(600), timeline.now());
    }
    counter = 0;
    sequenceTime = keepsSequenceRising ? sequenceTime.plusMillis(10) : Instant.EPOCH;
  }

  /**
   * Writes all that is new.
   *
   * @param percentInFirstFile of the rows; the rest go into a second file
   * @return whether that cut a transaction
   */
  boolean write(int percentInFirstFile) {
    List<Commit> commits = List.copyOf(database.log().subList(read, database.log().size()));
    read += commits.size();
    List<Tuple> rows = new ArrayList<>();
    List<Integer> starts = new ArrayList<>();
    for (Commit commit : commits) {
      starts.add(rows.size());
      for (Change change : commit.changes()) {
        rows.add(
            layout.ofChange(change, database.columns(), commit.stamp(), sequence(commit, change)));
      }
    }
    int cut = rows.size() * percentInFirstFile / 100;
    for (List<Tuple> some : List.of(rows.subList(0, cut), rows.subList(cut, rows.size()))) {
      if (!some.isEmpty()) {
        timeline.pass(Duration.ofMillis(1500));
        Bucket.File file =
            files.writeChanges(commits.get(0).stamp(), timeline.now(), database.columns(), some);
        evidence.need(view -> view.shows(file));
        if (!endpoint.has(TIMESTAMP_COLUMN)) {
          blur(timeline.now().truncatedTo(ChronoUnit.MILLIS));
        }
      }
    }
    if (endpoint.has(TIMESTAMP_COLUMN)) {
      for (Commit commit : database.log().subList(told, read)) {
        blur(commit.stamp());
        evidence.tell(commit.stamp(), commit.after());
      }
    }
    told = read;
    evidence.tell(timeline.now(), database.state());
    return cut < rows.size() && !starts.contains(cut);
  }

  /** A local time in the hour that autumn repeats may mean either pass. */
  private void blur(Instant stamp) {
    ZoneOffsetTransition repeat =
        endpoint.zone().getRules().getTransition(stamp.atZone(endpoint.zone()).toLocalDateTime());
    if (repeat == null) {
      evidence.blur(stamp, stamp);
    } else {
      evidence.blur(repeat.getInstant().minusSeconds(3600), repeat.getInstant().plusSeconds(3600));
    }
  }

  private String sequence(Commit commit, Change change) {
    if (endpoint.has(STREAM_POSITION)) {
      return layout.streamPosition(change.position());
    }
    sequenceTime = commit.stamp().isAfter(sequenceTime) ? commit.stamp() : sequenceTime;
    counter += 4;
    return "%s%019d".formatted(HUNDREDTHS.format(sequenceTime), counter);
  }
}
