package dev.varve.events;

import static dev.varve.events.Debezium.change;
import static dev.varve.events.Debezium.document;
import static dev.varve.events.Debezium.update;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Story;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Erasing keys that came in events. */
class ErasedDocumentsTest extends Story {
  @ParameterizedTest
  @CsvSource({"_id, NULL | 1 | text | 3", "_id__string, 1 | NULL | number | 2"})
  void numberAndTextAreDifferentIds(String column, String left) {
    table("");
    file("items/a.jsonl", document(1, "{'_id':1,'kind':'number','n':0}"));
    run();
    file("items/b.jsonl", document(2, "{'_id':'1','kind':'text','n':0}"));
    run();

    varve().erase("items", List.of(Map.of(column, "1")));
    file("items/c.jsonl", update(3, "1", "{'n':2}", ""), update(3, "'1'", "{'n':3}", ""));
    run();

    assertThat(mirror("_id", "_id__string", "kind", "n")).containsExactly(left);
    assertVerified();
  }

  @Test
  void unreadableEventGoesByItsOwnKey() {
    table("key: id");
    file(
        "items/a.jsonl",
        change("c", 1, "{'id':'a'}"),
        change("?", 2, "{'id':'a'}"),
        change("?", 2, "{'id':'a,b'}"),
        change("?", 2, "{'owner':{'id':'a'},'id':'c'}"),
        "{\"after\":{\"id\":\"a\",\"cut",
        change("c", 3, "{'id':'d'}"));
    run();

    assertThat(varve().erase("items", List.of(Map.of("id", "a"))).rejects()).isEqualTo(2);
    assertThat(query("select row from varve.rejects")).containsExactly("3", "4");
  }
}
