package dev.varve.truth;

import static dev.varve.truth.DmsSetting.COMPOSITE_KEY;
import static dev.varve.truth.DmsSetting.CSV_NO_SUP_VALUE;
import static dev.varve.truth.DmsSetting.DO_NOTHING;
import static dev.varve.truth.DmsSetting.FULL_LOAD_ONLY;
import static dev.varve.truth.DmsSetting.KEY_ONLY_LOGGING;
import static dev.varve.truth.DmsSetting.LARGE_TABLE;
import static dev.varve.truth.DmsSetting.LOCAL_STAMPS;
import static dev.varve.truth.DmsSetting.PARTITION_ZONE_EAST;
import static dev.varve.truth.DmsSetting.PRESERVE_TRANSACTIONS;
import static dev.varve.truth.DmsSetting.SMALL_PARTS;
import static dev.varve.truth.DmsSetting.TASK_START_TIME;
import static dev.varve.truth.DmsSetting.TIMESTAMP_COLUMN;
import static dev.varve.truth.Incident.ABANDONED_LOAD;
import static dev.varve.truth.Incident.ADDED_COLUMN;
import static dev.varve.truth.Incident.BACKLOG;
import static dev.varve.truth.Incident.CHANGES_DURING_LOAD;
import static dev.varve.truth.Incident.CLOCK_STEPS_BACK;
import static dev.varve.truth.Incident.DROPPED_COLUMN;
import static dev.varve.truth.Incident.EMPTIED_SEGMENT;
import static dev.varve.truth.Incident.FILE_IN_MID_COPY;
import static dev.varve.truth.Incident.KEY_CHANGE;
import static dev.varve.truth.Incident.KEY_SHIFT;
import static dev.varve.truth.Incident.KEY_SWAP;
import static dev.varve.truth.Incident.LAGGING_CLOCK;
import static dev.varve.truth.Incident.LATE_FILE;
import static dev.varve.truth.Incident.LEADING_CLOCK;
import static dev.varve.truth.Incident.LOAD_STARTED_AGAIN;
import static dev.varve.truth.Incident.LOST_CHANGES;
import static dev.varve.truth.Incident.RELOAD;
import static dev.varve.truth.Incident.REPEATED_HOUR;
import static dev.varve.truth.Incident.RESTART;
import static dev.varve.truth.Incident.RUN_DURING_RELOAD;
import static dev.varve.truth.Incident.SEGMENTS_HOURS_APART;
import static dev.varve.truth.Incident.TRANSACTION_IN_TWO_FILES;
import static dev.varve.truth.Incident.TRUNCATE;
import static dev.varve.truth.Incident.UNCAPTURED_TRUNCATE;

import dev.varve.truth.Bucket.View;
import dev.varve.truth.DmsLoader.Load;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Draws the life of one table behind DMS: a load, and a few episodes of changes or incidents. */
final class DmsStory {
  private static final Instant START = Instant.parse("2024-10-08T00:00:00Z");
  private static final Instant CLOCKS_GO_BACK = Instant.parse("2024-10-27T01:00:00Z");

  /** A load's stamps are later than its reading, so nothing orders the changes just before them. */
  private static final Duration BEFORE_A_LOAD = Duration.ofMinutes(15);

  private static final List<Incident> EPISODES =
      List.of(
          RELOAD,
          RELOAD,
          RELOAD,
          LOST_CHANGES,
          ABANDONED_LOAD,
          ABANDONED_LOAD,
          TRUNCATE,
          UNCAPTURED_TRUNCATE,
          RESTART,
          RESTART,
          BACKLOG,
          CLOCK_STEPS_BACK,
          REPEATED_HOUR,
          REPEATED_HOUR,
          ADDED_COLUMN,
          DROPPED_COLUMN);

  private final Chance chance;
  private final DmsEndpoint endpoint;
  private final Timeline timeline = new Timeline(START);
  private final Bucket bucket = new Bucket(timeline);
  private final Evidence evidence = new Evidence();
  private final Set<Incident> incidents = EnumSet.noneOf(Incident.class);
  private final Database database;
  private final Application application;
  private final DmsChanges changes;
  private final DmsLoader loader;
  private final DmsOperator operator;
  private final Schedule schedule;

