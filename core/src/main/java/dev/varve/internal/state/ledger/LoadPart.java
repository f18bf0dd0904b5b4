package dev.varve.internal.state.ledger;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A file of a full load.
 *
 * @param time when it was read from the source, in microseconds
 * @param sharesKeysWith first parts beside this one that have one of its keys
 * @param duplicates whether its load holds some key twice
 * @param repeats null unless its rows were compared with those of the load before
 */
public record LoadPart(
    @JsonProperty("role") LoadRole role,
    @JsonProperty("time") long time,
    @JsonProperty("dating") Dating dating,
    @JsonProperty("shares_keys_with") List<Long> sharesKeysWith,
    @JsonProperty("duplicates") boolean duplicates,
    @JsonProperty("repeats") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Repeats repeats)
    implements Serializable {
  public LoadPart(
      LoadRole role, long time, Dating dating, List<Long> sharesKeysWith, boolean duplicates) {
    this(role, time, dating, sharesKeysWith, duplicates, null);
  }

  /** Where a time came from. */
  public enum Dating {
    @JsonProperty("SETTING")
    SETTING("the load_time setting"),
    @JsonProperty("ROWS")
    ROWS("its earliest row"),
    @JsonProperty("NAME")
    NAME("its name"),
    @JsonProperty("DATABASE")
    DATABASE("the database's clock"),
    @JsonProperty("MODIFIED")
    MODIFIED("its modification time"),
    @JsonProperty("OTHER_PART")
    OTHER_PART("another part of the load"),
    @JsonProperty("EPOCH")
    EPOCH(
        "nothing: it is the first load and carries no time. Set load_time before a load is taken to"
            + " date it"),
    @JsonProperty("AFTER_CHANGES")
    AFTER_CHANGES(
        "the newest change so far: it carries no time. Set load_time before a load is taken to date"
            + " it");

    private final String source;

    Dating(String source) {
      this.source = source;
    }

    public String source() {
      return source;
    }

    /** A made-up time says nothing of which changes happened during the load. */
    public boolean isGuess() {
      return this == EPOCH || this == AFTER_CHANGES;
    }
  }

  /** In a table whose ids are all greater by {@code shift}, and which stores all its rows. */
  public LoadPart shifted(long shift) {
    return new LoadPart(
        role.shifted(shift),
        time,
        dating,
        sharesKeysWith.stream().map(id -> id + shift).toList(),
        duplicates);
  }

  public LoadPart withDuplicates() {
    return new LoadPart(role, time, dating, sharesKeysWith, true, repeats);
  }

  public LoadPart with(@Nullable Repeats other) {
    return new LoadPart(role, time, dating, sharesKeysWith, duplicates, other);
  }
}
