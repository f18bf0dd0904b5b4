package dev.varve.internal.pipeline.source.files;

import static java.util.stream.Collectors.toSet;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.SqlFailure;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Feed;
import dev.varve.internal.pipeline.source.NotACorrection;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.UnreadableInput;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.nio.file.PathMatcher;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** One table's files. */
final class FileFeed implements Feed {
  private static final long CLOCK_TOLERANCE = Micros.of(Duration.ofHours(1));

  private final TableSettings settings;
  private final Tuning tuning;
  private final List<SourceFile> files;
  private final SharedFiles.Table shares;
  private final Checksums checksums;

  /** Files that are still being written. The next run lists them afresh. */
  private final Set<String> moving;

  private final Set<String> aheadOfTheirLoad = new HashSet<>();

  FileFeed(
      TableSettings settings,
      Tuning tuning,
      List<SourceFile> files,
      Set<String> moving,
      SharedFiles.Table shares,
      Checksums checksums) {
    this.checksums = checksums;
    this.settings = settings;
    this.tuning = tuning;
    this.files = files;
    this.moving = new HashSet<>(moving);
    this.shares = shares;
  }

  @Override
  public long bytes() {
    return files.stream().mapToLong(file -> file.stamp().bytes()).sum();
  }

  @Override
  public <T> T next(
      Session session, TableState table, Remarks remarks, Function<Delivery, T> stage) {
    try {
      return nextReadable(session, table, remarks, stage);
    } finally {
      files.forEach(SourceFile::release);
    }
  }

  private <T> T nextReadable(
      Session session, TableState table, Remarks remarks, Function<Delivery, T> stage) {
    List<LedgerEntry> taken =
        table.entries().stream()
            .filter(entry -> entry.origin().isFile() && entry.retryOf() == null)
            .toList();
    while (true) {
      FileSelection selection =
          new FileSelection(taken, LedgerEntry.nextId(table.entries()), checksums);
      checksums.learn(session, files.stream().filter(file -> !selection.isUntouched(file)));
      boolean more = pick(selection, taken, remarks);
      List<SelectedFile> arrivals = selection.arrivals();
      DecodingStage decoding =
          new DecodingStage(
              session,
              settings,
              shares,
              arrivals.stream()
                  .filter(a -> !remarks.pending().containsKey(a.file().path()))
                  .toList());
      try {
        DecodedRows rows = decoding.run(table, selection.nextId(), remarks);
        T staged =
            stage.apply(
                new Delivery(
                    arrivals.stream().map(SelectedFile::input).toList(),
                    rows,
                    selection.allSeenAgain(),
                    arrivals.stream().anyMatch(SelectedFile::isLoad) && clocksAgree(),
                    more));
        if (!setAsideMoving(arrivals, decoding, remarks)) {
          return staged;
        }
      } catch (UnreadableInput e) {
        if (!setAsideMoving(arrivals, decoding, remarks)) {
          e.reasons().forEach(remarks::pending);
        }
      } catch (NotACorrection e) {
        aheadOfTheirLoad.add(e.path());
      } catch (SqlFailure e) {
        // A damaged page shows only when it is read. Any other failure is the table's.
        Map<String, String> damaged = decoding.findDamaged();
        damaged.forEach(remarks::pending);
        if (damaged.isEmpty() && !setAsideMoving(arrivals, decoding, remarks)) {
          throw e;
        }
      }
    }
  }

  /** Returns whether a backlog remains. */
  private boolean pick(FileSelection selection, List<LedgerEntry> taken, Remarks remarks) {
    Set<String> present = files.stream().map(SourceFile::path).collect(toSet());
    List<PathMatcher> exports = settings.loads().matchers();
    List<SourceFile> changes = new ArrayList<>();
    Map<SourceFile, LoadName> loadFiles = new HashMap<>();
    for (SourceFile file : files) {
      Optional<LoadName> name = file.isShared() ? Optional.empty() : LoadName.of(file, exports);
      if (name.isPresent()) {
        loadFiles.put(file, name.get());
      } else if (!remarks.pending().containsKey(file.path()) && !moving.contains(file.path())) {
        changes.add(file);
      }
    }
    // A load without one of its parts would impute deletes, so all loads wait for that part.
    List<LoadFileSet> series =
        loadFiles.keySet().stream().anyMatch(file -> moving.contains(file.path()))
            ? List.of()
            : LoadFileSet.of(loadFiles);
    List<LedgerEntry> vanished =
        taken.stream()
            .filter(entry -> !entry.unread() && !present.contains(entry.origin().path()))
            .toList();
    ChangeFileSelector changeIntake =
        new ChangeFileSelector(selection, settings.capture().zone(), vanished);
    LoadFileSelector loadIntake =
        new LoadFileSelector(selection, settings, taken, present, aheadOfTheirLoad, remarks);
    // A first load is cheapest before its changes. A reload is judged after them.
    boolean more =
        loadIntake.hasLoads()
            ? changeIntake.pick(changes, tuning) || loadIntake.pick(series, tuning)
            : loadIntake.pick(series, tuning)
                || (selection.isWorthABatch(tuning) && !changes.isEmpty())
                || changeIntake.pick(changes, tuning);
    if (!more) {
      noteVanished(vanished, selection, remarks);
    }
    return more;
  }

  private static void noteVanished(
      List<LedgerEntry> vanished, FileSelection selection, Remarks remarks) {
    Set<String> moved =
        selection.allSeenAgain().stream().map(entry -> entry.origin().checksum()).collect(toSet());
    List<String> paths =
        vanished.stream()
            .filter(entry -> !moved.contains(entry.origin().checksum()))
            .map(entry -> entry.origin().path())
            .distinct()
            .toList();
    if (!paths.isEmpty()) {
      remarks.note(
          "Files taken earlier have vanished from the source (%s). Their rows stay; if the table was truncated, reload it."
              .formatted(Remarks.some(paths)));
    }
  }

  private boolean setAsideMoving(
      List<SelectedFile> arrivals, DecodingStage decoding, Remarks remarks) {
    List<String> paths =
        arrivals.stream()
            .map(SelectedFile::file)
            .filter(decoding::hasChanged)
            .map(SourceFile::path)
            .toList();
    paths.forEach(
        path -> remarks.note(path + " is still being written, and is left for the next run."));
    return moving.addAll(paths);
  }

  private boolean clocksAgree() {
    List<PathMatcher> exports = settings.loads().matchers();
    LongSummaryStatistics drift = new LongSummaryStatistics();
    for (SourceFile file : files) {
      Long named = NameTime.inName(file.name(), settings.capture().zone());
      if (named != null && LoadName.of(file, exports).isEmpty()) {
        drift.accept(Math.abs(file.stamp().modified() - named));
      }
    }
    return drift.getCount() > 0 && drift.getMax() <= CLOCK_TOLERANCE;
  }
}