  private DmsStory(long seed, ParquetWriter parquet) {
    chance = new Chance(seed);
    endpoint = DmsEndpoint.draw("t" + seed, chance);
    List<Column> key = has(COMPOSITE_KEY) ? List.of(Column.REGION, Column.ID) : List.of(Column.ID);
    List<Column> columns = new ArrayList<>(key);
    columns.addAll(List.of(Column.NAME, Column.FAX, Column.CITY));
    columns.add(chance.oneOf(Column.TOTAL, Column.DUE, Column.SEEN));
    database = new Database(endpoint.engine(), timeline, key, List.copyOf(columns));
    // Without the marker, no file tells a column that was set to NULL from one that was left alone.
    application =
        new Application(database, chance, !has(KEY_ONLY_LOGGING) || has(CSV_NO_SUP_VALUE));
    DmsFiles files = new DmsFiles(endpoint, new DmsRows(endpoint, key), bucket, parquet);
    changes = new DmsChanges(endpoint, database, files, timeline, evidence);
    loader = new DmsLoader(endpoint, database, files, bucket, timeline, chance);
    operator = new DmsOperator(endpoint, database, loader.loads());
    schedule = new Schedule(bucket, chance, timeline, incidents);
  }

  static Story of(long seed, ParquetWriter parquet) {
    DmsStory story = new DmsStory(seed, parquet);
    story.play();
    return story.finish(seed);
  }

  private void play() {
    timeline.pass(chance.seconds(0, 86_400));
    application.fill(has(LARGE_TABLE) ? 400 : chance.between(has(FULL_LOAD_ONLY) ? 1 : 0, 9));
    if (chance.percent(25)) {
      boolean lags = happens(chance.oneOf(LAGGING_CLOCK, LEADING_CLOCK)) == LAGGING_CLOCK;
      database.shiftClock(chance.seconds(1, 240).multipliedBy(lags ? -1 : 1));
    }
    timeline.pass(Duration.ofHours(1));
    changes.skip();
    loader.startTask();
    load();
    for (int episodes = chance.between(1, 4); episodes > 0; episodes--) {
      if (has(FULL_LOAD_ONLY)) {
        nextNight();
        continue;
      }
      pause();
      Incident incident = chance.among(EPISODES);
      if (canHappen(incident)) {
        play(happens(incident));
      }
      if (chance.percent(60)) {
        pause();
        transact();
        writeChanges();
      }
    }
    if (incidents.contains(EMPTIED_SEGMENT)) {
      // Only time tells an empty segment from one that has yet to be written.
      timeline.pass(Duration.ofHours(25));
      if (has(FULL_LOAD_ONLY)) {
        // The wait begins with a load that some run has seen.
        schedule.runNow();
        loader.startTask();
        reload();
      } else {
        transact();
        writeChanges();
      }
    }
  }

  private boolean canHappen(Incident incident) {
    boolean altered = incidents.contains(ADDED_COLUMN) || incidents.contains(DROPPED_COLUMN);
    return switch (incident) {
      // A load that lacks only a few rows looks like a whole one.
      case ABANDONED_LOAD -> has(SMALL_PARTS) && database.state().rows().size() > 300;
      case TRUNCATE -> endpoint.showsTruncates();
      case UNCAPTURED_TRUNCATE -> !endpoint.showsTruncates();
      // Only a sequence tells this from a change that is sent late.
      case CLOCK_STEPS_BACK -> endpoint.hasSequence() && !incidents.contains(incident);
      case REPEATED_HOUR ->
          (has(LOCAL_STAMPS) || has(PARTITION_ZONE_EAST)) && !incidents.contains(incident);
      // Without a header, one column dropped and one added look like neither.
      case ADDED_COLUMN, DROPPED_COLUMN ->
          !incidents.contains(incident) && !(altered && endpoint.isHeaderless());
      default -> true;
    };
  }

