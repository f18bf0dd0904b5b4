package dev.varve.internal.state.ledger;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All of a table's retractions, and so which of its input counts. */
public final class Retractions implements Serializable {
  private static final long serialVersionUID = 1L;
  public static final Retractions NONE = new Retractions(List.of());

  /** A retraction, and the batch that made it. */
  public record Made(Retraction retraction, long batch) implements Serializable {}

  /** A part that does not count, since a batch. */
  public record Standing(InputPart part, Retraction.Action action, long batch)
      implements Serializable {
    public boolean canBeUndone() {
      return action == Retraction.Action.RETRACT;
    }
  }

  private final List<Made> made;
  private final TreeMap<Long, List<Standing>> byInput = new TreeMap<>();

  /** Takes them in the order of their batches. */
  Retractions(List<Made> made) {
    this.made = List.copyOf(made);
    for (Made each : made) {
      Retraction.Action action = each.retraction().action();
      for (InputPart part : each.retraction().parts()) {
        List<Standing> standing = byInput.computeIfAbsent(part.input(), input -> new ArrayList<>());
        if (action == Retraction.Action.UNDO) {
          standing.removeIf(old -> old.canBeUndone() && old.part().equals(part));
        } else {
          // What has been superseded can no longer be restored.
          standing.removeIf(
              old -> action == Retraction.Action.SUPERSEDE && part.includes(old.part()));
          standing.add(new Standing(part, action, each.batch()));
        }
      }
    }
  }

  public boolean isEmpty() {
    return made.isEmpty();
  }

  public Retractions plus(@Nullable Retraction next, long batch) {
    return next == null
        ? this
        : new Retractions(Stream.concat(made.stream(), Stream.of(new Made(next, batch))).toList());
  }

  boolean hasBatch(long batch) {
    return made.stream().anyMatch(each -> each.batch() == batch);
  }

  public Retractions upTo(long batch) {
    List<Made> then = made.stream().filter(each -> each.batch() <= batch).toList();
    return then.size() == made.size() ? this : new Retractions(then);
  }

  /** The parts that have been retracted or restored after a batch. */
  public List<InputPart> changedAfter(long batch) {
    return made.stream()
        .filter(each -> each.batch() > batch)
        .flatMap(each -> each.retraction().parts().stream())
        .distinct()
        .toList();
  }

  public List<Standing> standing() {
    return byInput.values().stream().flatMap(List::stream).toList();
  }

  public List<Standing> standingIn(LedgerEntry entry) {
    return byInput.isEmpty()
        ? List.of()
        : byInput.subMap(entry.id(), entry.lastId() + 1).values().stream()
            .flatMap(List::stream)
            .toList();
  }

  /** The parts whose rejects do not count. */
  public List<InputPart> ofRejects() {
    return standing().stream().map(Standing::part).toList();
  }

  /** The parts that a person has retracted. */
  public List<InputPart> undoable() {
    return standing().stream().filter(Standing::canBeUndone).map(Standing::part).toList();
  }

  /** The parts that never count again. */
  public List<InputPart> superseded() {
    return standing().stream().filter(each -> !each.canBeUndone()).map(Standing::part).toList();
  }

  /** The parts whose changelog rows do not count. */
  public List<InputPart> ofRows() {
    return ofRejects().stream().filter(part -> !part.onlyRejects()).toList();
  }

  /** Whether all of an entry has given way to a longer version of its file. */
  public boolean isSuperseded(LedgerEntry entry) {
    return standingIn(entry).stream()
        .anyMatch(each -> !each.canBeUndone() && each.part().isWhole(entry));
  }

  public boolean isRetracted(LedgerEntry entry) {
    return standingIn(entry).stream().anyMatch(each -> each.part().isWhole(entry));
  }

  /**
   * The entries that count. One that has lost only some rows keeps its figures, which are then
   * bounds: it has no more rows than that, and none outside those times.
   */
  public List<LedgerEntry> counted(List<LedgerEntry> taken) {
    return FileEnds.shared(
        byInput.isEmpty()
            ? taken
            : taken.stream().filter(entry -> !isRetracted(entry)).map(this::asItCounts).toList());
  }

  private LedgerEntry asItCounts(LedgerEntry entry) {
    LedgerEntry left = entry;
    for (Standing each : standingIn(entry)) {
      if (each.part().onlyRejects() && each.part().spans(entry)) {
        left = left.with(left.contents().counting(left.contents().logged(), 0, 0));
      } else if (each.canBeUndone() && !each.part().onlyRejects() && left.snapshot() != null) {
        // A snapshot that has lost rows must not pass for whole, or it would delete their keys.
        left = left.with(left.snapshot().withoutEnds());
      }
    }
    return left;
  }
}
