package dev.varve.events;

import static dev.varve.events.Debezium.day;
import static dev.varve.events.Debezium.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ExitStatus;
import dev.varve.RunOptions;
import dev.varve.StatusOptions;
import dev.varve.TableStatus;
import dev.varve.testing.Story;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * The messages of tools other than Debezium and DMS. None of these tables has a key in its
 * settings.
 */
class DialectsTest extends Story {
  @BeforeEach
  void noSettings() {
    pipeline.settings("");
  }

  @Test
  void canalRowsOfOneStatementTakeEffectInTheirOrder() {
    file(
        "a.json",
        canal("INSERT", 1, "[{'id':'9','v':'gone'}]", "null"),
        json(
            "{'data':null,'database':'main','table':'items','es':%d,'isDdl':true,'type':'TRUNCATE'}"
                .formatted(day(2))),
        json(
            "{'data':null,'database':'main','table':'other','es':%d,'isDdl':true,'type':'CREATE'}"
                .formatted(day(2))),
        canal("INSERT", 3, "[{'id':'1','v':'a'},{'id':'2','v':'b'},{'id':'3','v':'c'}]", "null"),
        canal(
            "UPDATE",
            4,
            "[{'id':'4','v':'c'},{'id':'3','v':'b'},{'id':'2','v':'a'}]",
            "[{'id':'3'},{'id':'2'},{'id':'1'}]"),
        canal("UPDATE", 5, "[{'id':'5','v':'a'},{'id':'5','v':null}]", "[{'id':'2'},{'v':'a'}]"),
        canal("DELETE", 6, "[{'id':'3','v':'b'}]", "null"),
        canal("UPDATE", 7, "null", "null"));
    pipeline.run();
    assertThat(history("id", "v"))
        .containsExactly(
            "1 | a | 3..4",
            "2 | a | 4..5",
            "2 | b | 3..4",
            "3 | b | 4..6",
            "3 | c | 3..4",
            "4 | c | 4..",
            "5 | NULL | 5..",
            "9 | gone | 1..2");
    assertThat(reasons()).singleElement().asString().contains("binlog_format=ROW");
    assertVerified();
  }

  @Test
  void canalTextIsReadByItsColumnsType() {
    file(
        "a.json",
        json("{'database':'main','table':'items','es':%d,'isDdl':false,'type':'INSERT','pkNames':['id'],"
                    .formatted(day(1))
                + "'mysqlType':{'id':'bigint(20)"
                + " unsigned','n':'int','sum':'decimal(6,2)','f':'double','due':'date','at':'datetime(3)','b':'blob','zip':'varchar(9)','size':'enum(`S`,`L`)','tags':'set(`x`,`y`,`z`)'},'data':[{'id':'18446744073709551615','n':'4294967295','sum':'1.50','f':'1.0E10','due':'0000-00-00','at':'2024-03-01"
                + " 10:00:00.120','b':'Aÿ','zip':'007','size':'2','tags':'5'}]}")
            .replace('`', '\''));
    run();
    assertThat(query("select id, n, sum, f, due, \"at\", hex(b), zip, size, tags from items"))
        .containsExactly(
            "18446744073709551615 | 4294967295 | 1.50 | 10000000000.0 | NULL | 2024-03-01"
                + " 10:00:00.12 | 41FF | 007 | L | x,z");
    assertThat(pipeline.lake().types("main.items"))
        .containsEntry("n", "long")
        .containsEntry("due", "date")
        .containsEntry("at", "timestamp");
  }

