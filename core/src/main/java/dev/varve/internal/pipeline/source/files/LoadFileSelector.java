package dev.varve.internal.pipeline.source.files;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.config.TableSettings;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadRole;
import dev.varve.internal.state.loads.Load;
import dev.varve.internal.state.loads.LoadTimeline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides whether load files begin a new load, join the latest one, or repeat it. */
final class LoadFileSelector {
  private final FileSelection selection;
  private final TableSettings settings;
  private final LoadTimeline timeline;
  private final Set<String> present;
  private final Set<String> aheadOfTheirLoad;
  private final Set<String> unreadable;
  private final Remarks remarks;

  /** The latest first part of each series and of each lane. */
  private final Map<String, Long> firstParts = new HashMap<>();

  LoadFileSelector(
      FileSelection selection,
      TableSettings settings,
      List<LedgerEntry> taken,
      Set<String> present,
      Set<String> aheadOfTheirLoad,
      Remarks remarks) {
    this.aheadOfTheirLoad = aheadOfTheirLoad;
    this.selection = selection;
    this.settings = settings;
    this.timeline = LoadTimeline.of(taken);
    this.present = present;
    this.unreadable = remarks.pending().keySet();
    this.remarks = remarks;
    taken.stream()
        .filter(entry -> entry.beginsLoad() && !entry.unread())
        .forEach(entry -> begun(entry.part().role()));
  }

  boolean hasLoads() {
    return !timeline.loads().isEmpty();
  }

  /** Returns whether exports had to be left for a later batch. A load is never cut in two. */
  boolean pick(List<LoadFileSet> all, Tuning tuning) {
    List<LoadFileSet> touched =
        all.stream()
            .filter(series -> !series.files().stream().allMatch(selection::isUntouched))
            .toList();
    Set<Integer> overwritten = new HashSet<>();
    touched.stream()
        .filter(this::isOverwritten)
        .forEach(series -> latestLoad(series).ifPresent(load -> overwritten.add(load.period())));
    boolean unsettled =
        touched.stream().anyMatch(series -> !series.name().isExport() && !isSettled(series));
    for (LoadFileSet series : touched) {
      boolean export = series.name().isExport();
      if (export && selection.isFull(tuning)) {
        return true;
      }
      if (export ? !isSettled(series) : unsettled) {
        remarks.loadWaits(
            "%s waits until its load is complete: a _SUCCESS file, or no new part for the settle time."
                .formatted(series.files().get(0).path()));
      } else if (export) {
        pickExport(series);
      } else {
        pickParts(
            series,
            all,
            latestLoad(series).filter(load -> overwritten.contains(load.period())).isPresent());
      }
    }
    return false;
  }

  private boolean isSettled(LoadFileSet series) {
    return !hasLoads() || series.isComplete(settings.loads().settle());
  }

  /** An export states the table with all the files that it has now. */
  private void pickExport(LoadFileSet series) {
    List<SourceFile> changed =
        series.files().stream().filter(file -> selection.repeated(file).isEmpty()).toList();
    boolean replaced = isOverwritten(series) || (!changed.isEmpty() && lostParts(series));
    if (latestLoad(series).isEmpty() || replaced) {
      List<SourceFile> files =
          series.files().stream().sorted(comparing(this::isUnreadable)).toList();
      if (!changed.stream().allMatch(this::isUnreadable)) {
        begin(series, files);
      }
    } else {
      changed.forEach(file -> join(series, file, null));
      noteRepeats(series.files());
    }
  }

  /**
   * @param loadOverwritten whether some part of this series' latest load has new contents
   */
  private void pickParts(LoadFileSet series, List<LoadFileSet> all, boolean loadOverwritten) {
    SourceFile first = series.firstPart().orElse(null);
    if (first == null || !beginsLoad(series, first, loadOverwritten)) {
      joinLatest(series, all);
      return;
    }
    if (isUnreadable(first)) {
      if (!selection.isKnownUnread(first)) {
        take(series, first, selection.nextId(), null);
      }
      return;
    }
    // With a first part that is the same as before, the parts may have been seen as a repeat.
    boolean sameFirst = selection.repeated(first).isPresent();
    Stream<SourceFile> written =
        series.files().stream()
            .filter(file -> !file.equals(first))
            .filter(
                file ->
                    selection
                        .repeated(file)
                        .filter(
                            entry ->
                                !isWrittenAgain(file, entry, sameFirst)
                                    && !cameAhead(entry, first, series))
                        .isEmpty());
    begin(series, Stream.concat(Stream.of(first), written).toList());
  }

  private boolean beginsLoad(LoadFileSet series, SourceFile first, boolean loadOverwritten) {
    LedgerEntry same = selection.repeated(first).orElse(null);
    if (same == null) {
      return true;
    }
    boolean pathsDiffer =
        lostParts(series)
            || series.files().stream().anyMatch(file -> selection.versions(file).isEmpty());
    return (loadOverwritten && isWrittenAgain(first, same, true))
        || (pathsDiffer && isWrittenAgain(first, same, false));
  }