  private void play(Incident incident) {
    switch (incident) {
      case RELOAD -> reload();
      case LOST_CHANGES -> {
        transact();
        reloadWhatWasMissed();
      }
      case ABANDONED_LOAD -> abandonLoad();
      case TRUNCATE -> truncate();
      case UNCAPTURED_TRUNCATE -> {
        database.truncate();
        reloadWhatWasMissed();
      }
      case RESTART -> restart();
      case BACKLOG -> backlog();
      case CLOCK_STEPS_BACK -> {
        transact();
        database.shiftClock(chance.seconds(1, 90).negated());
        transact();
        writeChanges();
      }
      case REPEATED_HOUR -> passRepeatedHour();
      case ADDED_COLUMN, DROPPED_COLUMN -> {
        alter(incident);
        transact();
        writeChanges();
      }
      default -> throw new IllegalArgumentException(incident + " is no episode");
    }
  }

  private void nextNight() {
    timeline.pass(Duration.ofHours(12));
    transact();
    Incident alteration = chance.oneOf(ADDED_COLUMN, DROPPED_COLUMN);
    if (chance.percent(20) && canHappen(alteration)) {
      alter(happens(alteration));
    }
    timeline.pass(Duration.ofHours(12));
    loader.startTask();
    if (chance.percent(30) && canHappen(ABANDONED_LOAD)) {
      happens(ABANDONED_LOAD);
      schedule.runNow();
      breakOffLoad(chance.between(1, 6), () -> {});
      schedule.runNow();
      timeline.pass(Duration.ofDays(1));
      loader.startTask();
    }
    reload();
  }

  private void reload() {
    happens(RELOAD);
    if (has(KEY_ONLY_LOGGING)) {
      // Updates that build on a load which no run saw cannot be completed.
      evidence.mixRows();
      timeline.pass(BEFORE_A_LOAD);
    }
    // DMS writes no file for an empty table.
    if (database.state().rows().isEmpty()) {
      application.fill(2);
    }
    load();
  }

  private void load() {
    boolean busy = !has(FULL_LOAD_ONLY) && chance.percent(45);
    Runnable meanwhile =
        () -> {
          if (busy && chance.percent(has(LARGE_TABLE) ? 20 : 50)) {
            happens(CHANGES_DURING_LOAD);
            timeline.pass(chance.seconds(0, 20));
            transactionBesideLoad();
          }
        };
    if (has(SMALL_PARTS) && chance.percent(12)) {
      happens(LOAD_STARTED_AGAIN);
      breakOffLoad(1, meanwhile);
      timeline.pass(chance.seconds(60, 3600));
    }
    boolean slow = endpoint.segments() > 1 && chance.percent(40);
    if (slow) {
      happens(SEGMENTS_HOURS_APART);
    }
    Instant start = timeline.now();
    Load load =
        loader.load(
            Integer.MAX_VALUE,
            slow ? chance.seconds(3600, 14_400) : chance.seconds(0, 5),
            meanwhile);
    boolean emptied =
        loader.loads().stream().anyMatch(old -> !load.segments().containsAll(old.segments()));
    if (emptied) {
      happens(EMPTIED_SEGMENT);
    }
    evidence.blur(start.minus(BEFORE_A_LOAD), timeline.now());
    evidence.startAfresh();
    evidence.need(view -> load.parts().stream().allMatch(view::shows));
    // An empty load leaves no file, so the next looks like the first unless its rows date it.
    boolean datesLoads = has(TIMESTAMP_COLUMN) && !has(TASK_START_TIME);
    evidence.need(view -> datesLoads || !load.parts().isEmpty());
    evidence.needOfAll(views -> !showsStrayPart(load, views) && !showsOnlyNewSegments(load, views));
    Instant dayAfter = timeline.now().plus(Duration.ofDays(1));
    evidence.need(view -> !emptied || showsAsLatest(load, view, dayAfter));
    if (has(FULL_LOAD_ONLY)) {
      evidence.tell(timeline.now(), database.state());
    } else {
      writeChanges();
      changes.saveCheckpoint();
    }
  }

