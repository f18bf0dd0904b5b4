package dev.varve.internal.pipeline.source.files;

import static java.util.Comparator.comparingLong;

import dev.varve.internal.config.Tuning;
import dev.varve.internal.pipeline.source.Input;
import dev.varve.internal.state.ledger.InputPart;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadRole;
import dev.varve.internal.state.ledger.Origin;
import dev.varve.internal.state.ledger.Retraction;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The files selected for a batch so far, and the earlier input that they supersede. */
final class FileSelection {
  private static final long LARGE_BYTES = 64L << 20;

  private final TakenFiles taken;
  private final Checksums checksums;
  private final Prefixes prefixes;
  private final List<SelectedFile> selected = new ArrayList<>();
  private final List<Input> statements = new ArrayList<>();
  private final List<LedgerEntry> seenAgain = new ArrayList<>();
  private final Set<String> checksumsSeenAgain = new HashSet<>();
  private final Set<InputPart> superseded = new LinkedHashSet<>();
  private final Set<Long> continued = new HashSet<>();
  private long nextId;
  private long bytes;

  FileSelection(TakenFiles taken, long nextId, Checksums checksums, Prefixes prefixes) {
    this.taken = taken;
    this.checksums = checksums;
    this.prefixes = prefixes;
    this.nextId = nextId;
  }

  /** Whether the file has not been touched since the ledger last saw it. */
  boolean isUntouched(SourceFile file) {
    return taken.untouched(file).isPresent();
  }

  /** The version taken earlier that has the file's contents. */
  Optional<LedgerEntry> repeated(SourceFile file) {
    return repeatedBefore(file, Long.MAX_VALUE);
  }

  /** As {@link #repeated}, had no input been taken from some id on. */
  Optional<LedgerEntry> repeatedBefore(SourceFile file, long input) {
    List<LedgerEntry> all =
        taken.read(file.path()).stream().filter(entry -> entry.id() < input).toList();
    List<LedgerEntry> counted =
        all.stream().filter(entry -> !taken.retractions().isRetracted(entry)).toList();
    return repeatedAmong(counted, file).or(() -> repeatedAmong(all, file));
  }

  /**
   * A file that carries its own time may repeat any version. One that does not repeats only the
   * latest: going back to older contents is a change.
   */
  Optional<LedgerEntry> repeatedAmong(List<LedgerEntry> versions, SourceFile file) {
    return versions.stream()
        .filter(
            entry ->
                entry.contents().dated() || entry.id() == versions.get(versions.size() - 1).id())
        .filter(entry -> hasContents(file, entry))
        .reduce((older, newer) -> newer);
  }

  boolean hasContents(SourceFile file, LedgerEntry entry) {
    return entry.origin().seen().equals(file.stamp()) || checksums.same(file, entry);
  }

  TakenFiles taken() {
    return taken;
  }

  Prefixes prefixes() {
    return prefixes;
  }

  Checksums checksums() {
    return checksums;
  }

  long nextId() {
    return nextId;
  }

  void takeChanges(
      SourceFile file, @Nullable Long named, int revision, Origin.@Nullable Rest rest) {
    if (rest != null) {
      continued.add(rest.of());
    }
    add(file, originOf(file, false).revised(revision, rest), named, null);
  }

  /**
   * A load in CSV is hashed as it is decoded, which saves reading it twice: see {@link #inputs}.
   */
  void takeLoadPart(SourceFile file, @Nullable Long named, LoadRole role) {
    add(file, originOf(file, file.isCsv()), named, role);
  }

  /** Adds what a person has said of the source, as a load's part that has no rows. */
  void state(Origin statement, LoadRole role) {
    statements.add(new Input(nextId++, statement, null, role, null));
  }

  void supersede(List<LedgerEntry> entries) {
    supersedeParts(entries.stream().map(InputPart::whole).toList());
  }

  void supersedeParts(List<InputPart> parts) {
    superseded.addAll(parts);
  }

  /** Whether a listed file stands for that of an entry, which has been moved or gzipped. */
  boolean hasFoundAgain(LedgerEntry entry) {
    return checksumsSeenAgain.contains(entry.origin().checksum())
        || superseded.contains(InputPart.whole(entry))
        || (!continued.isEmpty() && continued.contains(taken.firstPieceOf(entry)));
  }

  @Nullable Retraction retraction() {
    return superseded.isEmpty()
        ? null
        : new Retraction(Retraction.Action.SUPERSEDE, List.copyOf(superseded));
  }

  Origin originOf(SourceFile file, boolean hashedLater) {
    return new Origin(
        file.path(),
        file.stamp().modified(),
        file.stamp(),
        hashedLater || checksums.isLeftToDecoding(file)
            ? checksums.known(file)
            : checksums.of(file),
        file.tables(),
        List.of());
  }

  private void add(SourceFile file, Origin origin, @Nullable Long named, @Nullable LoadRole load) {
    selected.add(new SelectedFile(new Input(nextId++, origin, named, load, null), file));
    bytes += file.stamp().bytes();
  }

  /** Notes that the file repeats an entry, so that its stamp spares the next run a checksum. */
  void seenAgain(SourceFile file, LedgerEntry entry) {
    file.release();
    if (!entry.origin().seen().equals(file.stamp()) || !entry.origin().path().equals(file.path())) {
      seenAgain.add(entry.seenAgain(file.path(), file.stamp()));
      checksumsSeenAgain.add(entry.origin().checksum());
    }
  }

  boolean isFull(Tuning tuning) {
    return selected.size() >= tuning.batchFiles() || bytes >= tuning.batchBytes();
  }

  /** Whether a batch's fixed costs are small beside those of the files selected. */
  boolean isWorthABatch(Tuning tuning) {
    return bytes >= LARGE_BYTES && !tuning.isInOneBatch();
  }

  List<SelectedFile> selected() {
    return selected;
  }

  /** The statements, and those of the selected files, each with its checksum. */
  List<Input> inputs() {
    Stream<Input> files =
        selected.stream()
            .map(
                each ->
                    each.needsChecksum()
                        ? each.input()
                            .with(each.input().origin().withChecksum(checksums.of(each.file())))
                        : each.input());
    return Stream.concat(statements.stream(), files).sorted(comparingLong(Input::id)).toList();
  }

  List<LedgerEntry> allSeenAgain() {
    return seenAgain;
  }
}
