package dev.varve.internal.pipeline.source.events.position;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.base.schema.Sequences;
import dev.varve.internal.base.sql.InMemory;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SourcePositionTest {
  @RegisterExtension static final InMemory DUCKDB = new InMemory();

  /** For each log, blocks in rising order. */
  static List<List<String>> logs() {
    return List.of(
        List.of(
            "'lsn':900,'sequence':'[null,`900`]'",
            "'lsn':null,'sequence':'[`950`,`950`]'",
            "'lsn':800,'sequence':'[`1000`,`800`]'"),
        List.of(
            "'file':'b.999999','pos':90,'row':9",
            "'file':'b.999999','pos':90,'row':10",
            "'file':'b.1000000','pos':4,'row':0"),
        List.of(
            "'commit_lsn':'0000002a:00000198:0009','change_lsn':null",
            "'commit_lsn':'0000002a:00000198:0009','change_lsn':'0000002a:00000198:0002','event_serial_no':1",
            "'commit_lsn':'0000002a:00000198:0009','change_lsn':'0000002a:00000198:0002','event_serial_no':2",
            "'commit_lsn':'0000002a:000001a0:0001','change_lsn':'0000002a:00000100:0001','event_serial_no':1"),
        List.of(
            "'commit_lsn':'99','change_lsn':'-1'",
            "'commit_lsn':'99','change_lsn':'9'",
            "'commit_lsn':'100','change_lsn':'8'"),
        List.of(
            "'scn':'9000','commit_scn':null",
            "'scn':'8000','commit_scn':'9999','rs_id':' 0x000024.00004a19.0010 ','ssn':0",
            "'scn':'8000','commit_scn':'9999','rs_id':'0x000024.00004a1e.0010','ssn':0",
            "'scn':'8000','commit_scn':'9999','rs_id':'0x000024.00004a1e.0010','ssn':1",
            "'scn':10000,'commit_scn':9500"),
        List.of(
            "'scn':'3691128'",
            "'scn':'3691126','lcr_position':'000000000038527a00000001000000010000000000385276000000010000000102'",
            "'scn':'3691126','lcr_position':'000000000038527a00000001000000010000000000385276000000010000000202'",
            "'lcr_position':'00000038528000000001000000010000003852700000000100000001" + "01'",
            "'scn':'3691137'"),
        List.of(
            "'shard':'-80','vgtid':'[{`shard`:`-80`,`gtid`:`MySQL56/b-1:1-9`},{`shard`:`80-`,`gtid`:`MySQL56/c:1-70`}]'",
            "'shard':'-80','vgtid':'[{`shard`:`-80`,`gtid`:`MySQL56/b-1:1-10`}]'",
            "'shard':'-80','vgtid':'[{`shard`:`-80`,`gtid`:`MySQL56/a-2:1,b-1:1-10`}]'"),
        List.of(
            "'ts_us':5,'sequence':'9','mod_number':1",
            "'ts_us':5,'sequence':'10','mod_number':0",
            "'ts_us':5,'sequence':'10','mod_number':1",
            "'ts_us':6,'sequence':'0','mod_number':0"),
        List.of("'receiver':'R1','sequence':'99'", "'receiver':'R1','sequence':'100'"),
        List.of(
            "'ts_hlc':'1751161903005030052.0000000009'",
            "'ts_hlc':'1751161903005030052.0000000010'"),
        List.of(
            "'lsn':'1:9:zz:0:0'", "'lsn':'1:9::1:0'", "'lsn':'1:10::0:0'", "'lsn':'2:11::0:0'"));
  }

  @ParameterizedTest
  @MethodSource("logs")
  void positionsRise(List<String> blocks) {
    Sql positions = Sql.list(blocks, block -> Sql.literal(read(block).sequence()));
    assertThat(
            DUCKDB
                .session()
                .list(
                    Sql.of(
                        "SELECT %s FROM (SELECT unnest([%s]::VARCHAR[]) AS p)",
                        Sequences.sortable(Sql.of("p")), positions),
                    row -> row.getString(1)))
        .doesNotContainNull()
        .isSorted()
        .doesNotHaveDuplicates();
  }

  @Test
  void whatOrdersNothingIsNoPosition() {
    assertThat(read("'file':'CommitLog-6-123456.log','pos':54").sequence()).isNull();
    assertThat(read("'ts_ms':0,'ord':-1,'snapshot':'true'").sequence()).isNull();
    assertThat(read("'lsn':null,'sequence':'[null,null]'").sequence()).isNull();
  }

  @Test
  void eachShardOfVitessAndEachJournalReceiverIsALog() {
    assertThat(read("'name':'v','shard':'-80','vgtid':'[]'").server()).isEqualTo("v/-80");
    assertThat(read("'name':'i','receiver':'R2'").server()).isEqualTo("i/R2");
  }

  @Test
  void aSnapshotsRowThatIsStampedZeroTakesTheConnectorsTime() {
    assertThat(read("'ts_ms':0,'snapshot':'true'").time()).isEqualTo(7000);
    assertThat(read("'ts_ms':0,'snapshot':'false'").time()).isZero();
  }

  @Test
  void theRowsOfACompressedTransactionAreCountedOn() {
    BinlogRows rows = new BinlogRows();
    assertThat(
            List.of(
                rows.next("b.7", 40, 0),
                rows.next("b.7", 40, 1),
                rows.next("b.7", 40, 0),
                rows.next("b.7", 90, 0)))
        .containsExactly("7 40 0", "7 40 1", "7 40 2", "7 90 0");
  }

  private static SourcePosition read(String fields) {
    String json = "{" + fields.replace('\'', '"').replace("`", "\\\"") + "}";
    return SourcePosition.of(
        Json.read(json, JsonNode.class),
        Json.object().put("ts_ms", 7),
        false,
        MessageLocation.line(1));
  }
}
