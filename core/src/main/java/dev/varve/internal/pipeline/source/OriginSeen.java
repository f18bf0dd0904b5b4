package dev.varve.internal.pipeline.source;

import dev.varve.internal.config.TableOrigin;
import java.io.Serializable;

/**
 * An origin from which a batch has rows.
 *
 * @param shard empty in a table without shards
 * @param earliest the time of its first change, in microseconds
 * @param latest that of its last. Both are {@link Long#MAX_VALUE} if the changes do not tell
 */
public record OriginSeen(TableOrigin origin, String shard, long earliest, long latest)
    implements Serializable {
  public static OriginSeen undated(TableOrigin origin, String shard) {
    return new OriginSeen(origin, shard, Long.MAX_VALUE, Long.MAX_VALUE);
  }
}
