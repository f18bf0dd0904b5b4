package dev.varve.events;

import static dev.varve.events.Debezium.change;
import static dev.varve.events.Debezium.document;
import static dev.varve.events.Debezium.json;
import static dev.varve.events.Debezium.key;
import static dev.varve.events.Debezium.mongo;
import static dev.varve.events.Debezium.postgres;
import static dev.varve.events.Debezium.typed;
import static dev.varve.events.Debezium.update;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunReport;
import dev.varve.testing.Command;
import dev.varve.testing.FreshLake;
import dev.varve.testing.Hashes;
import dev.varve.testing.Story;
import dev.varve.testing.Traces;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The privacy settings on events. Whatever must not be stored has "secret" in it. */
@Tag("slow")
class PrivateEventsTest extends Story {
  private static final String SECRET = "secret";

  private final StringBuilder told = new StringBuilder();
  private int files;

  @BeforeEach
  void hashKey() {
    pipeline.hashKey(Hashes.KEY);
  }

  @AfterEach
  void nothingHiddenIsKeptOrTold() {
    assertThat(told).doesNotContain(SECRET);
    assertThat(Traces.of(SECRET, pipeline.lakeFolder())).isEmpty();
  }

  @Test
  void columnsAndNestedFieldsAreLeftOutAndHashed() {
    table(
        "exclude_columns: [nino, '*password*', home.street], hash_columns: [email, n, pets.chip],"
            + " compute: {born: year(born)}, key: id, on_type_conflict: stop");
    inBatches(
        List.of(
            change(
                "c",
                1,
                "{'id':1,'nino':'secret1','email':'secret@a','n':1.50,'born':'1990-05-17','home':{'street':'secret"
                    + " St'}}"),
            change("c", 1, "{'id':2,'nino':7,'Old_Password':1,'old_password':2,'n':'x'}")),
        List.of(
            change(
                "c",
                2,
                "{'id':3,'nino':{'a':['secret']},'n':2,'home':{'street':'secret','city':'York','password':'secret'},'pets':[{'name':'Rex','chip':'secret2'},{'chip':5.0}],'text':'{\\'password\\':\\'secret\\',\\'a\\':1}'}")),
        List.of(change("u", 3, "{'id':2,'nino':'secret3','n':'x'}")));

    assertThat(query("select id, email, n, born, home, text from items"))
        .containsExactly(
            "1 | %s | %s | 1990 | NULL | NULL".formatted(Hashes.of("secret@a"), Hashes.of("1.5")),
            "2 | NULL | %s | NULL | NULL | NULL".formatted(Hashes.of("x")),
            json("3 | NULL | %s | NULL | {'city':'York'} | {'a':1}").formatted(Hashes.of("2")));
    assertThat(query("select unnest(pets).chip from items"))
        .containsExactlyInAnyOrder(Hashes.of("secret2"), Hashes.of("5"));
    assertThat(history("id")).hasSize(3);
    assertThat(told).containsOnlyOnce("matches no column").contains("'pets.chip' in hash_columns");
  }

  @Test
  void onlyIncludedFieldsStayOfEventsWithASchema() {
    String map = "{'field':'tags','type':'map','keys':{'type':'string'},'values':{'type':'int32'}}";
    String struct =
        "'type':'struct','fields':[{'field':'pin','type':'int32'},{'field':'n','type':'int32'},{'field':'note','type':'string'},%s]"
            .formatted(map);
    table("key: id, include_columns: [id, v.n, v.tags.a, v.tags.b], hash_columns: [v.tags.b]");
    inBatches(
        List.of(
            typed(1, struct, "{'pin':1,'n':1,'note':'secret','tags':{'a':1,'b':2,'secret':3}}")),
        List.of(typed(2, struct, "{'pin':2,'n':1,'note':'secret2','tags':{'a':1,'b':2}}")));

    assertThat(query("select v from items__history"))
        .containsExactly(json("{'n':1,'tags':{'a':'1','b':'%s'}}").formatted(Hashes.of("2")));
  }

  @Test
  void excludedValueThatDoesNotFitItsSchemaRejectsNothing() {
    table("key: id, exclude_columns: [v]");
    inBatches(List.of(typed(1, "'type':'int32'", "'secret'")));

    assertThat(mirror("id")).containsExactly("1");
  }

