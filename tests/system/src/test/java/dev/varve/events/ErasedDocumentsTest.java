package dev.varve.events;

import static dev.varve.events.Debezium.change;
import static dev.varve.events.Debezium.document;
import static dev.varve.events.Debezium.update;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.EraseOptions;
import dev.varve.testing.Story;
import dev.varve.testing.Traces;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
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

  @Tag("slow")
  @Test
  void patchesGoWithTheDocumentOfANestedValue() {
    table("");
    file(
        "items/a.jsonl",
        document(1, "{'_id':1,'owners':[{'mail':'b'},{'mail':'a'}],'note':'secret'}"),
        document(1, "{'_id':2,'owners':[{'mail':'b'}],'note':'first'}"),
        update(2, "1", "{'note':'secret-two'}", ""),
        "{\"after\":{\"_id\":3,\"note\":\"secret\",\"owners\":[{\"mail\":\"a\"}],\"cut");
    run();
    varve().erase(EraseOptions.everywhere(List.of(Map.of("owners.mail", "a"))));
    file(
        "items/b.jsonl",
        update(3, "1", "{'note':'secret-three'}", ""),
        update(3, "2", "{'note':'second'}", ""));
    assertThat(run().notes().toString()).contains("dropped 1 partial update");

    assertThat(history("_id", "note")).containsExactly("2 | first | 1..3", "2 | second | 3..");
    assertThat(Traces.of("secret", pipeline.lakeFolder())).isEmpty();
    assertVerified();
  }

  @Tag("slow")
  @Test
  void rowsOfOneMessageAreErasedOneByOne() {
    table("key: id");
    String canal =
        "{'data':[{'id':'1','p':'a'},{'id':'2','p':'b'},{'id':'3','p':'c'}],'database':'main','table':'items',"
            + "'type':'INSERT','isDdl':false,'pkNames':['id'],'es':1709251200000,'ts':1709251200000}";
    file("items/a.jsonl", Debezium.json(canal));
    run();
    varve().erase("items", List.of(Map.of("id", "1")));
    varve().erase("items", List.of(Map.of("id", "2")));

    assertThat(mirror("id")).containsExactly("3");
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
