package dev.varve.internal.pipeline.source.files;

import static java.util.stream.Collectors.toSet;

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
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.UnreadableInput;
import dev.varve.internal.pipeline.source.files.loads.LoadName;
import dev.varve.internal.state.changelog.TableState;
import dev.varve.internal.state.ledger.InputPart;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Rejects;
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

/** One table's files. A batch takes some of those that the ledger lacks. */
final class FileFeed implements Feed {
  private static final long CLOCK_TOLERANCE = Micros.of(Duration.ofHours(1));

  /** If memory runs out for more single files than this, they are hardly the cause. */
  private static final int MOST_TOO_LARGE = 8;

  /** What the tables of one round have in common. */
  record Round(SharedFiles shared, Checksums checksums, Prefixes prefixes, Catalog catalog) {}

  private final TableName name;
  private final Round round;
  private final TableSettings settings;
  private final Tuning tuning;
  private final List<SourceFile> files;
  private final SharedFiles.Table shares;
  private final Checksums checksums;

  /** Paths of files that are still being written. The next run lists them afresh. */
  private final Set<String> beingWritten;

  /** Paths of load parts that looked like corrections, but whose rows belong to a later load. */
  private final Set<String> ofLaterLoad = new HashSet<>();

  FileFeed(
      TableName name,
      TableSettings settings,
      Tuning tuning,
      List<SourceFile> files,
      Set<String> beingWritten,
      Round round) {
    this.name = name;
    this.round = round;
    this.checksums = round.checksums();
    this.settings = settings;
    this.tuning = tuning;
    this.files = files;
    this.beingWritten = new HashSet<>(beingWritten);
    this.shares = round.shared().of(name);
  }

  @Override
  public long bytes() {
    return files.stream().mapToLong(file -> file.stamp().bytes()).sum();
  }

  @Override
  public BatchReader nextBatch(Session session, TableState table, Remarks remarks) {
    return new Reader(session, table, remarks);
  }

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
      FileSelection selection =
          new FileSelection(
              taken, LedgerEntry.nextId(table.entries()), checksums, round.prefixes());
      checksums.prefetch(session, files.stream().filter(file -> !selection.isUntouched(file)));
      GrownFileSelector grown =
          new GrownFileSelector(
              selection, name, settings, FileFeed.this::hasRows, this::rejectsIn, remarks);
      boolean more = select(selection, grown, limits, remarks);
      selected = selection.selected();
      DecodedRows rows = decoding.decode(readable(), table, selection.nextId(), remarks);
      shares.decoded(paths());
      return new Delivery(
          selection.inputs(),
          rows,
          selection.allSeenAgain(),
          selected.stream().anyMatch(SelectedFile::isLoad) && clocksAgree(),
          more,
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
        ofLaterLoad.add(part.path());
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

  /** A shared file is also offered to the tables for which only its earlier versions had rows. */
  private boolean hasRows(SourceFile file) {
    return !file.isShared() || file.tables().contains(name.toString());
  }

  /** Fills the selection with the next batch's files. Returns whether a backlog remains. */
  private boolean select(
      FileSelection selection, GrownFileSelector grown, Tuning limits, Remarks remarks) {
    TakenFiles taken = selection.taken();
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
    List<LoadFileSet> loads =
        loadFiles.keySet().stream().anyMatch(file -> beingWritten.contains(file.path()))
            ? List.of()
            : LoadFileSet.of(loadFiles);
    List<LedgerEntry> vanished = taken.vanished(listed);
    ChangeFileSelector changeSelector =
        new ChangeFileSelector(selection, grown, settings.capture().zone(), vanished);
    LoadFileSelector loadSelector =
        new LoadFileSelector(selection, name, settings, listed, ofLaterLoad, remarks);
    // A first load goes before the changes, which is cheapest. A reload goes after them, so that
    // what it would delete is judged against a table that is up to date.
    boolean more =
        loadSelector.hasLoads()
            ? changeSelector.select(changes, limits) || loadSelector.select(loads, limits)
            : loadSelector.select(loads, limits)
                || (selection.isWorthABatch(limits) && !changes.isEmpty())
                || changeSelector.select(changes, limits);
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
            .filter(
                entry -> !moved.contains(entry.origin().checksum()) && !selection.takesOver(entry))
            .filter(entry -> !selection.taken().retractions().isRetracted(entry))
            .map(entry -> entry.origin().path())
            .distinct()
            .toList();
    if (!paths.isEmpty()) {
      remarks.note(
          "Files taken earlier have vanished from the source (%s). Their rows stay; if the table was truncated, reload it."
              .formatted(Remarks.some(paths)));
    }
  }

  /** Whether the change files' modification times are close to the times in their names. */
  private boolean clocksAgree() {
    List<PathMatcher> exports = settings.loads().matchers();
    LongSummaryStatistics drift = new LongSummaryStatistics();
    for (SourceFile file : files) {
      Long named = NameTime.inName(file.name(), settings.capture().zone());
      if (named != null && file.loadName(exports).isEmpty()) {
        drift.accept(Math.abs(file.stamp().modified() - named));
      }
    }
    return drift.getCount() > 0 && drift.getMax() <= CLOCK_TOLERANCE;
  }
}