  @Test
  void maxwellGoesByItsPositionAndTakesTheKeyFromItsMessages() {
    String key = json("{'database':'main','table':'items','pk.shop':1,'pk.id':1}\t");
    file(
        "a.json",
        maxwell("bootstrap-start", 1, "'data':{}"),
        key + maxwell("bootstrap-insert", 1, "'data':{'shop':1,'Id':1,'v':'a'}"),
        key + maxwell("bootstrap-insert", 1, "'data':{'shop':1,'Id':7,'v':'x'}"),
        maxwell("bootstrap-complete", 1, "'data':{}"),
        maxwell("table-alter", 1, "'sql':'alter table items comment 1'"),
        key
            + maxwell(
                "update",
                3,
                "'position':'bin.000010:4','commit':true,'data':{'shop':1,'Id':2,'v':'d'},'old':{'v':'c'}"),
        key
            + maxwell(
                "update",
                3,
                "'position':'bin.000010:4','xoffset':5,'data':{'shop':1,'Id':2,'v':'c'},'old':{'v':'b'}"),
        key
            + maxwell(
                "update",
                3,
                "'position':'bin.000009:900','data':{'shop':1,'Id':2,'v':'b'},'old':{'Id':1,'v':'a'}"),
        key + maxwell("delete", 4, "'data':{'shop':1,'Id':7,'v':'x'}"));
    run();
    assertThat(history("Id", "v")).containsExactly("1 | a | 1..3", "2 | d | 3..", "7 | x | 1..4");
  }

  @Test
  void maxwellsOrderDoesNotDependOnTheNamesOfFiles() {
    table("key: id");
    String at = "'position':'bin.000006:1000',";
    file(
        "a.json",
        maxwell("delete", 1, at + "'commit':true,'data':{'id':3,'v':'a'}"),
        maxwell("bootstrap-insert", 2, "'data':{'id':1,'v':'new'}"));
    file(
        "b.json",
        maxwell("insert", 1, at + "'xoffset':0,'data':{'id':3,'v':'a'}"),
        maxwell("update", 1, at + "'xoffset':1,'data':{'id':1,'v':'a'},'old':{'id':2}"),
        maxwell("update", 1, at + "'xoffset':2,'data':{'id':2,'v':'b'},'old':{'id':4}"));
    run();

    assertThat(history("id", "v")).containsExactly("1 | a | 1..2", "1 | new | 2..", "2 | b | 1..");
  }

  @Test
  void datastreamsTiesDoNotGoByTheOrderOfLines() {
    file(
        "a.jsonl",
        datastream("cdc-binlog", 1, 9, "'UPDATE-INSERT'", "{'id':2,'v':'a'}"),
        datastream("cdc-binlog", 1, 9, "'UPDATE-INSERT'", "{'id':3,'v':'b'}"),
        datastream("cdc-binlog", 1, 9, "'UPDATE-DELETE'", "{'id':2,'v':'b'}"),
        datastream("cdc-binlog", 1, 9, "'UPDATE-DELETE'", "{'id':1,'v':'a'}"),
        datastream("backfill-fulldump", 1, 0, "null", "{'id':1,'v':'a'}"),
        datastream("backfill-fulldump", 1, 0, "null", "{'id':2,'v':'b'}"));
    run();

    assertThat(mirror("id", "v")).containsExactly("2 | a", "3 | b");
  }

  @Test
  void goldenGateKeepsWhatAnUpdateLeavesOutEvenIfItsInsertComesLater() {
    table("time_zone: '+13:00', columns: {SUM: 'decimal(8,2)'}");
    file(
        "b.json",
        goldenGate("U", 3, "'before':{'ID':1},'after':{'ID':1,'A':null}"),
        goldenGate("U", 4, "'before':{'ID':1},'after':{'ID':2,'SUM':'1234'}"),
        goldenGate("U", 5, "'ID':2,'A':'row'"),
        goldenGate(
            "U",
            6,
            "'after':{'ID':2,'ID_isMissing':false,'A':null,'A_isMissing':true,'B':null,'B_isMissing':false}"),
        goldenGate("D", 7, "'before':{'ID':2},'after':null"),
        goldenGate("I", 8, "'ID':3,'A':'c'"),
        goldenGate("T", 9, "'tokens':{}"));
    run();
    file("a.json", goldenGate("I", 2, "'after':{'ID':1,'A':'a','B':'b','SUM':1}"));
    run();
    assertThat(history("ID", "A", "B", "SUM"))
        .containsExactly(
            "1 | NULL | b | 1.00 | 2..3",
            "1 | a | b | 1.00 | 1..2",
            "2 | NULL | b | 1234.00 | 3..4",
            "2 | row | NULL | 1234.00 | 5..6",
            "2 | row | b | 1234.00 | 4..5",
            "3 | c | NULL | NULL | 7..8");
    assertVerified();
  }