  @Test
  void hashedKeyFollowsDeletesTombstonesAndKeyChanges() {
    table("hash_columns: [id], where: length(v) = 1");
    inBatches(
        IntStream.rangeClosed(1, 5)
            .mapToObj(
                i -> keyed("secret" + i, change("c", 1, "{'id':'secret%d','v':'a'}".formatted(i))))
            .toList(),
        List.of(
            keyed("secret1", postgres("d", 2, 2, "{'id':'secret1','v':'secret'}", "null", "false")),
            keyed("secret1", "null"),
            keyed(
                "secret9",
                postgres(
                    "u",
                    3,
                    3,
                    "{'id':'secret2','v':'secret'}",
                    "{'id':'secret9','v':'b'}",
                    "false")),
            keyed("secret4", change("u", 4, "{'id':'secret4','v':'secret'}"))));
    file("3.json", keyed("secret3", "null"));
    run();

    assertThat(mirror("id", "v"))
        .containsExactlyInAnyOrder(Hashes.of("secret9") + " | b", Hashes.of("secret5") + " | a");
  }

  @Test
  void keyIsComputedFromColumnsThatTheMessagesKeyLacks() {
    table(
        "key: k, compute: {k: \"concat(upper(site), id)\"}, exclude_columns: [site], hash_columns:"
            + " [k]");
    inBatches(
        Stream.of("a", "b", "c")
            .map(id -> keyed(id, change("c", 1, "{'id':'%s','site':'secret'}".formatted(id))))
            .toList(),
        List.of(
            keyed("a", postgres("d", 2, 2, "{'id':'a','site':'secret'}", "null", "false")),
            keyed("a", "null"),
            keyed(
                "b",
                postgres(
                    "u",
                    3,
                    3,
                    "{'id':'b','site':'secret'}",
                    "{'id':'b','site':'secret2'}",
                    "false")),
            keyed("c", postgres("d", 4, 4, "{'id':'c','site':null}", "null", "false"))));

    assertThat(mirror("k")).containsExactlyInAnyOrder(Hashes.of("SECRET2b"), Hashes.of("SECRETc"));
    assertThat(query("select reason from varve.rejects"))
        .singleElement()
        .asString()
        .contains("computed from site, which this delete lacks");
  }

  @Test
  void messagesKeyCannotBeLeftOutOrMadeFromOtherColumns() {
    file("a.json", keyed("a", change("c", 1, "{'id':'a','site':'x'}")));

    table("compute: {id: site || id}");
    assertThat(failingRun()).contains("'compute' makes from 'site'");
    pipeline.inTasksOf("1KB");
    assertThat(failingRun()).as("from a task").contains("'compute' makes from 'site'");
    table("include_columns: [site]");
    assertThat(failingRun()).contains("leave out 'id', which is a part of its key");
  }

  @Test
  void partialUpdatesOfDocumentsLeaveNothingHidden() {
    table(
        "exclude_columns: [nino, home.street, pets.chip], hash_columns: [email, pets.name, codes],"
            + " compute: {big: n > 5}, where: land = 'GB'");
    inBatches(
        List.of(
            document(
                1,
                "{'_id':1,'land':'GB','n':1,'nino':'secret','email':7,'codes':['secret'],'home':{'street':'secret','city':'York'},'pets':[{'name':'secret1','chip':'secret','age':1}]}"),
            document(1, "{'_id':2,'land':'GB','n':1,'nino':3,'email':'secret@b'}"),
            document(1, "{'_id':3,'land':'GB'}")),
        List.of(
            update(
                2,
                "1",
                "{'nino':{'secret':1},'email':'secret@a','home.street':'secret','pets.0.chip':'secret','pets.1':{'name':'secret2','chip':4}}",
                ""),
            update(2, "2", "{'land':'FR','note':'secret'}", "")),
        List.of(
            update(
                3,
                "1",
                "{'n':9,'home':{'street':'secret','city':'Hull'}}",
                ",'removedFields':['nino']"),
            update(4, "1", "{'nino':'secret'}", ""),
            update(5, "1", "{'codes.1':'secret'}", ""),
            key("3") + mongo("d", 5, "\"after\":null")));

    assertThat(
            query(
                "select _id, email, big, home.city, pets[1].age, pets[1].name, pets[2].name, codes"
                    + " from items"))
        .containsExactly(
            "1 | %s | true | Hull | 1 | %s | %s | %s"
                .formatted(
                    Hashes.of("secret@a"),
                    Hashes.of("secret1"),
                    Hashes.of("secret2"),
                    Hashes.of("[\"secret\"]")));
    assertThat(history("_id", "big"))
        .containsExactly(
            "1 | false | 1..2",
            "1 | false | 2..3",
            "1 | true | 3..",
            "2 | false | 1..2",
            "3 | NULL | 1..5");
    assertThat(query("select reason from varve.rejects"))
        .singleElement()
        .asString()
        .contains("a part of a hashed value");
  }

