package dev.varve.events;

import static dev.varve.events.Debezium.change;
import static dev.varve.events.Debezium.document;
import static dev.varve.events.Debezium.key;
import static dev.varve.events.Debezium.update;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RetractOptions;
import dev.varve.testing.Horizons;
import dev.varve.testing.Story;
import dev.varve.testing.Traces;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Retention of rows that came in events. */
@Tag("slow")
class ExpiredEventsTest extends Story {
  @Test
  void aPartialUpdateStatesItsWholeDocumentFromThenOn() {
    table("");
    file(
        "items/a.jsonl",
        document(1, "{'_id':1,'name':'secret','n':1,'home':{'town':'Ely','zip':'secret'}}"));
    file("items/b.jsonl", update(2, "1", "{'name':'Ann','home.zip':'CB7'}", ""));
    file("items/c.jsonl", update(12, "1", "{'n':2}", ""));
    run();
    List<String> kept =
        query("select name, n, home, _valid_from from items__history where name = 'Ann'");

    Horizons.apply(pipeline, 9);
    assertThat(Traces.of("secret", pipeline.lakeFolder())).isEmpty();
    assertVerified();
    file("items/d.jsonl", update(13, "1", "{'extra':2}", ""));
    run();
    assertThat(sound(varve().retract("items", RetractOptions.of("items/d.jsonl"))).notes())
        .anyMatch(note -> note.startsWith("Logged all"));

    assertThat(query("select name, n, home, _valid_from from items__history"))
        .hasSize(2)
        .isEqualTo(kept);
    assertVerified();
  }

  @Test
  void anOldTombstoneThatIsSentAgainLeavesTheLaterRow() {
    table("key: id");
    String key = "{\"id\":1}\t";
    String[] old = {
      key + change("c", 1, "{'id':1,'v':'secret'}"),
      key + Debezium.postgres("d", 2, 2, "{'id':1}", "null", "false"),
      key + "null"
    };
    file("items/a.jsonl", old);
    file("items/b.jsonl", key + change("c", 3, "{'id':1,'v':'back'}"));
    run();
    Horizons.apply(pipeline, 9);

    file("items/c.jsonl", old);
    run();

    assertThat(history("id", "v")).containsExactly("1 | back | 3..");
    assertVerified();
  }

  @ParameterizedTest
  @ValueSource(strings = {"key: id", "mode: append"})
  void rowsThatATruncateEndedGo(String settings) {
    table(settings);
    file(
        "items/a.jsonl",
        change("c", 1, "{'id':1,'v':'secret'}"),
        change("t", 2, "null"),
        change("c", 3, "{'id':2,'v':'b'}"));
    run();

    assertThat(Horizons.apply(pipeline, 9).versions()).isEqualTo(1);
    assertThat(Traces.of("secret", pipeline.lakeFolder())).isEmpty();
    file("items/again.jsonl", change("c", 1, "{'id':1,'v':'secret'}"));
    run();
    Horizons.apply(pipeline, 9);

    assertThat(history("id", "v")).containsExactly("2 | b | 3..");
    assertVerified();
  }
}
