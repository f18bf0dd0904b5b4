package dev.varve.internal.pipeline.source.files;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.varve.internal.config.TableSettings;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.files.loads.Decision;
import dev.varve.internal.pipeline.source.files.loads.Decision.Verdict;
import dev.varve.internal.pipeline.source.files.loads.KnownLoads;
import dev.varve.internal.pipeline.source.files.loads.LoadFile;
import dev.varve.internal.pipeline.source.files.loads.LoadFile.Finding;
import dev.varve.internal.pipeline.source.files.loads.LoadName;
import dev.varve.internal.pipeline.source.files.loads.LoadRules;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;

/**
 * Selects the files of full loads for a batch. It gathers the facts about them, has {@link
 * LoadRules} decide, and acts on the decisions.
 */
final class LoadFileSelector {
  private final FileSelection selection;
  private final TableSettings settings;
  private final KnownLoads known;
  private final Set<String> listed;
  private final Set<String> ofLaterLoad;
  private final Remarks remarks;

  /**
   * @param listed the paths of all the table's files
   * @param ofLaterLoad the paths of parts whose rows have shown that they are no corrections
   */
  LoadFileSelector(
      FileSelection selection,
      TableSettings settings,
      List<LedgerEntry> taken,
      Set<String> listed,
      Set<String> ofLaterLoad,
      Remarks remarks) {
    this.selection = selection;
    this.settings = settings;
    this.known = new KnownLoads(taken);
    this.listed = listed;
    this.ofLaterLoad = ofLaterLoad;
    this.remarks = remarks;
  }

  boolean hasLoads() {
    return known.anyInLedger();
  }

  /** Returns whether exports had to be left for a later batch. A load is never cut in two. */
  boolean select(List<LoadFileSet> all, Tuning tuning) {
    List<LoadFileSet> touched =
        all.stream().filter(set -> !set.files().stream().allMatch(selection::isUntouched)).toList();
    if (touched.isEmpty()) {
      return false;
    }
    // Sets of numbered parts may be one parallel load, so they wait for each other.
    List<LoadFileSet> numbered = touched.stream().filter(set -> !set.name().isExport()).toList();
    boolean numberedSettled = numbered.stream().allMatch(this::isSettled);
    LoadRules.Folder folder =
        new LoadRules.Folder(
            listed, untouchedInputs(all), numberedSettled ? overwrittenBy(numbered) : Set.of());
    for (LoadFileSet set : touched) {
      boolean export = set.name().isExport();
      if (export && selection.isFull(tuning)) {
        return true;
      }
      if (export ? isSettled(set) : numberedSettled) {
        select(set, folder);
      } else {
        remarks.loadWaits(
            "%s waits until its load is complete: a _SUCCESS file, or no new part for the settle time."
                .formatted(set.files().get(0).path()));
      }
    }
    return false;
  }

  private void select(LoadFileSet set, LoadRules.Folder folder) {
    List<LoadFile> series = facts(set);
    List<Decision> decisions = LoadRules.decide(series, known, folder);
    Map<String, SourceFile> files =
        set.files().stream().collect(toMap(SourceFile::path, file -> file));
    Function<Decision, SourceFile> fileOf = each -> requireNonNull(files.get(each.file().path()));
    if (decisions.stream().anyMatch(each -> each.verdict() == Verdict.BEGINS_LOAD)) {
      prefetch(
          decisions.stream()
              .filter(each -> each.verdict() != Verdict.LEFT_OVER)
              .map(fileOf)
              .toList());
      known.addFirstPart(set.name().role(selection.nextId(), null, false));
    }
    Optional<Long> firstPart = known.firstPartFor(series);
    decisions.forEach(decision -> act(decision, fileOf.apply(decision), firstPart));
  }

  private void act(Decision decision, SourceFile file, Optional<Long> firstPart) {
    LoadFile facts = decision.file();
    switch (decision.verdict()) {
      case BEGINS_LOAD, JOINS_LOAD -> take(file, facts.name(), firstPart.orElseThrow(), null);
      case CORRECTS_PART ->
          take(file, facts.name(), firstPart.orElseThrow(), requireNonNull(facts.latest()).id());
      case UNREADABLE_FIRST_PART -> take(file, facts.name(), selection.nextId(), null);
      case REPEATS -> selection.seenAgain(file, requireNonNull(facts.repeats()));
      case AWAITS_FIRST_PART ->
          remarks.loadWaits(file.path() + " waits for the first part of its load.");
      case AWAITS_NEW_LOAD ->
          remarks.loadWaits(
              file.path()
                  + " has been overwritten, and waits for a new first part to begin its load.");
      case LEFT_OVER, STILL_UNREADABLE, UNDECIDED -> {}
    }
  }

  /** Only a reload has to settle: a first load deletes nothing if a part is late. */
  private boolean isSettled(LoadFileSet set) {
    return !hasLoads() || set.isComplete(settings.loads().settle());
  }

  private Set<Long> untouchedInputs(List<LoadFileSet> sets) {
    return sets.stream()
        .flatMap(set -> set.files().stream())
        .filter(selection::isUntouched)
        .flatMap(file -> selection.latest(file).stream())
        .map(LedgerEntry::id)
        .collect(toSet());
  }

  private Set<Integer> overwrittenBy(List<LoadFileSet> sets) {
    return sets.stream().flatMap(set -> known.overwrittenBy(facts(set)).stream()).collect(toSet());
  }

  /** Reads those files that have the size of an earlier version, to compare their checksums. */
  private List<LoadFile> facts(LoadFileSet set) {
    List<LoadFile> facts = new ArrayList<>();
    set.parts()
        .forEach(
            (file, name) -> {
              LedgerEntry latest = selection.latest(file).orElse(null);
              facts.add(
                  new LoadFile(
                      file.path(),
                      name,
                      file.stamp().modified(),
                      latest,
                      selection.repeated(file).orElse(null),
                      finding(file),
                      () ->
                          latest != null
                              && selection
                                  .checksums()
                                  .linesBeforeGrowth(file, latest)
                                  .isPresent()));
            });
    return facts;
  }

  private Finding finding(SourceFile file) {
    if (isUnreadable(file)) {
      return selection.isKnownUnread(file) ? Finding.STILL_UNREADABLE : Finding.UNREADABLE;
    }
    return ofLaterLoad.contains(file.path()) ? Finding.OF_LATER_LOAD : Finding.NONE;
  }

  /** Downloads and hashes a new load in parallel. One core would add a fifth to its time. */
  private void prefetch(List<SourceFile> files) {
    files.forEach(SourceFile::prefetch);
    selection.checksums().computeAll(files.stream().filter(file -> !file.isCsv()).toList());
  }

  private void take(SourceFile file, LoadName name, long firstPart, @Nullable Long replaces) {
    selection.take(
        file, timeInPath(file, name), name.role(firstPart, replaces, isUnreadable(file)), 0);
  }

  private @Nullable Long timeInPath(SourceFile file, LoadName name) {
    ZoneId zone = settings.capture().zone();
    Long named =
        NameTime.inName(name.isExport() ? FilenameUtils.getName(name.lane()) : file.name(), zone);
    return named != null ? named : NameTime.inFolders(file.inTable(), zone);
  }

  private boolean isUnreadable(SourceFile file) {
    return remarks.pending().containsKey(file.path());
  }
}
