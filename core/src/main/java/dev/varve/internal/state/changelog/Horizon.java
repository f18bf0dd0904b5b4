package dev.varve.internal.state.changelog;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.internal.base.sql.KeyedHash;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.util.Utf8;
import dev.varve.internal.state.ledger.LedgerEntry;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far retention has come in a changelog. Times are microseconds.
 *
 * @param time the horizon that was last applied
 * @param batch the last batch that it was applied to; 0 if all input must be looked at again
 * @param removal the latest that took anything; null if none has
 * @param hashKey the fingerprint of the lake's key then; null if it had none
 * @param late whether input has come since that lies before that horizon
 * @param unfinished whether rejects and old commits may still hold what that removal took
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
public record Horizon(
    @JsonProperty("time") long time,
    @JsonProperty("batch") long batch,
    @JsonProperty("removal") @Nullable Removal removal,
    @JsonProperty("hash_key") @Nullable String hashKey,
    @JsonProperty("late") boolean late,
    @JsonProperty("unfinished") boolean unfinished)
    implements Serializable {

  /**
   * One removal of expired rows.
   *
   * @param id by which mirror, history and the table of expiries name it
   * @param before the latest horizon of this removal and the earlier ones
   * @param lastSequence the greatest declared sequence of any key's kept state, in sortable form
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Removal(
      @JsonProperty("id") String id,
      @JsonProperty("before") long before,
      @JsonProperty("last_sequence") @Nullable String lastSequence)
      implements Serializable {
    /** A new one, of what lay before a horizon. */
    public static Removal of(long before, @Nullable String lastSequence) {
      return new Removal(UUID.randomUUID().toString(), before, lastSequence);
    }

    /** One that stands for an earlier one too. */
    public Removal following(@Nullable Removal earlier) {
      return earlier == null
          ? this
          : new Removal(
              id,
              Math.max(before, earlier.before),
              Stream.of(lastSequence, earlier.lastSequence)
                  .filter(Objects::nonNull)
                  .max(Utf8::compare)
                  .orElse(null));
    }
  }

  /** One that a session has applied, or is about to. */
  public static Horizon of(Session session, long time, long batch, @Nullable Removal removal) {
    String fingerprint = KeyedHash.of(session).map(KeyedHash::fingerprint).orElse(null);
    return new Horizon(time, batch, removal, fingerprint, false, false);
  }

  public Horizon withUnfinished(boolean other) {
    return new Horizon(time, batch, removal, hashKey, late, other);
  }

  /** As it is once some more input has been logged. */
  public Horizon after(List<LedgerEntry> inputs) {
    boolean early =
        inputs.stream()
            .filter(entry -> entry.contents().logged() > 0)
            .anyMatch(
                entry ->
                    entry.contents().earliest() < time
                        || (entry.load() != null && entry.part().time() < time));
    return new Horizon(time, batch, removal, hashKey, late || early, unfinished);
  }
}
