package dev.varve.privacy;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.TableReport;
import dev.varve.testing.Hashes;
import dev.varve.testing.Story;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HiddenColumnsTest extends Story {
  @BeforeEach
  void withKey() {
    pipeline.hashKey(Hashes.KEY);
  }

  @Test
  void aValueHasOneHashWhateverItsSourceOrWidth() {
    table("key: id, time: ts, hash_columns: [n, at, ok]");
    file("items/a.csv", "Op,ts,id,n,at,ok", "I,2024-03-01,1,1.50,2024-01-02 03:04:05.000000,TRUE");
    file(
        "items/b.csv",
        "Op;ts;id;n;at;ok",
        "I;2024-03-01;2;1,500;02.01.2024 03:04:05;true",
        "I;2024-03-01;5;2,5;;");
    parquet(
        "items/c.parquet",
        "SELECT 'I' AS Op, '2024-03-01' AS ts, 3 AS id, 1.5::DECIMAL(9,4) AS n, TIMESTAMP"
            + " '2024-01-02 03:04:05' AS at, true AS ok");
    run();
    String hashes =
        Stream.of("1.5", "2024-01-02 03:04:05", "true").map(Hashes::of).collect(joining(" | "));
    assertThat(mirror("n", "at", "ok"))
        .containsExactlyInAnyOrder(hashes, hashes, hashes, Hashes.of("2.5") + " | NULL | NULL");
  }

  @Test
  void beforeImagesAndRejectsHoldOnlyWhatTheRowsDo() {
    table(
        "key: id, time: ts, hash_columns: [id, email], exclude_columns: nino, columns: {n: long}");
    file(
        "items/a.csv",
        "Op,ts,id,email,nino,n,BI_id,BI_email,BI_nino",
        "I,2024-03-01,planted1,planted2,planted3,1,,,",
        "U,2024-03-02,planted4,planted5,planted6,2,planted1,planted2,planted3",
        "I,2024-03-02,planted7,planted8,planted9,many,,,",
        "I,2024-03-02,planted,planted,planted,1,,,,too,many");
    assertThat(String.join(" ", run().notes())).doesNotContain("planted");

    assertThat(mirror("id", "email"))
        .containsExactly(Hashes.of("planted4") + " | " + Hashes.of("planted5"));
    assertThat(query("select _before['email'] from items__changes where n = 2"))
        .containsExactly(Hashes.of("planted2"));
    assertThat(query("select file, row, raw ->> 'email', raw ->> 'n' from varve.rejects"))
        .containsExactly(
            "items/a.csv | 4 | " + Hashes.of("planted8") + " | many",
            "items/a.csv | 5 | NULL | NULL");
    for (String table : List.of("items__changes", "varve.rejects", "varve.ledger", "varve.runs")) {
      assertThat(query("select * from " + table)).noneMatch(row -> row.contains("planted"));
    }
  }

  @Test
  void nestedFieldsAreReachedInStructsListsMapsAndJsonText() {
    table(
        "key: id, time: ts, exclude_columns: ['*password*', doc.ssn], hash_columns: [people.email,"
            + " tags.phone]");
    parquet(
        "items/a.parquet",
        """
        SELECT 'I' AS Op, '2024-03-01' AS ts, 1 AS id, [{email: 'e', Password: 'planted', age: 3}] AS people,
               MAP {'phone': 'p', 'old_password': 'planted', 'a': 'b'} AS tags, {password: 'planted'} AS login,
               '{"ssn": "planted", "n": 1.50, "in": [{"password": "planted"}]}' AS doc,
               '{"password": "plant' AS cut, '{ "as": 1.0 }' AS other\
        """);
    run();
    assertThat(query("select to_json(people), to_json(tags), doc, cut, other from items"))
        .containsExactly(
            """
            [{"email":"%s","age":3}] | {"phone":"%s","a":"b"} | {"n":1.50,"in":[{}]} | NULL | { "as": 1.0 }\
            """
                .formatted(Hashes.of("e"), Hashes.of("p")));
    assertThat(pipeline.lake().types("main.items")).doesNotContainKey("login");
  }

  @Test
  void onlyIncludedColumnsAreKeptEvenIfTheSourceGainsOthers() {
    table("key: id, time: ts, include_columns: [id, 'n*', doc.city]");
    file(
        "items/a.csv",
        "Op,ts,id,name,x,doc",
        "I,2024-03-01,1,a,1,\"{\"\"city\"\":\"\"c\"\",\"\"street\"\":1}\"");
    run();
    file("items/b.csv", "Op,ts,id,name,x,y,doc", "I,2024-03-01,2,b,1,1,words");
    run();
    assertThat(pipeline.lake().types("main.items"))
        .containsOnlyKeys("id", "name", "doc", "_changed_at", "_applied_at");
    assertThat(mirror("id", "doc")).containsExactly("1 | {\"city\":\"c\"}", "2 | NULL");
  }

  @Test
  void aColumnStaysOutUnderEachOfItsNames() {
    table("key: id, time: ts, renames: {ssn: nino, pw: secret}, exclude_columns: [nino, pw]");
    file("items/a.csv", "Op,ts,id,SSN,secret,BI_nino", "I,2024-03-01,1,x,x,x");
    run();
    assertThat(pipeline.lake().types("main.items"))
        .containsOnlyKeys("id", "_changed_at", "_applied_at");
  }

  @Test
  void aTablesListsAddToTheDefaults() {
    pipeline.settings(
        """
        defaults: {key: id, time: ts, exclude_columns: [a, b]}
        tables: {items: {exclude_columns: [c, '!b']}}\
        """);
    file("items/a.csv", "Op,ts,id,a,b,c", "I,2024-03-01,1,1,1,1");
    run();
    assertThat(pipeline.lake().types("main.items")).containsKey("b").doesNotContainKeys("a", "c");
  }

  @Test
  void aNameThatNoTableHasIsReportedOnce() {
    table("key: id, time: ts, exclude_columns: [nino, passport, '*secert*']");
    file("items/a.csv", "Op,ts,id,v", "I,2024-03-01,1,1");
    file("people/a.csv", "Op,ts,id,nino", "I,2024-03-01,1,1");
    assertThat(pipeline.run().tables())
        .flatMap(TableReport::notes)
        .map(note -> note.replaceFirst("\\. If.*", ""))
        .containsExactly(
            "'*secert*' in exclude_columns matches no column of main.items, main.people. It may"
                + " still match fields within JSON text or maps, which this check does not see",
            "'passport' in exclude_columns matches no column of main.items, main.people");
  }

  @Test
  void aLikelyTypoStopsTheTableBeforeAnythingIsStored() {
    table("key: id, time: ts, hash_columns: emial");
    file("items/a.csv", "Op,ts,id,email", "I,2024-03-01,1,planted");
    assertThat(failingRun()).contains("names 'emial'", "'email' would be stored as it is");
    assertThat(pipeline.tables().exists("main.items__changes")).isFalse();
  }

  @Test
  void aHiddenColumnThatTheSourceRespellsStopsTheTable() {
    table("key: id, time: ts, hash_columns: email");
    file("items/a.csv", "Op,ts,id,email", "I,2024-03-01,1,a");
    run();
    file("items/b.csv", "Op,ts,id,E-Mail,emails", "I,2024-03-01,2,planted,3");
    assertThat(failingRun()).contains("new column 'E-Mail' looks like 'email'");

    table("key: id, time: ts, hash_columns: [email, e-mail]");
    assertThat(run().notes()).anyMatch(note -> note.startsWith("'emails' is stored as it is"));
  }

  @Test
  void aFileWhoseFieldsMayHaveMovedStaysPending() {
    String settings =
        "key: id, time: ts, columns: [ts, id, name, nino, city], exclude_columns: nino";
    table(settings);
    file("items/20240301-000000000.csv", "I,2024-03-01,1,planted,Leeds");
    file(
        "items/joined.csv",
        "Op,ts,id,name,nino",
        "I,2024-03-05,2,Ann,x",
        "Op,ts,id,nino,name",
        "I,2024-03-05,3,planted,Bo");
    assertThat(failingRun()).contains("fewer fields than 'columns'", "line 3 is its header again");

    pipeline.remove("items/joined.csv");
    table(settings + ", earlier_columns: {2024-03-02: [ts, id, nino, city]}");
    run();
    assertThat(mirror("id", "city")).containsExactly("1 | Leeds");
  }

  @Test
  void jsonIsFoundWithinAStringAndAfterAByteOrderMark() {
    table("key: id, time: ts, exclude_columns: '*password*'");
    parquet(
        "items/a.parquet",
        """
        SELECT 'I' AS Op, '2024-03-01' AS ts, 1 AS id, to_json('{"password":1,"a":2}')::VARCHAR AS twice,
               chr(65279) || '{"password":1}' AS marked\
        """);
    run();
    assertThat(mirror("twice", "marked")).containsExactly("\"{\\\"a\\\":2}\" | {}");
  }

  @Test
  void aNameThatIsAlsoANestedPathNeedsARename() {
    parquet(
        "items/a.parquet",
        "SELECT 'I' AS Op, '2024-03-01' AS ts, 1 AS id, 1 AS \"a.b\", {b: 2} AS a");
    assertThat(failingRun()).contains("'a.b' is both the name of a field and the path");
    table("key: id, time: ts, renames: {a.b: c}");
    run();
    assertThat(query("select c, a.c from items")).containsExactly("1 | 2");
  }

  @Test
  void neitherTheKeyNorTheTimeCanBeLeftOut() {
    file("items/a.csv", "Op,ts,id,v", "I,2024-03-01,1,1");
    table("key: id, time: ts, include_columns: v");
    assertThat(failingRun()).contains("leave out 'id', which is a part of its key");
    table("key: id, time: ts, hash_columns: ts");
    assertThat(failingRun()).contains("'ts' orders its changes");
  }

  @Test
  void anotherHashKeyStopsTheTable() {
    table("key: id, time: ts, hash_columns: id");
    file("items/a.csv", "Op,ts,id", "I,2024-03-01,1");
    run();
    file("items/b.csv", "Op,ts,id", "D,2024-03-02,1");
    pipeline.hashKey("another");
    assertThat(failingRun())
        .contains("hashed with another lake.hash_key")
        .doesNotContain(Hashes.KEY);
    pipeline.hashKey("");
    assertThatThrownBy(this::varve).hasMessageContaining("needs lake.hash_key");
    pipeline.hashKey(Hashes.KEY);
    run();
    assertThat(mirror("id")).isEmpty();
  }

  @Test
  void headerlessFilesAndReloadsAreProtectedToo() {
    table(
        "key: id, time: ts, columns: [ts, id, nino, email], exclude_columns: nino, hash_columns:"
            + " email");
    file("items/LOAD00000001.csv", "2024-03-01,1,x,a", "2024-03-01,2,x,b");
    file("items/20240302-000000000.csv", "U,2024-03-02,1,y,a");
    run();
    file("items/LOAD00000001.csv", "2024-03-05,1,z,a", "2024-03-05,2,z,c");
    run();
    assertThat(history("id", "email"))
        .containsExactlyInAnyOrder(
            "1 | " + Hashes.of("a") + " | 1..",
            "2 | " + Hashes.of("b") + " | 1..5",
            "2 | " + Hashes.of("c") + " | 5..");
    assertVerified();
  }
}
