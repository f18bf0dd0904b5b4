package dev.varve.origins;

import static dev.varve.origins.Connector.NORTH;
import static dev.varve.origins.Connector.SOUTH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Horizons;
import dev.varve.testing.Story;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What retention has removed stays removed in a shard, and only there. */
@Tag("slow")
class ExpiredOriginsTest extends Story {
  @ParameterizedTest
  @ValueSource(strings = {"shop.orders", "public.orders"})
  void aTableThatBecomesAShardKeepsItsHorizon(String merged) {
    table("key: id");
    file(
        "a.json",
        NORTH.snapshot(1, "n", 1, 2, 3),
        NORTH.delete(2, 1),
        NORTH.insert(3, 2, "changed"));
    run();
    Horizons.apply(pipeline, "public.orders", Instant.ofEpochMilli(Connector.millis(9)));

    pipeline.settings("defaults: {key: id}\ntables: {" + merged + ": {from: ['*.public.orders']}}");
    if (merged.startsWith("public")) {
      sound(varve().rebuild(List.of(merged)));
    }
    file("b.json", NORTH.insert(1, 1, "again"), SOUTH.insert(1, 1, "s"));
    assertThat(problems(pipeline.run())).isEmpty();

    assertThat(query("select _shard, id, v, day(_valid_from) from " + merged + "__history"))
        .containsExactly("north | 2 | changed | 3", "north | 3 | n | 1", "south | 1 | s | 1");
    assertVerified();
  }
}
