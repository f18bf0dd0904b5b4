package dev.varve.internal.pipeline.source;

import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.Retraction;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A batch of decoded input.
 *
 * @param picked the files or offsets that were read
 * @param seenAgain known inputs whose stamp or path has changed
 * @param clocksAgree whether files' modification times can be trusted
 * @param more whether a backlog remains
 * @param retraction earlier input that is to stop counting, or to count again, with this batch
 * @param replayed null unless the inputs begin with all that count, to be logged again
 * @param inherited null unless the inputs are those of other tables
 */
public record Delivery(
    List<Input> picked,
    DecodedRows rows,
    List<LedgerEntry> seenAgain,
    boolean clocksAgree,
    boolean more,
    @Nullable Retraction retraction,
    @Nullable Replayed replayed,
    @Nullable Inherited inherited) {
  public Delivery(
      List<Input> picked,
      DecodedRows rows,
      List<LedgerEntry> seenAgain,
      boolean clocksAgree,
      boolean more,
      @Nullable Retraction retraction,
      @Nullable Replayed replayed) {
    this(picked, rows, seenAgain, clocksAgree, more, retraction, replayed, null);
  }

  public static final Delivery NOTHING =
      of(List.of(), DecodedRows.rows(List.of(), List.of(), Map.of()));

  /** All the new input that a feed has. */
  public static Delivery of(List<Input> picked, DecodedRows rows) {
    return new Delivery(picked, rows, List.of(), false, false, null, null);
  }

  public Delivery with(@Nullable Retraction other) {
    return new Delivery(picked, rows, seenAgain, clocksAgree, more, other, replayed, inherited);
  }

  public Delivery with(Inherited other) {
    return new Delivery(picked, rows, seenAgain, clocksAgree, more, retraction, replayed, other);
  }

  public Delivery with(DecodedRows others, boolean moreLeft) {
    return new Delivery(
        picked, others, seenAgain, clocksAgree, moreLeft, retraction, replayed, inherited);
  }

  /** The same, with all its inputs as those of one shard. */
  public Delivery inShard(String shard) {
    UnaryOperator<List<Input>> marked =
        inputs -> inputs.stream().map(input -> input.with(input.origin().inShard(shard))).toList();
    return new Delivery(
        marked.apply(picked),
        rows.with(rows.slices(), marked.apply(rows.snapshots())),
        seenAgain,
        clocksAgree,
        more,
        retraction,
        replayed,
        inherited);
  }

  /** The entries that its inputs had before, in this table or in others. */
  public List<LedgerEntry> formerEntries() {
    return Stream.concat(
            Stream.ofNullable(replayed).flatMap(old -> old.entries().stream()),
            Stream.ofNullable(inherited).flatMap(old -> old.entries().stream()))
        .toList();
  }

  /** This one after a table's old inputs. Those get new ledger rows, which must not be outdated. */
  public Delivery after(List<Input> old, DecodedRows oldRows, Replayed rest) {
    return new Delivery(
        Stream.concat(old.stream(), picked.stream()).toList(),
        oldRows.plus(rows),
        List.of(),
        clocksAgree,
        more,
        retraction,
        rest,
        inherited);
  }

  /** Whether there is nothing to make a batch of. */
  public boolean isEmpty() {
    return inputs().isEmpty() && retraction == null && replayed == null;
  }

  /** Those picked, and the snapshots that were found among their events. */
  public List<Input> inputs() {
    return Stream.concat(picked.stream(), rows.snapshots().stream()).toList();
  }
}
