package dev.varve.internal.state.changelog;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.internal.config.From;
import dev.varve.internal.config.TableOrigin;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a table's rows have come from. Its changelog's marker keeps this.
 *
 * @param origins in the order in which they came
 * @param takenOver the changelogs, by their ids, whose rows the table has taken over
 * @param heir null unless another table has taken over this one's rows
 */
public record KnownOrigins(
    @JsonProperty("origins") List<Known> origins,
    @JsonProperty("taken_over") List<String> takenOver,
    @JsonProperty("heir") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String heir)
    implements Serializable {
  public static final KnownOrigins NONE = new KnownOrigins(List.of(), List.of(), null);

  /**
   * One origin.
   *
   * @param shard empty in a table without shards
   * @param input the first of the batch that brought it
   * @param since null unless it was accepted in the place of its shard's earlier origins. Then the
   *     time of its first change, in microseconds
   */
  public record Known(
      @JsonProperty("origin") TableOrigin origin,
      @JsonProperty("shard") String shard,
      @JsonProperty("input") long input,
      @JsonProperty("since") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Long since)
      implements Serializable {}

  public boolean haveShards() {
    return origins.stream().anyMatch(known -> !known.shard().isEmpty());
  }

  public List<String> shards() {
    return origins.stream().map(Known::shard).distinct().toList();
  }

  /** Those of a shard that no other has taken the place of. The accepted one, if any, is first. */
  public List<Known> current(String shard) {
    List<Known> own = new ArrayList<>();
    for (Known known : origins) {
      if (known.shard().equals(shard)) {
        if (known.since() != null) {
          own.clear();
        }
        own.add(known);
      }
    }
    return own;
  }

  public KnownOrigins with(List<Known> others) {
    return new KnownOrigins(List.copyOf(others), takenOver, heir);
  }

  public KnownOrigins withHeir(@Nullable String table) {
    return new KnownOrigins(origins, takenOver, table);
  }

  /** The shard that an origin has had so far, else the one that {@code from} gives it. */
  public String shardOf(TableOrigin origin, From from) {
    return origins.stream()
        .filter(known -> known.origin().equals(origin) && !known.shard().isEmpty())
        .map(Known::shard)
        .findFirst()
        .orElseGet(() -> from.makesShards() || haveShards() ? from.shardOf(origin) : "");
  }

  /** The same origins, once all their rows have become one shard. */
  public KnownOrigins inShard(String shard) {
    return with(
        origins.stream()
            .map(old -> new Known(old.origin(), shard, old.input(), old.since()))
            .toList());
  }

  public KnownOrigins plus(Known next) {
    return with(Stream.concat(origins.stream(), Stream.of(next)).toList());
  }
}