  @Test
  void datastreamGoesByItsSortKeys() {
    file(
        "a.jsonl",
        datastream("cdc-binlog", 2, 30, "'UPDATE-INSERT'", "{'id':2,'v':'last'}"),
        datastream("cdc-binlog", 2, 9, "'UPDATE-INSERT'", "{'id':2,'v':'a'}"),
        datastream("cdc-binlog", 2, 9, "'UPDATE-DELETE'", "{'id':1,'v':'a'}"),
        datastream("backfill-fulldump", 1, 0, "null", "{'id':1,'v':'a'}"),
        datastream("backfill-fulldump", 1, 0, "null", "{'id':3,'v':'c'}"),
        datastream("cdc-binlog", 3, 40, "'DELETE'", "{'id':3,'v':'c'}"));
    run();
    assertThat(history("id", "v"))
        .containsExactly("1 | a | 1..2", "2 | last | 2..", "3 | c | 1..3");
  }

  @Test
  void twoStreamsOfDatastreamAreTwoOrigins() {
    String named = "{\"stream_name\":\"projects/%d/locations/eu/streams/s\",";
    file(
        "a.jsonl",
        named.formatted(1)
            + datastream("cdc-binlog", 1, 90, "'INSERT'", "{'id':1,'v':'a'}").substring(1),
        named.formatted(2)
            + datastream("cdc-binlog", 2, 5, "'INSERT'", "{'id':1,'v':'b'}").substring(1));
    assertThat(failingRun())
        .contains("two origins", "projects/2/locations/eu/streams/s:main.items");

    pipeline.run(RunOptions.defaults().withAcceptedSources(List.of("items")));
    assertThat(history("id", "v")).containsExactly("1 | a | 1..2", "1 | b | 2..");
  }

  @Test
  void aDropEndsTheRowsAndARenameIsReported() {
    String ddl =
        "{'data':null,'database':'main','table':'%s','es':%d,'isDdl':true,'type':'%s','sql':'%s'}";
    String drop =
        "{'database':'main','table':'%s','type':'table-drop','ts':%d,'sql':'drop table t'}";
    file(
        "a.json",
        canal("INSERT", 1, "[{'id':'1','v':'a'}]", "null"),
        json(ddl.formatted("items", day(2), "ERASE", "DROP TEMPORARY TABLE items")),
        json(ddl.formatted("items", day(3), "ERASE", "DROP TABLE items")),
        json(ddl.formatted("unseen", day(3), "ERASE", "DROP TABLE unseen")),
        maxwell("insert", 4, "'primary_key_columns':['id'],'data':{'id':2,'v':'b'}"),
        json(drop.formatted("items", day(5))),
        canal("INSERT", 6, "[{'id':'3','v':'c'}]", "null"));
    run();
    file(
        "b.json",
        json(ddl.formatted("items", day(7), "RENAME", "RENAME TABLE fresh TO items")),
        maxwell("table-alter", 7, "'old':{'table':'items'},'def':{'table':'old'}"),
        changeStream("rename", 7, "aa", ""));
    pipeline.run();

    assertThat(history("id", "v")).containsExactly("1 | a | 1..3", "2 | b | 4..5", "3 | c | 6..");
    assertThat(reasons()).hasSize(3).allMatch(reason -> reason.contains("renames a table"));
    assertThat(varve().status(StatusOptions.defaults()).tables())
        .map(TableStatus::table)
        .containsExactly("main.items");
  }

