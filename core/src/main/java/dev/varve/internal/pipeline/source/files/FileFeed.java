package dev.varve.internal.pipeline.source.files;

import static java.util.stream.Collectors.toSet;

import dev.varve.VarveException;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Micros;
import dev.varve.internal.base.util.OutOfMemory;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.config.Tuning;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.BatchReader;
import dev.varve.internal.pipeline.source.DecodedRows;
import dev.varve.internal.pipeline.source.Delivery;
import dev.varve.internal.pipeline.source.Feed;
import dev.varve.internal.pipeline.source.InputProblem;
import dev.varve.internal.pipeline.source.NotACorrection;
import dev.varve.internal.pipeline.source.OldStamp;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.UnreadableInput;
import dev.varve.internal.pipeline.source.files.loads.KnownLoads;
import dev.varve.internal.pipeline.source.files.loads.LoadName;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.InputPart;
import dev.varve.internal.state.ledger.Ledger;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadRole;
import dev.varve.internal.state.ledger.Origin;
import dev.varve.internal.state.ledger.Rejects;
import dev.varve.internal.state.ledger.StampLimit;
import dev.varve.internal.state.loads.Load;
import dev.varve.internal.state.loads.LoadTimeline;
import dev.varve.internal.state.loads.OldStamps;
import dev.varve.internal.state.loads.Segments;
import java.nio.file.PathMatcher;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One table's files. A batch takes some of those that the ledger lacks. */
final class FileFeed implements Feed {

  /** If memory runs out for more single files than this, they are hardly the cause. */
  private static final int MOST_TOO_LARGE = 8;

  /** What the tables of one round have in common. */
  record Round(
      SharedFiles shared,
      Checksums checksums,
      Prefixes prefixes,
      Catalog catalog,
      ExpiredFiles expired,
      Function<TableName, Answers> answers) {}

  private final TableName name;
  private final TableName source;
  private final Round round;
  private final TableSettings settings;
  private final Tuning tuning;
  private final List<SourceFile> files;
  private final SharedFiles.Table shares;
  private final Checksums checksums;

  /** Paths of files that are still being written. The next run lists them afresh. */
  private final Set<String> beingWritten;

  private final Answers answers;
  private final LoadFileSelector.Findings findings =
      new LoadFileSelector.Findings(new HashSet<>(), new HashMap<>(), new HashMap<>());

  /** {@code source} is the name under which shared files list the table's rows. */
  FileFeed(
      TableName name,
      TableName source,
      TableSettings settings,
      Tuning tuning,
      List<SourceFile> files,
      Set<String> beingWritten,
      Round round) {
    this.name = name;
    this.source = source;
    this.round = round;
    this.checksums = round.checksums();
    this.settings = settings;
    this.tuning = tuning;
    this.files = files;
    this.beingWritten = new HashSet<>(beingWritten);
    this.shares = round.shared().of(source);
    this.answers = round.answers().apply(name);
  }

  @Override
  public long bytes() {
    return files.stream().mapToLong(file -> file.stamp().bytes()).sum();
  }

  @Override
  public BatchReader nextBatch(Session session, TableState table, Remarks remarks) {
    return new Reader(session, table, remarks);
  }

  /** What a batch is to take, and whether the table is due another. */
  private record Batch(FileSelection selection, boolean more) {}

  /** A file that is set aside as unreadable is listed as pending in the table's remarks. */
  private final class Reader implements BatchReader {
    private final Session session;
    private final TableState table;
    private final Remarks remarks;
    private final TakenFiles taken;
    private final DecodingStage decoding;

    /** The files of the last read. */
    private List<SelectedFile> selected = List.of();

    private Tuning limits = tuning;
    private int tooLarge;

    Reader(Session session, TableState table, Remarks remarks) {
      this.session = session;
      this.table = table;
      this.remarks = remarks;
      this.taken = new TakenFiles(table);
      this.decoding = new DecodingStage(session, settings, tuning.shortcuts(), shares, checksums);
    }

