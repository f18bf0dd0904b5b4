package dev.varve.internal.pipeline.source;

import dev.varve.internal.config.TableOrigin;
import java.io.Serializable;

/**
 * An origin from which a batch has rows.
 *
 * @param shard empty in a table without shards
 * @param earliest the time of its first change, in microseconds
 * @param latest that of its last. Both are {@link Long#MAX_VALUE} if the changes do not tell
 * @param accepted whether the source has already made sure that the table may take it
 */
public record OriginSeen(
    TableOrigin origin, String shard, long earliest, long latest, boolean accepted)
    implements Serializable {
  public static OriginSeen undated(TableOrigin origin, String shard, boolean accepted) {
    return new OriginSeen(origin, shard, Long.MAX_VALUE, Long.MAX_VALUE, accepted);
  }
}