  /**
   * A load that lacks a segment may have been broken off. Only a person can tell, who is asked once
   * the wait is over, unless the next load has come by then.
   */
  private boolean showsAsLatest(Load load, View view, Instant endOfWait) {
    return view.step() >= load.lastStep()
        && loader.loads().stream()
            .noneMatch(
                later -> later.stepBefore() >= load.lastStep() && later.stepBefore() < view.step())
        && (view.step() == bucket.lastStep()
            || view.files().values().stream().anyMatch(file -> file.written().isAfter(endOfWait)));
  }

  /** The last parts of a later load, whose start no run saw, look like slow parts of this one. */
  private boolean showsStrayPart(Load load, List<View> views) {
    Predicate<Bucket.File> seen = file -> views.stream().anyMatch(view -> view.shows(file));
    return loader.loads().stream()
        .filter(later -> later.stepBefore() >= load.lastStep() && later.parts().size() > 1)
        .anyMatch(
            later -> !seen.test(later.parts().get(0)) && later.parts().stream().anyMatch(seen));
  }

  /**
   * Where nothing is removed and no changes lie between, a later load of which the runs saw only
   * segments that this one lacks looks like slow segments of this one.
   */
  private boolean showsOnlyNewSegments(Load load, List<View> views) {
    return has(DO_NOTHING)
        && has(FULL_LOAD_ONLY)
        && loader.loads().stream()
            .filter(later -> later.stepBefore() >= load.lastStep())
            .map(
                later ->
                    later.parts().stream()
                        .filter(part -> views.stream().anyMatch(view -> view.shows(part)))
                        .map(Bucket.File::path)
                        .toList())
            .anyMatch(
                seen ->
                    !seen.isEmpty()
                        && load.parts().stream().noneMatch(part -> seen.contains(part.path())));
  }

  private void breakOffLoad(int parts, Runnable meanwhile) {
    Instant start = timeline.now();
    loader.load(parts, chance.seconds(0, 5), meanwhile);
    evidence.blur(start.minus(BEFORE_A_LOAD), timeline.now());
  }

  /** The run before it takes the files that the load may remove, and that nothing will replace. */
  private void abandonLoad() {
    schedule.runNow();
    breakOffLoad(chance.between(1, 6), () -> {});
    changes.saveCheckpoint();
  }

  private void reloadWhatWasMissed() {
    timeline.note("DMS misses that");
    changes.skip();
    timeline.pass(chance.seconds(1800, 86_400));
    reload();
  }

  private void truncate() {
    if (chance.percent(70)) {
      schedule.runNow();
    }
    database.truncate();
    changes.skip();
    bucket.removeFolder(endpoint.folder());
    int step = bucket.lastStep();
    int loads = loader.loads().size();
    operator.learnOfTruncate(step);
    evidence.blur(timeline.now(), timeline.now());
    evidence.startAfresh();
    // Once a load has come, nothing shows why the files had vanished.
    evidence.need(
        view ->
            view.step() >= step
                && loader.loads().stream()
                    .skip(loads)
                    .allMatch(load -> view.step() <= load.stepBefore()));
    timeline.pass(Duration.ofMinutes(5));
  }

  private void restart() {
    transact();
    writeChanges();
    timeline.pass(chance.seconds(120, 900));
    changes.restart(chance.between(1, 4), chance.percent(50));
    if (chance.percent(50)) {
      transact();
    }
    changes.write(100);
  }

  private void backlog() {
    boolean reloads = chance.percent(30);
    if (reloads) {
      transactionBesideLoad();
    } else {
      transact();
    }
    timeline.pass(chance.seconds(3600, 20_000));
    if (reloads) {
      reload();
    } else {
      writeChanges();
    }
  }

  private void passRepeatedHour() {
    timeline.pass(Duration.between(timeline.now(), CLOCKS_GO_BACK.minusSeconds(3600)));
    while (timeline.now().isBefore(CLOCKS_GO_BACK.plusSeconds(3600))) {
      timeline.pass(chance.seconds(600, 2700));
      transact();
      if (chance.percent(70)) {
        writeChanges();
      }
    }
    writeChanges();
  }

