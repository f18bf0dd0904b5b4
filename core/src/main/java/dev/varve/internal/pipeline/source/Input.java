package dev.varve.internal.pipeline.source;

import dev.varve.internal.state.ledger.LedgerEntry;
import dev.varve.internal.state.ledger.LoadRole;
import dev.varve.internal.state.ledger.Origin;
import dev.varve.internal.state.ledger.SnapshotPart;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A new input.
 *
 * @param named the time in its name
 * @param load null unless this is a file of a full load
 * @param snapshot null unless these are rows of a snapshot
 * @param retries the input whose rejects these are
 */
public record Input(
    long id,
    Origin origin,
    @Nullable Long named,
    @Nullable LoadRole load,
    @Nullable SnapshotPart snapshot,
    @Nullable LedgerEntry retries)
    implements Serializable {
  public Input(
      long id,
      Origin origin,
      @Nullable Long named,
      @Nullable LoadRole load,
      @Nullable SnapshotPart snapshot) {
    this(id, origin, named, load, snapshot, null);
  }

  public Input with(Origin other) {
    return new Input(id, other, named, load, snapshot, retries);
  }

  public static List<Long> ids(Collection<Input> inputs) {
    return inputs.stream().map(Input::id).toList();
  }
}
