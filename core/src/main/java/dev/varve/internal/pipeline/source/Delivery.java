package dev.varve.internal.pipeline.source;

import dev.varve.internal.state.ledger.LedgerEntry;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A batch of decoded input.
 *
 * @param picked the files or offsets that were read
 * @param seenAgain known inputs whose stamp or path has changed
 * @param clocksAgree whether files' modification times can be trusted
 * @param more whether a backlog remains
 * @param replacesAll whether these are all the table's inputs, to be logged again
 */
public record Delivery(
    List<Input> picked,
    DecodedRows rows,
    List<LedgerEntry> seenAgain,
    boolean clocksAgree,
    boolean more,
    boolean replacesAll) {
  public static final Delivery NOTHING =
      of(List.of(), DecodedRows.rows(List.of(), List.of(), Map.of()));

  /** All the new input that a feed has. */
  public static Delivery of(List<Input> picked, DecodedRows rows) {
    return new Delivery(picked, rows, List.of(), false, false, false);
  }

  /** Those picked, and the snapshots that were found among their events. */
  public List<Input> inputs() {
    return Stream.concat(picked.stream(), rows.snapshots().stream()).toList();
  }
}
