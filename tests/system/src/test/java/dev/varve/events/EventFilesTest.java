package dev.varve.events;

import static dev.varve.events.Debezium.change;
import static dev.varve.events.Debezium.day;
import static dev.varve.events.Debezium.json;
import static dev.varve.events.Debezium.postgres;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunOptions;
import dev.varve.TableReport;
import dev.varve.testing.Story;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecordBuilder;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class EventFilesTest extends Story {
  private static final String KEY = "{\"id\":1}\t";

  @BeforeEach
  void keyOnly() {
    table("key: id");
  }

  @Test
  void keyComesFromTheMessagesAndIsRemembered() {
    pipeline.settings("");
    file("a.txt", KEY + change("c", 1, "{'id':1,'v':'a'}"));
    run();
    file("b.json", change("u", 2, "{'id':1,'v':'b'}"));
    run();

    assertThat(history("id", "v")).containsExactly("1 | a | 1..2", "1 | b | 2..");
  }

  @Test
  void aFirstBacklogHasItsSingleChangesCopiedAndTheOthersFolded() {
    pipeline.settings("defaults: {key: id}\ntuning: {test_shortcuts: {small_load_rows: 0}}");
    file(
        "a.json",
        change("c", 1, "{'id':1,'v':'a'}"),
        change("c", 2, "{'id':2,'v':'b'}"),
        change("u", 3, "{'id':2,'v':'c'}"),
        postgres("d", 4, 4, "{'id':3}", "null", "false"));

    assertThat(pipeline.run(RunOptions.defaults().withDryRun(true)).tables().get(0).notes())
        .anyMatch(
            note ->
                note.contains(
                    "copy the only change of 1 key into history and mirror, and fold all events of"
                        + " 2 other keys"));
    run();
    assertThat(history("id", "v")).containsExactly("1 | a | 1..", "2 | b | 2..3", "2 | c | 3..");
  }

  @Test
  void anUnreadableFileIsNoProblemOfARunThatLeavesItsTableOut() throws IOException {
    String ofItems = change("c", 1, "{'id':1}") + "\n";
    String ofOthers = ofItems.replace("items", "others");
    pipeline.write("topic/good.json", ofItems);
    unreadableAfter("others/a.json", "");
    unreadableAfter("dump/others.json", ofOthers);
    unreadableAfter("dump/items.json", ofItems);
    unreadableAfter("dump/mixed.json", ofOthers + ofItems);
    unreadableAfter("topic/bad.json", "");

    assertThat(pipeline.run(RunOptions.defaults().withTables(List.of("items"))).problems())
        .map(problem -> problem.replaceAll("Cannot read (.*?):.*", "$1"))
        .containsExactlyInAnyOrder("dump/items.json", "dump/mixed.json", "topic/bad.json");
    assertThat(pipeline.run().problems()).hasSize(5);
  }

  private void unreadableAfter(String path, String lines) throws IOException {
    pipeline.write(path, lines);
    Files.write(pipeline.sourceFolder().resolve(path), new byte[] {(byte) 0xFF, '\n'}, APPEND);
  }

  @Test
  void messagesThatAreNotRowsArePassedOverAndBrokenOnesRejected() {
    file(
        "a.json",
        "not json",
        json("{'ts_ms':1}"),
        json("{'status':'BEGIN','id':'7','event_count':null}"),
        json("{'source':{'table':'items'},'databaseName':'main','ddl':'ALTER'}"),
        change("m", 1, "null"),
        "{\"before\":null,\"after\":{\"id\":",
        change("c", 1, "{'id':1,'v':'a'}"),
        change("c", 1, "{'id':null}"),
        change("c", 1, "{'id':2,'v':'\\ud800'}"));

    assertThat(run())
        .extracting(TableReport::rowsLogged, TableReport::rowsRejected)
        .containsExactly(1L, 4L);
    assertThat(pipeline.lake().lines("varve.rejects", "table_name", "row"))
        .containsExactly("main.items | 1", "main.items | 6", "main.items | 8", "main.items | 9");
  }

  @Test
  void valuesMayBeSpreadOverLinesOrFormAnArray() {
    file(
        "a.json",
        "[",
        change("c", 1, "{'id':1}") + ",",
        change("c", 1, "{'id':2}").replace(",", ",\n  "),
        "]");
    run();

    assertThat(mirror("id")).containsExactly("1", "2");
  }

  @Test
  void longRunsOfSpacesCommentLinesAndNamesAreRead() {
    String names =
        IntStream.range(0, 100_000).mapToObj(n -> "'N" + n + "':1").collect(joining(","));
    file(
        "a.json",
        "/*" + "\n*".repeat(400_000) + "/",
        change("c", 1, "{'id':1,'v':'" + " ".repeat(400_000) + "x'}"),
        change("c", 1, "{'id':2,'box':{" + names + "}}"),
        change("c", 1, "{'id':3,'box':{" + names + ",'n99999':2}}"));

    assertThat(run().notes())
        .anyMatch(note -> note.contains("row 400004: it has two fields called 'N99999'"));

    assertThat(query("select id, length(v), box ->> 'N99999' from items"))
        .containsExactly("1 | 400001 | NULL", "2 | NULL | 1");
  }

  @Test
  void firstOfTwoEventsOnALineIsNotTakenForAKey() {
    String one = change("c", 1, "{'id':1}");
    String other = change("c", 1, "{'id':2}");
    file("a.json", one + "\r" + other, one + other, one + "\t" + other, change("c", 1, "{'id':3}"));

    run();

    assertThat(query("select id, count(*) from items__changes group by id"))
        .containsExactly("1 | 3", "2 | 3", "3 | 1");
  }

  @Test
  void firstOfTwoPlainRowsOnALineIsNotTakenForAKey() {
    String one = "{\"id\":1,\"v\":\"a\"}";
    String other = "{\"id\":2,\"v\":\"b\"}";
    pipeline.write(
        "items/a.json",
        String.join(
            "\n", one + other, one + " " + other, one + "\r" + other, "{\"id\":2} " + other));

    run();

    assertThat(query("select id, v, count(*) from items__changes group by all"))
        .containsExactly("1 | a | 3", "2 | b | 4");
  }

  @Test
  void tableThatOnlyAFilesLastEventNamesGetsIt() {
    pipeline.settings("defaults: {key: id}\ntuning: {test_shortcuts: {stretch_bytes: 500}}");
    String items = (change("c", 1, "{'id':1}") + "\n").repeat(20);
    file("items/a.json", items + change("c", 1, "{'id':2}").replace("items", "others"));

    run();

    assertThat(mirror("id")).containsExactly("1");
    assertThat(query("select id from others")).containsExactly("2");
  }

  @Test
  void halfASurrogatePairOutsideTheRowDoesNoHarm() {
    table("key: id, columns: {id: long}");
    file("a.json", postgres("u", 1, 1, "{'id':1,'v':'\\ud800'}", "{'id':1,'v':'a'}", "false"));

    run();

    assertThat(mirror("id", "v")).containsExactly("1 | a");
  }

  @Test
  void deleteUsesOnlyTheKeyAndAnUpdateMayChangeIt() {
    file(
        "a.json",
        change("c", 1, "{'id':1,'n':5}"),
        postgres("u", 2, 2, "{'id':1,'n':5}", "{'id':2,'n':5}", "false"),
        postgres("d", 3, 3, "{'id':2,'n':0}", "null", "false"));
    run();

    assertThat(history("id", "n")).containsExactly("1 | 5 | 1..2", "2 | 5 | 2..3");
    assertThat(query("select n, _captured_at from items__changes where _op = 'delete'"))
        .containsExactly("NULL | 2024-03-03 00:00:00.5+00");
  }

  @Test
  void keyChangeCarriesUnavailableValuesToTheNewKey() {
    file(
        "a.json",
        KEY + change("c", 1, "{'id':1,'body':'long'}"),
        KEY + postgres("d", 2, 2, "{'id':1}", "null", "false"),
        KEY,
        change("c", 2, "{'id':2,'body':'__debezium_unavailable_value'}"));
    run();

    assertThat(mirror("id", "body")).containsExactly("2 | long");
  }

  @Test
  void tombstoneDeletesAfterAMessageThatArrivesLater() {
    file("b.json", change("c", 1, "{'id':2}"), KEY + "null");
    run();
    file("a.json", change("c", 1, "{'id':1}"));
    run();
    assertThat(mirror("id")).containsExactly("2");

    file("c.json", change("c", 2, "{'id':1}"));
    run();
    assertThat(mirror("id")).containsExactly("1", "2");
  }

  @Test
  void snapshotImputesDeletesOnlyOnceItIsWhole() {
    table("key: id, snapshots: whole");
    file(
        "a.json",
        change("c", 1, "{'id':1}"),
        change("c", 1, "{'id':2}"),
        change("c", 1, "{'id':3}"));
    file("b.json", postgres("r", 5, 0, "null", "{'id':1}", "first"));
    run();
    assertThat(mirror("id")).containsExactly("1", "2", "3");

    file("c.json", postgres("r", 5, 1, "null", "{'id':3}", "last"), change("c", 6, "{'id':4}"));
    assertThat(run().keys().imputed()).isEqualTo(1);
    assertThat(history("id", "_ended_by"))
        .containsExactly(
            "1 | NULL | 1..", "2 | imputed | 1..5", "3 | NULL | 1..", "4 | NULL | 6..");
    assertVerified();
  }

  @Test
  void firstRowOfOneSnapshotAndLastOfAnotherAreNoLoad() {
    file("a.json", change("c", 1, "{'id':2}"), postgres("r", 3, 3, "null", "{'id':1}", "first"));
    file("b.json", postgres("r", 5, 5, "null", "{'id':3}", "last"));
    run();

    assertThat(mirror("id")).containsExactly("1", "2", "3");
  }

  @Test
  void flattenedEventsKeepDataThatBeginsWithUnderscores() {
    String row = "{'id':%d,'__v':7,'__op':'%s','__deleted':'%s','__source_ts_ms':%d}";
    file(
        "items/a.jsonl",
        json(row.formatted(1, "c", false, day(1))),
        json(row.formatted(2, "c", false, day(1))),
        json(row.formatted(1, "u", true, day(2))));
    run();

    assertThat(history("id", "__v")).containsExactly("1 | 7 | 1..2", "2 | 7 | 1..");
    assertThat(pipeline.lake().types("main.items"))
        .containsOnlyKeys("id", "__v", "_changed_at", "_applied_at");
  }

  @Test
  void dmsMessagesGiveTheKeyAndOmitNulls() {
    pipeline.settings("");
    String metadata =
        "'metadata':{'timestamp':'2024-03-0%dT00:00:00Z','record-type':'%s','operation':'%s','schema-name':'main','table-name':'items'}";
    file(
        "a.json",
        json(
            "{'control':{'table-def':{'primary-key':['id']}},%s}"
                .formatted(metadata.formatted(1, "control", "create-table"))),
        json("{'data':{'id':1,'v':'a'},%s}".formatted(metadata.formatted(1, "data", "load"))),
        json(
            "{'data':{'id':2,'BI_id':1,'BI_v':'a'},%s}"
                .formatted(metadata.formatted(2, "data", "update"))));
    run();

    assertThat(history("id", "v")).containsExactly("1 | a | 1..2", "2 | NULL | 2..");
  }

  @Test
  void avroContainerFileIsReadWholeOrNotAtAll() throws IOException {
    Schema date =
        SchemaBuilder.builder().intBuilder().prop("connect.name", "io.debezium.time.Date").endInt();
    Schema row =
        SchemaBuilder.record("Value")
            .fields()
            .requiredInt("id")
            .name("due")
            .type(date)
            .noDefault()
            .optionalBytes("blob")
            .endRecord();
    Schema source =
        SchemaBuilder.record("Source")
            .fields()
            .requiredString("db")
            .requiredString("table")
            .requiredLong("ts_ms")
            .endRecord();
    Schema envelope =
        SchemaBuilder.record("Envelope")
            .fields()
            .name("after")
            .type(row)
            .noDefault()
            .name("source")
            .type(source)
            .noDefault()
            .requiredString("op")
            .endRecord();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>(envelope))) {
      writer.create(envelope, bytes);
      for (int id = 1; id <= 2; id++) {
        writer.append(
            new GenericRecordBuilder(envelope)
                .set(
                    "after",
                    new GenericRecordBuilder(row)
                        .set("id", id)
                        .set("due", 1)
                        .set("blob", ByteBuffer.wrap(new byte[] {-1}))
                        .build())
                .set(
                    "source",
                    new GenericRecordBuilder(source)
                        .set("db", "main")
                        .set("table", "items")
                        .set("ts_ms", day(1))
                        .build())
                .set("op", "c")
                .build());
        writer.flush();
      }
    }
    Path file = pipeline.sourceFolder().resolve("a.avro");
    Files.write(file, Arrays.copyOf(bytes.toByteArray(), bytes.size() - 20));
    assertThat(failingRun()).contains("a.avro");

    Files.write(file, bytes.toByteArray());
    run();
    assertThat(mirror("id", "due", "blob"))
        .containsExactly("1 | 1970-01-02 | ff", "2 | 1970-01-02 | ff");
  }
}