  private void alter(Incident incident) {
    List<Column> before = database.columns();
    if (incident == ADDED_COLUMN) {
      database.addColumn(Column.RATING);
    } else {
      database.dropColumn(chance.oneOf(Column.FAX, Column.CITY));
    }
    operator.learnOfAlter(bucket.lastStep(), timeline.now(), before, database.columns());
    timeline.pass(Duration.ofMinutes(10));
  }

  private void transact() {
    for (int transactions = chance.between(1, 3); transactions > 0; transactions--) {
      timeline.pass(chance.seconds(0, chance.oneOf(1, 20)));
      transaction();
    }
  }

  /**
   * No file says whether the load has seen it. That does no harm, unless it moves a row without
   * giving its values.
   */
  private void transactionBesideLoad() {
    if (has(KEY_ONLY_LOGGING)) {
      evidence.mixRows();
      application.transact();
    } else {
      transaction();
    }
  }

  /** Without a before-image, DMS writes nothing that names the old key. */
  private void transaction() {
    boolean showsOldKey =
        endpoint.hasBeforeImage() || endpoint.engine().logsKeyChangeAsDeleteAndInsert();
    if (!(showsOldKey || has(FULL_LOAD_ONLY)) || chance.percent(75)) {
      application.transact();
      return;
    }
    switch (happens(chance.oneOf(KEY_CHANGE, KEY_SWAP, KEY_SHIFT))) {
      case KEY_CHANGE -> application.changeKey();
      case KEY_SWAP -> application.swapKeys();
      default -> application.shiftKeys();
    }
  }

  private void writeChanges() {
    timeline.pass(chance.seconds(1, 60));
    // Only their stamps show that the halves of a swap or shift belong together.
    boolean movesTogether = endpoint.engine() == Engine.ORACLE && endpoint.hasBeforeImage();
    boolean cut =
        !has(PRESERVE_TRANSACTIONS)
            && chance.percent(20)
            && (has(TIMESTAMP_COLUMN) || !movesTogether);
    if (changes.write(cut ? chance.between(30, 70) : 100)) {
      happens(TRANSACTION_IN_TWO_FILES);
    }
  }

  private void pause() {
    timeline.pass(chance.seconds(5, chance.oneOf(120, 3600, 86_400)));
  }

  private Incident happens(Incident incident) {
    incidents.add(incident);
    return incident;
  }

  private boolean has(DmsSetting setting) {
    return endpoint.has(setting);
  }

  private Story finish(long seed) {
    List<View> views = schedule.views();
    List<Load> reloads = loader.loads().subList(1, loader.loads().size());
    if (views.stream()
        .anyMatch(view -> reloads.stream().anyMatch(load -> load.isUnderWayAt(view.step())))) {
      happens(RUN_DURING_RELOAD);
    }
    Set<Enum<?>> traits = new LinkedHashSet<>(List.of(endpoint.engine()));
    traits.addAll(endpoint.settings());
    traits.addAll(incidents);
    return new Story(
        seed,
        DmsEndpoint.SCHEMA + "." + endpoint.table(),
        traits,
        incidents.stream().noneMatch(this::leavesDoubt),
        database,
        views,
        evidence,
        operator,
        timeline);
  }

  /** Whether other events could have left the same files, so that a question may be needed. */
  private boolean leavesDoubt(Incident incident) {
    return switch (incident) {
      case TRUNCATE,
          ABANDONED_LOAD,
          LOAD_STARTED_AGAIN,
          EMPTIED_SEGMENT,
          FILE_IN_MID_COPY,
          RUN_DURING_RELOAD ->
          true;
      case RELOAD -> loader.loads().stream().anyMatch(Load::oldStamp);
      case LATE_FILE -> incidents.contains(RELOAD);
      case UNCAPTURED_TRUNCATE -> has(LARGE_TABLE);
      case ADDED_COLUMN, DROPPED_COLUMN -> endpoint.isHeaderless();
      default -> false;
    };
  }
}