  @Test
  void rareFieldsOfDocumentsDoNotEscapeIntoTheSharedColumn() {
    table("exclude_columns: [nino, 'session_*'], hash_columns: [email, home.zip]");
    inBatches(
        IntStream.range(0, 600)
            .mapToObj(
                i -> document(1, "{'_id':%1$d,'f%1$d':1,'session_%1$d':'secret'}".formatted(i)))
            .toList(),
        List.of(
            document(
                2, "{'_id':0,'a':1,'nino':'secret','email':'secret@a','home':{'zip':'secret1'}}")));

    assertThat(query("select email, home.zip, _extra from items where _id = 0"))
        .containsExactly(Hashes.of("secret@a") + " | " + Hashes.of("secret1") + json(" | {'a':1}"));
  }

  @Test
  void stricterSettingsReachTheFieldsThatShareAColumn() {
    table("");
    file(
        "a.json",
        IntStream.range(0, 600)
            .mapToObj(i -> document(1, "{'_id':%1$d,'f%1$d':1}".formatted(i)))
            .toArray(String[]::new));
    file(
        "b.json",
        document(2, "{'_id':0,'a':1,'nino':'secret','email':'secret@a'}"),
        update(3, "0", "{'nino':'secret2'}", ""));
    run();

    table("exclude_columns: [nino], hash_columns: [email]");
    assertThat(failingRun()).contains("rebuild");
    assertThat(Command.varve("rebuild", "items", "--yes", "-c", pipeline.settingsFile()).status())
        .isZero();

    assertThat(query("select _extra from items where _id = 0"))
        .containsExactly(json("{'a':1,'email':'%s'}").formatted(Hashes.of("secret@a")));
  }