  /** Without a new first part, a part is late, mends an earlier one, or is ahead of its load. */
  private void joinLatest(LoadFileSet series, List<LoadFileSet> all) {
    Load load = latestLoad(series).orElse(null);
    boolean copiedWhole =
        series
            .firstPart()
            .flatMap(
                first -> selection.repeated(first).filter(e -> isWrittenAgain(first, e, false)))
            .isPresent();
    List<SourceFile> repeats = new ArrayList<>();
    for (SourceFile file : series.files()) {
      LedgerEntry earlier = selection.latest(file).orElse(null);
      LedgerEntry same = selection.repeated(file).orElse(null);
      boolean inLoad = earlier != null && load != null && load.parts().contains(earlier);
      if (same != null && (inLoad || copiedWhole || !isWrittenAgain(file, same, false))) {
        repeats.add(file);
      } else if (firstPartFor(series) == null) {
        remarks.loadWaits(file.path() + " waits for the first part of its load.");
      } else if (earlier == null || !inLoad) {
        join(series, file, null);
      } else if (!aheadOfTheirLoad.contains(file.path()) && mends(file, earlier)) {
        join(series, file, earlier.id());
      } else {
        remarks.loadWaits(
            file.path()
                + " has been overwritten, and waits for a new first part to begin its load.");
      }
    }
    // While only some parts have been written again, the rest of a new load may be on its way.
    boolean halfWritten =
        load != null
            && all.stream()
                .flatMap(other -> other.files().stream())
                .anyMatch(
                    file ->
                        selection.isUntouched(file)
                            && selection.latest(file).filter(load.parts()::contains).isPresent());
    noteRepeats(
        repeats.stream()
            .filter(
                file ->
                    !halfWritten
                        || selection
                            .repeated(file)
                            .filter(e -> isWrittenAgain(file, e, false))
                            .isEmpty())
            .toList());
  }

  private boolean mends(SourceFile file, LedgerEntry earlier) {
    return earlier.contents().rejected() > 0
        || selection.checksums().linesBeforeGrowth(file, earlier).isPresent();
  }

  /** Without times in its rows, a part that came just before its first part passed for a mend. */
  private boolean cameAhead(LedgerEntry part, SourceFile first, LoadFileSet series) {
    return latestLoad(series).filter(load -> load.parts().contains(part)).isPresent()
        && part.part().role().replaces() != null
        && !part.contents().dated()
        && part.origin().modified() >= first.stamp().modified() - LoadTimeline.PARALLEL_WINDOW;
  }

  /** Rows that carry their time belong to one load only, however often they are written. */
  private static boolean isWrittenAgain(SourceFile file, LedgerEntry same, boolean sinceTaken) {
    long known = sinceTaken ? same.origin().modified() : same.origin().seen().modified();
    return !same.contents().dated() && file.stamp().modified() != known;
  }

  private boolean isOverwritten(LoadFileSet series) {
    return latestLoad(series).stream()
        .anyMatch(
            load ->
                series.files().stream()
                    .anyMatch(
                        file ->
                            selection.repeated(file).isEmpty()
                                && selection
                                    .latest(file)
                                    .filter(load.parts()::contains)
                                    .isPresent()));
  }

  private boolean lostParts(LoadFileSet series) {
    return latestLoad(series).stream()
        .flatMap(load -> load.parts().stream())
        .anyMatch(
            part ->
                part.part().role().series().equals(series.name().series())
                    && !present.contains(part.origin().path()));
  }

  private Optional<Load> latestLoad(LoadFileSet series) {
    return Optional.ofNullable(firstPartFor(series)).flatMap(timeline::loadOf);
  }

  private @Nullable Long firstPartFor(LoadFileSet series) {
    Long own = firstParts.get(series.name().series());
    return own != null || series.firstPart().isPresent()
        ? own
        : firstParts.get(series.name().lane());
  }

  private void begin(LoadFileSet series, List<SourceFile> files) {
    long first = selection.nextId();
    files.forEach(SourceFile::expect);
    // Hashing a large load on one core would take a fifth of its time.
    files.parallelStream().forEach(selection.checksums()::of);
    files.forEach(file -> take(series, file, first, null));
    begun(role(series, first, null, false));
  }

  private void begun(LoadRole role) {
    firstParts.put(role.series(), role.firstPart());
    firstParts.put(role.lane(), role.firstPart());
  }

  private void join(LoadFileSet series, SourceFile file, @Nullable Long replaces) {
    if (!isUnreadable(file) || !selection.isKnownUnread(file)) {
      take(series, file, requireNonNull(firstPartFor(series)), replaces);
    }
  }

  private void take(LoadFileSet series, SourceFile file, long firstPart, @Nullable Long replaces) {
    Long named = series.name().time(file, settings.capture().zone());
    selection.take(file, named, role(series, firstPart, replaces, isUnreadable(file)), 0);
  }

  private static LoadRole role(
      LoadFileSet series, long firstPart, @Nullable Long replaces, boolean unread) {
    LoadName name = series.name();
    return new LoadRole(name.lane(), name.series(), name.isExport(), firstPart, replaces, unread);
  }

  private void noteRepeats(List<SourceFile> files) {
    files.forEach(
        file -> selection.repeated(file).ifPresent(entry -> selection.seenAgain(file, entry)));
  }

  private boolean isUnreadable(SourceFile file) {
    return unreadable.contains(file.path());
  }
}
