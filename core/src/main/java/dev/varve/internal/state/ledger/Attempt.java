package dev.varve.internal.state.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One try at committing a table's next batch. Its ledger rows and rejects count only if the
 * changelog's commit succeeds.
 *
 * @param log the id of the changelog's first attempt, which tells one changelog from another
 * @param previous the attempt that won the batch before; this chain names all the winners
 */
public record Attempt(
    @JsonProperty("log") String log,
    @JsonProperty("batch") long batch,
    @JsonProperty("id") String id,
    @JsonProperty("previous") @Nullable String previous)
    implements Serializable {
  /** A fresh attempt on top of the latest committed one, if there is any. */
  public static Attempt after(@Nullable Attempt committed) {
    String id = UUID.randomUUID().toString();
    return committed == null
        ? new Attempt(id, 1, id, null)
        : new Attempt(committed.log, committed.batch + 1, id, committed.id);
  }
}