  @Test
  void rejectIsProtectedOnceWhenItIsTriedAgain() {
    String settings =
        "key: id, hash_columns: [id, home.zip], compute: {m: m + 1}, exclude_columns: [nino],"
            + " columns: {n: %s}";
    String row =
        "{'id':'secret%d','n':%d,'m':1,'nino':'secret','home':{'zip':'secret','city':'York'}}";
    table(settings.formatted("int"));
    String last = change("c", 2, row.formatted(3, 1));
    String lines =
        change("c", 1, row.formatted(1, 1))
            + "\n"
            + change("c", 1, row.formatted(2, 1L << 40))
            + "\n";
    pipeline.write("a.json", lines + last.substring(0, last.indexOf("home")));
    told.append(pipeline.run());
    assertThat(Traces.of(SECRET, pipeline.lakeFolder())).isEmpty();

    table(settings.formatted("bigint"));
    pipeline.write("a.json", lines + last + "\n");
    told.append(pipeline.run()).append(varve().retry(List.of(), null));

    assertThat(query("select id, m, home.zip from items"))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(1, 2, 3)
                .map(i -> Hashes.of("secret" + i) + " | 2 | " + Hashes.of("secret"))
                .toList());
  }

  @Test
  void otherToolsMessagesAreProtectedAlike() {
    pipeline.settings(
        "defaults: {key: id, include_columns: [id, email, n], hash_columns: [id, email], compute:"
            + " {n: n + 1}}");
    String dms =
        "{'data':%s,'metadata':{'timestamp':'2024-03-0%dT00:00:00Z','record-type':'data','operation':'%s','schema-name':'main','table-name':'dms'}}";
    String gate =
        "{'table':'main.gate','op_type':'%s','op_ts':'2024-03-0%d"
            + " 00:00:00','pos':'0000000000000000000%2$d',%s}";
    String row = "{'id':'secret1','email':'secret@a','nino':'secret','n':1}";
    String moved = row.replace("secret1", "secret2");
    String maxwell =
        "{'database':'main','table':'maxwell','type':'%s','ts':170925120%d,'data':%s%s}";
    String canal =
        "{'database':'main','table':'canal','isDdl':false,'type':'%s','es':170925120%d000,'sql':'secret','data':[%s],'old':%s}";
    String flat = ",'__op':'%s','__db':'main','__table':'flat','__ts_ms':170925120%d000}";
    inBatches(
        List.of(
            json(dms.formatted(row, 1, "insert")),
            json(gate.formatted("I", 1, "'after':" + row)),
            json(maxwell.formatted("insert", 1, row, "")),
            json(canal.formatted("INSERT", 1, row, "null")),
            json(row.replace("}", flat.formatted("c", 1)))),
        List.of(
            json(
                dms.formatted(
                    moved.replace("}", ",'BI_id':'secret1','BI_nino':'secret'}"), 2, "update")),
            json(
                gate.formatted(
                    "U", 2, "'before':{'id':'secret1'},'after':{'id':'secret2','nino':'secret'}")),
            json(maxwell.formatted("update", 2, moved, ",'old':{'id':'secret1','nino':'secret'}")),
            json(canal.formatted("UPDATE", 2, moved, "[{'id':'secret1','email':'secret'}]")),
            json(row.replace("}", flat.formatted("d", 2))),
            json(moved.replace("}", flat.formatted("c", 2)))));

    for (String table : List.of("dms", "gate", "maxwell", "canal", "flat")) {
      assertThat(query("select id, email, n from " + table))
          .as(table)
          .containsExactly(Hashes.of("secret2") + " | " + Hashes.of("secret@a") + " | 2");
    }
  }

  @Test
  void snapshotOfAShardDeletesOnlyItsOwnRows() {
    pipeline.settings(
        "tables: {items: {from: ['*.main.items'], key: id, hash_columns: [id], where: v < 5}}");
    UnaryOperator<String> other = line -> line.replace(json("'db':'x'"), json("'db':'y'"));
    inBatches(
        List.of(
            change("c", 1, "{'id':'secret1','v':1}"),
            change("c", 1, "{'id':'secret2','v':1}"),
            change("c", 1, "{'id':'secret3','v':1}"),
            other.apply(change("c", 1, "{'id':'secret1','v':1}"))),
        List.of(
            postgres("r", 2, 2, "null", "{'id':'secret1','v':7}", "first"),
            postgres("r", 2, 2, "null", "{'id':'secret2','v':2}", "true"),
            postgres("r", 2, 2, "null", "{'id':'secret3','v':3}", "last")));

    assertThat(mirror("_shard", "v")).containsExactly("x | 2", "x | 3", "y | 1");
  }

  @Test
  void rejectsKeepNoHiddenValueUnderAnyTable() {
    pipeline.settings(
        "defaults: {key: id, columns: {id: int, n: int, born: date}}\n"
            + "tables: {items: {exclude_columns: [nino], hash_columns: [born]}}");
    UnaryOperator<String> open = line -> line.replace("items", "open");
    inBatches(
        List.of(
            change("c", 1, "{'id':1,'nino':'secret','n':'many','born':'secret'}"),
            change("secret", 1, "{'id':2,'nino':'secret'}"),
            change("c", 1, "{'id':null,'nino':'secret'}"),
            open.apply(change("x", 1, "{'id':1,'v':'harmless'}")),
            change("c", 1, "{'id':3,'nino':secret}"),
            json(
                "{'action':'I','schema':'main','table':'items','columns':[{'name':'nino','value':'secret'}]}"),
            json("{'after':{'id':4,'nino':'secret")));

    assertThat(query("select row, raw like '%many%', raw like '%harmless%' from varve.rejects"))
        .containsExactly(
            "1 | true | false",
            "2 | NULL | NULL",
            "3 | NULL | NULL",
            "4 | false | true",
            "5 | NULL | NULL",
            "6 | NULL | NULL",
            "7 | NULL | NULL");
  }

  @Test
  void oldValuesOfATableWithoutAKeyAreNotKept() {
    table("mode: append, exclude_columns: [doc.pin]");
    inBatches(
        List.of(
            postgres(
                "u",
                1,
                1,
                "{'id':1,'doc':'{\\'pin\\':\\'secret\\'}'}",
                "{'id':1,'doc':null}",
                "false")));

    assertThat(mirror("id")).containsExactly("1");
  }

  private static String keyed(String id, String value) {
    return json("{'id':'%s'}\t").formatted(id) + value;
  }

  /** Runs after each file, and expects the tables that one run over them all gives. */
  @SafeVarargs
  private void inBatches(List<String>... batches) {
    Set<String> tables = new TreeSet<>();
    for (List<String> lines : batches) {
      file(++files + ".json", lines.toArray(String[]::new));
      RunReport report = pipeline.run();
      assertThat(report.problems()).isEmpty();
      assertThat(problems(report).lines()).allMatch(line -> line.contains("reject"));
      report.tables().forEach(table -> tables.add(table.table()));
      told.append(report);
    }
    if (batches.length > 1) {
      FreshLake.assertSame(pipeline, List.copyOf(tables));
    }
    assertVerified();
  }
}
