package dev.varve.internal.state.ledger;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The part that a file plays in a full load, as its name and the files before it show.
 *
 * @param lane where successive loads appear: a folder and name prefix, or an export's path
 * @param series the lane and the name's suffix
 * @param export whether the {@code loads} pattern made it a load, rather than DMS's naming
 * @param firstPart the input that began its load, which is itself for a first part
 * @param replaces an earlier version of this part that it corrects, or from which it has grown
 * @param unread the file could not be read, and only holds its load's imputed deletes back
 * @param writtenAt for a part whose rows bear an outdated stamp, the time that it has instead
 * @param goneUpTo for a segment's first part, the last input of a load whose files had all vanished
 *     when it came. It is of a later load than that
 * @param overAt for a first part with an outdated stamp, a time up to which all loads had ended
 */
public record LoadRole(
    @JsonProperty("lane") String lane,
    @JsonProperty("series") String series,
    @JsonProperty("export") boolean export,
    @JsonProperty("first_part") long firstPart,
    @JsonProperty("replaces") @Nullable Long replaces,
    @JsonProperty("unread") boolean unread,
    @JsonProperty("written_at") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Long writtenAt,
    @JsonProperty("gone_up_to") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Long goneUpTo,
    @JsonProperty("over_at") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Long overAt)
    implements Serializable {
  public LoadRole(
      String lane,
      String series,
      boolean export,
      long firstPart,
      @Nullable Long replaces,
      boolean unread) {
    this(lane, series, export, firstPart, replaces, unread, null, null, null);
  }

  /** In a table whose ids are all greater by {@code shift}. */
  public LoadRole shifted(long shift) {
    return new LoadRole(
        lane,
        series,
        export,
        firstPart + shift,
        replaces == null ? null : Long.valueOf(replaces + shift),
        unread,
        writtenAt,
        goneUpTo == null ? null : Long.valueOf(goneUpTo + shift),
        overAt);
  }

  public LoadRole withWrittenAt(@Nullable Long time) {
    return new LoadRole(lane, series, export, firstPart, replaces, unread, time, goneUpTo, overAt);
  }

  public LoadRole withGoneUpTo(@Nullable Long input) {
    return new LoadRole(
        lane, series, export, firstPart, replaces, unread, writtenAt, input, overAt);
  }

  public LoadRole withOverAt(@Nullable Long time) {
    return new LoadRole(
        lane, series, export, firstPart, replaces, unread, writtenAt, goneUpTo, time);
  }

  /** Segments of one folder, or partition folders beside each other. */
  public boolean liesBeside(LoadRole other) {
    return !export && !other.export && !lane.equals(other.lane) && depth() == other.depth();
  }

  private long depth() {
    return lane.chars().filter(c -> c == '/').count();
  }
}