    @Override
    public Delivery read() {
      // If selecting fails, the files of the read before must not be blamed.
      selected = List.of();
      checksums.prefetch(session, files.stream().filter(file -> taken.untouched(file).isEmpty()));
      Batch batch = select(null);
      FileSelection selection = batch.selection();
      selected = selection.selected();
      DecodedRows rows = decoding.decode(readable(), table, selection.nextId(), remarks);
      shares.decoded(paths());
      return new Delivery(
          selection.inputs(),
          rows,
          selection.allSeenAgain(),
          selected.stream().anyMatch(SelectedFile::isLoad) && clocksAgree(taken.counted()),
          batch.more(),
          selection.retraction(),
          null);
    }

    @Override
    public void setAside(InputProblem problem) {
      if (problem instanceof UnreadableInput unreadable) {
        if (shares.refutesGuess(unreadable.reasons().keySet())) {
          // The next round offers the same files again, without guessing.
          files.forEach(file -> beingWritten.add(file.path()));
        } else if (!setAsideChanged()) {
          // A file that is half written looks unreadable too, but is no fault.
          unreadable.reasons().forEach(remarks::pending);
        }
      } else if (problem instanceof NotACorrection part) {
        findings.ofLaterLoad().add(part.path());
      } else if (problem instanceof OldStamp old) {
        old.paths().forEach(path -> findings.writtenAt().put(path, timeDespite(old, path)));
        findings.overAt().putAll(old.overAt());
      } else {
        throw problem;
      }
    }

    /** A damaged Parquet page shows only when a statement reads it. */
    @Override
    public boolean setAsideDamaged() {
      Map<String, String> damaged = decoding.findDamaged(readable());
      damaged.forEach(remarks::pending);
      return !damaged.isEmpty() || setAsideChanged();
    }

    /** Halving the batch finds the file that is to blame. A load's parts cannot be halved. */
    @Override
    public boolean takeLess() {
      List<String> paths = paths();
      if (paths.size() == 1 && ++tooLarge <= MOST_TOO_LARGE) {
        remarks.pending(paths.get(0), "there is too little memory for it. " + OutOfMemory.ADVICE);
        return true;
      }
      if (paths.size() <= 1 || limits.isInOneBatch() || paths.size() > limits.batchFiles()) {
        return false;
      }
      limits = limits.withBatchFiles(paths.size() / 2);
      return true;
    }

    @Override
    public List<String> paths() {
      return readable().stream().map(each -> each.file().path()).toList();
    }

    @Override
    public boolean setAsideChanged() {
      List<String> paths =
          selected.stream()
              .map(SelectedFile::file)
              .filter(decoding::hasChanged)
              .map(SourceFile::path)
              .toList();
      paths.forEach(
          path -> remarks.note(path + " is still being written, and is left for the next run."));
      return beingWritten.addAll(paths);
    }

    @Override
    public void close() {
      files.forEach(SourceFile::release);
    }

