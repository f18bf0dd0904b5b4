package dev.varve.internal.state.ledger;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Says that a load's part was compared with the load before, and how many of its rows the changelog
 * does not store because it holds them already. The ledger's column {@code repeated} has their
 * {@link RowSet}. Such rows share the figures here, and have the part's earliest time.
 *
 * @param batch their {@code _batch}
 * @param ingestedAt their {@code _ingested_at}, in microseconds
 * @param stamp what {@code _as_written} kept of the part's earliest stamp, if anything
 * @param after the part whose set this one's is stored as an exclusive or with; null if it is
 *     stored whole
 * @param chainBytes how many bytes must be read to get the set
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Repeats(
    @JsonProperty("rows") long rows,
    @JsonProperty("batch") long batch,
    @JsonProperty("ingested_at") long ingestedAt,
    @JsonProperty("stamp") @Nullable String stamp,
    @JsonProperty("after") @Nullable Long after,
    @JsonProperty("chain_bytes") long chainBytes)
    implements Serializable {

  /** How many of an entry's logged rows are not stored with it. */
  public static long in(LedgerEntry entry) {
    Repeats own = of(entry);
    return own == null ? 0 : own.rows;
  }

  public static @Nullable Repeats of(LedgerEntry entry) {
    return entry.load() == null ? null : entry.load().repeats();
  }
}
