package dev.varve.internal.pipeline.source.files;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.varve.internal.config.TableSettings;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.files.loads.Decision;
import dev.varve.internal.pipeline.source.files.loads.Decision.Verdict;
import dev.varve.internal.pipeline.source.files.loads.KnownLoads;
import dev.varve.internal.pipeline.source.files.loads.LoadFile;
import dev.varve.internal.pipeline.source.files.loads.LoadFile.Finding;
import dev.varve.internal.pipeline.source.files.loads.LoadName;
import dev.varve.internal.pipeline.source.files.loads.LoadRules;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadRole;
import dev.varve.internal.state.ledger.StampLimit;
import dev.varve.internal.state.loads.OldStamps;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Selects the files of full loads for a batch. It gathers the facts about them, has {@link
 * LoadRules} decide, and acts on the decisions.
 */
final class LoadFileSelector {
  /**
   * What staging has shown of some parts, by their paths.
   *
   * @param ofLaterLoad parts that looked like corrections, but whose rows belong to a later load
   * @param writtenAt first parts with an old stamp, and the time that their load has instead
   * @param overAt see {@link LoadRole#overAt}
   */
  record Findings(Set<String> ofLaterLoad, Map<String, Long> writtenAt, Map<String, Long> overAt) {}

  private final FileSelection selection;
  private final TableSettings settings;
  private final KnownLoads known;
  private final Set<String> listed;
  private final Findings findings;
  private final OldStamps oldStamps;

  /**
   * Whether the latest file of changes is gone, as it is when DMS reloads into an emptied folder.
   */
  private final boolean lostChanges;

  private final RetractedLoads retracted;
  private final Remarks remarks;
  private boolean settling;

  /** Whether a part was left until the ledger shows which load another of its number is in. */
  private boolean deferred;

  /**
   * @param listed the paths of all the table's files
   */
  LoadFileSelector(
      FileSelection selection,
      TableName table,
      TableSettings settings,
      Set<String> listed,
      KnownLoads known,
      Findings findings,
      Remarks remarks) {
    this.selection = selection;
    this.settings = settings;
    this.known = known;
    List<LedgerEntry> counted = selection.taken().counted();
    this.oldStamps = new OldStamps(counted);
    this.lostChanges =
        counted.stream()
            .filter(LedgerEntry::holdsChanges)
            .reduce((older, newer) -> newer)
            .filter(last -> !listed.contains(last.origin().path()))
            .isPresent();
    this.retracted = new RetractedLoads(selection, known, table, remarks);
    this.listed = listed;
    this.findings = findings;
    this.remarks = remarks;
  }

  boolean hasLoads() {
    return known.anyInLedger();
  }

  /** Whether files were left because more parts may be on their way. */
  boolean isSettling() {
    return settling;
  }

  /**
   * Returns whether files had to be left for a later batch. A load is never cut in two.
   *
   * @param singly whether an export has to be the only load of its batch
   */
  boolean select(List<LoadFileSet> sets, Tuning tuning, boolean singly) {
    List<LoadFileSet> all = sets.stream().flatMap(set -> retracted.without(set).stream()).toList();
    List<LoadFileSet> touched =
        all.stream()
            .filter(set -> isTouched(set) || known.awaiting(set.name()).isPresent())
            .toList();
    if (touched.isEmpty()) {
      return false;
    }
    // Sets of numbered parts may be one parallel load, so they wait for each other.
    List<LoadFileSet> numbered = touched.stream().filter(set -> !set.name().isExport()).toList();
    boolean numberedSettled = numbered.stream().allMatch(this::isSettled);
    List<List<LoadFile>> settled =
        numberedSettled ? numbered.stream().map(this::facts).toList() : List.of();
    LoadRules.Folder folder =
        new LoadRules.Folder(
            listed,
            untouchedInputs(all),
            periods(settled, known::overwrittenBy),
            periods(settled, known::replacedBy));
    // A segment that was taken as grown may turn out to belong with those that are replaced now.
    List<LoadFileSet> judged =
        folder.replaced().isEmpty()
            ? touched
            : all.stream().filter(set -> touched.contains(set) || hasGrownFirstPart(set)).toList();
    // Those that may begin a load go first, so that the parts of other segments find it.
    for (LoadFileSet set :
        judged.stream().sorted(comparing(each -> !mayBeginLoad(each))).toList()) {
      boolean export = set.name().isExport();
      if (export
          && (selection.isFull(tuning)
              || (singly
                  && selection.selected().stream()
                      .anyMatch(each -> each.isLoad() && !isUnreadable(each.file()))))) {
        return true;
      }
      if (export ? isSettled(set) : numberedSettled) {
        select(set, folder);
      } else {
        settling = true;
        remarks.loadWaits(
            "%s waits until its load is complete: a _SUCCESS file, or no new part for the settle time."
                .formatted(set.files().get(0).path()));
      }
    }
    return deferred;
  }

