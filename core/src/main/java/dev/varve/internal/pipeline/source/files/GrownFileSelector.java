package dev.varve.internal.pipeline.source.files;

import dev.varve.internal.config.TableSettings;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.Remarks;
import dev.varve.internal.pipeline.source.files.TakenFiles.Piece;
import dev.varve.internal.pipeline.source.files.TakenFiles.Version;
import dev.varve.internal.state.ledger.InputPart;
import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Origin;
import dev.varve.internal.state.ledger.Retractions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Selects change files that add to a version which the table has taken. Whatever that version gave,
 * and the whole file would not, is superseded in the batch that takes the rest.
 */
final class GrownFileSelector {
  private final FileSelection selection;
  private final TakenFiles taken;
  private final TableName table;
  private final TableSettings settings;
  private final Predicate<SourceFile> hasRows;
  private final ToLongFunction<InputPart> rejectsIn;
  private final Remarks remarks;

  /**
   * @param hasRows false for a shared file that has nothing for the table
   * @param rejectsIn counts the rejects in a part
   */
  GrownFileSelector(
      FileSelection selection,
      TableName table,
      TableSettings settings,
      Predicate<SourceFile> hasRows,
      ToLongFunction<InputPart> rejectsIn,
      Remarks remarks) {
    this.selection = selection;
    this.taken = selection.taken();
    this.table = table;
    this.settings = settings;
    this.hasRows = hasRows;
    this.rejectsIn = rejectsIn;
    this.remarks = remarks;
  }

  /** Returns whether the file is one that has grown. */
  boolean select(SourceFile file) {
    List<Version> shorter = shorterVersions(file.path(), file);
    if (shorter.isEmpty()) {
      shorter = file.unpackedPath().map(path -> shorterVersions(path, file)).orElse(List.of());
    }
    if (shorter.isEmpty()) {
      return false;
    }
    List<LedgerEntry> inputs = inputsOf(shorter);
    Optional<LedgerEntry> same = selection.repeatedBefore(file, inputs.get(0).id());
    if (same.isPresent()) {
      // A run came while a file that had been taken was being copied again.
      selection.supersede(inputs);
      selection.seenAgain(file, same.get());
    } else if (inputs.stream().allMatch(taken.retractions()::isRetracted)) {
      file.release();
      remarks.note(
          "%s has been retracted, so what it has gained since is left out too. To take it all, use 'varve retract %s %s --undo'."
              .formatted(file.path(), table, inputs.get(0).origin().path()));
    } else if (!takeRest(file, shorter)) {
      takeWhole(file, inputs);
    }
    return true;
  }

  /** The latest versions of a path, as far back as the file adds to each. */
  private List<Version> shorterVersions(String path, SourceFile file) {
    List<Version> all = taken.versions(path);
    Set<Long> prefixes =
        Set.copyOf(
            LedgerEntry.ids(
                selection.prefixes().among(all.stream().map(Version::last).toList(), file)));
    int first = all.size();
    while (first > 0 && prefixes.contains(all.get(first - 1).last().id())) {
      first--;
    }
    return all.subList(first, all.size());
  }

  /** Returns false, and selects nothing, unless that gives what the whole file would. */
  private boolean takeRest(SourceFile file, List<Version> shorter) {
    int longest = 0;
    for (int i = 1; i < shorter.size(); i++) {
      longest = bytes(shorter.get(i)) > bytes(shorter.get(longest)) ? i : longest;
    }
    // Format 1 read on without a record of where, and left cut lines behind. Reading from the
    // start mends that, but rows without a time would lose that of their arrival.
    Version version = shorter.get(longest);
    boolean mendsFormatOne =
        longest > 0
            && (version.last().origin().path().endsWith(".gz")
                || inputsOf(shorter).stream().noneMatch(GrownFileSelector::isUndated));
    // Each table that was taken over has brought its own share of the file, as if it were a
    // version.
    boolean inShares =
        shorter.stream()
                .map(each -> each.pieces().get(0).entry().origin().shard())
                .distinct()
                .count()
            > 1;
    if (mendsFormatOne || inShares || !hasRows.test(file)) {
      return false;
    }
    ResumePoint point = selection.prefixes().resume(file, version, settings);
    if (point.setting() != null) {
      remarks.note(
          "%s has grown, and is read from its start, as its old and new rows do not show the same way of writing numbers or dates. Set %s to spare that."
              .formatted(file.path(), point.setting()));
    }
    Optional<List<InputPart>> tail = point.line() == 0 ? Optional.empty() : tailOf(version, point);
    if (tail.isEmpty()) {
      return false;
    }
    selection.supersedeParts(tail.get());
    // Later versions that are shorter were seen while the file was being copied again.
    selection.supersede(inputsOf(shorter.subList(longest + 1, shorter.size())));
    LedgerEntry last = version.last();
    take(file, last.origin().revision(), new Origin.Rest(last.firstPiece(), point.line()));
    return true;
  }

  private void takeWhole(SourceFile file, List<LedgerEntry> inputs) {
    if (inputs.stream()
        .flatMap(entry -> taken.retractions().standingIn(entry).stream())
        .anyMatch(Retractions.Standing::canBeUndone)) {
      remarks.note(
          file.path()
              + " has grown, and is read from its start. What had been retracted of it counts"
              + " again.");
    }
    selection.supersede(inputs);
    take(file, inputs.get(inputs.size() - 1).origin().revision(), null);
  }

  private void take(SourceFile file, int revision, Origin.@Nullable Rest rest) {
    selection.takeChanges(
        file, NameTime.inName(file.name(), settings.capture().zone()), revision, rest);
  }

  /** What a version holds from a point on. Empty if it cannot be cut there. */
  private Optional<List<InputPart>> tailOf(Version version, ResumePoint point) {
    List<InputPart> parts = new ArrayList<>();
    long upTo = point.takesBack() ? Long.MAX_VALUE : 0;
    for (int i = version.pieces().size() - 1; i >= 0 && upTo > point.line(); i--) {
      Piece piece = version.pieces().get(i);
      upTo = piece.fromRow();
      for (LedgerEntry input : piece.inputs()) {
        InputPart tail = InputPart.tail(input, point.line());
        if (piece.fromRow() >= point.line()) {
          parts.add(InputPart.whole(input));
        } else if (input.snapshot() == null) {
          parts.add(tail);
        } else {
          // A snapshot is whole or not by its entries' marks and counts, which a tail leaves alone.
          long rejects = input.contents().rejected();
          long cut = rejects == 0 ? 0 : rejectsIn.applyAsLong(tail);
          boolean retried = piece.inputs().stream().anyMatch(other -> other.retryOf() != null);
          if (point.takesBackEvents() || retried || (cut > 0 && cut < rejects)) {
            return Optional.empty();
          }
          if (cut > 0) {
            parts.add(InputPart.whole(input).rejects());
          }
        }
      }
    }
    return Optional.of(parts);
  }

  private static List<LedgerEntry> inputsOf(List<Version> versions) {
    return versions.stream().flatMap(version -> version.inputs().stream()).toList();
  }

  private static long bytes(Version version) {
    return version.last().origin().seen().bytes();
  }

  private static boolean isUndated(LedgerEntry entry) {
    return entry.holdsChanges() && !entry.contents().dated();
  }
}