    /**
     * Selects the next batch's files.
     *
     * @param truncate the path of a truncate to state ahead of them, if any
     */
    private Batch select(@Nullable String truncate) {
      FileSelection selection =
          new FileSelection(taken, table.nextId(), checksums, round.prefixes());
      if (truncate != null) {
        selection.state(
            Origin.ofStatement(truncate, Micros.now()),
            new LoadRole(truncate, truncate, true, selection.nextId(), null, false));
      }
      Set<String> listed = files.stream().map(SourceFile::path).collect(toSet());
      List<PathMatcher> exports = settings.loads().matchers();
      List<SourceFile> changes = new ArrayList<>();
      Map<SourceFile, LoadName> loadFiles = new HashMap<>();
      for (SourceFile file : files) {
        Optional<LoadName> name = file.isShared() ? Optional.empty() : file.loadName(exports);
        if (name.isPresent()) {
          loadFiles.put(file, name.get());
        } else if (!remarks.pending().containsKey(file.path())
            && !beingWritten.contains(file.path())
            && (hasRows(file) || taken.hasVersionOf(file))) {
          changes.add(file);
        }
      }
      // A load without one of its parts would impute deletes, so all loads wait for that part.
      boolean unstable =
          loadFiles.keySet().stream().anyMatch(file -> beingWritten.contains(file.path()));
      List<LoadFileSet> loads = unstable ? List.of() : LoadFileSet.of(loadFiles);

      List<LedgerEntry> gone = table.origins().heir() == null ? taken.vanished(listed) : List.of();
      Set<Long> untouched =
          loadFiles.keySet().stream()
              .flatMap(file -> taken.untouched(file).stream())
              .map(LedgerEntry::id)
              .collect(toSet());
      KnownLoads known =
          new KnownLoads(taken.counted(), load -> hasVanished(load, listed, untouched));
      GrownFileSelector grown =
          new GrownFileSelector(
              selection, name, settings, FileFeed.this::hasRows, this::rejectsIn, remarks);
      ChangeFileSelector changeSelector =
          new ChangeFileSelector(selection, grown, settings.capture().zone(), gone);
      LoadFileSelector loadSelector =
          new LoadFileSelector(selection, name, settings, listed, known, findings, remarks);
      // An answer covers a batch, and must not reach the exports after the one that it is for.
      boolean singly = answers.loads().isOpen(name, table) && !limits.isInOneBatch();
      // A first load goes before the changes, which is cheapest. A reload goes after them, so that
      // what it would delete is judged against a table that is up to date.
      boolean more =
          loadSelector.hasLoads()
              ? changeSelector.select(changes, limits) || loadSelector.select(loads, limits, singly)
              : loadSelector.select(loads, limits, singly)
                  || (selection.isWorthABatch(limits) && !changes.isEmpty())
                  || changeSelector.select(changes, limits);
      if (truncate != null) {
        return new Batch(selection, more);
      }

      VanishedFiles vanished = new VanishedFiles(name, settings, selection, listed, gone);
      if (loadFiles.isEmpty() && vanished.areAll()) {
        if (answers.truncated()) {
          return select(vanished.truncatePath());
        }
        if (!settings.loads().ignoresVanished()
            && vanished.haveDmsNames()
            && !round.expired().reachTo(vanished.newest(), session)) {
          throw vanished.question();
        }
      }
      boolean loadsGoOn =
          unstable
              || loadSelector.isSettling()
              || selection.selected().stream().anyMatch(SelectedFile::isLoad);
      if (!more && !loadsGoOn) {
        vanished.note(known.timeline().latest(), remarks);
        AwaitedSegments.of(name, known.timeline()).ifPresent(awaited -> await(awaited, selection));
      }
      return new Batch(selection, more || mayLeaveSegmentsAwaited(selection, known.timeline()));
    }

    /** A later part may be back under its name, as one of the next load. */
    private boolean hasVanished(Load load, Set<String> listed, Set<Long> untouched) {
      return !settings.loads().ignoresVanished()
          && !load.firstParts().isEmpty()
          && load.firstParts().stream()
              .map(first -> first.origin().path())
              .noneMatch(path -> DataNames.isListed(path, listed))
          && Collections.disjoint(untouched, LedgerEntry.ids(load.parts()));
    }

    private void await(AwaitedSegments awaited, FileSelection selection) {
      Ledger ledger = new Ledger(round.catalog());
      if (!awaited.areOverdue(taken.counted(), entry -> ledger.recordedAt(session, name, entry))) {
        if (selection.selected().isEmpty()) {
          remarks.loadWaits(awaited.note());
        }
      } else if (acceptsLoad()) {
        awaited.stateAbsent(selection);
      } else {
        throw awaited.question();
      }
    }

