package dev.varve;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.varve.internal.base.util.Names;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One key's life, as the changelog tells it. Values are exact text; NULL is null.
 *
 * @param key such as {@code id=7}
 * @param steps in the order in which they count, which need not be that of their arrival
 * @param row the key's values now; null if it is not live
 * @param rejects rows with this key that were not applied
 * @param rejectsWithoutKey the table's rejected rows whose key is unreadable, and so may be this
 * @param caveats what else may keep the key from the tables: pending files, held loads, a stop, or
 *     a mirror that is behind or that someone else has changed
 */
public record Explanation(
    String table,
    String key,
    List<Step> steps,
    @Nullable Map<String, @Nullable String> row,
    List<Reject> rejects,
    long rejectsWithoutKey,
    List<String> caveats) {
  public Explanation {
    steps = List.copyOf(steps);
    row = row == null ? null : Collections.unmodifiableMap(new LinkedHashMap<>(row));
    rejects = List.copyOf(rejects);
    caveats = List.copyOf(caveats);
  }

  /**
   * A change that was received or imputed.
   *
   * @param time when it counts
   * @param operation the changelog's {@code _op}, or {@code imputed} for a load that lacks the key
   * @param origin such as {@code orders/a.csv row 3}, or the load that lacks the key
   * @param late whether a later step had arrived in an earlier batch
   * @param changes against the state that the key held before
   * @param otherKey for a change of key, the key that the row came from or went to
   * @param confirmations null unless the step sums up several loads that only repeated the row. The
   *     rest then describes the first of them
   */
  public record Step(
      Instant time,
      String operation,
      @Nullable String sequence,
      String origin,
      long batch,
      Fate fate,
      boolean late,
      List<Change> changes,
      @Nullable String otherKey,
      @Nullable Confirmations confirmations) {
    public Step {
      changes = List.copyOf(changes);
    }
  }

  /** How many loads in a row repeated a row, and the time of the last of them. */
  public record Confirmations(int loads, Instant until) {}

  /**
   * One column's old and new value. If a key's values would not all fit in memory, the long ones
   * are cut, and end in three dots.
   */
  public record Change(String column, @Nullable String from, @Nullable String to) {}

  /** A row of {@code varve.rejects}. */
  public record Reject(String origin, long batch, String reason, @Nullable String raw) {}

  /** What became of a step. */
  public enum Fate {
    OPENED("opened a version"),
    /** Only columns in {@code history.ignore} changed. */
    AMENDED("updated the open version"),
    DELETED("deleted the row"),
    IMPUTED("deleted the row, which the load lacks"),
    UNCHANGED("changed nothing"),
    RESENT("re-sent"),
    OVERTAKEN("overtaken by another change at the same time"),
    SET_ASIDE("not applied: its file is left over from an older load, or was replaced"),
    RETRACTED("retracted");

    private final String words;

    Fate(String words) {
      this.words = words;
    }

    public String words() {
      return words;
    }

    @JsonValue
    String word() {
      return Names.fold(name());
    }
  }
}