  @Test
  void soDoThoseOfDebeziumAndDmsUnlessACopyBeginsWithThem() {
    table("key: id");
    String ddl =
        "{'source':{'name':'db','db':'x','schema':'main','table':'%s','ts_ms':%d,'snapshot':'%s'},'ddl':'%s','tableChanges':[%s]}";
    String rename =
        ddl.formatted(
            "next,%1$s",
            day(6),
            "false",
            "RENAME TABLE %1$s TO next",
            "{'type':'ALTER','id':'\\'main\\'.\\'next\\',\\'main\\'.\\'%1$s\\''}");
    String dms =
        "{'metadata':{'record-type':'control','operation':'%s','schema-name':'main','table-name':'items','timestamp':'2024-03-0%dT00:00:00Z'%s}}";
    file(
        "a.json",
        Debezium.change("c", 1, "{'id':1}"),
        json(ddl.formatted("items", day(2), "true", "DROP TABLE IF EXISTS items", "")),
        json(ddl.formatted("items", day(2), "false", "DROP INDEX i ON items", "")),
        json(dms.formatted("drop-table", 2, "")),
        json(ddl.formatted("items", day(3), "false", "DROP TABLE items", "")),
        Debezium.change("c", 4, "{'id':2}"),
        json(dms.formatted("drop-table", 5, ",'stream-position':'00000001:2'")),
        json(dms.formatted("rename-table", 6, "")),
        json(rename.formatted("items")),
        json(rename.formatted("unseen")));
    pipeline.run();

    assertThat(history("id")).containsExactly("1 | 1..3", "2 | 4..5");
    assertThat(reasons()).hasSize(2).allMatch(reason -> reason.contains("renames a table"));
    assertThat(varve().status(StatusOptions.defaults()).tables())
        .map(TableStatus::table)
        .containsExactly("main.items");
  }

  @Test
  void canalsEqualKeyChangeCountsAgainOnceItsKeysHaveChanged() {
    String insert = canal("INSERT", 1, "[{'id':'1','v':'a'}]", "null");
    String move = canal("UPDATE", 1, "[{'id':'2','v':'a'}]", "[{'id':'1'}]");
    String up = canal("UPDATE", 3, "[{'id':'3','v':'a'}]", "[{'id':'2'}]");
    String follow = canal("UPDATE", 3, "[{'id':'2','v':'b'}]", "[{'id':'1'}]");
    file("a.json", insert, move, canal("DELETE", 1, "[{'id':'2','v':'a'}]", "null"), insert, move);
    run();
    assertThat(mirror("id", "v")).containsExactly("2 | a");

    file("b.json", canal("INSERT", 2, "[{'id':'1','v':'b'}]", "null"), up, follow, up, follow);
    run();
    assertThat(mirror("id", "v"))
        .as("a restart sends both again")
        .containsExactly("2 | b", "3 | a");
  }

  @Test
  void goldenGatesTimeMayBeTyped() {
    table("key: ID, time_zone: '+12:00'");
    file(
        "a.json",
        json(
            "{'schema':{'type':'struct','fields':[{'field':'op_ts','type':'int64','name':'io.debezium.time.MicroTimestamp'},{'field':'ID','type':'int32'}]},'payload':{'table':'main.items','op_type':'I','op_ts':%d,'pos':'%020d','ID':1}}"
                .formatted(day(2) * 1000, 1)));
    run();

    assertThat(query("select _valid_from from items__history"))
        .containsExactly("2024-03-01 12:00:00+00");
  }

  @Test
  void datastreamRecordsInAvroBecomeTimes() throws IOException {
    Schema schema =
        new Schema.Parser()
            .parse(
                json(
                    record(
                        "event",
                        field("read_method", "'string'"),
                        field(
                            "source_timestamp", "{'type':'long','logicalType':'timestamp-millis'}"),
                        field(
                            "source_metadata",
                            record(
                                "source_metadata",
                                field("table", "'string'"),
                                field("primary_keys", "{'type':'array','items':'string'}"))),
                        field(
                            "payload",
                            record(
                                "payload",
                                field("id", "'int'"),
                                field(
                                    "local",
                                    record(
                                        "datetime",
                                        field("date", "'int'"),
                                        field("time", "'long'"))),
                                field(
                                    "zoned",
                                    record(
                                        "timestampTz",
                                        field("timestamp", "'long'"),
                                        field("offset", "'int'"))))))));
    String event =
        json(
            "{'read_method':'oracle-backfill','source_timestamp':%d,'source_metadata':{'table':'items','primary_keys':['id']},'payload':{'id':1,'local':{'date':1,'time':1500000},'zoned':{'timestamp':2000000,'offset':3600000}}}"
                .formatted(day(1)));
    Files.createDirectories(pipeline.sourceFolder());
    try (DataFileWriter<Object> out = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
      out.create(schema, pipeline.sourceFolder().resolve("a.avro").toFile());
      out.append(
          new GenericDatumReader<>(schema)
              .read(null, DecoderFactory.get().jsonDecoder(schema, event)));
    }
    run();
    assertThat(query("select local, zoned, _valid_from from items__history"))
        .containsExactly("1970-01-02 00:00:01.5 | 1970-01-01 00:00:02+00 | 2024-03-01 00:00:00+00");
  }

