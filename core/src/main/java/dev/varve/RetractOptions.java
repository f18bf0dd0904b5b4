package dev.varve;

import java.util.List;

/**
 * Which of a table's input to take back. Where several kinds of choice are given, input must meet
 * one of each kind.
 *
 * @param inputs paths as {@code explain} shows them, folders, or patterns
 * @param batches batches as {@code explain} shows them
 * @param offsets each {@code topic:partition:offset} or {@code topic:partition:first-last}
 * @param onlyRejects whether to dismiss only the rejects of that input, or of all if none is chosen
 * @param undo whether to let retracted input count again instead
 * @param dryRun whether only to report what would change
 */
public record RetractOptions(
    List<String> inputs,
    List<Long> batches,
    List<String> offsets,
    boolean onlyRejects,
    boolean undo,
    boolean dryRun) {

  public RetractOptions {
    inputs = List.copyOf(inputs);
    batches = List.copyOf(batches);
    offsets = List.copyOf(offsets);
  }

  /** Chooses some paths or patterns, or for none nothing yet. */
  public static RetractOptions of(String... inputs) {
    return new RetractOptions(List.of(inputs), List.of(), List.of(), false, false, false);
  }

  public RetractOptions withBatches(List<Long> value) {
    return new RetractOptions(inputs, value, offsets, onlyRejects, undo, dryRun);
  }

  public RetractOptions withOffsets(List<String> value) {
    return new RetractOptions(inputs, batches, value, onlyRejects, undo, dryRun);
  }

  public RetractOptions withOnlyRejects(boolean value) {
    return new RetractOptions(inputs, batches, offsets, value, undo, dryRun);
  }

  public RetractOptions withUndo(boolean value) {
    return new RetractOptions(inputs, batches, offsets, onlyRejects, value, dryRun);
  }

  public RetractOptions withDryRun(boolean value) {
    return new RetractOptions(inputs, batches, offsets, onlyRejects, undo, value);
  }
}
