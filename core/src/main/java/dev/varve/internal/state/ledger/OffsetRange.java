package dev.varve.internal.state.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serializable;
import java.util.List;

/**
 * The messages of a Kafka partition from one offset up to, but not including, another.
 *
 * @param topicId changes when a topic is deleted and made again
 * @param sharedWith other tables that have messages in the range
 */
public record OffsetRange(
    @JsonProperty("topic") String topic,
    @JsonProperty("topic_id") String topicId,
    @JsonProperty("partition") int partition,
    @JsonProperty("from") long from,
    @JsonProperty("to") long to,
    @JsonProperty("shared_with") List<String> sharedWith)
    implements Serializable {}