    /** The time of a load whose first part has an old stamp. Throws unless the user has told. */
    private long timeDespite(OldStamp old, String path) {
      SourceFile file =
          files.stream().filter(each -> each.path().equals(path)).findFirst().orElseThrow();
      Optional<Long> ofCorrected =
          taken.read(path).stream()
              .reduce((older, newer) -> newer)
              .filter(last -> last.load() != null && taken.retractions().isRetracted(last))
              .map(last -> last.part().role().writtenAt());
      KnownLoads known = new KnownLoads(taken.counted());
      boolean joinsAccepted =
          known.hasOldStamps()
              && !old.overAt().containsKey(path)
              && file.loadName(List.of())
                  .filter(
                      segment ->
                          known.awaiting(segment).isPresent()
                              || (taken.counted(path).isEmpty() && known.mayJoinLatest(segment)))
                  .isPresent();
      boolean accepted = (!joinsAccepted || ofCorrected.isPresent()) && acceptsLoad();
      if (findings.writtenAt().containsKey(path)
          || !(accepted || joinsAccepted || ofCorrected.isPresent())) {
        throw VarveException.failed("%s", old.getMessage());
      }
      long written = StampLimit.now().orClock(file.stamp().modified());
      return accepted ? written : ofCorrected.orElse(written);
    }

    private boolean acceptsLoad() {
      return answers.loads().answer(name, table);
    }

    /** A load's unreadable part is selected, for the ledger to record, but it is not decoded. */
    private List<SelectedFile> readable() {
      return selected.stream()
          .filter(each -> !remarks.pending().containsKey(each.file().path()))
          .filter(each -> hasRows(each.file()))
          .toList();
    }

    private long rejectsIn(InputPart part) {
      return session.count(
          new Rejects(round.catalog()).within(name, table.entries(), List.of(part)));
    }
  }

  /** Only the ledger shows which segments a load lacks, so that takes one more look. */
  private static boolean mayLeaveSegmentsAwaited(FileSelection selection, LoadTimeline timeline) {
    Stream<LoadRole> added =
        selection.selected().stream().map(file -> file.input().load()).filter(Objects::nonNull);
    Stream<LoadRole> latest =
        timeline.latest().stream()
            .flatMap(load -> load.parts().stream())
            .filter(part -> part.load() != null)
            .map(part -> part.part().role());
    boolean awaiting =
        timeline.latest().filter(load -> !timeline.awaitedBy(load).isEmpty()).isPresent();
    return awaiting
        ? !selection.selected().isEmpty()
        : selection.selected().stream().anyMatch(SelectedFile::isLoad)
            && Stream.concat(added, latest)
                    .filter(role -> !role.export())
                    .map(Segments::nameOf)
                    .distinct()
                    .count()
                > 1;
  }

  /** A shared file is also offered to the tables for which only its earlier versions had rows. */
  private boolean hasRows(SourceFile file) {
    return !file.isShared() || file.tables().contains(source.toString());
  }

  /**
   * Whether the change files' modification times are close to the times in their names. If a reload
   * has removed them all, the last one that was taken tells.
   */
  private boolean clocksAgree(List<LedgerEntry> taken) {
    List<PathMatcher> exports = settings.loads().matchers();
    LongSummaryStatistics drift = new LongSummaryStatistics();
    for (SourceFile file : files) {
      Long named = NameTime.inName(file.name(), settings.capture().zone());
      if (named != null && file.loadName(exports).isEmpty()) {
        drift.accept(drift(file.stamp().modified(), named));
      }
    }
    if (drift.getCount() == 0) {
      taken.stream()
          .filter(entry -> entry.holdsChanges() && entry.origin().isFile())
          .reduce((older, newer) -> newer)
          .map(LedgerEntry::origin)
          .ifPresent(
              last ->
                  Optional.ofNullable(NameTime.inName(last.fileName(), settings.capture().zone()))
                      .ifPresent(named -> drift.accept(drift(last.modified(), named))));
    }
    return drift.getCount() > 0 && drift.getMax() <= OldStamps.CLOCK_TOLERANCE;
  }

  /** A name in the hour that autumn repeats may mean either pass. */
  private long drift(long modified, long named) {
    ZonedDateTime time = Micros.toInstant(named).atZone(settings.capture().zone());
    return Math.min(
        Math.abs(modified - Micros.of(time.withEarlierOffsetAtOverlap().toInstant())),
        Math.abs(modified - Micros.of(time.withLaterOffsetAtOverlap().toInstant())));
  }
}
