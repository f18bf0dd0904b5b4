package dev.varve.internal.state.ledger;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.internal.base.util.Utf8;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an input held, so that most work can be planned without reading it. Times are microseconds.
 *
 * @param rejectedWithoutKey rejected rows whose key could not be read
 * @param dated whether the input itself says when its rows happened
 * @param time that of its rows which have none of their own
 * @param earliest of the logged rows' times
 * @param end the later of the time in its name and that of its last row
 * @param lastSequence the greatest sequence, in its sortable form
 * @param unavailable columns of which some row left the value out
 */
public record InputStats(
    @JsonProperty("logged") long logged,
    @JsonProperty("rejected") long rejected,
    @JsonProperty("rejected_without_key") long rejectedWithoutKey,
    @JsonProperty("dated") boolean dated,
    @JsonProperty("time") long time,
    @JsonProperty("earliest") long earliest,
    @JsonProperty("latest") long latest,
    @JsonProperty("end") long end,
    @JsonProperty("last_sequence") @Nullable String lastSequence,
    @JsonProperty("unavailable") List<String> unavailable,
    @JsonProperty("traits") Set<Trait> traits)
    implements Serializable {
  /** A table may have a million of these in memory, and most lists are empty. */
  public InputStats {
    unavailable = List.copyOf(unavailable);
    traits = traits.isEmpty() ? Set.of() : traits;
  }

  /** Among the names of unavailable columns, this stands for all that are NULL in the row. */
  public static final String ALL_NULLS = "*";

  /** Likewise, for a compressed update. It spares the columns that are {@link #SET_TO_NULL}. */
  public static final String ALL_OMITTED = "*omitted";

  /** Goes before the folded name of a column that a compressed update sets to NULL. */
  public static final String SET_TO_NULL = "*null ";

  public static final InputStats NOTHING =
      new InputStats(0, 0, 0, false, 0, 0, 0, 0, null, List.of(), Set.of());

  /** Kinds of row that take extra work, which is spared where there are none. */
  public enum Trait {
    /** Rows that name old values, and so may change a key. */
    @JsonProperty("BEFORE_IMAGES")
    BEFORE_IMAGES,
    @JsonProperty("PATCHES")
    PATCHES,
    @JsonProperty("SNAPSHOT_ROWS")
    SNAPSHOT_ROWS,
    @JsonProperty("TOMBSTONES")
    TOMBSTONES,
    @JsonProperty("TRUNCATES")
    TRUNCATES,
    /**
     * Inserts that leave values unavailable, and so are half of a key change, but name no old key.
     */
    @JsonProperty("UNPAIRED_INSERTS")
    UNPAIRED_INSERTS
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  /** Whether some row does not state all its values. */
  public boolean hasGaps() {
    return !unavailable.isEmpty() || has(Trait.PATCHES);
  }

  /** The same, with other numbers of rows. */
  public InputStats counting(long nowLogged, long nowRejected, long nowWithoutKey) {
    return new InputStats(
        nowLogged,
        nowRejected,
        nowWithoutKey,
        dated,
        time,
        earliest,
        latest,
        end,
        lastSequence,
        unavailable,
        traits);
  }

  public InputStats withLatest(long other) {
    return new InputStats(
        logged,
        rejected,
        rejectedWithoutKey,
        dated,
        time,
        earliest,
        other,
        end,
        lastSequence,
        unavailable,
        traits);
  }

  public InputStats withLastSequence(String other) {
    return new InputStats(
        logged,
        rejected,
        rejectedWithoutKey,
        dated,
        time,
        earliest,
        latest,
        end,
        other,
        unavailable,
        traits);
  }

  public InputStats withEnd(long other) {
    return new InputStats(
        logged,
        rejected,
        rejectedWithoutKey,
        dated,
        time,
        earliest,
        latest,
        other,
        lastSequence,
        unavailable,
        traits);
  }

  /** The contents of two inputs together. */
  public InputStats plus(InputStats other) {
    InputStats one = logged == 0 ? other : this;
    InputStats two = other.logged == 0 ? this : other;
    return new InputStats(
        logged + other.logged,
        rejected + other.rejected,
        rejectedWithoutKey + other.rejectedWithoutKey,
        one.dated && two.dated,
        two.time,
        Math.min(one.earliest, two.earliest),
        Math.max(one.latest, two.latest),
        Math.max(one.end, two.end),
        Stream.of(lastSequence, other.lastSequence)
            .filter(Objects::nonNull)
            .max(Utf8::compare)
            .orElse(null),
        Stream.concat(unavailable.stream(), other.unavailable.stream()).distinct().toList(),
        Stream.concat(traits.stream(), other.traits.stream()).collect(toSet()));
  }
}
