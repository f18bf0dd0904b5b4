package dev.varve.events;

import static dev.varve.events.Debezium.document;
import static dev.varve.events.Debezium.json;
import static dev.varve.events.Debezium.key;
import static dev.varve.events.Debezium.mongo;
import static dev.varve.events.Debezium.quoted;
import static dev.varve.events.Debezium.update;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Format;
import dev.varve.testing.Pipeline;
import dev.varve.testing.Story;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DocumentsTest extends Story {
  @BeforeEach
  void noSettings() {
    pipeline.settings("");
  }

  @Test
  void endlessPathsAndNumbersAreRejected() {
    file(
        "a.json",
        document(1, "{'_id':1}"),
        update(2, "1", "{'" + "a.".repeat(20_000) + "a':1}", ""),
        document(1, "{'_id':2,'n':{'$numberDecimal':'" + "1".repeat(200_000) + "'}}"));

    run();

    assertThat(pipeline.lake().lines("varve.rejects", "reason"))
        .containsExactlyInAnyOrder(
            "it names a field that is more than 200 levels deep",
            "it has a number of more than 150000 digits");
  }

  @Test
  void extendedJsonIsReadInAllItsForms() {
    file(
        "a.json",
        document(
            1,
            "{'_id':{'$oid':'64b1f0c2a1b2c3d4e5f60718'},'n':{'$numberLong':'1'},'at':{'$date':1000},'b':{'$binary':'AP8=','$type':'00'},'d':{'$numberDecimal':'0.10'},'r':{'$regex':'a','$options':'i'}}"),
        document(
            1,
            "{'_id':'two','n':{'$numberInt':'2'},'at':{'$date':{'$numberLong':'-1000'}},'b':{'$binary':{'base64':'AQ==','subType':'00'}},'r':{'$regularExpression':{'pattern':'b','options':''}}}"),
        document(
            1,
            "{'_id':'three','n':3,'at':{'$date':'2024-03-01T10:00:00Z'},'u':{'$binary':{'base64':'AAAAAAAAAAAAAAAAAAAAAQ==','subType':'04'}}}"));
    run();

    assertThat(mirror("n", "at", "b", "d", "r", "u"))
        .containsExactly(
            "1 | 1970-01-01T00:00:01Z | 00ff | 0.10 | /a/i | NULL",
            "2 | 1969-12-31T23:59:59Z | 01 | NULL | /b/ | NULL",
            "3 | 2024-03-01T10:00:00Z | NULL | NULL | NULL | 00000000-0000-0000-0000-000000000001");
  }

  @Test
  void numberAndTextIdsAreDifferentKeys() {
    file(
        "a.json",
        document(1, "{'_id':{'$numberLong':'1'},'v':'number'}"),
        document(1, "{'_id':2,'v':'other'}"));
    run();
    file(
        "b.json",
        document(2, "{'_id':'1','v':'text'}"),
        key("2") + mongo("d", 2, "\"after\":null"));
    run();

    assertThat(mirror("_id", "_id__string", "v"))
        .containsExactly("1 | NULL | number", "NULL | 1 | text");
    assertVerified();
  }

  @Test
  void partialUpdatesApplyInOrderWhateverOrderTheyArriveIn() {
    file(
        "c.json",
        update(
            4, "1", "{'items.0.qty':9,'address.zip':'n/a'}", ",'removedFields':['address.city']"));
    run();
    file(
        "b.json",
        update(
            3,
            "1",
            "{'items.1':{'sku':'c','qty':3},'price':0.5}",
            ",'truncatedArrays':[{'field':'items','size':1}]"));
    run();
    file(
        "a.json",
        document(
            1,
            "{'_id':1,'blob':{'$binary':'XA==','$type':'00'},'sum':{'$numberDecimal':'12345678901234567.89'},'price':1,'address':{'city':'Leeds','zip':'LS1'},'items':[{'sku':'a','qty':1},{'sku':'b','qty':2},{'sku':'x'}]}"));
    run();

    assertThat(
            query(
                "select price, address.city, address.zip, len(items), items[1].sku, items[1].qty,"
                    + " items[2].sku, blob, sum from items"))
        .containsExactly("0.5 | NULL | n/a | 2 | a | 9 | c | 5C | 12345678901234567.89");
    assertThat(history("price")).containsExactly("0.5 | 3..4", "0.5 | 4..", "1.0 | 1..3");
    assertVerified();
  }

  /** The whole rows take several files, and with tasks this small they are folded by reference. */
  @Test
  void eachPushMakesAVersionWithTheArraySoFar() {
    pipeline.settings("tuning: {task_rows: 10}");
    file("a.json", document(1, "{'_id':1,'title':'list','items':['0']}"));
    run();
    String padding = " ".repeat(200);
    file(
        "b.json",
        IntStream.rangeClosed(1, 200)
            .mapToObj(
                n -> update(1 + n, "1", "{'items.%1$d':'%1$d%2$s'}".formatted(n, padding), ""))
            .toArray(String[]::new));
    run();

    assertThat(query("select title, len(items), list_sum(items::int[])::int from items__history"))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.rangeClosed(0, 200)
                .mapToObj(n -> "list | " + (n + 1) + " | " + n * (n + 1) / 2)
                .toList());
    assertVerified();
  }

  @Test
  void updateMovesAValueBetweenAFieldAndItsSibling() {
    file("a.json", document(1, "{'_id':1,'size':5,'box':{'w':1}}"));
    run();
    file("b.json", update(2, "1", "{'size':'large','box.w':'wide'}", ""));
    run();
    assertThat(query("select size, size__string, box.w, box.w__string from items"))
        .containsExactly("NULL | large | NULL | wide");

    file("c.json", update(3, "1", "{'size':6}", ",'removedFields':['box.w']"));
    run();
    assertThat(query("select size, size__string, box from items"))
        .containsExactly("6 | NULL | NULL");
  }

  @Test
  void oplogPatchesAreApplied() {
    String filter = ",\"filter\":" + quoted("{'_id':1}");
    file(
        "a.json",
        document(1, "{'_id':1,'a':1,'b':2,'c':{'d':[1,2]}}"),
        mongo(
            "u", 2, "\"patch\":" + quoted("{'$v':1,'$set':{'a':5},'$unset':{'b':true}}") + filter),
        mongo(
            "u",
            3,
            "\"patch\":"
                + quoted("{'$v':2,'diff':{'i':{'e':7},'sc':{'sd':{'a':true,'u1':9}}}}")
                + filter));
    run();

    assertThat(query("select a, b, c.d, e from items")).containsExactly("5 | NULL | [1,9] | 7");
  }

  @Test
  void digitsAreANameUnlessTheFieldIsAnArray() {
    file("a.json", update(2, "1", "{'sales.2024':2}", ""));
    run();
    file(
        "b.json",
        document(1, "{'_id':1,'sales':{'2023':1},'months':{},'tags':[]}"),
        update(3, "1", "{'months.3':3,'tags.0':4}", ""));
    run();
    assertThat(query("select to_json(sales), to_json(months), tags from items"))
        .containsExactly(json("{'2024':2,'2023':1} | {'3':3} | [4]"));
  }

  @Test
  void namesWithDotsAreFoundInStructsAndInJson() {
    table("columns: {text: json}");
    file("a.json", document(1, "{'_id':1,'a.b':1,'hosts':{'x.com':1},'text':{'x.com':1}}"));
    run();
    file(
        "b.json",
        update(
            2, "1", "{'a.b':2,'hosts.x.com':3,'hosts.y.org':4,'text.x.com':5,'text.y.org':6}", ""));
    run();
    assertThat(query("select \"a.b\", to_json(hosts), text from items"))
        .containsExactly(json("2 | {'x.com':3,'y.org':4} | {'x.com':5,'y.org':6}"));
  }

  /** An Iceberg table cannot have both fields. */
  @Test
  void dottedPathMeansWhatItsDocumentHas() {
    pipeline = Pipeline.in(folder, Format.DELTA).settings("");
    file("a.json", document(1, "{'_id':1,'a.b':1}"), document(1, "{'_id':2,'a':{'b':2}}"));
    run();
    file("b.json", update(2, "1", "{'a.b':1.5}", ""), update(2, "2", "{'a.b':7}", ""));
    run();
    assertThat(query("select _id, \"a.b\", a.b from items"))
        .containsExactly("1 | 1.5 | NULL", "2 | NULL | 7.0");
    file(
        "c.json",
        document(3, "{'_id':3,'a.b':1,'a':{'b':2}}"),
        update(4, "3", "{'a.b':8}", ",'disambiguatedPaths':{'a.b':['a.b']}"));
    run();
    assertThat(query("select \"a.b\", a.b from items where _id = 3")).containsExactly("8.0 | 2.0");
    file("d.json", update(5, "3", "{'a.b':9}", ""));
    assertThat(failingRun()).contains("'a.b', which can mean [a, b] or [a.b]");
  }

  @Test
  void updateOfARejectedDocumentMakesNoRow() {
    file(
        "a.json",
        document(1, "{'_id':1,'n':1,'N':2}"),
        update(2, "1", "{'v':5}", ""),
        document(1, "{'_id':2,'n':3}"));
    pipeline.run();
    assertThat(history("_id", "n", "v")).containsExactly("2 | 3 | NULL | 1..");
    file("b.json", document(1, "{'_id':1,'n':1}"));
    run();
    assertThat(mirror("_id", "n", "v")).containsExactly("1 | 1 | 5", "2 | 3 | NULL");
    assertVerified();
  }

  @Test
  void updateThatSpellsAFieldOtherwiseIsRejected() {
    file(
        "a.json",
        document(1, "{'_id':1,'userId':1,'box':{'maxW':1}}"),
        update(2, "1", "{'userid':2}", ""));
    pipeline.run();
    file("b.json", update(3, "1", "{'box.maxw':3}", ""));
    pipeline.run();
    assertThat(query("select userId, box.maxW from items")).containsExactly("1 | 1");
    assertThat(query("select reason from varve.rejects where raw like '%updatedFields%'"))
        .hasSize(2)
        .allMatch(reason -> reason.contains("letter case"));
    table("renames: {userid: userId, box.maxw: box.maxW}");
    sound(varve().retry(List.of(), null));
    assertThat(query("select userId, box.maxW from items")).containsExactly("2 | 3");
  }

  @Test
  void doublesBecomeTextAsTheyWereRead() {
    table("on_type_conflict: text");
    file(
        "a.json",
        document(1, "{'_id':1,'n':90}"),
        document(1, "{'_id':2,'n':1.5}"),
        document(1, "{'_id':3,'n':1.0E10}"));
    run();
    file("b.json", document(1, "{'_id':4,'n':'n/a'}"), document(1, "{'_id':5,'n':1.0E10}"));
    run();
    assertThat(mirror("n")).containsExactly("1.0E10", "1.0E10", "1.5", "90", "n/a");
  }

  @Test
  void emptyListTakesItsTypeLater() {
    file("a.json", document(1, "{'_id':1,'tags':[],'none':{}}"));
    run();
    file("b.json", document(1, "{'_id':2,'tags':[]}"));
    run();
    file("c.json", document(1, "{'_id':3,'tags':[5]}"));
    run();

    assertThat(pipeline.lake().types("main.items")).containsEntry("tags", "list<int>");
    assertThat(mirror("tags")).containsExactly("[5]", "[]", "[]");
  }

  @Test
  void fieldWhoseNamesAreDataBecomesJsonAndCanStillBePatched() {
    file("a.json", document(1, "{'_id':0,'seen':{'u0':0}}"));
    run();
    file(
        "b.json",
        IntStream.range(1, 300)
            .mapToObj(i -> document(1, "{'_id':%1$d,'seen':{'u%1$d':%1$d}}".formatted(i)))
            .toArray(String[]::new));
    assertThat(run().notes()).anyMatch(note -> note.contains("'seen'") && note.contains("JSON"));
    file("c.json", update(2, "7", "{'seen.other':true}", ""));
    run();

    assertThat(query("select seen from items where _id in (0, 7)"))
        .containsExactly("{\"u0\":0}", "{\"u7\":7,\"other\":true}");
  }

  @Test
  void topLevelNamesPastTheLimitShareOneJsonColumn() {
    file(
        "a.json",
        IntStream.range(0, 600)
            .mapToObj(i -> document(1, "{'_id':%1$d,'kind':'x','f%1$d':%1$d}".formatted(i)))
            .toArray(String[]::new));
    run();
    file("b.json", update(2, "7", "{'f8':1,'kind':'y'}", ""));
    run();

    assertThat(pipeline.lake().types("main.items"))
        .containsOnlyKeys("_id", "kind", "_extra", "_changed_at", "_applied_at");
    assertThat(query("select kind, _extra from items where _id = 7"))
        .containsExactly("y | {\"f7\":7,\"f8\":1}");
  }

  @Test
  void fieldCanBeDeclaredJson() {
    table("columns: {attrs: json, box.inner: json}");
    file("a.json", document(1, "{'_id':1,'attrs':{'a':[1,'x']},'box':{'n':1,'inner':{'b':null}}}"));
    run();

    assertThat(query("select attrs, box.n, box.inner from items"))
        .containsExactly("{\"a\":[1,\"x\"]} | 1 | {\"b\":null}");
  }
}
