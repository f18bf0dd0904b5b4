package dev.varve.internal.state.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * How far a table has followed a database's log. Only the source reads what is in it.
 *
 * @param log tells one log from another, as after a restore or a lost slot
 * @param taken every change before this point is in the changelog
 * @param copy what the source keeps of the table's latest copy; null where it is as before
 */
public record LogPosition(
    @JsonProperty("log") String log,
    @JsonProperty("taken") String taken,
    @JsonProperty("copy") @Nullable String copy)
    implements Serializable {
  /** This position, completed from the one before it. */
  public LogPosition after(@Nullable LogPosition earlier) {
    return copy != null || earlier == null ? this : new LogPosition(log, taken, earlier.copy);
  }
}