  @Test
  void exportedDocumentsCanBeChangedByMongoDbsOwnEvents() {
    file(
        "items/20240301-000000000.json",
        json(
            "{'_id':{'$oid':'aa'},'n':{'$numberInt':'1'},'box':{'w':1.5},'at':{'$date':'2024-03-01T10:00:00Z'}}"),
        json("{'_id':{'$oid':'bb'},'n':2}"));
    run();
    file(
        "items/b.json",
        changeStream(
            "update",
            2,
            "aa",
            ",'updateDescription':{'updatedFields':{'box.w':2.5},'removedFields':['n']}"),
        changeStream("delete", 2, "bb", ""),
        changeStream("createIndexes", 2, "bb", ""),
        changeStream("replace", 3, "cc", ",'fullDocument':{'_id':{'$oid':'cc'},'n':3}"));
    run();
    assertThat(query("select _id, n, box.w, \"at\" from items"))
        .containsExactly("aa | NULL | 2.5 | 2024-03-01 10:00:00+00", "cc | 3 | NULL | NULL");
  }

  @Test
  void exportMayBeOneArray() {
    file(
        "items/a.json",
        json("[{'_id':{'$oid':'aa'},'n':1},{'_id':{'$oid':'bb'},'n':{'$numberLong':'2'}}]"));
    run();
    assertThat(mirror("_id", "n")).containsExactly("aa | 1", "bb | 2");
  }

  @Test
  void exportWithPlainIdsHasOneTypeForItsNumbers() {
    table("key: _id");
    file(
        "items/a.json",
        json("{'_id':1,'w':1.5,'at':{'$date':'2024-03-01T10:00:00Z'}}"),
        json("{'_id':2,'w':2.25}"));
    run();
    assertThat(mirror("_id", "w", "at"))
        .containsExactly("1 | 1.50 | 2024-03-01T10:00:00Z", "2 | 2.25 | NULL");
  }

  @Test
  void otherEnvelopesAreRejectedByName() {
    Map<String, String> names = new LinkedHashMap<>();
    names.put(
        "{'op':'u','source':{'connector':'cassandra'},'after':{'id':{'value':1,'set':true}}}",
        "Cassandra");
    names.put(
        "{'xid':5,'change':[{'kind':'delete','schema':'public','table':'items'}]}", "wal2json");
    names.put(
        "{'action':'I','schema':'public','table':'items','columns':[{'name':'id','value':1}]}",
        "wal2json");
    names.put("{'eventName':'REMOVE','dynamodb':{'Keys':{'id':{'N':'1'}}}}", "DynamoDB");
    names.put("{'data':[{'id':1}],'type':'DELETE'}", "Flink");
    names.put("{'Item':{'id':{'N':'1'}}}", "DynamoDB");
    names.put(
        "{'id':'1','source':'/debezium/db','specversion':'1.0','type':'change','data':{}}",
        "CloudEvents");
    names.put("{'after':null,'key':[1],'updated':'1.0000000000'}", "CockroachDB");
    names.put("{'u':{'id':{'t':3,'h':true,'v':1}}}", "TiCDC");
    names.put("{'data':{'id':1},'headers':{'operation':'DELETE','changeSequence':'1'}}", "Qlik");
    names.put("{'Records':[{'eventSource':'aws:kinesis','kinesis':{'data':'e30='}}]}", "Kinesis");
    names.put(
        "{'messageType':'DATA_MESSAGE','logGroup':'g','logEvents':[{'id':'1'}]}", "CloudWatch");
    names.put(
        "{'id':1,'table':'A.B','scn':'1','op_type':'D','op_ts':'1','current_ts':'1'}", "Confluent");
    file("items/a.json", names.keySet().stream().map(Debezium::json).toArray(String[]::new));
    assertThat(pipeline.run().exitStatus()).isNotEqualTo(ExitStatus.FAILED);
    List<String> reasons =
        query(
            "select reason from (select printf('%02d', row) || reason as reason from"
                + " varve.rejects)");
    assertThat(reasons)
        .zipSatisfy(
            names.values(), (reason, name) -> assertThat(reason).contains(name, "does not read"));
  }