  private boolean mayBeginLoad(LoadFileSet set) {
    return set.name().isExport()
        || set.files().stream()
            .anyMatch(file -> set.mayBegin(file) && !selection.isUntouched(file));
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
      case BEGINS_LOAD -> add(file, facts.name(), firstPart.orElseThrow());
      case JOINS_LOAD -> join(file, facts.name(), firstPart.orElseThrow());
      case CORRECTS_PART ->
          take(file, facts.name(), firstPart.orElseThrow(), requireNonNull(facts.latest()).id());
      case GROWS -> takeGrown(file, facts.name(), requireNonNull(facts.latest()));
      case UNREADABLE_FIRST_PART -> take(file, facts.name(), selection.nextId(), null);
      case REPEATS -> selection.seenAgain(file, requireNonNull(facts.repeats()));
      case AWAITS_FIRST_PART -> awaitFirstPart(file);
      case AWAITS_NEW_LOAD ->
          remarks.loadWaits(
              file.path()
                  + " has been overwritten, and waits for a new first part to begin its load.");
      case LEFT_OVER, STILL_UNREADABLE, UNDECIDED -> {}
    }
  }

  /** A counter that segments share gives each number once. */
  private void join(SourceFile file, LoadName name, long firstPart) {
    if (name.isExport() || !known.sharesCounter(name, firstPart)) {
      add(file, name, firstPart);
    } else if (!known.hasRoomFor(name, firstPart)) {
      awaitFirstPart(file);
    } else if (selection.selected().stream().anyMatch(other -> clashes(name, firstPart, other))) {
      deferred = true;
    } else {
      add(file, name, firstPart);
    }
  }

  private static boolean clashes(LoadName name, long firstPart, SelectedFile other) {
    LoadRole role = other.input().load();
    return role != null
        && role.firstPart() == firstPart
        && !role.unread()
        && name.clashesWith(role, other.file().path());
  }

  private void add(SourceFile file, LoadName name, long firstPart) {
    supersedeRetractedStartOf(file);
    take(file, name, firstPart, null);
  }

  private void awaitFirstPart(SourceFile file) {
    remarks.loadWaits(file.path() + " waits for the first part of its load.");
  }

  /** Half a load that a person has retracted must not come back beside the whole. */
  private void supersedeRetractedStartOf(SourceFile file) {
    TakenFiles taken = selection.taken();
    taken.read(file.path()).stream()
        .reduce((older, newer) -> newer)
        .filter(
            last ->
                taken.retractions().isRetracted(last)
                    && !last.origin().wasSkipped()
                    && !isUnreadable(file)
                    && addsTo(file, last))
        .ifPresent(last -> selection.supersede(taken.endingWith(last).inputs()));
  }

  /** A part that cannot be read takes nothing back, but holds its load's deletes back. */
  private void takeGrown(SourceFile file, LoadName name, LedgerEntry earlier) {
    long load = earlier.beginsLoad() ? earlier.loadId() : earlier.part().role().firstPart();
    if (isUnreadable(file)) {
      take(file, name, load, null);
      return;
    }
    selection.supersede(selection.taken().endingWith(earlier).inputs());
    Optional.ofNullable(earlier.part().role().writtenAt())
        .ifPresent(time -> findings.writtenAt().putIfAbsent(file.path(), time));
    Optional.ofNullable(earlier.part().role().overAt())
        .ifPresent(time -> findings.overAt().putIfAbsent(file.path(), time));
    take(
        file,
        name,
        earlier.beginsLoad() ? selection.nextId() : load,
        requireNonNullElse(earlier.part().role().replaces(), earlier.id()));
  }

  private boolean isTouched(LoadFileSet set) {
    return !set.files().stream().allMatch(selection::isUntouched);
  }

  private boolean hasGrownFirstPart(LoadFileSet set) {
    return !set.name().isExport()
        && set.files().stream()
            .flatMap(file -> latest(file.path()).stream())
            .anyMatch(entry -> entry.beginsLoad() && entry.loadId() != entry.id());
  }

  private Optional<LedgerEntry> latest(String path) {
    return versions(path).stream().reduce((older, newer) -> newer);
  }

  private List<LedgerEntry> versions(String path) {
    return selection.taken().counted(path).stream().filter(known::followsTruncates).toList();
  }

  /** Only a reload has to settle: a first load deletes nothing if a part is late. */
  private boolean isSettled(LoadFileSet set) {
    return !hasLoads() || set.isComplete(settings.loads().settle());
  }

  private Set<Long> untouchedInputs(List<LoadFileSet> sets) {
    return sets.stream()
        .flatMap(set -> set.files().stream())
        .filter(selection::isUntouched)
        .flatMap(file -> latest(file.path()).stream())
        .map(LedgerEntry::id)
        .collect(toSet());
  }

  private static Set<Integer> periods(
      List<List<LoadFile>> all, Function<List<LoadFile>, Optional<Integer>> rule) {
    return all.stream().flatMap(series -> rule.apply(series).stream()).collect(toSet());
  }

  /** Reads those files that have the size of an earlier version, to compare their checksums. */
  private List<LoadFile> facts(LoadFileSet set) {
    boolean sameStamps =
        known.hasOldStamps()
            || !findings.writtenAt().isEmpty()
            || set.files().stream().anyMatch(this::mayBeReloaded);
    return set.parts().entrySet().stream()
        .map(part -> facts(part.getKey(), part.getValue(), sameStamps))
        .toList();
  }

  private boolean mayBeReloaded(SourceFile file) {
    return !selection.isUntouched(file)
        && latest(file.path())
            .filter(
                first ->
                    first.beginsLoad()
                        && !first.part().role().export()
                        && oldStamps.mayBeReloaded(first, file.stamp().modified()))
            .isPresent();
  }

  private LoadFile facts(SourceFile file, LoadName name, boolean sameStamps) {
    LedgerEntry latest =
        latest(file.path())
            .or(
                () ->
                    file.unpackedPath().flatMap(this::latest).filter(plain -> addsTo(file, plain)))
            .orElse(null);
    BooleanSupplier hasGrown = () -> latest != null && addsTo(file, latest);
    // If a run came while the file was being copied again, what that run saw has to be replaced.
    LedgerEntry repeats =
        selection
            .repeatedAmong(versions(file.path()), file)
            .filter(same -> !sameStamps || same.equals(latest))
            .filter(
                same ->
                    same.equals(latest) || selection.isUntouched(file) || !hasGrown.getAsBoolean())
            .orElse(null);
    boolean reloaded = sameStamps && (repeats == null || lostChanges) && mayBeReloaded(file);
    return new LoadFile(
        file.path(),
        name,
        file.stamp().modified(),
        latest,
        repeats,
        finding(file, reloaded),
        sameStamps,
        hasGrown);
  }

  private boolean addsTo(SourceFile file, LedgerEntry earlier) {
    return !selection.prefixes().among(List.of(earlier), file).isEmpty();
  }

  private Finding finding(SourceFile file, boolean reloaded) {
    if (isUnreadable(file)) {
      return selection.taken().isKnownUnread(file) ? Finding.STILL_UNREADABLE : Finding.UNREADABLE;
    }
    return reloaded || findings.ofLaterLoad().contains(file.path())
        ? Finding.OF_LATER_LOAD
        : Finding.NONE;
  }

  /** Downloads and hashes a new load in parallel. One core would add a fifth to its time. */
  private void prefetch(List<SourceFile> files) {
    files.forEach(SourceFile::prefetch);
    selection.checksums().computeAll(files.stream().filter(file -> !file.isCsv()).toList());
  }

  private void take(SourceFile file, LoadName name, long firstPart, @Nullable Long replaces) {
    LoadRole role = name.role(firstPart, replaces, isUnreadable(file));
    selection.takeLoadPart(
        file,
        NameTime.ofLoad(file.inTable(), name, settings.capture().zone()),
        role.withGoneUpTo(name.isFirstPart() ? known.goneBefore(role) : null)
            .withOverAt(findings.overAt().get(file.path()))
            .withWrittenAt(writtenAt(file, name, firstPart)));
  }

  /**
   * A later part bears the old stamp of its first part, which would give it the columns of that
   * day.
   */
  private @Nullable Long writtenAt(SourceFile file, LoadName name, long firstPart) {
    if (name.isExport() || name.isFirstPart()) {
      return findings.writtenAt().get(file.path());
    }
    boolean oldStamp =
        known.hasOldStamp(firstPart)
            || selection.selected().stream()
                .anyMatch(
                    first ->
                        first.input().id() == firstPart
                            && findings.writtenAt().containsKey(first.file().path()));
    return oldStamp ? StampLimit.now().orClock(file.stamp().modified()) : null;
  }

  private boolean isUnreadable(SourceFile file) {
    return remarks.pending().containsKey(file.path());
  }
}
