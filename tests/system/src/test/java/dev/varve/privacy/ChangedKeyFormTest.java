package dev.varve.privacy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.DropOptions;
import dev.varve.testing.Hashes;
import dev.varve.testing.Horizons;
import dev.varve.testing.PurgeStory;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * What the lake knows of erased and expired keys still holds once the key is hashed or computed.
 */
@Tag("slow")
class ChangedKeyFormTest extends PurgeStory {
  private static final String HEADER = "Op,ts,id,v";

  private void erase(String id) {
    varve().erase("items", List.of(Map.of("id", id)));
  }

  @Test
  void anErasedKeyStaysErasedThroughEachForm() {
    file(
        "items/a.csv",
        HEADER,
        "I,2024-03-01,1,a",
        "I,2024-03-01,2,planted",
        "I,2024-03-01,3,planted");
    run();
    erase("2");
    privacy("compute: {id: id + 1}");
    purge();
    assertThat(mirror("id"))
        .as("1 has become 2, and is not the erased key")
        .containsExactly("2", "4");

    erase("4");
    privacy("compute: {id: id + 1}, hash_columns: id");
    purge();
    file(
        "items/b.csv",
        HEADER,
        "U,2024-03-02,2,planted",
        "U,2024-03-02,3,planted",
        "U,never,3,planted",
        "I,2024-03-02,4,b");
    run();

    assertThat(mirror("id", "v"))
        .containsExactlyInAnyOrder(Hashes.of("2") + " | a", Hashes.of("5") + " | b");
    assertThat(traces()).isEmpty();
    assertVerified();
  }

  @Test
  void aNormalisedKeyIsGivenAsTheSourceHasIt() {
    privacy("compute: {id: \"nullif(upper(trim(id::text)), '')\"}, hash_columns: id");
    file("items/a.csv", HEADER, "I,2024-03-01,bo,a", "I,2024-03-01,Ada,planted");
    run();
    assertThat(varve().explain("items", Map.of("id", "Ada")).steps()).hasSize(1);
    erase("Ada");
    file("items/b.csv", HEADER, "U,2024-03-02,ada ,planted");
    run();

    assertThat(mirror("v")).containsExactly("a");
    assertThat(traces()).isEmpty();
  }

  @Test
  void soItDoesInATableThatBeginsAnewWithAHashedKey() {
    pipeline.hashKey("");
    file("items/a.csv", HEADER, "I,2024-03-01,1,a", "I,2024-03-01,2,planted");
    run();
    erase("2");
    varve().drop("items", DropOptions.defaults());
    pipeline.hashKey(Hashes.KEY);
    privacy("hash_columns: id");

    run();

    assertThat(mirror("v")).containsExactly("a");
  }

  @Test
  void oldInputRevivesNothingThatHasExpired() {
    file(
        "items/a.csv",
        HEADER,
        "I,2024-03-01,planted1,a",
        "I,2024-03-01,planted2,a",
        "U,2024-03-03,planted1,b",
        "D,2024-03-03,planted2,");
    run();
    Horizons.apply(pipeline, "main.items", Instant.parse("2024-03-05T00:00:00Z"));
    privacy("hash_columns: id");
    purge();

    file("items/again.csv", HEADER, "U,2024-03-02,planted1,old", "U,2024-03-02,planted2,old");
    run();

    assertThat(history("id", "v")).containsExactly(Hashes.of("planted1") + " | b | 3..");
    assertThat(traces()).isEmpty();
    assertVerified();
  }
}