  @Test
  void rowsThatOnlyShareNamesWithAnEnvelopeAreRows() {
    table("key: id");
    file(
        "items/a.json",
        Stream.of(
                "{'id':1,'database':'d','table':'t','type':'delete','ts':5,'data':{'id':9}}",
                "{'id':2,'table':'a.b','op_type':'D','op_ts':'2024-03-01','pos':'7','after':{'id':9}}",
                "{'id':3,'database':'d','table':'t','type':'DELETE','es':1,'isDdl':false,'note':'x'}",
                "{'id':4,'action':'B','change':[],'resolved':true,'after':null}",
                "{'id':5,'payload':{'id':9},'source_metadata':{'table':'t'},'operationType':'delete'}",
                "{'id':6,'Item':{'n':{'N':'1'}},'dynamodb':true,'specversion':'1.0','Records':[1]}",
                "{'id':7,'status':'open','event_count':3}",
                "{'id':8,'source':'web','ddl':'x'}",
                "{'id':9,'op':'d','before':1,'after':2}")
            .map(Debezium::json)
            .toArray(String[]::new));
    run();
    assertThat(mirror("id")).containsExactly("1", "2", "3", "4", "5", "6", "7", "8", "9");
  }

  private List<String> reasons() {
    return pipeline.lake().lines("varve.rejects", "reason");
  }

  private static String canal(String type, int day, String data, String old) {
    return json(
        "{'data':%s,'database':'main','es':%d,'id':1,'isDdl':false,'mysqlType':{'id':'int(11)','v':'text'},'old':%s,'pkNames':['id'],'table':'items','ts':%d,'type':'%s'}"
            .formatted(data, day(day), old, day(day), type));
  }

  private static String maxwell(String type, int day, String rest) {
    return json(
        "{'database':'main','table':'items','type':'%s','ts':%d,%s}"
            .formatted(type, day(day) / 1000, rest));
  }

  private static String goldenGate(String type, int day, String rest) {
    return json(
        "{'table':'pdb.main.items','op_type':'%s','op_ts':'%s 12:00:00.000000','pos':'%020d','primary_keys':['ID'],%s}"
            .formatted(type, LocalDate.of(2024, 3, day), day, rest));
  }

  private static String datastream(String method, int day, int position, String type, String row) {
    return json(
        "{'source_timestamp':'%s','read_method':'mysql-%s','sort_keys':[%d,'bin.000001',%d],'source_metadata':{'database':'main','table':'items','primary_keys':['id'],'change_type':%s},'payload':%s}"
            .formatted(Instant.ofEpochMilli(day(day)), method, day(day), position, type, row));
  }

  private static String changeStream(String type, int day, String id, String rest) {
    return json(
        "{'_id':{'_data':'82'},'operationType':'%s','clusterTime':{'$timestamp':{'t':%d,'i':1}},'ns':{'db':'main','coll':'items'},'documentKey':{'_id':{'$oid':'%s'}}%s}"
            .formatted(type, day(day) / 1000, id, rest));
  }

  private static String record(String name, String... fields) {
    return "{'type':'record','name':'%s','fields':[%s]}".formatted(name, String.join(",", fields));
  }

  private static String field(String name, String type) {
    return "{'name':'%s','type':%s}".formatted(name, type);
  }
}
