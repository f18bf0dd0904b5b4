package dev.varve;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;

/**
 * What a run did to the keys that its input touched. A key counts once in each batch.
 *
 * @param imputed keys deleted because a full load lacked them; not part of {@code deleted}
 */
public record KeyCounts(
    @JsonProperty("inserted") long inserted,
    @JsonProperty("updated") long updated,
    @JsonProperty("deleted") long deleted,
    @JsonProperty("imputed") long imputed,
    @JsonProperty("unchanged") long unchanged)
    implements Serializable {
  public static final KeyCounts NONE = new KeyCounts(0, 0, 0, 0, 0);

  public KeyCounts plus(KeyCounts other) {
    return new KeyCounts(
        inserted + other.inserted,
        updated + other.updated,
        deleted + other.deleted,
        imputed + other.imputed,
        unchanged + other.unchanged);
  }
}
