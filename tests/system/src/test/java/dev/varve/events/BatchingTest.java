package dev.varve.events;

import static dev.varve.events.Debezium.change;
import static dev.varve.events.Debezium.document;
import static dev.varve.events.Debezium.json;
import static dev.varve.events.Debezium.update;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.varve.RetractOptions;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.pipeline.source.events.json.ExactJson;
import dev.varve.testing.Story;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nested values and partial updates give the same tables wherever their events are cut. */
class BatchingTest extends Story {
  private static final int SEEDS = Integer.getInteger("varve.seeds", 3);
  private static final int FIRST_SEED = Integer.getInteger("varve.first_seed", 0);
  private static final int RUNS = 3;
  private static final List<String> NAMES = List.of("a", "b", "7", "2023");

  @Test
  void nestedValuesBecomeTextAsTheyWereWrittenAlsoAfterARetraction() {
    table("key: id");
    file(
        "a.json",
        change(
            "c",
            1,
            "{'id':1,'box':{'n':100,'in':{'x':1.50,'s':'a"
                + " 1.50'}},'all':[{'n':1},{'n':0.0000001}],'whole':{'b':1}}"),
        change("c", 1, "{'id':2,'box':{'n':2.50,'in':{'y':2}},'all':[],'whole':{'a':2.0}}"));
    run();
    file("more.json", change("c", 1, "{'id':4,'whole':{'c':null,'d':1}}"));
    run();
    file(
        "b.json",
        change("c", 2, "{'id':3,'box':{'n':'n/a','in':5},'all':[{'n':'x'}],'whole':true}"));
    run();
    String texts =
        "select box.n, box.in, all_[1].n, all_[2].n, whole from (select *, \"all\" as all_ from"
            + " items where id < 3)";
    List<String> written =
        List.of(
            json("100 | {'x':1.50,'s':'a 1.50'} | 1 | 0.0000001 | {'b':1}"),
            json("2.50 | {'y':2} | NULL | NULL | {'a':2.0}"));
    assertThat(query(texts)).isEqualTo(written);
    sound(varve().retract("items", RetractOptions.of("b.json")));
    assertThat(query("select box.n, box.in.x, whole.b from items"))
        .containsExactly("100.00 | 1.50 | 1", "2.50 | NULL | NULL", "NULL | NULL | NULL");
    sound(varve().retract("items", RetractOptions.of("a.json")));
    sound(varve().retract("items", RetractOptions.of("a.json", "b.json").withUndo(true)));
    assertThat(query(texts)).isEqualTo(written);
  }

  /** The types of so many events are decided in two steps. */
  @Test
  void soTheyDoWithinALargeBatch() {
    table("key: id");
    file(
        "a.json",
        IntStream.range(0, 5000)
            .mapToObj(
                id ->
                    change(
                        "c",
                        1,
                        "{'id':%d,'box':{'n':%s,'in':{'%s':1}}}"
                            .formatted(id, id == 0 ? "1" : "2.50", id == 0 ? "x" : "y")))
            .toArray(String[]::new));
    file("b.json", change("c", 2, "{'id':-1,'box':{'n':'n/a','in':5}}"));
    run();
    assertThat(query("select distinct box.n, box.in from items"))
        .containsExactly(json("1 | {'x':1}"), json("2.50 | {'y':1}"), "n/a | 5");
    sound(varve().retract("items", RetractOptions.of("b.json")));
    assertThat(query("select distinct box.n, box.in.x, box.in.y from items"))
        .containsExactly("1.00 | 1 | NULL", "2.50 | NULL | 1");
  }

