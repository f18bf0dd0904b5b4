package dev.varve.internal.state.ledger;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The messages of a Kafka partition from one offset up to, but not including, another.
 *
 * @param topicId changes when offsets are used again, as when a topic is deleted and made again
 * @param sharedWith other tables that have messages in the range
 * @param leaderEpoch of the last message; null if it is not known
 */
public record OffsetRange(
    @JsonProperty("topic") String topic,
    @JsonProperty("topic_id") String topicId,
    @JsonProperty("partition") int partition,
    @JsonProperty("from") long from,
    @JsonProperty("to") long to,
    @JsonProperty("shared_with") List<String> sharedWith,
    @JsonProperty("leader_epoch") @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable Integer leaderEpoch)
    implements Serializable {
  /** Only the messages before an offset, and without some tables that shared them. */
  public OffsetRange before(long end, Set<String> without) {
    return new OffsetRange(
        topic,
        topicId,
        partition,
        Math.min(from, end),
        Math.min(to, end),
        sharedWith.stream().filter(table -> !without.contains(table)).toList(),
        to <= end ? leaderEpoch : null);
  }

  /**
   * Joins ranges, given oldest first, that are of one partition and shared with the same tables.
   */
  public static List<OffsetRange> merged(List<OffsetRange> ranges) {
    Map<String, OffsetRange> merged = new LinkedHashMap<>();
    for (OffsetRange range : ranges) {
      // Each sharing table's own ledger shows how far it has come, and it resumes within the range.
      merged.merge(
          range.topic + " " + range.topicId + " " + range.partition + " " + range.sharedWith,
          range,
          (first, next) ->
              new OffsetRange(
                  first.topic,
                  first.topicId,
                  first.partition,
                  first.from,
                  next.to,
                  first.sharedWith,
                  next.leaderEpoch));
    }
    return List.copyOf(merged.values());
  }
}