  @Test
  void oracleNumbersAreDecodedWhetherDeclaredBeforeOrAfter() {
    String numbers = "{'id':%d,'n':{'scale':2,'value':'AfQ='},'d':{'scale':3,'value':'9g=='}}";
    table("key: id");
    file("a.json", change("c", 1, numbers.formatted(1)));
    run();
    table("key: id, columns: {n: long, d: 'decimal(9,2)'}");
    sound(varve().rebuild(List.of("items")));
    file("b.json", change("c", 1, numbers.formatted(2)));
    run();
    assertThat(mirror("id", "n", "d")).containsExactly("1 | 5 | -0.01", "2 | 5 | -0.01");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStructWithoutValuesIsNullAlsoInText(boolean cut) {
    table("key: id, columns: {kept: json}");
    file(
        "a.json",
        change("c", 1, "{'id':1,'top':{},'box':{'in':{'a':null},'n':1},'all':[{}],'kept':{}}"));
    if (cut) {
      run();
    }
    file("b.json", change("c", 2, "{'id':2,'top':'t','box':{'in':'t'},'all':['t']}"));
    run();
    assertThat(query("select top, box.in, \"all\"[1], kept from items"))
        .containsExactly("NULL | NULL | NULL | {}", "t | t | t | NULL");
  }

  @Test
  void anUpdatePutsAnEmptyStructIntoText() {
    pipeline.settings("");
    file(
        "a.json",
        document(1, "{'_id':1,'box':'t'}"),
        document(1, "{'_id':2,'box':{'a':1}}"),
        update(2, "2", "{'box.b':{}}", ""));
    run();
    assertThat(mirror("box")).containsExactly("t", json("{'a':1,'b':{}}"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theFirstValueDecidesWhichKindKeepsAFieldsName(boolean cut) {
    pipeline.settings("");
    file("a.json", document(1, "{'_id':1,'v':'t','n':1}"), document(1, "{'_id':2,'n':2.5}"));
    if (cut) {
      run();
    }
    file(
        "b.json",
        document(2, "{'_id':3,'v':1,'n':3}"),
        document(2, "{'_id':4,'v':5000000000,'n':5000000000}"));
    run();
    assertThat(mirror("_id", "v", "v__long", "n", "n__long"))
        .containsExactly(
            "1 | t | NULL | 1.0 | NULL",
            "2 | NULL | NULL | 2.5 | NULL",
            "3 | NULL | 1 | 3.0 | NULL",
            "4 | NULL | 5000000000 | NULL | 5000000000");
  }

  /** Each seed is a pair of tables: one gets all its events in the first run. */
  @ParameterizedTest
  @ValueSource(strings = {"text", "split"})
  @Tag("slow")
  void cutsMakeNoDifference(String policy) {
    table("on_type_conflict: " + policy);
    Map<String, List<List<String>>> batches = new TreeMap<>();
    for (int seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
      Random random = new Random(seed);
      List<String> events = seed % 3 == 0 ? rows(random) : documents(random);
      int first = 1 + random.nextInt(events.size() - 2);
      int second = first + 1 + random.nextInt(events.size() - first - 1);
      batches.put("whole" + seed, List.of(events));
      batches.put(
          "cut" + seed,
          List.of(
              events.subList(0, first),
              events.subList(first, second),
              events.subList(second, events.size())));
    }
    for (int run = 0; run < RUNS; run++) {
      for (Map.Entry<String, List<List<String>>> table : batches.entrySet()) {
        if (run < table.getValue().size()) {
          file(
              table.getKey() + "/" + run + ".json",
              table.getValue().get(run).stream()
                  .map(event -> event.replace("\"items\"", "\"" + table.getKey() + "\""))
                  .toArray(String[]::new));
        }
      }
      run();
    }
    for (int seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
      assertThat(versions("cut" + seed))
          .as("seed %d: %s", seed, batches.get("cut" + seed))
          .isNotEmpty()
          .isEqualTo(versions("whole" + seed));
    }
  }

  /** With each struct's members in the order of their names, since any order will do. */
  private List<String> versions(String table) {
    return query(
            "select to_json(h) from (select * exclude (_applied_at) from " + table + "__history) h")
        .stream()
        .map(row -> sorted(ExactJson.parse(row)).toString())
        .sorted()
        .toList();
  }

  private static Object sorted(JsonNode value) {
    if (value.isObject()) {
      Map<String, Object> members = new TreeMap<>();
      value.forEachEntry((name, member) -> members.put(name, sorted(member)));
      return members;
    }
    return value.isArray() ? value.valueStream().map(BatchingTest::sorted).toList() : value;
  }

  private static List<String> rows(Random random) {
    return IntStream.rangeClosed(1, 8)
        .mapToObj(
            day -> {
              ObjectNode row = object(random, 0).put("id", random.nextInt(3));
              return "{\"id\":" + row.get("id") + "}\t" + change("u", day, row.toString());
            })
        .toList();
  }

  /** As the server reports them, an update's paths lead only through what its document has. */
  private static List<String> documents(Random random) {
    Map<Integer, ObjectNode> stored = new HashMap<>();
    List<String> events = new ArrayList<>();
    for (int day = 1; day <= 12; day++) {
      int id = random.nextInt(3);
      if (!stored.containsKey(id)) {
        stored.put(id, object(random, 0));
        events.add(document(day, stored.get(id).deepCopy().put("_id", id).toString()));
        continue;
      }
      JsonNode parent = stored.get(id);
      String path = "";
      String name = segment(random, parent);
      while (child(parent, name).isContainerNode() && random.nextInt(4) > 0) {
        path += name + ".";
        parent = child(parent, name);
        name = segment(random, parent);
      }
      ObjectNode set = Json.object();
      String more = "";
      if (parent instanceof ObjectNode object && object.has(name) && random.nextInt(4) == 0) {
        object.remove(name);
        more = ",'removedFields':['" + path + name + "']";
      } else {
        JsonNode value = value(random, 1 + path.split("\\.").length, name);
        set.set(path + name, value);
        if (parent instanceof ObjectNode object) {
          object.set(name, value);
        } else if (child(parent, name).isMissingNode()) {
          ((ArrayNode) parent).add(value);
        } else {
          ((ArrayNode) parent).set(Integer.parseInt(name), value);
        }
      }
      events.add(update(day, String.valueOf(id), set.toString(), more));
    }
    return events;
  }

  private static String segment(Random random, JsonNode parent) {
    return parent.isArray()
        ? String.valueOf(random.nextInt(parent.size() + 1))
        : NAMES.get(random.nextInt(NAMES.size()));
  }

  private static JsonNode child(JsonNode parent, String name) {
    return parent.isArray() ? parent.path(Integer.parseInt(name)) : parent.path(name);
  }

  private static ObjectNode object(Random random, int depth) {
    ObjectNode object = Json.object();
    List<String> names = new ArrayList<>(NAMES);
    Collections.shuffle(names, random);
    names
        .subList(0, depth > 0 && random.nextInt(5) == 0 ? 0 : 1 + random.nextInt(3))
        .forEach(name -> object.set(name, value(random, depth + 1, name)));
    return object;
  }

  /** Most values of a name are of one kind, so that only some places end as text. */
  private static JsonNode value(Random random, int depth, String name) {
    int kind = random.nextInt(8) == 0 ? random.nextInt(5) : NAMES.indexOf(name);
    if (kind == 0 && depth < 3) {
      return object(random, depth);
    }
    if (kind == 1 && depth < 3) {
      ArrayNode array = Json.object().arrayNode();
      IntStream.range(0, random.nextInt(3))
          .forEach(i -> array.add(value(random, depth + 1, depth == 1 ? "a" : "7")));
      return array;
    }
    return kind == 4
        ? TextNode.valueOf("t" + random.nextInt(9))
        : DecimalNode.valueOf(BigDecimal.valueOf(random.nextInt(30) * 10L, random.nextInt(3)));
  }
}
